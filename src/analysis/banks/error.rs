use crate::layout::{self, IntTuple};
use crate::thread::{self, Direction};

/// Why an access has no cost.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    #[error("expected one of {0}")]
    UnknownArch(String),
    #[error("{arch} has no {name}")]
    NoSuchInstruction { arch: &'static str, name: &'static str },
    #[error("{arch} has no {name} of {bytes} bytes a lane")]
    NoSuchWidth { arch: &'static str, name: &'static str, bytes: i64 },
    #[error("{name} cannot {direction} this memory")]
    WrongDirection { name: &'static str, direction: Direction },
    #[error("a piece of {bytes} bytes is not a whole number of {bits}-bit elements")]
    SplitsElement { bytes: i64, bits: u32 },
    #[error(
        "the {bytes} B piece of lane {lane}, at {coordinate}, is not {fault}; {}",
        widest.map_or("no width would do".into(), |bytes| format!("the widest that would do is {bytes} B"))
    )]
    BrokenPiece {
        lane: usize,
        coordinate: IntTuple,
        bytes: i64,
        fault: &'static str,
        widest: Option<i64>,
    },
    #[error("{0}")]
    Misfit(String),
    #[error("an access is limited to 2^22 elements, and as many addresses; --window picks a part")]
    TooLarge,
    #[error(transparent)]
    Layout(#[from] layout::Error),
    #[error(transparent)]
    Threads(#[from] thread::Error),
}
