//! The answers about a tensor in tensor memory, whose addresses are lanes and columns.

use std::fmt;

use serde::Serialize;

use super::Found;
use crate::Error;
use crate::analysis::tensor_memory::{self, Placed};
use crate::gpu::tensor_memory::{COLUMN_BITS, Spot};
use crate::layout::Chain;
use crate::notation::Reading;
use crate::view::{self, MAX_CELLS, Window};

impl From<tensor_memory::Error> for Error {
    fn from(error: tensor_memory::Error) -> Self {
        view::Error::from(error).into()
    }
}

/// Where the element at `at` is, if `reading` lies in tensor memory.
pub(super) fn find(reading: &Reading, at: &[i64]) -> Result<Option<Found>, Error> {
    let Some(placed) = Placed::of(reading)? else { return Ok(None) };
    let offset = placed.matrix.offset(&placed.in_matrix(at)?)?;
    Ok(Some(Found::TensorMemory { offset, spot: placed.spot(offset)?, bits: placed.bits }))
}

/// `lane 5, column 2, bits 16..31`
pub(super) fn write_spot(f: &mut fmt::Formatter<'_>, spot: Spot, bits: u32) -> fmt::Result {
    let (Spot { lane, column, bit }, bits) = (spot, i64::from(bits));
    write!(f, "lane {lane}, column {column}")?;
    match bits {
        1 => write!(f, ", bit {bit}"),
        ..COLUMN_BITS => write!(f, ", bits {bit}..{}", bit + bits - 1),
        _ => Ok(()),
    }
}

/// The JSON of any layout, with the lane and the column of each offset.
#[derive(Serialize)]
pub(super) struct Data {
    layout: Chain,
    extent: Vec<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    window: Option<Vec<[i64; 2]>>,
    offsets: Vec<i64>,
    lanes: Vec<i64>,
    columns: Vec<i64>,
}

impl Data {
    pub fn of(placed: Placed, window: &Window) -> Result<Self, Error> {
        let ranges = window.coordinates(&placed.chain, 1)?;
        let count: i64 = ranges.iter().map(|range| range.end - range.start).product();
        if count > 8 * MAX_CELLS {
            return Err(view::Error::TooManySlots(count).into());
        }
        let offsets = placed.chain.offsets_within(&ranges);
        let spots =
            offsets.iter().map(|&offset| placed.spot(offset).map(|it| (it.lane, it.column)));
        let (lanes, columns) = spots.collect::<Result<_, _>>()?;
        let ends = || ranges.iter().map(|range| [range.start, range.end - 1]).collect();
        let (window, layout) = ((count < placed.chain.size()).then(ends), placed.chain);
        Ok(Self { extent: layout.extent().into(), layout, window, offsets, lanes, columns })
    }
}
