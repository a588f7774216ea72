use crate::gpu::{self, Arch, Archs, Space};
use crate::layout::{self, IntTuple};
use crate::thread;

/// Why an access has no cost.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    #[error(
        "this atom is {}'s, and exists on {archs} but not on {arch}; --arch names the GPU",
        if archs.contains(Arch::NVIDIA) { "NVIDIA" } else { "AMD" }
    )]
    NoSuchAtom { arch: Arch, archs: Archs },
    #[error(
        "this tile lies in {0}, for which there is no rule of banks or sectors; --space says otherwise"
    )]
    NoBanks(Space),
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
    Gpu(#[from] gpu::Error),
    #[error(transparent)]
    Layout(#[from] layout::Error),
    #[error(transparent)]
    Threads(#[from] thread::Error),
}
