//! The one evaluator: a chain, or its inverse, compiled to a function of one integer.
//!
//! Layouts repeat. If the values of a block of inputs are known, those of the next block are often
//! the same plus a constant, and so on for a long way. Each step can tell how far its own part of
//! that holds, so [`Map::fill`] evaluates a few inputs and makes the rest by addition.

use super::digits::{Copies, Digits, Image, Interval};
use super::{Swizzle, in_range};

/// What an inverse gives for an unused slot. Adding any step to it leaves it negative.
pub(super) const HOLE: i64 = i64::MIN / 2;

/// Longer periods would not fit in the blocks that callers fill.
const MAX_PERIOD: i64 = 1 << 12;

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

    fn image(&self, copies: Copies) -> Image {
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

/// Steps, applied first to last.
#[derive(Clone, Debug)]
pub(crate) struct Map {
    steps: Vec<Step>,
    /// Block lengths at which the values tend to repeat, rising. They affect only the speed.
    periods: Vec<usize>,
}

impl Map {
    /// `start` is where to try out periods: an input at the start of the pattern.
    pub(super) fn new(steps: Vec<Step>, start: i64) -> Self {
        let mut map = Self { steps, periods: Vec::new() };
        let first_digits = map.steps.iter().find_map(|step| match step {
            Step::Digits(digits) => Some(digits),
            _ => None,
        });
        let mut candidates: Vec<i64> = first_digits
            .into_iter()
            .flat_map(Digits::weights)
            .flat_map(|weight| {
                std::iter::successors(Some(weight), |period| period.checked_mul(2))
                    .take_while(|&period| period <= MAX_PERIOD)
            })
            .collect();
        candidates.sort_unstable();
        candidates.dedup();
        // A period earns its place by reaching much further than the shorter ones do.
        let mut reach = 2;
        for period in candidates {
            let (count, _) = map.repeats(start, period, 4 * MAX_PERIOD / period);
            if count > 1 && count * period >= 2 * reach {
                reach = count * period;
                map.periods.push(period as usize);
            }
        }
        map
    }

    /// The value at `input`, or [`HOLE`].
    pub(super) fn at(&self, input: i64) -> i64 {
        self.steps.iter().try_fold(input, |value, step| step.at(value)).unwrap_or(HOLE)
    }

    /// Bounds on the values of `inputs`.
    pub(super) fn hull(&self, inputs: Interval) -> Interval {
        self.steps.iter().fold(inputs, |hull, step| step.hull(hull))
    }

    /// Law: afterwards `values[k]` is `at(start + k)`, or both are holes.
    pub fn fill(&self, start: i64, values: &mut [i64]) {
        self.fill_by(&self.periods, start, values);
    }

    fn fill_by(&self, periods: &[usize], mut start: i64, mut values: &mut [i64]) {
        let Some((&period, shorter)) = periods.split_last() else {
            return values
                .iter_mut()
                .zip(start..)
                .for_each(|(value, input)| *value = self.at(input));
        };
        while values.len() > period {
            let wanted = values.len().div_ceil(period);
            let (count, step) = self.repeats(start, period as i64, wanted as i64);
            let (block, rest) = values.split_at_mut(values.len().min(count as usize * period));
            self.fill_by(shorter, start, &mut block[..period]);
            repeat(block, period, step);
            start += block.len() as i64;
            values = rest;
        }
        self.fill_by(shorter, start, values);
    }

    /// How many blocks of `period` inputs from `start`, up to `wanted`, each hold the values of the
    /// one before plus a constant; and that constant.
    fn repeats(&self, start: i64, period: i64, wanted: i64) -> (i64, i64) {
        let first = Interval { low: start, high: start + period - 1 };
        let mut copies = Copies { first, step: period, count: wanted };
        for step in &self.steps {
            match step.image(copies) {
                Image::Copies(image) if image.count > 1 => copies = image,
                Image::Holes(count) => return (count, 0),
                _ => return (1, 0),
            }
        }
        (copies.count, copies.step)
    }
}

/// Continues the first `period` values through `block`, adding `step` each time round.
fn repeat(block: &mut [i64], period: usize, mut step: i64) {
    // Doubling keeps each pass free of dependencies, so that it vectorizes.
    let mut done = period;
    while done < block.len() {
        let (source, target) = block.split_at_mut(done);
        target.iter_mut().zip(source).for_each(|(new, old)| *new = old.wrapping_add(step));
        done *= 2;
        step = step.wrapping_mul(2);
    }
}
