//! The named layouts: those under `layouts/`, and a user's own.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fs::File;
use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

use super::parse::definition::{Definition, Parameter};
use super::parse::{Dialect, Kind, Parser};
use super::source::{Source, Span};
use super::{Error, ErrorKind};
use crate::text;

macro_rules! embed {
    ($($file:literal),* $(,)?) => {
        [$(($file, include_str!(concat!("../../layouts/", $file)))),*]
    };
}

/// Indexed on first use. A definition is parsed only when its name is used.
static BUILT_IN: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let files = embed![
        "cutlass/matrix.layouts",
        "cutlass/tensor.layouts",
        "cutlass/tensor_op.layouts",
        "cutlass/volta.layouts",
        "nvidia/smem.layouts",
    ];
    let source = |(file, text): (&str, &'static str)| {
        Arc::new(Source { file: Some(file.into()), text: Cow::Borrowed(text), is_built_in: true })
    };
    files.into_iter().flat_map(|file| index(&source(file))).collect()
});

/// One definition in the catalogue.
#[derive(Clone, Debug)]
pub struct Entry {
    source: Arc<Source>,
    /// From the word `layout` up to the next definition's.
    span: Span,
    name: Span,
    parsed: OnceLock<Result<Arc<Definition>, Error>>,
}

impl Entry {
    /// The name, without template parameters.
    pub fn name(&self) -> &str {
        self.source.slice(self.name)
    }

    /// The name with its template parameters.
    pub fn signature(&self) -> &str {
        self.definition().map_or(self.name(), |definition| definition.signature())
    }

    /// The `///` lines above the definition, joined.
    pub fn description(&self) -> String {
        let above = self.source.text[..self.span.start].trim_end().lines().rev();
        let mut lines: Vec<_> =
            above.map_while(|line| line.trim().strip_prefix("///")).map(str::trim).collect();
        lines.reverse();
        lines.join(" ")
    }

    /// The file that defines it.
    pub fn file(&self) -> &str {
        self.source.file.as_deref().unwrap_or_default()
    }

    pub(super) fn definition(&self) -> Result<&Arc<Definition>, Error> {
        let parse = || Definition::parse(&self.source, self.span).map(Arc::new);
        self.parsed.get_or_init(parse).as_ref().map_err(Error::clone)
    }
}

/// Finds the lines that start with `layout NAME`, without parsing what follows them.
fn index(source: &Arc<Source>) -> Vec<Entry> {
    let text = &*source.text;
    let mut entries: Vec<Entry> = Vec::new();
    let mut line_end = 0;
    for line in text.split_inclusive('\n') {
        line_end += line.len();
        let line = line.trim_start();
        let Some(rest) =
            line.strip_prefix("layout").filter(|rest| rest.starts_with(char::is_whitespace))
        else {
            continue;
        };
        let rest = rest.trim_start();
        if !rest.starts_with('=') {
            let len = rest
                .find(|c: char| !c.is_alphanumeric() && c != '_' && c != ':')
                .unwrap_or(rest.len());
            let name = Span { start: line_end - rest.len(), end: line_end - rest.len() + len };
            let span = Span { start: line_end - line.len(), end: text.len() };
            if let Some(previous) = entries.last_mut() {
                previous.span.end = span.start;
            }
            entries.push(Entry { source: source.clone(), span, name, parsed: OnceLock::new() });
        }
    }
    entries
}

/// The layouts that have names.
#[derive(Clone, Debug, Default)]
pub struct Catalogue {
    /// The latest file first.
    added: Vec<Entry>,
}

impl Catalogue {
    /// Adds the definitions in a file.
    pub fn load(&mut self, path: &Path) -> Result<(), Error> {
        let file = path.display().to_string();
        match File::open(path).and_then(text::read) {
            Ok(text) => self.add(&file, &text),
            Err(cause) => Err(ErrorKind::File { file, cause: cause.to_string() }.into()),
        }
    }

    /// Adds the definitions in `text`, which messages will call `file`. They take precedence over
    /// earlier ones of the same name. If any has a syntax error, none is added.
    pub fn add(&mut self, file: &str, text: &str) -> Result<(), Error> {
        let source = Arc::new(Source { file: Some(file.into()), ..Source::expression(text) });
        let entries = index(&source);
        let preamble =
            Span { start: 0, end: entries.first().map_or(text.len(), |first| first.span.start) };
        Parser::new(&source, preamble, Dialect::Definitions).take(Kind::End, "`layout NAME`")?;
        let mut seen = HashSet::new();
        for entry in &entries {
            let definition = entry.definition()?;
            let literals: Vec<_> = definition.parameters.iter().map(Parameter::literal).collect();
            if !seen.insert((definition.name.to_lowercase(), literals)) {
                let twice = format!("{} is defined twice in this file", definition.signature());
                return Err(
                    Error::from(ErrorKind::Definition(twice)).at(&source, definition.header)
                );
            }
        }
        self.added.splice(0..0, entries);
        Ok(())
    }

    /// Every definition, a user's first.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.added.iter().chain(&*BUILT_IN)
    }

    /// The definitions that `path` names, in any letter case and under any namespace. Built-in
    /// definitions see only each other, so that a user's file cannot change what they mean.
    pub(super) fn named(&self, path: &str, built_in_only: bool) -> Vec<&Entry> {
        let visible = || self.entries().skip(if built_in_only { self.added.len() } else { 0 });
        let matches = |name| {
            visible().filter(|entry| entry.name().eq_ignore_ascii_case(name)).collect::<Vec<_>>()
        };
        suffixes(path).map(matches).find(|found| !found.is_empty()).unwrap_or_default()
    }
}

/// `a::b::c`, `b::c`, `c`.
pub(super) fn suffixes(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.split_once("::")?.1))
}
