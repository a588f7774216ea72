//! From slots back to coordinates.

use std::iter::Sum;
use std::ops::Range;

use super::digits::Digits;
use super::scatter::Scatter;
use super::step::{HOLE, Step};
use super::table::Table;
use super::{Chain, Error, Field, Map, Mode, Packing, Stage};

/// Each sheet costs a pass over the slots. Past this many, a table is quicker.
const MAX_SHEETS: usize = 32;

/// How many elements share a slot with another, and how many slots they share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Collisions {
    /// The elements in shared slots.
    pub elements: i64,
    /// The slots that hold more than one element.
    pub slots: i64,
}

impl Collisions {
    /// Those among slots that each hold one element and this many others.
    pub(crate) fn among(others: &[u32]) -> Self {
        let slots = others.iter().filter(|&&others| others > 0).count() as i64;
        Self { elements: slots + others.iter().copied().map(i64::from).sum::<i64>(), slots }
    }
}

impl Sum for Collisions {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| Self {
            elements: a.elements + b.elements,
            slots: a.slots + b.slots,
        })
    }
}

/// Consecutive slots to be filled in.
pub(crate) struct Slots<'a> {
    /// Each slot's first coordinate, [packed](Packing), or a negative number if it is unused.
    pub firsts: &'a mut [i64],
    /// How many more coordinates each slot holds. It may be empty if that is not wanted.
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
    /// Each stage undone in turn, once for each sheet of coordinates whose strides nest. Then the
    /// coordinates past the extent of a cropped axis are dropped.
    Direct {
        sheets: Vec<Map>,
        cropped: Vec<Field>,
    },
    Scatter(Scatter),
    Table(Table),
}

/// For each sheet, the steps from a slot to its packed coordinate, which may lie past the extent.
pub(super) struct Undoing {
    pub sheets: Vec<Vec<Step>>,
    pub packing: Packing,
}

impl Chain {
    /// The inverse on `slots`. It costs nothing, however many slots there are, unless the strides
    /// overlap many times over. Then it is a table, limited to [`MAX_TABLE`](super::MAX_TABLE).
    pub fn inverse(&self, slots: Range<i64>) -> Result<Inverse, Error> {
        self.direct_inverse(&slots)?.map_or_else(|| self.table_inverse(slots), Ok)
    }

    fn direct_inverse(&self, slots: &Range<i64>) -> Result<Option<Inverse>, Error> {
        let Some(Undoing { sheets, packing }) = self.undo(MAX_SHEETS)? else { return Ok(None) };
        let lowest = self.outer_steps().1.low;
        let sheets = sheets.into_iter().map(|steps| Map::new(steps, lowest)).collect();
        let method = Method::Direct { sheets, cropped: packing.cropped() };
        Ok(Some(Inverse { slots: slots.clone(), packing, method }))
    }

    /// [`inverse`](Self::inverse) for a caller that takes thousands of slots at a time, which can
    /// more often do without a table.
    pub(crate) fn inverse_in_bulk(&self, slots: Range<i64>) -> Result<Inverse, Error> {
        self.direct_inverse(&slots)?
            .or(self.scatter_inverse(&slots)?)
            .map_or_else(|| self.table_inverse(slots), Ok)
    }

    pub(super) fn scatter_inverse(&self, slots: &Range<i64>) -> Result<Option<Inverse>, Error> {
        let packing = Packing::new(self.extent(), self.extent())?;
        let scatter = Scatter::new(self, &packing);
        Ok(scatter.map(|scatter| Inverse {
            slots: slots.clone(),
            packing,
            method: Method::Scatter(scatter),
        }))
    }

    /// Whether in every stage each stride passes all that the smaller ones reach. If so, no two
    /// coordinates share a slot.
    pub fn strides_nest(&self) -> bool {
        matches!(self.undo(1), Ok(Some(_)))
    }

    pub(super) fn table_inverse(&self, slots: Range<i64>) -> Result<Inverse, Error> {
        let packing = Packing::new(self.extent(), self.extent())?;
        let method = Method::Table(Table::new(self, &packing, slots.clone())?);
        Ok(Inverse { slots, packing, method })
    }

    /// The chain undone, if that takes at most `most` sheets.
    pub(super) fn undo(&self, most: usize) -> Result<Option<Undoing>, Error> {
        let axes = self.inner().modes().iter().zip(self.extent());
        let axes: Vec<_> = axes.map(|(mode, &extent)| mode.modes_covering(extent)).collect();
        let room: Vec<i64> =
            axes.iter().map(|axis| axis.iter().map(|mode| mode.size).product()).collect();
        let packing = Packing::new(self.extent(), &room)?;
        let gains = axes.iter().zip(packing.fields()).flat_map(|(axis, field)| {
            Mode::weighted(axis).map(|(mode, weight)| (mode, weight << field.shift))
        });

        let Some(inner) = Digits::inverses(gains, most) else { return Ok(None) };
        let mut sheets: Vec<_> =
            inner.into_iter().map(|digits| vec![Step::Digits(digits)]).collect();
        let mut hull = self.inner_hull();
        for stage in self.outer() {
            let ways = match stage {
                Stage::Layout(layout) => {
                    let modes = layout.modes_covering(hull.high + 1);
                    let Some(ways) = Digits::inverses(Mode::weighted(&modes), most / sheets.len())
                    else {
                        return Ok(None);
                    };
                    ways.into_iter().map(Step::Digits).collect()
                }
                Stage::Swizzle(swizzle) => vec![Step::Swizzle(*swizzle)],
                Stage::Offset(constant) => vec![Step::Add(-constant)],
            };
            let before = |way: &Step| {
                sheets
                    .iter()
                    .map(|rest| [std::slice::from_ref(way), rest].concat())
                    .collect::<Vec<_>>()
            };
            sheets = ways.iter().flat_map(before).collect();
            hull = stage.step(hull).hull(hull);
        }
        Ok(Some(Undoing { sheets, packing }))
    }
}

/// Makes holes of the coordinates that lie past the extent of one of `fields`.
fn crop(coordinates: &mut [i64], fields: &[Field]) {
    // Few lie near the edge, and no number exceeds the union of the bits of all.
    let union = coordinates.iter().fold(0, |union, coordinate| union | coordinate);
    for field in fields.iter().filter(|field| field.of(union) >= field.extent) {
        let (bits, last) = (field.mask << field.shift, (field.extent - 1) << field.shift);
        for coordinate in coordinates.iter_mut() {
            // Sets the sign bit without a branch.
            *coordinate |= (last - (*coordinate & bits)) & i64::MIN;
        }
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

    /// The collisions within the range. Unless the strides nest, this visits every slot.
    pub fn collisions(&self) -> Collisions {
        const BLOCK: usize = 1 << 14;
        let (mut firsts, mut others) = (vec![0; BLOCK], vec![0; BLOCK]);
        let starts = self.slots.clone().step_by(BLOCK).take_while(|_| self.may_collide());
        let count = |start: i64| {
            let len = (self.slots.end - start).min(BLOCK as i64) as usize;
            self.fill(start, Slots { firsts: &mut firsts[..len], others: &mut others[..len] });
            Collisions::among(&others[..len])
        };
        starts.map(count).sum()
    }

    pub(crate) fn may_collide(&self) -> bool {
        !matches!(&self.method, Method::Direct { sheets, .. } if sheets.len() == 1)
    }

    pub(crate) fn packing(&self) -> &Packing {
        &self.packing
    }

    /// Fills in the slots from `start`, which must all be in the range.
    pub(crate) fn fill(&self, start: i64, slots: Slots<'_>) {
        let (sheets, cropped) = match &self.method {
            Method::Scatter(scatter) => return scatter.fill(start, slots),
            Method::Table(table) => return table.fill(start, slots),
            Method::Direct { sheets, cropped } => (sheets, cropped),
        };
        let fill = |sheet: &Map, coordinates: &mut [i64]| {
            sheet.fill(start, coordinates);
            if !cropped.is_empty() {
                coordinates.chunks_mut(256).for_each(|some| crop(some, cropped));
            }
        };
        fill(&sheets[0], slots.firsts);
        slots.others.fill(0);
        let mut more = vec![0; if sheets.len() > 1 { slots.firsts.len() } else { 0 }];
        for sheet in &sheets[1..] {
            fill(sheet, &mut more);
            for ((others, first), next) in slots.others.iter_mut().zip(&*slots.firsts).zip(&more) {
                *others += u32::from(first | next >= 0);
            }
            for (first, &next) in slots.firsts.iter_mut().zip(&more) {
                // Without its sign, an unused slot comes after every coordinate.
                *first = (*first as u64).min(next as u64) as i64;
            }
        }
    }
}
