//! The choices that shape a drawing.

use std::borrow::Cow;

use super::{Error, MAX_VECTOR, Window};
use crate::layout::{Coordinates, ceil_div};
use crate::notation::Reading;

/// How to draw a layout. Each field but `element_bits` is the command's option of that name.
#[derive(Clone, Debug)]
pub struct Options {
    /// For the memory view: the slots in a row, then the rows between blank lines. What is left
    /// out is taken from 16,8.
    pub output_shape: Vec<i64>,
    /// The width of an element. A row of the memory view is then by default one 128-byte row of
    /// banks, and a figure shows bytes and banks.
    pub element_bits: Option<u32>,
    /// The slots in a cell.
    pub vectorize: i64,
    /// The rows and columns to draw.
    pub window: Window,
    /// For a figure: what its colours stand for. Each view has its own default.
    pub color_by: Option<ColorBy>,
    /// For a figure: a thread whose elements are marked.
    pub thread: Option<i64>,
    /// For a figure: a coordinate that is marked.
    pub at: Option<Vec<i64>>,
    /// For a layout that gives coordinates: the extent that they must lie in. Any other is marked.
    pub bound: Option<Vec<i64>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            output_shape: Vec::new(),
            element_bits: None,
            vectorize: 1,
            window: Window::default(),
            color_by: None,
            thread: None,
            at: None,
            bound: None,
        }
    }
}

impl Options {
    pub(crate) fn vector(&self) -> Result<i64, Error> {
        let vector = self.vectorize;
        if (1..=MAX_VECTOR).contains(&vector) { Ok(vector) } else { Err(Error::Vector(vector)) }
    }

    /// The bound, if there is one, which must have a size for each number of a coordinate.
    pub(crate) fn bound_of(&self, coordinates: &Coordinates) -> Result<Option<&[i64]>, Error> {
        let numbers = coordinates.nested(std::iter::repeat(0)).leaves().len();
        match self.bound.as_deref() {
            Some(bound) if bound.len() != numbers => Err(Error::BoundRank(numbers)),
            bound => Ok(bound),
        }
    }

    /// `reading`, with the element width that is given here, if one is.
    pub(crate) fn applied_to<'a>(&self, reading: &'a Reading) -> Cow<'a, Reading> {
        let mut reading = Cow::Borrowed(reading);
        if self.element_bits.is_some() {
            reading.to_mut().element_bits = self.element_bits.map(|bits| bits.max(1));
        }
        reading
    }

    /// The slots in a row of the memory view, and the rows in a group.
    pub(crate) fn shape(&self) -> Result<[i64; 2], Error> {
        let vector = self.vector()?;
        let [width, group] = match self.output_shape[..] {
            [] => [
                ceil_div(
                    self.element_bits.map_or(16, |bits| (1024 / bits.max(1)).max(1).into()),
                    vector,
                ) * vector,
                8,
            ],
            [width @ (1..)] => [width, 8],
            [width @ (1..), group @ (1..)] => [width, group],
            _ => return Err(Error::OutputShape(self.output_shape[..].into())),
        };
        if width % vector == 0 {
            Ok([width, group])
        } else {
            Err(Error::VectorSplitsRow { vector, width })
        }
    }
}

/// What a colour stands for. A *chunk* is what a swizzle moves whole, or else about 16 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColorBy {
    /// The chunk of its line that an element is in, so that an XOR pattern shows.
    Column,
    /// The line that an element is in.
    Row,
    /// The chunk of memory that it lies in.
    Offset,
    /// The shared-memory banks that it lies in.
    Bank,
    /// The tile of a divide, or the block of a nested mode, that it belongs to.
    Tile,
    /// The first thread that holds it.
    Thread,
    /// That thread's warp.
    Warp,
    /// No colour.
    None,
}

impl ColorBy {
    /// Each, under its name.
    pub const ALL: [(&'static str, ColorBy); 8] = [
        ("column", Self::Column),
        ("row", Self::Row),
        ("offset", Self::Offset),
        ("bank", Self::Bank),
        ("tile", Self::Tile),
        ("thread", Self::Thread),
        ("warp", Self::Warp),
        ("none", Self::None),
    ];

    /// Whether it means something for a tile that is dealt out to threads, and has no memory.
    pub(crate) fn suits_threads(self) -> bool {
        !matches!(self, Self::Bank | Self::Tile | Self::Offset)
    }
}

impl std::fmt::Display for ColorBy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(Self::ALL[*self as usize].0)
    }
}
