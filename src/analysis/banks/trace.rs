//! The addresses that an access gives, checked as they are added.

use super::cost::INACTIVE;
use super::{Buffer, Error};
use crate::gpu::address::bit_address;
use crate::layout::{self, IntTuple};

/// The most elements in the part of a tile that is walked, and the most addresses in an access.
pub(crate) const MAX_VISITS: i64 = 1 << 22;

/// Every lane of every instruction, in order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trace {
    pub bytes: i64,
    /// In bytes, or [`INACTIVE`].
    pub addresses: Vec<i64>,
    /// The place of each lane's first element, in row-major order of the layout.
    pub places: Vec<i64>,
    /// The lanes that the pattern puts past the edge of the tile, wholly or in part.
    pub outside: i64,
    /// Whether its vectors would be wider but for a stride that is known only at run time.
    pub is_narrowed: bool,
    /// The wider vectors that a compiler could join a Triton tensor's into.
    pub joined: Option<i64>,
}

/// An element's place in row-major order of the layout, and its offset.
type Visit = (i64, i64);

impl Trace {
    pub(super) fn skip(&mut self) {
        self.addresses.push(INACTIVE);
        self.places.push(0);
    }

    pub(super) fn end_instruction(&mut self, lanes: usize) {
        while !self.addresses.len().is_multiple_of(lanes) {
            self.skip();
        }
    }

    /// No instruction is issued for a warp that has no active lane.
    pub(super) fn without_idle(mut self, lanes: usize) -> Self {
        let mut kept = 0;
        for start in (0..self.addresses.len()).step_by(lanes) {
            if self.addresses[start..start + lanes].iter().any(|&address| address != INACTIVE) {
                self.addresses.copy_within(start..start + lanes, kept);
                self.places.copy_within(start..start + lanes, kept);
                kept += lanes;
            }
        }
        self.addresses.truncate(kept);
        self.places.truncate(kept);
        self
    }

    /// Gives the next lane these elements. `None` lies outside the tile.
    pub(super) fn push(
        &mut self,
        buffer: &Buffer,
        mut vector: impl Iterator<Item = Option<Visit>>,
    ) -> Result<(), Error> {
        if self.addresses.len() as i64 >= MAX_VISITS {
            return Err(Error::TooLarge);
        }
        let Some((place, first)) = vector.next().flatten() else {
            self.outside += 1;
            self.skip();
            return Ok(());
        };
        let (mut is_contiguous, mut is_inside) = (true, true);
        for (element, expected) in vector.zip(first + 1..) {
            is_inside &= element.is_some();
            is_contiguous &= element.is_none_or(|(_, offset)| offset == expected);
        }
        let bit = bit_address(first, buffer.bits, buffer.base);
        let alignment = 8 * (self.bytes as u64).next_power_of_two();
        if !is_contiguous || bit as u64 & (alignment - 1) != 0 {
            return Err(Error::BrokenVector {
                lane: self.addresses.len() % buffer.arch.lanes(),
                coordinate: IntTuple::from(&buffer.chain.coordinate_at(place)[..]),
                bytes: self.bytes,
                fault: if is_contiguous { "aligned" } else { "contiguous" },
                widest: None,
            });
        }
        self.outside += i64::from(!is_inside);
        self.addresses.push(layout::in_range(bit >> 3)?);
        self.places.push(place);
        Ok(())
    }
}
