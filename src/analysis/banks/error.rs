use crate::gpu::{self, Arch, Archs, Space};
use crate::layout::{self, IntTuple};
use crate::message::{Message, Setting, message};
use crate::thread;

/// Why an access has no cost.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.message())]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    NoSuchAtom {
        arch: Arch,
        archs: Archs,
    },
    NoBanks(Space),
    SplitsElement {
        bytes: i64,
        bits: u32,
    },
    BrokenVector {
        lane: usize,
        coordinate: IntTuple,
        bytes: i64,
        fault: &'static str,
        widest: Option<i64>,
    },
    Shapes {
        tensor: IntTuple,
        tile: IntTuple,
    },
    OtherGpu {
        arch: Arch,
        lanes: i64,
        archs: Archs,
    },
    Misfit(String),
    TooLarge,
    #[error(transparent)]
    Gpu(#[from] gpu::Error),
    #[error(transparent)]
    Layout(#[from] layout::Error),
    #[error(transparent)]
    Threads(#[from] thread::Error),
}

impl Error {
    /// Its text, in which the caller can spell each setting its own way.
    pub fn message(&self) -> Message {
        match self {
            Self::NoSuchAtom { arch, archs } => {
                let vendor = if archs.contains(Arch::NVIDIA) { "NVIDIA" } else { "AMD" };
                message!(
                    "this atom is {vendor}'s, and exists on {archs} but not on {arch}; name your GPU with ",
                    Setting::Arch
                )
            }
            Self::NoBanks(space) => message!(
                "this tile lies in {space}, and only shared and global memory have a cost; to count it as shared, add ",
                Setting::Space.to("shared")
            ),
            Self::SplitsElement { bytes, bits } => {
                message!("a vector of {bytes} bytes is not a whole number of {bits}-bit elements")
            }
            Self::BrokenVector { lane, coordinate, bytes, fault, widest } => message!(
                "the {bytes}-byte vector of lane {lane}, at {coordinate}, is not {fault}; ",
                match widest {
                    Some(bytes) => format!("the widest that works is {bytes} B"),
                    None => "no narrower one works either".into(),
                }
            ),
            Self::Shapes { tensor, tile } => message!(
                "the tensor's shape is {tensor}, and the tile's is {tile}; they must be the same, and for a slice of the tile a tensor type can go with ",
                Setting::Window
            ),
            Self::OtherGpu { arch, lanes, .. } if !matches!(lanes, 32 | 64) => {
                message!(
                    "this layout has {lanes} lanes in a warp, and {arch} has ",
                    arch.lanes().to_string()
                )
            }
            Self::OtherGpu { arch, lanes, archs } => message!(
                "this layout, with {lanes} lanes in a warp, is for {archs} and not for {arch}; name your GPU with ",
                Setting::Arch
            ),
            Self::Misfit(problem) => problem.as_str().into(),
            Self::TooLarge => message!(
                "an access is limited to 2^22 elements and 2^22 addresses; pick a part of the tile with ",
                Setting::Window
            ),
            Self::Gpu(error) => error.to_string().into(),
            Self::Layout(error) => error.message(),
            Self::Threads(error) => error.message(),
        }
    }
}
