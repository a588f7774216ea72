use super::{IntTuple, Layout, in_range};
use crate::message::{Message, Setting, message};

/// Why a layout cannot be made or used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    #[error("a size must be at least 1, not {0}")]
    NotPositive(i64),
    #[error("{0}")]
    Bases(String),
    #[error("a shape needs at least one mode")]
    EmptyShape,
    #[error(
        "stride {stride} does not match shape {shape}: their brackets must nest in the same way"
    )]
    NotCongruent { shape: IntTuple, stride: IntTuple },
    #[error("overflow: sizes and offsets must stay below 2^62")]
    Overflow,
    #[error("Sw<{bits},{base},{shift}> is not a swizzle: {reason}")]
    IllegalSwizzle { bits: i64, base: i64, shift: i64, reason: String },
    #[error("{layout} would be asked for index {index}, and a layout has no negative indices")]
    NegativeIndex { layout: Layout, index: i64 },
    #[error("the limit is 64 swizzles, offsets and layouts composed with one layout")]
    TooManyStages,
    #[error("the layout has {expected} axes, not {given}")]
    WrongRank { expected: usize, given: usize },
    #[error("axis {axis} has size {size}, so it cannot be cropped to {extent}")]
    CropTooLarge { axis: usize, size: i64, extent: i64 },
    #[error("coordinate {coordinate} is outside axis {axis}, whose extent is {extent}")]
    OutsideExtent { axis: usize, coordinate: i64, extent: i64 },
    #[error("{coordinate} is not a coordinate within the shape {shape}")]
    OutsideShape { coordinate: IntTuple, shape: IntTuple },
    #[error("a whole tensor in memory is limited to 2^28 elements, and this one takes {0}")]
    TooManyElements(i64),
    #[error("{}", self.message())]
    TableTooLarge,
    #[error("out of memory: the system refused {0} MiB for a table of this layout's elements")]
    OutOfMemory(usize),
    #[error("{}", self.message())]
    CoordinateTooWide,
    #[error("the order {order} does not match the shape {shape}")]
    OrderMismatch { shape: IntTuple, order: IntTuple },
    #[error(
        "two modes have the same place in the order, {0}; CuTe would give them the same stride, so they would overlap"
    )]
    TiedOrder(i64),
    #[error(
        "the composition is not a layout: at index {index} its offset is {actual}, and a layout of this shape that fits the other indices would have {needed}"
    )]
    NotALayout { index: i64, actual: i64, needed: i64 },
    #[error("{operation} is not defined for {layout:.200}: {reason}")]
    Refused { operation: &'static str, layout: String, reason: String },
    #[error("a mode left alone by `_` must already be a (tile, rest) pair to be regrouped")]
    KeptModeNotAPair,
    #[error("this cannot be decided: the layouts are too irregular and too large")]
    Undecided,
    #[error("a basis stride is limited to 64 places in a tuple, and a coordinate to 64 numbers")]
    TooManyAxes,
    #[error(
        "a number cannot be added to a tuple: beside a basis such as 1@0, a plain stride must be 0"
    )]
    NumberAndTuple,
    #[error(
        "the result has no basis strides: one of its steps would move along several axes at once"
    )]
    NoBasis,
    #[error("the extents differ: {0} and {1}")]
    ExtentsDiffer(IntTuple, IntTuple),
    #[error("the layout needs room for {needed} elements, and the slice has {len}")]
    ShortSlice { len: usize, needed: u64 },
    #[error("{0} elements share offsets in the target layout, so a copy would lose data")]
    TargetOverlaps(i64),
    #[error("the layout is too irregular to find its lowest and highest offsets at this size")]
    TooIrregular,
}

impl Error {
    /// Its text, in which the caller can spell each setting its own way.
    pub fn message(&self) -> Message {
        match self {
            Self::TableTooLarge => message!(
                "these strides overlap so much that the memory view needs a table, which is limited to 2^28 elements and offsets, at 12 bytes each; ask for fewer rows with ",
                Setting::Window,
                ", or a smaller ",
                Setting::Extent
            ),
            Self::CoordinateTooWide => message!(
                "the memory view needs a whole coordinate to fit in 61 bits, and this layout's do not; ",
                Setting::View.to("logical"),
                " has no such limit"
            ),
            _ => self.to_string().into(),
        }
    }

    pub(crate) fn refused(operation: &'static str, layout: impl ToString, reason: String) -> Self {
        Error::Refused { operation, layout: layout.to_string(), reason }
    }

    pub(super) fn not_a_layout(index: i64, actual: i128, needed: i128) -> Self {
        let error = || {
            Ok(Error::NotALayout { index, actual: in_range(actual)?, needed: in_range(needed)? })
        };
        error().unwrap_or_else(|overflow| overflow)
    }
}
