//! One stage of a chain, or its inverse, compiled.

use super::digits::{Copies, Digits, Image, Interval};
use super::{Swizzle, in_range};

/// What an inverse gives for an unused slot. Adding any step to it leaves it negative.
pub(super) const HOLE: i64 = i64::MIN / 2;

#[derive(Clone, Debug)]
pub(super) enum Step {
    Digits(Digits),
    Swizzle(Swizzle),
    Add(i64),
}

impl Step {
    pub fn at(&self, input: i64) -> Option<i64> {
        match self {
            Step::Digits(digits) => digits.at(input),
            Step::Swizzle(swizzle) => Some(swizzle.apply(input)),
            Step::Add(constant) => in_range(i128::from(input) + i128::from(*constant)).ok(),
        }
    }

    /// [`at`](Self::at) for each of `values`. A hole stays one.
    pub fn apply(&self, values: &mut [i64]) {
        match *self {
            Step::Swizzle(swizzle) => values.iter_mut().for_each(|it| *it = swizzle.apply(*it)),
            Step::Add(constant) => values.iter_mut().for_each(|it| *it = it.wrapping_add(constant)),
            Step::Digits(_) => values.iter_mut().for_each(|it| *it = self.at(*it).unwrap_or(HOLE)),
        }
    }

    /// Bounds on the outputs of `inputs`, exact for a single input.
    pub fn hull(&self, inputs: Interval) -> Interval {
        match self {
            Step::Digits(digits) => digits.hull(inputs),
            Step::Add(constant) => inputs.plus(Interval::point(*constant)),
            Step::Swizzle(swizzle) => {
                let changing = bits_through(inputs.low ^ inputs.high);
                // Any target bit that changes, or whose source changes, may take either value.
                let source = changing & swizzle.source_mask();
                let unknown = (swizzle.target_mask() & changing) | (swizzle.apply(source) ^ source);
                let free = bits_through(unknown);
                let ends = [inputs.low, inputs.high].map(|end| swizzle.apply(end));
                Interval { low: ends[0] & !free, high: ends[1] | free }
            }
        }
    }

    pub fn image(&self, copies: Copies) -> Image {
        let Copies { first, step, mut count } = copies;
        match self {
            Step::Digits(digits) if step != 0 => return digits.image(copies),
            Step::Swizzle(swizzle) if step != 0 => {
                // The step leaves the bits below its own alone, and must not carry into those above.
                let above = (swizzle.source_mask() | swizzle.target_mask()) & -(step & -step);
                let block = above & -above;
                if block != 0 {
                    let within = first.plus(Interval::point(-(first.low & -block)));
                    if within.high >= block {
                        return Image::Broken;
                    }
                    count = count.min(within.copies_within(block, step));
                }
            }
            Step::Add(_) if self.at(first.low).and(self.at(first.high)).is_none() => {
                return Image::Broken;
            }
            _ => {}
        }
        Image::Copies(Copies { first: self.hull(first), step, count })
    }
}

/// Every bit up to the highest of `bits`.
fn bits_through(bits: i64) -> i64 {
    u64::MAX.checked_shr(bits.leading_zeros()).unwrap_or(0) as i64
}
