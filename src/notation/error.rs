use std::fmt;

use super::source::{Place, Source, Span};
use crate::message::message;
use crate::text::printable;
use crate::{Message, layout};

/// A mistake in a text, where it is, and the setting that gave that text.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, Option<Place>, Option<Message>)>);

/// What kind of mistake a text holds.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum ErrorKind {
    #[error("expected {expected}, found {found}")]
    Expected { expected: String, found: String },
    #[error("unknown name `{name}`; {advice}")]
    UnknownName { name: String, advice: Message },
    #[error("{callee} {problem}")]
    Arguments { callee: String, problem: String },
    #[error("in {definition}, {reason}")]
    Requirement { definition: String, reason: Message },
    #[error("{0}")]
    Definition(String),
    #[error("{0}")]
    Arithmetic(&'static str),
    #[error("{0}")]
    Limit(&'static str),
    #[error(
        "this `//` could be a C++ comment or Python's division; write `#` for a comment or `/` to divide"
    )]
    Slashes,
    #[error("{0}")]
    Options(Message),
    #[error("{0}")]
    Unsupported(&'static str),
    #[error("`{name}` {reason}")]
    NoValue { name: String, reason: Message },
    #[error("cannot read {file}: {cause}")]
    File { file: String, cause: String },
    #[error(transparent)]
    Layout(#[from] layout::Error),
    #[error(transparent)]
    Threads(#[from] crate::thread::Error),
    #[error(transparent)]
    Triton(#[from] crate::triton::Error),
}

impl Error {
    /// What is wrong.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.0
    }

    /// What is wrong, in words, without its place.
    pub(crate) fn reason(&self) -> Message {
        let what = match self.kind() {
            ErrorKind::UnknownName { name, advice } => {
                message!("unknown name `{name}`; ", advice.clone())
            }
            ErrorKind::Requirement { definition, reason } => {
                message!("in {definition}, ", reason.clone())
            }
            ErrorKind::NoValue { name, reason } => message!("`{name}` ", reason.clone()),
            ErrorKind::Options(message) => message.clone(),
            ErrorKind::Layout(error) => error.message(),
            ErrorKind::Threads(error) => error.message(),
            other => other.to_string().into(),
        };
        what.printable()
    }

    /// The whole message, with its place.
    pub fn message(&self) -> Message {
        let Some(place @ Place { line, column, .. }) = self.place() else {
            return self.reason();
        };
        let start = match (&self.0.2, &place.file) {
            (_, Some(file)) => format!("{}:{line}:{column}: ", printable(file)).into(),
            (Some(setting), _) => message!(setting.clone().printable(), ":{line}:{column}: "),
            _ if *line > 1 => message!("line {line}: "),
            _ => Message::default(),
        };
        message!(start, self.reason(), "\n{place}")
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

    pub(super) fn options(problem: impl Into<Message>) -> Self {
        ErrorKind::Options(problem.into()).into()
    }

    /// Says why a name that the text does bind has no value.
    pub(super) fn no_value(name: &str, reason: impl Into<Message>) -> Self {
        ErrorKind::NoValue { name: format!("{name:.80}"), reason: reason.into() }.into()
    }

    /// Whether it is no one statement's fault, and so must not be passed over.
    pub(super) fn is_limit(&self) -> bool {
        matches!(self.kind(), ErrorKind::Limit(_))
    }

    /// Names the key of an attribute whose value could not be read, unless one inside that is named.
    pub(super) fn in_key(mut self, key: Option<&str>) -> Self {
        if let (ErrorKind::Expected { expected, .. }, Some(key)) = (&mut self.0.0, key)
            && !expected.contains(" in `")
        {
            *expected += &format!(" in `{key:.40}`");
        }
        self
    }

    /// Names the setting whose text the error is in.
    pub(super) fn within(mut self, setting: impl Into<Message>) -> Self {
        self.0.2.get_or_insert(setting.into());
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
        Self(Box::new((kind.into(), None, None)))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(f)
    }
}

// `main` prints a returned error with `Debug`.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
