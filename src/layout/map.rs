//! The one evaluator: a chain, or its inverse, compiled to a function of one integer.
//!
//! Layouts repeat. If the values of a block of inputs are known, those of the next block are often
//! the same plus a constant, and so on for a long way. Each step can tell how far its own part of
//! that holds, so [`Map::fill`] evaluates a few inputs and makes the rest by addition.

use super::digits::{Copies, Digits, Image, Interval};
use super::{Swizzle, gcd, in_range};

/// What an inverse gives for an unused slot. Adding any step to it leaves it negative.
pub(super) const HOLE: i64 = i64::MIN / 2;

/// Longer periods would not fit in the blocks that callers fill.
const MAX_PERIOD: i64 = 1 << 12;

/// The longest period whose inputs are followed one by one.
const MAX_POINTS: i64 = 1 << 8;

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

/// A block length at which values tend to repeat. Periods affect only the speed.
#[derive(Clone, Copy, Debug)]
struct Period {
    len: i64,
    /// Whether to follow each input of a block through the steps. Following the block's bounds is
    /// quicker, but sees nothing when the block spans a heavier digit than the one that moves.
    by_points: bool,
}

/// Steps, applied first to last.
#[derive(Clone, Debug)]
pub(crate) struct Map {
    steps: Vec<Step>,
    /// What the input is multiplied by before the first step.
    scale: i64,
    /// Rising.
    periods: Vec<Period>,
}

impl Map {
    /// `start` is where to try out periods: an input at the start of the pattern.
    pub(super) fn new(steps: Vec<Step>, start: i64) -> Self {
        Self { steps, scale: 1, periods: Vec::new() }.with_periods(start)
    }

    /// The longest run, up to `most`, that `steps` are known to keep whole, and the map from a run's
    /// number to the value of its first input.
    pub(super) fn of_runs(mut steps: Vec<Step>, most: i64) -> (Self, i64) {
        steps.retain(|step| !matches!(step, Step::Add(0)));
        let map = Self { steps, scale: 1, periods: Vec::new() };
        let run = map.run();
        let scale = (1..=run.min(most)).rev().find(|divisor| run % divisor == 0).unwrap_or(1);
        (Self { scale, ..map }.with_periods(0), scale)
    }

    /// A number whose every divisor n keeps runs whole: the n inputs from any multiple of n are all
    /// holes, or have consecutive values.
    pub fn run(&self) -> i64 {
        let last = self.steps.iter().rposition(|step| !matches!(step, Step::Add(_))).unwrap_or(0);
        let runs = self.steps[..=last].iter().enumerate().map(|(index, step)| match step {
            Step::Digits(digits) => digits.run(index < last),
            Step::Swizzle(swizzle) if swizzle.bits() == 0 => 0,
            Step::Swizzle(swizzle) => 1 << swizzle.base(),
            Step::Add(constant) => *constant,
        });
        runs.fold(0, gcd)
    }

    /// Block lengths up to `most` at which the values might repeat, rising.
    pub(super) fn likely_periods(&self, most: i64) -> Vec<i64> {
        let first_digits = self.steps.iter().find_map(|step| match step {
            Step::Digits(digits) => Some(digits),
            _ => None,
        });
        let doublings = |weight: i64| {
            let first = weight / gcd(weight, self.scale);
            std::iter::successors(Some(first), |len| len.checked_mul(2))
                .take_while(|&len| len <= most)
        };
        let mut lens: Vec<i64> =
            first_digits.into_iter().flat_map(Digits::weights).flat_map(doublings).collect();
        lens.sort_unstable();
        lens.dedup();
        lens
    }

    fn with_periods(mut self, start: i64) -> Self {
        // A period earns its place by reaching much further than the shorter ones do.
        let mut reach = 2;
        for len in self.likely_periods(MAX_PERIOD) {
            let earned = [(false, 2), (true, 8)].into_iter().find_map(|(by_points, fewest)| {
                let period = Period { len, by_points };
                let is_worth_trying = !by_points || (len <= MAX_POINTS && reach < MAX_POINTS);
                let (count, _) =
                    is_worth_trying.then(|| self.repeats(start, period, 4 * MAX_PERIOD / len))?;
                (count >= fewest && count * len >= fewest * reach).then_some((period, count))
            });
            if let Some((period, count)) = earned {
                reach = count * len;
                self.periods.push(period);
            }
        }
        self
    }

    /// The value at `input`, or [`HOLE`].
    pub(super) fn at(&self, input: i64) -> i64 {
        self.steps.iter().try_fold(input * self.scale, |value, step| step.at(value)).unwrap_or(HOLE)
    }

    /// Bounds on the values of `inputs`.
    pub(super) fn hull(&self, inputs: Interval) -> Interval {
        self.steps.iter().fold(inputs.times(self.scale), |hull, step| step.hull(hull))
    }

    /// Law: afterwards `values[k]` is `at(start + k)`, or both are holes.
    pub fn fill(&self, start: i64, values: &mut [i64]) {
        self.fill_by(&self.periods, start, values);
    }

    fn fill_by(&self, periods: &[Period], mut start: i64, mut values: &mut [i64]) {
        let Some((&period, shorter)) = periods.split_last() else {
            return values
                .iter_mut()
                .zip(start..)
                .for_each(|(value, input)| *value = self.at(input));
        };
        let len = period.len as usize;
        while values.len() > len {
            let (count, step) = self.repeats(start, period, values.len().div_ceil(len) as i64);
            let (block, rest) = values.split_at_mut(values.len().min(count as usize * len));
            self.fill_by(shorter, start, &mut block[..len]);
            repeat(block, len, step);
            start += block.len() as i64;
            values = rest;
        }
        self.fill_by(shorter, start, values);
    }

    /// [`repeats`](Self::repeats) of a block of `len` inputs, judged by its bounds.
    pub(super) fn repeats_of(&self, start: i64, len: i64, wanted: i64) -> (i64, i64) {
        self.repeats(start, Period { len, by_points: false }, wanted)
    }

    /// How many blocks of inputs from `start`, up to `wanted`, each hold the values of the one
    /// before plus a constant; and that constant.
    fn repeats(&self, start: i64, period: Period, mut wanted: i64) -> (i64, i64) {
        let (parts, width) = if period.by_points { (period.len, 0) } else { (1, period.len - 1) };
        let mut common = None;
        for low in start..start + parts {
            let first = Interval { low, high: low + width }.times(self.scale);
            let copies = Copies { first, step: period.len * self.scale, count: wanted };
            let follow = |image, step: &Step| match image {
                Image::Copies(copies) if copies.count > 1 => step.image(copies),
                other => other,
            };
            match self.steps.iter().fold(Image::Copies(copies), follow) {
                Image::Holes(count @ 2..) => wanted = count,
                Image::Copies(Copies { count: count @ 2.., step, .. })
                    if *common.get_or_insert(step) == step =>
                {
                    wanted = count
                }
                _ => return (1, 0),
            }
        }
        (wanted, common.unwrap_or(0))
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
