use std::io;

use crate::text::printable;
use crate::{command_line, layout, notation, view};

/// Why a command failed.
#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error(transparent)]
    CommandLine(#[from] command_line::Error),
    #[error(transparent)]
    Layout(#[from] layout::Error),
    #[error(transparent)]
    Notation(#[from] notation::Error),
    #[error(transparent)]
    Threads(#[from] crate::thread::Error),
    #[error(transparent)]
    View(#[from] view::Error),
    #[error("{}", printable(.0))]
    Usage(String),
    #[error("cannot read standard input: {0}")]
    Stdin(io::Error),
    #[error("cannot write {}: {cause}", printable(.target))]
    Write { target: String, cause: io::Error },
}
