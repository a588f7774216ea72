use std::fmt;
use std::io::{self, Write};
use std::path::PathBuf;

use super::Origin;
use crate::text::printable;

/// Why a command line did not yield its values. An `option` is spelt as the user wrote it.
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields mean the same in every variant")]
pub enum Error {
    /// Help was asked for. This is the text to print.
    Help(String),
    /// No getter asked for this option. The suggestion is the nearest that one did.
    Unknown { option: String, suggestion: Option<String>, origin: Origin },
    /// The program takes no positional words. The suggestion is the option that this may have meant.
    Stray { word: String, suggestion: Option<String>, origin: Origin },
    /// A required option was not given.
    Required { option: String },
    /// An option that takes a value has none.
    MissingValue { option: String, origin: Origin },
    /// A value is not what its option takes.
    Invalid { option: String, value: String, reason: String, origin: Origin },
    /// The text cannot be split into options.
    Syntax { problem: String, origin: Origin },
    /// An option file cannot be read.
    Io { path: PathBuf, cause: io::Error, origin: Origin },
}

impl Error {
    /// Ends the process as a command should: help on standard output with status 0, and anything
    /// else on standard error with status 2.
    pub fn exit(&self) -> ! {
        let fail = |message: String| {
            // A closed stream leaves nobody to tell.
            let _ = writeln!(io::stderr(), "error: {message}");
            2
        };
        let status = match self {
            Error::Help(text) => match writeln!(io::stdout(), "{text}") {
                Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                    fail(format!("cannot write the help: {cause}"))
                }
                _ => 0,
            },
            _ => fail(self.to_string()),
        };
        std::process::exit(status)
    }

    pub(super) fn syntax(problem: impl Into<String>, origin: &Origin) -> Self {
        Error::Syntax { problem: problem.into(), origin: origin.clone() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (origin, message) = match self {
            Error::Help(text) => return f.write_str(text),
            Error::Unknown { option, suggestion: Some(near), origin } => {
                (origin, format!("unknown option {option:.200}; did you mean {near}?"))
            }
            Error::Unknown { option, origin, .. } => {
                (origin, format!("unknown option {option:.200}; --help lists the options"))
            }
            Error::Stray { word, suggestion: Some(meant), origin } => {
                (origin, format!("unexpected word `{word:.200}`; did you mean {meant:.200}?"))
            }
            Error::Stray { word, origin, .. } => (origin, format!("unexpected word `{word:.200}`")),
            Error::Required { option } => (&Origin::Default, format!("{option} is required")),
            Error::MissingValue { option, origin } => (
                origin,
                format!("{option} needs a value; write one that starts with `-` as {option}=VALUE"),
            ),
            Error::Invalid { option, value, reason, origin } => {
                (origin, format!("invalid value `{value:.200}` for {option}: {reason:.400}"))
            }
            Error::Syntax { problem, origin } => (origin, problem.clone()),
            Error::Io { path, cause, origin } => {
                (origin, format!("cannot read {}: {cause}", path.display()))
            }
        };
        match origin {
            Origin::File { .. } => f.write_str(&printable(&format!("{origin}: {message}"))),
            _ => f.write_str(&printable(&message)),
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
