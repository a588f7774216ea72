//! Texts, and places in them.

use std::borrow::Cow;
use std::fmt;

use crate::text::printable;

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn to(self, last: Span) -> Span {
        // An include in the middle of a statement lies after the rest of it.
        Span { start: self.start, end: last.end.max(self.end) }
    }
}

/// A paste, or a file followed by those that it includes.
#[derive(Debug, Default)]
pub(super) struct Source {
    pub text: Cow<'static, str>,
    /// Where each file starts, and its name.
    pub files: Vec<(usize, String)>,
    pub is_built_in: bool,
}

impl Source {
    pub fn new(file: Option<&str>, text: impl Into<Cow<'static, str>>) -> Self {
        let files = Vec::from_iter(file.map(|name| (0, name.into())));
        Self { text: text.into(), files, is_built_in: false }
    }

    pub fn whole(&self) -> Span {
        Span { start: 0, end: self.text.len() }
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.start..span.end]
    }

    /// Adds `text` on a new line.
    pub fn append(&mut self, text: &str) -> Span {
        self.text.to_mut().extend(["\n", text]);
        Span { start: self.text.len() - text.len(), end: self.text.len() }
    }

    pub fn place(&self, span: Span) -> Place {
        let file = self.files.iter().rfind(|(start, _)| *start <= span.start);
        let before = &self.text[file.map_or(0, |(start, _)| *start)..span.start];
        let on_its_line = before.rsplit('\n').next().unwrap_or_default();
        let first_line = |text: &str| text.lines().next().unwrap_or("").to_owned();
        Place {
            file: file.map(|(_, name)| name.clone()),
            line: before.bytes().filter(|&byte| byte == b'\n').count() + 1,
            column: on_its_line.chars().count() + 1,
            text: first_line(&self.text[span.start - on_its_line.len()..]),
            width: first_line(self.slice(span)).chars().count(),
        }
    }
}

/// Where in a text a mistake lies. It displays as the line, with the mistake underlined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The file, if the text came from one.
    pub file: Option<String>,
    /// Counted from 1.
    pub line: usize,
    /// Counted from 1, in characters.
    pub column: usize,
    text: String,
    width: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A pasted line can be far wider than any terminal.
        const SHOWN: usize = 100;
        let skipped = if self.column < SHOWN { 0 } else { self.column - SHOWN / 2 };
        let shown: String = self.text.chars().skip(skipped).take(SHOWN).collect();
        let indent = self.column - 1 - skipped;
        let underline = "^".repeat(self.width.clamp(1, SHOWN - indent));
        write!(f, "    {}\n    {:indent$}{underline}", printable(&shown), "")
    }
}
