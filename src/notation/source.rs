//! Texts, and places in them.

use std::borrow::Cow;
use std::fmt;

use crate::text::printable;

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }
}

/// An expression, or a file of definitions.
#[derive(Debug)]
pub(super) struct Source {
    pub file: Option<String>,
    pub text: Cow<'static, str>,
    pub is_built_in: bool,
}

impl Source {
    pub fn expression(text: &str) -> Self {
        Self { file: None, text: Cow::Owned(text.into()), is_built_in: false }
    }

    pub fn whole(&self) -> Span {
        Span { start: 0, end: self.text.len() }
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text[span.start..span.end]
    }

    pub fn place(&self, span: Span) -> Place {
        let before = &self.text[..span.start];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let first_line = |text: &str| text.lines().next().unwrap_or("").to_owned();
        Place {
            file: self.file.clone(),
            line: before.matches('\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
            text: first_line(&self.text[line_start..]),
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
