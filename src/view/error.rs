use super::ColorBy;
use crate::message::{Message, Setting, message};
use crate::{layout, thread};

/// Why a layout cannot be drawn as asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.message())]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    Vector(i64),
    OutputShape(layout::IntTuple),
    VectorSplitsRow {
        vector: i64,
        width: i64,
    },
    NotAWindow,
    WindowOutside {
        axis: &'static str,
        start: i64,
        last: i64,
    },
    WindowRank {
        given: usize,
        most: usize,
    },
    WindowMissesOperand(&'static str),
    TooLarge(i64),
    TooManyCells(i64),
    TooManySlots(i64),
    TooManyPanels(i64),
    TooLargeForTex,
    FigureAsJson,
    NeedsWidth,
    BoundRank(usize),
    VectorOfCoordinates,
    NoMemory,
    ColorNotInView(ColorBy, &'static str),
    #[error(transparent)]
    Threads(#[from] thread::Error),
    #[error(transparent)]
    Layout(#[from] layout::Error),
}

impl Error {
    /// Its text, in which the caller can spell each setting its own way.
    pub fn message(&self) -> Message {
        use Setting::{Dtype, Operand, OutputShape, Vectorize, Window};

        match self {
            Self::Vector(vector) => message!(Vectorize.to(vector), " must be from 1 to 65536"),
            Self::OutputShape(shape) => {
                message!(OutputShape, " takes one or two positive numbers, W or W,H, not {shape}")
            }
            Self::VectorSplitsRow { vector, width } => message!(
                Vectorize.to(vector),
                " must divide the {width} elements in a row; change it or ",
                OutputShape
            ),
            Self::NotAWindow => {
                "expected rows and columns as FIRST..LAST,FIRST..LAST, such as 0..7,0..15".into()
            }
            Self::WindowOutside { axis, start, last } => {
                message!(Window, " starts at {axis} {start}, but the last {axis} is {last}")
            }
            Self::WindowRank { given, most } => {
                message!(Window, " has {given} ranges, but this view has only {most} axes")
            }
            Self::WindowMissesOperand(name) => {
                message!(Window, " lies outside operand {name}; draw just one, with ", Operand)
            }
            Self::TooLarge(elements) => message!(
                "this would draw {elements} elements, and the limit is 2^32; pick a part with a range for each axis, such as ",
                Window.to("0..15,0..15")
            ),
            Self::TooManyCells(cells) => message!(
                "this picture would have {cells} cells, and the limit is 2^20; pick a part with ",
                Window,
                ", or put several elements in a cell with ",
                Vectorize
            ),
            Self::TooManySlots(elements) => message!(
                "this picture would hold {elements} elements, and the limit is 2^23; pick a part with ",
                Window
            ),
            Self::TooManyPanels(panels) => message!(
                "this picture would have {panels} panels, one for each 2-D slice, and the limit is 256; pick some with a third range in ",
                Window
            ),
            Self::TooLargeForTex => message!(
                "this picture is too large for TeX, whose limit is 50,000 shapes; pick a part with ",
                Window,
                ", put several elements in a cell with ",
                Vectorize,
                ", or use SVG"
            ),
            Self::FigureAsJson => "a figure cannot be written as JSON".into(),
            Self::NeedsWidth => {
                message!("colouring by bank needs the element type: add ", Dtype.to("f16"))
            }
            Self::BoundRank(numbers) => message!(Setting::Bound, " needs a size for each number of a coordinate, and these have {numbers}"),
            Self::VectorOfCoordinates => message!(Setting::Vectorize, " does not apply to a layout that gives coordinates"),
            Self::NoMemory => "a layout with basis strides gives coordinates and not offsets, so it has only a logical view".into(),
            Self::ColorNotInView(by, view) => {
                message!(Setting::ColorBy.to(by), " does not apply to the {view} view")
            }
            Self::Threads(error) => error.message(),
            Self::Layout(error) => error.message(),
        }
    }
}
