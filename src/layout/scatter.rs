//! The inverse of strides that interleave many times over, with no table: for each stretch of
//! slots, the elements that land in it are found by going forwards.

use super::step::HOLE;
use super::{Chain, MAX_TABLE, Mode, Packing, Slots, Stage, ceil_div};

/// Each stretch may go through this many coordinates of all the modes but the longest. With more, a
/// table is quicker.
const MAX_LINES: i64 = 1 << 18;

/// A mode that runs forwards.
#[derive(Clone, Copy, Debug)]
struct Leaf {
    size: i64,
    stride: i64,
    /// What a step adds to the packed coordinate.
    gain: i64,
    /// How far the later leaves reach together.
    beyond: i64,
}

#[derive(Clone, Debug)]
pub(super) struct Scatter {
    /// The longest comes last.
    leaves: Vec<Leaf>,
    /// The lowest offset, and its packed coordinate.
    lowest: [i64; 2],
}

impl Scatter {
    /// There is none for a layout that is more than strides and a constant.
    pub fn new(chain: &Chain, packing: &Packing) -> Option<Self> {
        let mut lowest = match chain.outer() {
            _ if chain.is_cropped() || chain.size() > MAX_TABLE => return None,
            [] => [0, 0],
            [Stage::Offset(constant)] => [*constant, 0],
            _ => return None,
        };
        let mut leaves = Vec::new();
        for (axis, field) in chain.inner().modes().iter().zip(packing.fields()) {
            for (Mode { size, stride }, weight) in Mode::weighted(&axis.leaves()) {
                let gain = weight << field.shift;
                if stride < 0 {
                    lowest = [lowest[0] + (size - 1) * stride, lowest[1] + (size - 1) * gain];
                }
                let gain = if stride < 0 { -gain } else { gain };
                leaves.extend((size > 1).then_some(Leaf {
                    size,
                    stride: stride.abs(),
                    gain,
                    beyond: 0,
                }));
            }
        }
        leaves.sort_by_key(|leaf| (leaf.stride > 0, leaf.size));
        let mut reach = 0;
        for leaf in leaves.iter_mut().rev() {
            (leaf.beyond, reach) = (reach, reach + (leaf.size - 1) * leaf.stride);
        }
        let last = leaves.last().filter(|last| last.stride > 0)?;
        (chain.size() / last.size <= MAX_LINES).then_some(Self { leaves, lowest })
    }

    pub fn fill(&self, start: i64, mut slots: Slots<'_>) {
        slots.firsts.fill(HOLE);
        slots.others.fill(0);
        visit(&self.leaves, self.lowest[0] - start, self.lowest[1], &mut slots);
    }
}

impl Leaf {
    /// The steps from `place` after which the later leaves can still land in `0..len`.
    #[inline(always)]
    fn steps(self, place: i64, len: i64) -> std::ops::Range<i64> {
        match self.stride {
            0 => 0..self.size,
            stride => {
                let count = |distance: i64| ceil_div(distance.max(0), stride).min(self.size);
                count(-place - self.beyond)..count(len - place)
            }
        }
    }
}

/// Marks the elements that `leaves` lead to from the one at `place` among the slots.
fn visit(leaves: &[Leaf], place: i64, coordinate: i64, slots: &mut Slots<'_>) {
    let len = slots.firsts.len() as i64;
    let [leaf, later @ ..] = leaves else { return };
    let at = |step: i64| (place + step * leaf.stride, coordinate + step * leaf.gain);
    match later {
        [] => line(*leaf, leaf.steps(place, len).start, at(leaf.steps(place, len).start), slots),
        [last] => {
            // The first step of the last leaf that reaches the slots follows without a division.
            let steps = leaf.steps(place, len);
            let (from, _) = at(steps.start);
            let (mut first, mut past) =
                (-from.div_euclid(last.stride), from.rem_euclid(last.stride));
            let (whole, part) = (leaf.stride / last.stride, leaf.stride % last.stride);
            for (place, coordinate) in steps.map(at) {
                let start = if first > 0 {
                    (past, coordinate.wrapping_add(first.wrapping_mul(last.gain)))
                } else {
                    (place, coordinate)
                };
                line(*last, first.max(0), start, slots);
                let carries = past + part >= last.stride;
                past += part - if carries { last.stride } else { 0 };
                first -= whole + i64::from(carries);
            }
        }
        _ => leaf.steps(place, len).map(at).for_each(|(place, at)| visit(later, place, at, slots)),
    }
}

/// Marks the elements of the last leaf from step `first`, which lands at `place`.
#[inline(always)]
fn line(leaf: Leaf, first: i64, (mut place, mut coordinate): (i64, i64), slots: &mut Slots<'_>) {
    for _ in first..leaf.size {
        let Some(slot) = slots.firsts.get_mut(place as usize) else { break };
        if *slot < 0 {
            *slot = coordinate;
        } else {
            *slot = coordinate.min(*slot);
            slots.others.get_mut(place as usize).into_iter().for_each(|others| *others += 1);
        }
        (place, coordinate) = (place + leaf.stride, coordinate + leaf.gain);
    }
}
