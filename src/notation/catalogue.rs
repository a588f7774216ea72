//! The named layouts: those under `layouts/`, and a user's own.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

use super::front::definition::{Definition, Parameter};
use super::front::{pattern, without_marks};
use super::source::{Source, Span};
use super::syntax::{Dialect, Kind, Parser, lex};
use super::{Error, ErrorKind};
use crate::text;

macro_rules! embed {
    ($($file:literal),* $(,)?) => {
        [$(LazyLock::new(|| index_built_in($file, include_str!(concat!("../../layouts/", $file))))),*]
    };
}

const COPIES: &str = "nvidia/copy.layouts";

/// Each file is indexed on first use, and a definition is parsed only when its name is used. No two
/// files define the same name.
static BUILT_IN: [LazyLock<Vec<Entry>>; 13] = embed![
    "cutlass/matrix.layouts",
    "cutlass/tensor.layouts",
    "cutlass/tensor_op.layouts",
    "cutlass/volta.layouts",
    "nvidia/smem.layouts",
    "nvidia/mma.layouts",
    "nvidia/wgmma.layouts",
    "nvidia/copy.layouts",
    "nvidia/sparse.layouts",
    "nvidia/scaled.layouts",
    "nvidia/scale_factors.layouts",
    "amd/mma.layouts",
    "amd/cdna4.layouts",
];

fn index_built_in(file: &str, text: &'static str) -> Vec<Entry> {
    index(&Arc::new(Source { is_built_in: true, ..Source::new(Some(file), text) }))
}

fn built_in() -> impl Iterator<Item = &'static Entry> {
    BUILT_IN.iter().flat_map(|file| file.iter())
}

/// One definition in the catalogue.
#[derive(Clone, Debug)]
pub struct Entry {
    source: Arc<Source>,
    /// From the start of its header up to the next definition's.
    span: Span,
    name: Span,
    /// Whether it is only a part of other definitions. It is not listed, nor usable if built in.
    is_private: bool,
    parsed: OnceLock<Result<Arc<Definition>, Error>>,
    names: OnceLock<Vec<String>>,
}

impl Entry {
    /// The name, without template parameters. It may have parameters of its own, in braces.
    pub fn name(&self) -> &str {
        self.source.slice(self.name)
    }

    /// Each name that it answers to.
    pub fn names(&self) -> &[String] {
        let numbers = |name: &str| {
            self.definition().map(|definition| definition.numbers(name)).unwrap_or_default()
        };
        self.names.get_or_init(|| pattern::names(self.name(), numbers))
    }

    /// Whether `name` could be a slip for one of its names. This spares spelling out the others.
    pub(super) fn resembles(&self, name: &str) -> bool {
        let own = suffixes(self.name()).last().unwrap_or_default();
        !own.contains('{')
            || own.get(..2).zip(name.get(..2)).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b))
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
        self.source.files.first().map_or("", |(_, name)| name)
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
        let whole = line.trim_start();
        let private = whole.strip_prefix("private ");
        let line = private.unwrap_or(whole).trim_start();
        let Some(rest) =
            line.strip_prefix("layout").filter(|rest| rest.starts_with(char::is_whitespace))
        else {
            continue;
        };
        let rest = rest.trim_start();
        if !rest.starts_with('=') {
            let len = pattern::len(rest);
            let name = Span { start: line_end - rest.len(), end: line_end - rest.len() + len };
            let span = Span { start: line_end - whole.len(), end: text.len() };
            if let Some(previous) = entries.last_mut() {
                previous.span.end = span.start;
            }
            entries.push(Entry {
                source: source.clone(),
                span,
                name,
                is_private: private.is_some(),
                parsed: OnceLock::new(),
                names: OnceLock::new(),
            });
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
        // A file that was copied from a page or a terminal is cleaned as a paste is. A sound one never is.
        let entries = Self::checked(file, text::with_plain_minus(text))
            .or_else(|_| Self::checked(file, without_marks(text)))?;
        self.added.splice(0..0, entries);
        Ok(())
    }

    fn checked(file: &str, text: String) -> Result<Vec<Entry>, Error> {
        let source = Arc::new(Source::new(Some(file), text));
        let entries = index(&source);
        let preamble = Span {
            start: 0,
            end: entries.first().map_or(source.text.len(), |first| first.span.start),
        };
        let preamble = lex(&source.text, preamble, Dialect::Definitions);
        Parser::new(&source, &preamble, Dialect::Definitions).take(Kind::End, "`layout NAME`")?;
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
        Ok(entries)
    }

    /// Every definition, a user's first.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.added
            .iter()
            .chain(built_in().map(|entry| entry as &Entry))
            .filter(|entry| !entry.is_private)
    }

    /// The name of each built-in copy instruction.
    pub(super) fn built_in_copies(&self) -> impl Iterator<Item = &'static str> + use<> {
        let copies = built_in().filter(|entry| entry.file() == COPIES && !entry.is_private);
        copies.flat_map(Entry::names).map(String::as_str)
    }

    /// The definitions that `path` names, in any letter case and under any namespace. Built-in
    /// definitions see only each other, so that a user's file cannot change what they mean.
    ///
    /// A name with no namespace also finds the definitions that have one.
    pub(super) fn named<'a>(&'a self, path: &str, built_in_only: bool) -> Vec<Match<'a>> {
        let matches = |name, own_name: fn(&str) -> &str| {
            let among = |entries: &'a [Entry]| {
                let visible = entries.iter().filter(|entry| {
                    built_in_only || !(entry.is_private && entry.source.is_built_in)
                });
                let bind =
                    |entry: &'a Entry| Some((entry, pattern::bind(own_name(entry.name()), name)?));
                visible.filter_map(bind).collect::<Vec<_>>()
            };
            let mut found = among(if built_in_only { &[] } else { &self.added });
            let mut files = BUILT_IN.iter().map(|file| among(file));
            found.extend(files.find(|found| !found.is_empty()).unwrap_or_default());
            found
        };
        let exact = suffixes(path)
            .take(super::MAX_DEPTH)
            .map(|name| matches(name, |own| own))
            .find(|found| !found.is_empty());
        exact.unwrap_or_else(|| {
            matches(path, |own| own.rsplit_once(':').map_or("", |(_, name)| name))
        })
    }
}

/// A definition, with the parameters that a name gave it.
pub(super) type Match<'a> = (&'a Entry, Vec<(String, String)>);

/// `a::b::c`, `b::c`, `c`.
pub(super) fn suffixes(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.split_once("::")?.1))
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    #[test]
    fn no_two_files_define_one_name() {
        let mut files = HashMap::new();
        for entry in super::built_in() {
            for name in entry.names() {
                let name = super::suffixes(name).last().unwrap().to_lowercase();
                assert_eq!(
                    *files.entry(name).or_insert(entry.file()),
                    entry.file(),
                    "{}",
                    entry.name()
                );
            }
        }
    }
}
