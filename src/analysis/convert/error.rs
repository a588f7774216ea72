use crate::gpu::{Arch, Archs, Space};
use crate::layout::IntTuple;
use crate::message::{Message, Setting, message};
use crate::thread::Holder;

/// Why one arrangement cannot be turned into another.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.message())]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    NotInRegisters { name: &'static str, space: Space, is_mma: bool },
    Missing { element: Vec<i64>, needed_by: Holder },
    NotStoredWhole(&'static str),
    NoTile(&'static str),
    Ranks([usize; 2]),
    Extent { given: Vec<i64>, least: Vec<i64> },
    NoCommonGpu([Archs; 2]),
    NotOnGpu { arch: Arch, archs: Archs },
    UnknownWarp(Archs),
    NoSuchWarp(i64),
    TooLarge,
}

impl Error {
    /// Its text, in which the caller can spell each setting its own way.
    pub fn message(&self) -> Message {
        let tuple = |numbers: &[i64]| IntTuple::from(numbers).to_string();
        match self {
            Self::NotStoredWhole(name) => message!("several of {name}'s values share one place in a register, so they cannot be moved one by one"),
            Self::NotInRegisters { name, space, is_mma } => {
                let (owner, instead) = match (is_mma, space) {
                    (false, _) => ("copy", "only an end that is in registers can be converted"),
                    (_, Space::Tensor) => {
                        ("MMA", "give the register end of the copy that loads or stores it")
                    }
                    _ => ("MMA", "store it there, and check that store with `tilescope banks`"),
                };
                message!("{name} of this {owner} lies in {space}, so no thread holds it; {instead}")
            }
            Self::Missing { element, needed_by: Holder { thread, value } } => {
                let element = tuple(element);
                message!(
                    "the target needs element {element} as T{thread} V{value}, and no thread of the source holds it"
                )
            }
            Self::NoTile(name) => message!(
                "{name} of a copy atom has no tile of its own to repeat; give it one with make_tiled_copy, or with make_tiled_copy_A, _B or _C"
            ),
            Self::Ranks([source, target]) => {
                message!("the source's tile has {source} axes, and the target's has {target}")
            }
            Self::Extent { given, least } => message!(
                Setting::Extent.to_list(given),
                " must be a multiple of ",
                tuple(least),
                ", the smallest tile that both sides cover"
            ),
            Self::NoCommonGpu([source, target]) => message!(
                "no GPU has both atoms: the source's is on {source}, and the target's on {target}"
            ),
            Self::NotOnGpu { arch, archs } => {
                message!(Setting::Arch.to(arch), " lacks one of the atoms; both are on {archs}")
            }
            Self::UnknownWarp(archs) => message!(
                "the size of a warp differs among {archs}; name your GPU with ",
                Setting::Arch
            ),
            Self::NoSuchWarp(lanes) => {
                message!("one of the layouts has {lanes} lanes a warp, and no GPU that it is for has that many")
            }
            Self::TooLarge => "a conversion is limited to 2^16 threads, 2^22 elements, and 2^22 values on each side".into(),
        }
    }
}
