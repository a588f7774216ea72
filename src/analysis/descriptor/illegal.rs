use crate::gpu::{HardwareMode, Major};
use crate::layout::IntTuple;

/// Why a descriptor cannot describe a buffer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Illegal {
    #[error("it spans {0} bytes, and a descriptor reaches only 262,144")]
    TooLarge(i128),
    #[error("the buffer must be aligned to {0} bytes")]
    Misaligned(i64),
    #[error(
        "its swizzle is none of the hardware's, which on bytes are Sw<1,4,3>, Sw<2,4,3>, Sw<3,4,3> and Sw<2,5,2>"
    )]
    NoSuchSwizzle,
    #[error("its mode, {}, is not available to this instruction on this GPU", .0.name)]
    Unavailable(HardwareMode),
    #[error("{instruction} takes no elements of {bits} bits{advice}")]
    NoSuchType { instruction: &'static str, bits: u32, advice: &'static str },
    #[error("this MMA reads elements that take {needed} bits each, and the buffer's take {bits}")]
    WrongType { needed: u32, bits: u32 },
    #[error("{instruction} cannot read {major}-major elements of {bits} bits")]
    NoSuchMajor { instruction: &'static str, major: Major, bits: u32 },
    #[error("this MMA reads the operand {needed}-major, and the tile is {found}-major")]
    WrongMajor { needed: Major, found: Major },
    #[error("the 128B_32B mode is for MN-major elements of 32 bits, which can use no other mode")]
    WrongModeForType,
    #[error(
        "an operand needs two axes, rows and K, and one of the two must be contiguous in memory"
    )]
    NotAnOperand,
    #[error(
        "its extent, {extent}, is not whole blocks of {block}, so the MMA would read outside it"
    )]
    NotWholeBlocks { extent: IntTuple, block: IntTuple },
    #[error("it is cut into blocks of {found}, and this MMA reads blocks of {needed}")]
    WrongCut { needed: IntTuple, found: IntTuple },
    #[error("an MN-major block must be a multiple of 16 bytes wide, and one of {0} rows is not")]
    NarrowBlock(i64),
    #[error(
        "a block that is {bytes} bytes wide would cross from one {line}-byte line into part of the next"
    )]
    Straddles { bytes: i64, line: i64 },
    #[error(
        "in the {mode} mode, the element at {at} must lie {needed} bytes after the one at {corner}, not {found}, before any swizzle"
    )]
    Misplaced { mode: &'static str, corner: IntTuple, at: IntTuple, needed: Bits, found: Bits },
    #[error("its {name} would be {bytes} bytes, and must be 0 or a positive multiple of {unit}")]
    Offset { name: &'static str, bytes: Bits, unit: i64 },
    #[error(
        "the {what} at {at} starts at byte {start}, and must start at 0 or a later multiple of {unit}"
    )]
    Start { what: &'static str, at: IntTuple, start: Bits, unit: i64 },
    #[error("a box's contiguous lines would be {found} bytes long, and must be {needed}")]
    Line { found: Bits, needed: String },
    #[error("its box would be {0}, and a box has at most 256 elements along each axis")]
    BoxTooLarge(IntTuple),
}

impl Illegal {
    /// Whether another swizzle would not mend it.
    pub(super) fn holds_in_any_mode(&self) -> bool {
        matches!(
            self,
            Self::NoSuchType { .. }
                | Self::WrongType { .. }
                | Self::NoSuchMajor { .. }
                | Self::WrongMajor { .. }
                | Self::NotWholeBlocks { .. }
                | Self::WrongCut { .. }
                | Self::NarrowBlock(_)
        )
    }
}

/// A number of bits, which displays in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits(pub i64);

impl std::fmt::Display for Bits {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (self.0 as f64 / 8.0).fmt(f)
    }
}
