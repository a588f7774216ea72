//! From slots back to coordinates.

use std::ops::Range;

use super::digits::Digits;
use super::map::{HOLE, Step};
use super::table::Table;
use super::{Chain, Error, Field, Map, Packing, Stage};

/// How many elements share a slot with another, and how many slots they share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Collisions {
    /// The elements in shared slots.
    pub elements: i64,
    /// The slots that hold more than one element.
    pub slots: i64,
}

impl Collisions {
    pub(super) fn plus(self, elements: i64, slots: i64) -> Self {
        Self { elements: self.elements + elements, slots: self.slots + slots }
    }
}

/// Consecutive slots to be filled in.
pub(crate) struct Slots<'a> {
    /// Each slot's first coordinate, [packed](Packing), or a negative number if it is unused.
    pub firsts: &'a mut [i64],
    /// How many more coordinates each slot holds. It may be empty if there are no collisions.
    pub others: &'a mut [u32],
}

/// Which coordinate each of a range of slots holds.
///
/// Law: `offset(coordinate(slot)) == slot`, and no earlier coordinate in row-major order has that
/// offset.
#[derive(Clone, Debug)]
pub struct Inverse {
    slots: Range<i64>,
    packing: Packing,
    method: Method,
}

#[derive(Clone, Debug)]
enum Method {
    /// Each stage undone in turn; then coordinates past the extent of a cropped axis are dropped.
    Direct {
        map: Map,
        cropped: Vec<Field>,
    },
    Table(Table),
}

impl Chain {
    /// The inverse on `slots`. Where the strides nest this costs nothing, however many slots there
    /// are. Otherwise it is a table, limited to [`MAX_TABLE`](super::MAX_TABLE).
    pub fn inverse(&self, slots: Range<i64>) -> Result<Inverse, Error> {
        match self.direct_inverse(slots.clone())? {
            Some(inverse) => Ok(inverse),
            None => self.table_inverse(slots),
        }
    }

    /// Whether in every stage each stride passes all that the smaller ones reach. If so, no two
    /// coordinates share a slot.
    pub fn strides_nest(&self) -> bool {
        matches!(self.direct_inverse(0..0), Ok(Some(_)))
    }

    pub(super) fn table_inverse(&self, slots: Range<i64>) -> Result<Inverse, Error> {
        let packing = Packing::new(self.extent(), self.extent())?;
        let method = Method::Table(Table::new(self, &packing, slots.clone())?);
        Ok(Inverse { slots, packing, method })
    }

    fn direct_inverse(&self, slots: Range<i64>) -> Result<Option<Inverse>, Error> {
        let axes = self.inner().modes().iter().zip(self.extent());
        let axes: Vec<_> = axes.map(|(mode, &extent)| mode.modes_covering(extent)).collect();
        let room: Vec<i64> =
            axes.iter().map(|axis| axis.iter().map(|mode| mode.size).product()).collect();
        let packing = Packing::new(self.extent(), &room)?;
        let fields = packing.fields().iter();
        let gains = axes.iter().zip(fields.clone()).flat_map(|(axis, field)| {
            Digits::weighted(axis).map(|(mode, weight)| (mode, weight << field.shift))
        });

        let mut steps = vec![Digits::inverse(gains).map(Step::Digits)];
        let mut hull = self.inner_hull();
        for stage in self.outer() {
            steps.push(match stage {
                Stage::Layout(layout) => {
                    Digits::inverse(Digits::weighted(&layout.modes_covering(hull.high + 1)))
                        .map(Step::Digits)
                }
                Stage::Swizzle(swizzle) => Some(Step::Swizzle(*swizzle)),
                Stage::Offset(constant) => Some(Step::Add(-constant)),
            });
            hull = stage.step(hull).hull(hull);
        }
        let Some(steps) = steps.into_iter().rev().collect() else { return Ok(None) };

        let cropped = fields.zip(room).filter(|(field, room)| field.extent < *room);
        let cropped = cropped.map(|(field, _)| *field).collect();
        let method = Method::Direct { map: Map::new(steps, hull.low), cropped };
        Ok(Some(Inverse { slots, packing, method }))
    }
}

impl Inverse {
    /// The first coordinate whose offset is `slot`, if there is one and `slot` is in the range.
    pub fn coordinate(&self, slot: i64) -> Option<Vec<i64>> {
        let mut first = [HOLE];
        if self.slots.contains(&slot) && slot.unsigned_abs() < super::MAX_OFFSET as u64 {
            self.fill(slot, Slots { firsts: &mut first, others: &mut [] });
        }
        (first[0] >= 0).then(|| self.packing.unpack(first[0]))
    }

    /// The collisions within the range.
    pub fn collisions(&self) -> Collisions {
        match &self.method {
            Method::Direct { .. } => Collisions::default(),
            Method::Table(table) => table.collisions(),
        }
    }

    pub(crate) fn packing(&self) -> &Packing {
        &self.packing
    }

    /// Fills in the slots from `start`, which must all be in the range.
    pub(crate) fn fill(&self, start: i64, slots: Slots<'_>) {
        match &self.method {
            Method::Table(table) => table.fill(start, slots),
            Method::Direct { map, cropped } => {
                map.fill(start, slots.firsts);
                for field in cropped {
                    for first in slots.firsts.iter_mut() {
                        // Sets the sign bit if the coordinate is past the extent, without a branch.
                        *first |= (field.extent - 1 - field.of(*first)) & i64::MIN;
                    }
                }
            }
        }
    }
}
