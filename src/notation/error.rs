use std::fmt;

use super::source::{Place, Source, Span};
use crate::layout;
use crate::text::printable;

/// A mistake in a text, and where it is.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, Option<Place>)>);

/// What kind of mistake a text holds.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum ErrorKind {
    #[error("expected {expected}, found {found}")]
    Expected { expected: String, found: String },
    #[error("unknown name `{name}`; {advice}")]
    UnknownName { name: String, advice: String },
    #[error("{callee} {problem}")]
    Arguments { callee: String, problem: String },
    #[error("in {definition}, {reason}")]
    Requirement { definition: String, reason: String },
    #[error("{0}")]
    Definition(String),
    #[error("{0}")]
    Arithmetic(&'static str),
    #[error("{0}")]
    Limit(&'static str),
    #[error(
        "basis strides such as `1@0`, which TMA and identity tensors have, give coordinates and not offsets, so they cannot be read"
    )]
    Basis,
    #[error(
        "this `//` could be a C++ comment or Python's division; write `#` for a comment or `/` to divide"
    )]
    Slashes,
    #[error("{0}")]
    Options(String),
    #[error("{0}")]
    Unsupported(&'static str),
    #[error("cannot read {file}: {cause}")]
    File { file: String, cause: String },
    #[error(transparent)]
    Layout(#[from] layout::Error),
    #[error(transparent)]
    Threads(#[from] crate::thread::Error),
}

impl Error {
    /// What is wrong.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.0
    }

    /// The whole message, with its place.
    pub fn message(&self) -> crate::Message {
        self.to_string().into()
    }

    /// Where it is wrong.
    pub fn place(&self) -> Option<&Place> {
        self.0.1.as_ref()
    }

    pub(super) fn expected(expected: impl Into<String>, found: impl Into<String>) -> Self {
        ErrorKind::Expected { expected: expected.into(), found: found.into() }.into()
    }

    pub(super) fn arguments(callee: impl Into<String>, problem: impl Into<String>) -> Self {
        ErrorKind::Arguments { callee: callee.into(), problem: problem.into() }.into()
    }

    pub(super) fn options(problem: impl Into<String>) -> Self {
        ErrorKind::Options(problem.into()).into()
    }

    /// Names the text that the error is in, if that is not a file.
    pub(super) fn within(mut self, name: String) -> Self {
        if let Some(place) = &mut self.0.1 {
            place.file.get_or_insert(name);
        }
        self
    }

    /// Places the error, unless something nearer the mistake already has. A built-in definition is
    /// never the place: the mistake is then in the text that used it.
    pub(super) fn at(mut self, source: &Source, span: Span) -> Self {
        if self.0.1.is_none() && !source.is_built_in {
            self.0.1 = Some(source.place(span));
        }
        self
    }
}

impl<Kind: Into<ErrorKind>> From<Kind> for Error {
    fn from(kind: Kind) -> Self {
        Self(Box::new((kind.into(), None)))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let message = printable(&self.kind().to_string());
        match self.place() {
            Some(place @ Place { file: Some(file), line, column, .. }) => {
                write!(f, "{}:{line}:{column}: {message}\n{place}", printable(file))
            }
            Some(place @ Place { line: 2.., .. }) => {
                write!(f, "line {}: {message}\n{place}", place.line)
            }
            Some(place) => write!(f, "{message}\n{place}"),
            None => f.write_str(&message),
        }
    }
}

// `main` prints a returned error with `Debug`.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
