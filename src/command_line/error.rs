use std::fmt;
use std::io::{self, Write};

use crate::text::printable;

/// Why a command line did not yield its values.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Help was asked for. This is the text to print.
    #[error("{0}")]
    Help(String),
    /// No getter asked for this option.
    #[error("unknown option {}{}", printable(.option), advice(.suggestion))]
    Unknown {
        /// The option as it was written.
        option: String,
        /// The nearest option that the program reads.
        suggestion: Option<String>,
    },
    /// An option that takes a value has none.
    #[error(
        "{option} needs a value: write {option}={placeholder} (a value that starts with `-` needs the `=`)"
    )]
    MissingValue {
        /// The option as it was written.
        option: String,
        /// The kind of value, as help shows it.
        placeholder: String,
    },
    /// A value is not what its option takes.
    #[error("invalid value `{}` for {option}: {}", printable(.value), printable(.reason))]
    Invalid {
        /// The option as it was written.
        option: String,
        /// The whole value.
        value: String,
        /// What was expected.
        reason: String,
    },
    /// The text cannot be split into options.
    #[error("{}", printable(.0))]
    Syntax(String),
}

fn advice(suggestion: &Option<String>) -> String {
    match suggestion {
        Some(option) => format!("; did you mean {option}?"),
        None => "; --help lists the options".into(),
    }
}

impl Error {
    /// Ends the process as a command should: help on standard output with status 0, and anything
    /// else on standard error with status 2.
    pub fn exit(&self) -> ! {
        // A closed stream leaves nobody to tell.
        let (_, status) = match self {
            Error::Help(text) => (writeln!(io::stdout(), "{text}"), 0),
            _ => (writeln!(io::stderr(), "error: {self}"), 2),
        };
        std::process::exit(status)
    }
}

// `main` prints a returned error with `Debug`.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
