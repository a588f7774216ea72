//! The one error that a caller has to handle.

use std::{fmt, io};

use crate::analysis::{banks, convert};
use crate::message::{Message, message};
use crate::{command_line, gpu, layout, notation, thread, view};

/// Why a question has no answer. Each module's own error converts to it with `?`.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A layout cannot be made or used.
    #[error(transparent)]
    Layout(#[from] layout::Error),
    /// There is no such GPU, instruction or element type.
    #[error(transparent)]
    Gpu(#[from] gpu::Error),
    /// Threads cannot be arranged that way.
    #[error(transparent)]
    Threads(#[from] thread::Error),
    /// A text cannot be read.
    #[error(transparent)]
    Notation(#[from] notation::Error),
    /// A cost cannot be counted.
    #[error(transparent)]
    Banks(#[from] banks::Error),
    /// The cost of one access among several cannot be counted.
    #[error("{name}: {error}")]
    Access {
        /// Such as `read ldmatrix`.
        name: String,
        /// What is wrong with it.
        error: banks::Error,
    },
    /// One arrangement over threads cannot be turned into another.
    #[error(transparent)]
    Convert(#[from] convert::Error),
    /// A layout cannot be drawn that way.
    #[error(transparent)]
    View(#[from] view::Error),
    /// The question does not fit the layout, or its settings do not fit each other.
    #[error("{0}")]
    Request(Message),
    /// An option cannot be read.
    #[error(transparent)]
    CommandLine(#[from] command_line::Error),
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Error {
    /// Its text, in which the caller can spell each setting its own way.
    pub fn message(&self) -> Message {
        match self {
            Self::Layout(error) => error.message(),
            Self::Threads(error) => error.message(),
            Self::Notation(error) => error.message(),
            Self::Banks(error) => error.message(),
            Self::Access { name, error } => message!("{name}: ", error.message()),
            Self::Convert(error) => error.message(),
            Self::View(error) => error.message(),
            Self::Request(message) => message.clone(),
            Self::Gpu(_) | Self::CommandLine(_) | Self::Io(_) => self.to_string().into(),
        }
    }

    pub(crate) fn request(problem: impl Into<Message>) -> Self {
        Self::Request(problem.into().printable())
    }
}

// `main` and `unwrap` print an error with `Debug`.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
