//! Where a tensor lies in tensor memory, and how much of that it takes.

use std::ops::RangeInclusive;

use serde::{Serialize, Serializer};

use crate::gpu::tensor_memory::{self, COLUMN_BITS, COLUMNS, LANES, Spot};
use crate::layout::{self, Chain, IntTuple, Layout, Stage, ceil_div};
use crate::message::{Message, Setting, message};
use crate::notation::Reading;
use crate::thread::{self, as_matrix, is_in_blocks, lane_stride};

/// Twice the bits that tensor memory has.
const MAX_ELEMENTS: i64 = 1 << 22;

/// Why a tensor has no place in tensor memory.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.message())]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    NeedsWidth,
    Address(i64),
    NoSuchLane { lane: i64, bits: u32 },
    NoSuchColumn { column: i64, bits: u32 },
    TooLarge,
    Threads(#[from] thread::Error),
    Layout(#[from] layout::Error),
}

impl Error {
    /// Its text, in which the caller can spell each setting its own way.
    pub fn message(&self) -> Message {
        let outside = |what: &str, at: i64, count: i64, bits: u32| {
            let stride = tensor_memory::lane_stride(bits).unwrap_or_default();
            message!(
                "this reaches {what} {at}, and tensor memory has {count} {what}s; with {bits}-bit elements, the stride from one lane to the next is {stride}"
            )
        };
        match self {
            Self::NeedsWidth => message!(
                "finding lanes and columns in tensor memory needs the element type: add ",
                Setting::Dtype.to("f32")
            ),
            Self::Address(address) => message!(
                "{address:#x} is not the address of an element in tensor memory, which is lane × 0x10000 + column"
            ),
            Self::NoSuchLane { lane, bits } => outside("lane", *lane, LANES, *bits),
            Self::NoSuchColumn { column, bits } => outside("column", *column, COLUMNS, *bits),
            Self::TooLarge => "this has far more elements than tensor memory can hold".into(),
            Self::Threads(error) => error.message(),
            Self::Layout(error) => error.message(),
        }
    }
}

/// A tensor in tensor memory.
#[derive(Clone, Debug)]
pub struct Placed {
    /// The layout as it was given.
    pub chain: Chain,
    /// The same by rows and columns, if it was given in an MMA's blocks; and otherwise `chain`.
    pub matrix: Chain,
    /// The width of an element.
    pub bits: u32,
    /// The step from one lane to the next, in elements.
    pub lane_stride: i64,
    /// How far its pointer is from lane 0, column 0, in elements.
    pub base: i64,
}

/// The part of tensor memory that a tensor takes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Footprint {
    /// How many lanes hold some element.
    pub lanes: i64,
    /// Those lanes, in runs.
    #[serde(serialize_with = "ends_of_each")]
    pub lane_runs: Vec<RangeInclusive<i64>>,
    /// The first column that holds an element.
    pub first_column: i64,
    /// How many columns there are from that to the last.
    pub columns: i64,
    /// The columns to ask of `tcgen05.alloc`, counted from the pointer. `None` if it does not fit.
    pub allocation: Option<i64>,
}

fn ends_of_each<S: Serializer>(runs: &[RangeInclusive<i64>], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(runs.iter().map(|run| [*run.start(), *run.end()]))
}

impl Footprint {
    /// The last column that holds an element.
    pub fn last_column(&self) -> i64 {
        self.first_column + self.columns - 1
    }
}

impl Placed {
    /// `reading`, if its pointer is to tensor memory.
    pub fn of(reading: &Reading) -> Result<Option<Self>, Error> {
        if !reading.is_in_tensor_memory() {
            return Ok(None);
        }
        let bits = reading.element_bits.ok_or(Error::NeedsWidth)?;
        let (lane_stride, address) = (lane_stride(bits)?, reading.address.unwrap_or(0));
        let start = tensor_memory::bit_of_address(address);
        if u32::try_from(address).is_err() || start % i64::from(bits) != 0 {
            return Err(Error::Address(address));
        }
        let chain = reading.clone().into_cute().chain;
        // Triton's layouts are by rows and columns already, however their modes nest.
        let may_be_blocks = reading.triton.is_none() && !chain.is_cropped();
        let matrix = match may_be_blocks && is_in_blocks(chain.inner(), lane_stride) {
            true => chain.map_inner(as_matrix)?,
            false => chain.clone(),
        };
        Ok(Some(Self { chain, matrix, bits, lane_stride, base: start / i64::from(bits) }))
    }

    /// Where the element at `offset` starts, if tensor memory has such a place.
    pub fn spot(&self, offset: i64) -> Result<Spot, Error> {
        let spot = self.in_any_column(offset)?;
        match spot.column < COLUMNS {
            true => Ok(spot),
            false => Err(Error::NoSuchColumn { column: spot.column, bits: self.bits }),
        }
    }

    pub(crate) fn in_any_column(&self, offset: i64) -> Result<Spot, Error> {
        let (position, bits) = (self.base.saturating_add(offset), self.bits);
        match position.div_euclid(self.lane_stride) {
            0..LANES => Ok(Spot::of_bit(position * i64::from(bits))),
            lane => Err(Error::NoSuchLane { lane, bits }),
        }
    }

    /// The coordinate in the matrix of the element at `at`, which may follow the modes of either.
    pub fn in_matrix(&self, at: &[i64]) -> Result<Vec<i64>, Error> {
        if at.len() == self.matrix.rank() || at.len() != self.chain.rank() {
            return Ok(self.matrix.offset(at).map(|_| at.into())?);
        }
        self.chain.offset(at)?;
        let own = Layout::compact(&self.chain.inner().shape())?;
        let index = own.offset(IntTuple::from(at))?;
        let index = as_matrix(&own)?.right_inverse()?.at(index);
        Ok(layout::index::coordinate_of(index, self.matrix.extent()).collect())
    }

    /// The lanes and columns that it takes. It may take more columns than there are.
    pub fn footprint(&self) -> Result<Footprint, Error> {
        // A scale factor stands for many elements, and needs to be visited only once.
        let chain = self.chain.map_inner(Layout::filter)?;
        if chain.size() > MAX_ELEMENTS {
            return Err(Error::TooLarge);
        }
        self.in_any_column(chain.cosize()? - 1)?;
        let (mut is_used, mut first, mut last) = ([false; LANES as usize], i64::MAX, 0);
        for &offset in &chain.offsets()? {
            let Spot { lane, column, .. } = self.in_any_column(offset)?;
            is_used[lane as usize] = true;
            (first, last) = (first.min(column), last.max(column));
        }
        let end = last + ceil_div(self.bits.into(), COLUMN_BITS);
        let mut lane_runs: Vec<RangeInclusive<i64>> = Vec::new();
        for lane in (0..LANES).filter(|&lane| is_used[lane as usize]) {
            let run = lane_runs.pop_if(|run| *run.end() + 1 == lane);
            lane_runs.push(run.map_or(lane, |run| *run.start())..=lane);
        }
        let pointed = Spot::of_bit(self.base * i64::from(self.bits)).column.min(first);
        Ok(Footprint {
            lanes: is_used.iter().map(|&it| i64::from(it)).sum(),
            lane_runs,
            first_column: first,
            columns: end - first,
            allocation: tensor_memory::allocation(end - pointed).filter(|_| end <= COLUMNS),
        })
    }

    /// The matrix with the gaps between lanes closed, so that each lane is `width` slots from the
    /// slot `first` on. Every element must lie among those.
    pub(crate) fn packed(&self, first: i64, width: i64) -> Result<Chain, Error> {
        let closed = Layout::new([self.lane_stride, LANES], [1, width])?;
        let stages = [Stage::Offset(self.base - first), Stage::Layout(closed)];
        Ok(self.matrix.clone().then_all(stages)?.reserve(LANES * width)?)
    }
}
