//! The inverse of a layout whose strides overlap many times over: a table, filled by going forwards.

use std::ops::Range;

use super::digits::{Digits, Interval};
use super::step::{HOLE, Step};
use super::{Chain, Error, MAX_TABLE, Map, Mode, Packing, Slots, zeros};

/// How many elements are evaluated at a time.
const BLOCK: i64 = 1 << 12;

/// The first element in each of a range of slots, and how many share the slot.
#[derive(Clone, Debug)]
pub(super) struct Table {
    start: i64,
    firsts: Vec<i64>,
    counts: Vec<u32>,
}

impl Table {
    pub fn new(chain: &Chain, packing: &Packing, slots: Range<i64>) -> Result<Self, Error> {
        let len = slots.end.saturating_sub(slots.start).max(0);
        if len > MAX_TABLE {
            return Err(Error::TableTooLarge);
        }
        let forward = chain.map();
        let blocks = blocks_reaching(&forward, chain.size(), &slots)?;
        let axes = packing.fields().iter().rev();
        let axes: Vec<_> =
            axes.map(|field| Mode { size: field.extent, stride: 1 << field.shift }).collect();
        let pack = Map::new(vec![Step::Digits(Digits::forward(&axes))], 0);

        let (mut firsts, mut counts) = (zeros(len as usize)?, zeros::<u32>(len as usize)?);
        let (mut offsets, mut coordinates) = (vec![0; BLOCK as usize], vec![0; BLOCK as usize]);
        for places in blocks {
            let count = places.width() as usize + 1;
            forward.fill(places.low, &mut offsets[..count]);
            pack.fill(places.low, &mut coordinates[..count]);
            for (offset, &coordinate) in offsets[..count].iter().zip(&coordinates) {
                if slots.contains(offset) {
                    let slot = (offset - slots.start) as usize;
                    if counts[slot] == 0 {
                        firsts[slot] = coordinate;
                    }
                    counts[slot] += 1;
                }
            }
        }
        Ok(Self { start: slots.start, firsts, counts })
    }

    /// The slots from `start`, which must all be in the table.
    pub fn fill(&self, start: i64, slots: Slots<'_>) {
        let from = (start - self.start) as usize;
        let (firsts, counts) = (&self.firsts[from..], &self.counts[from..]);
        for ((first, &entry), &count) in slots.firsts.iter_mut().zip(firsts).zip(counts) {
            *first = if count == 0 { HOLE } else { entry };
        }
        for (others, count) in slots.others.iter_mut().zip(counts) {
            *others = count.saturating_sub(1);
        }
    }
}

/// Blocks of places, in order, that hold every element with an offset in `slots`.
fn blocks_reaching(forward: &Map, size: i64, slots: &Range<i64>) -> Result<Vec<Interval>, Error> {
    let most = (MAX_TABLE / BLOCK) as usize;
    let (mut blocks, mut pending, mut visits) = (Vec::new(), vec![Interval::below(size)], 0);
    while let Some(places) = pending.pop() {
        visits += 1;
        if blocks.len() == most || visits > 8 * most {
            return Err(Error::TableTooLarge);
        }
        let hull = forward.hull(places);
        if hull.high < slots.start || hull.low >= slots.end {
            continue;
        }
        if places.width() < BLOCK {
            blocks.push(places);
        } else {
            let cut = places.low + (places.width() / BLOCK + 1) / 2 * BLOCK;
            pending.extend([Interval { low: cut, ..places }, Interval { high: cut - 1, ..places }]);
        }
    }
    Ok(blocks)
}
