use crate::layout;

/// Why a layout cannot be drawn as asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    #[error("--vectorize={0} must be from 1 to 65536")]
    Vector(i64),
    #[error("--output-shape takes one or two positive numbers, W or W,H, not {0}")]
    OutputShape(layout::IntTuple),
    #[error("--vectorize={vector} must divide the {width} slots in a row of --output-shape")]
    VectorSplitsRow { vector: i64, width: i64 },
    #[error("--window starts at {axis} {start}, but the last {axis} is {last}")]
    WindowOutside { axis: &'static str, start: i64, last: i64 },
    #[error(
        "this would draw {0} slots, and the limit is 2^32; pick a part with --window, which takes a range for each axis, such as 0..15,0..15"
    )]
    TooLarge(i64),
    #[error("--window has {given} ranges, and this view has only {most} axes")]
    WindowRank { given: usize, most: usize },
    #[error(
        "this picture would have {0} cells, and the limit is 2^20; pick a part with --window, or join cells with --vectorize"
    )]
    TooManyCells(i64),
    #[error("this picture would hold {0} slots, and the limit is 2^23; pick a part with --window")]
    TooManySlots(i64),
    #[error("--window lies outside operand {0}; pick the one that you mean with --operand")]
    WindowMissesOperand(&'static str),
    #[error(
        "this picture would have {0} panels, and the limit is 256; pick some with further ranges in --window"
    )]
    TooManyPanels(i64),
    #[error(
        "this picture is too large for TeX, whose limit is 50,000 shapes; pick a part with --window, join cells with --vectorize, or use SVG"
    )]
    TooLargeForTex,
    #[error("banks need the width of an element; give --dtype")]
    NeedsWidth,
    #[error("--color-by={0} means nothing in the {1} view")]
    ColorNotInView(super::ColorBy, &'static str),
    #[error(transparent)]
    Threads(#[from] crate::thread::Error),
    #[error(transparent)]
    Layout(#[from] layout::Error),
}
