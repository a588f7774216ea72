//! The one evaluator: a chain, or its inverse, compiled to a function of one integer.
//!
//! Layouts repeat. If the values of a block of inputs are known, those of the next block are often
//! the same plus a constant, and so on for a long way. Each step can tell how far its own part of
//! that holds, so [`Map::fill`] evaluates a few inputs and makes the rest by addition.

use std::sync::OnceLock;

use super::digits::{Copies, Digits, Image, Interval};
use super::gcd;
use super::step::{HOLE, Step};

/// Longer periods would not fit in the blocks that callers fill.
const MAX_PERIOD: i64 = 1 << 12;

/// The longest period whose inputs are followed one by one.
const MAX_POINTS: i64 = 1 << 8;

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
    /// Where the periods were tried out, and how many inputs the best of them covered.
    start: i64,
    reach: i64,
    peeled: OnceLock<Option<Box<Peeled>>>,
}

/// A map without the swizzles at its ends. Rows of odd length cut across a swizzle, so that together
/// the two hardly repeat; apart, the rows do, and the swizzle is quick to apply to each value.
#[derive(Clone, Debug)]
struct Peeled {
    before: Vec<Step>,
    middle: Map,
    after: Vec<Step>,
}

impl Peeled {
    fn of(map: &Map) -> Option<Box<Self>> {
        let is_digits = |step: &Step| matches!(step, Step::Digits(_));
        let (first, last) =
            (map.steps.iter().position(is_digits)?, map.steps.iter().rposition(is_digits)?);
        let (before, after) = (map.steps[..first].to_vec(), map.steps[last + 1..].to_vec());
        before.iter().chain(&after).find(|step| matches!(step, Step::Swizzle(_)))?;
        let start = before.iter().try_fold(map.start, |value, step| step.at(value))?;
        let middle = Map::new(map.steps[first..=last].into(), start);
        (middle.reach >= 4 * map.reach).then(|| Box::new(Self { before, middle, after }))
    }

    /// Does nothing, and says so, if the swizzles in front scatter the inputs too widely.
    fn fill(&self, start: i64, values: &mut [i64]) -> bool {
        let inputs = Interval { low: start, high: start + values.len() as i64 - 1 };
        let hull = self.before.iter().fold(inputs, |hull, step| step.hull(hull));
        if hull.width() > 4 * values.len() as i64 {
            return false;
        }
        let mut middle = vec![0; hull.width() as usize + 1];
        self.middle.fill(hull.low, &mut middle);
        values.iter_mut().zip(start..).for_each(|(value, input)| *value = input);
        self.before.iter().for_each(|step| step.apply(values));
        values.iter_mut().for_each(|value| *value = middle[(*value - hull.low) as usize]);
        self.after.iter().for_each(|step| step.apply(values));
        true
    }
}

impl Map {
    /// `start` is where to try out periods: an input at the start of the pattern.
    pub(super) fn new(steps: Vec<Step>, start: i64) -> Self {
        Self { start, ..Self::bare(steps) }.with_periods()
    }

    fn bare(steps: Vec<Step>) -> Self {
        Self { steps, scale: 1, periods: Vec::new(), start: 0, reach: 2, peeled: OnceLock::new() }
    }

    /// The longest run, up to `most`, that `steps` are known to keep whole, and the map from a run's
    /// number to the value of its first input.
    pub(super) fn of_runs(mut steps: Vec<Step>, most: i64) -> (Self, i64) {
        steps.retain(|step| !matches!(step, Step::Add(0)));
        let map = Self::bare(steps);
        let run = map.run();
        let scale = (1..=run.min(most)).rev().find(|divisor| run % divisor == 0).unwrap_or(1);
        (Self { scale, ..map }.with_periods(), scale)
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

    fn with_periods(mut self) -> Self {
        // A period earns its place by reaching much further than the shorter ones do.
        let (start, mut reach) = (self.start, self.reach);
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
        Self { reach, ..self }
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
        let is_worth_peeling = self.scale == 1 && self.reach < 1 << 10 && values.len() >= 1 << 7;
        let peeled = is_worth_peeling.then(|| self.peeled.get_or_init(|| Peeled::of(self)));
        if !peeled.and_then(Option::as_ref).is_some_and(|peeled| peeled.fill(start, values)) {
            self.fill_by(&self.periods, start, values);
        }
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
            // A block that straddles a carry repeats less often, and costs twice as much to make.
            let (len, (count, step)) = match self.short_of_a_block(start, period.len) {
                Some(part) => (part as usize, (1, 0)),
                None => (len, self.repeats(start, period, values.len().div_ceil(len) as i64)),
            };
            let (block, rest) = values.split_at_mut(values.len().min(count as usize * len));
            self.fill_by(shorter, start, &mut block[..len]);
            repeat(block, len, step);
            start += block.len() as i64;
            values = rest;
        }
        self.fill_by(shorter, start, values);
    }

    /// The inputs from `start` up to where the first step's next block of `len` begins, unless they
    /// are such a block.
    fn short_of_a_block(&self, start: i64, len: i64) -> Option<i64> {
        let [Step::Digits(digits), ..] = &self.steps[..] else { return None };
        let (mut rest, mut room) = (Some(start).filter(|_| len > 1 && self.scale == 1)?, len);
        for weight in digits.weights().filter(|&weight| weight > len).chain([len]) {
            rest = rest.rem_euclid(weight);
            room = room.min(weight - rest);
        }
        (room < len).then_some(room)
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
            match self.follow(Interval { low, high: low + width }, period.len, wanted) {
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

    /// What becomes of `count` copies of `inputs`, each `step` past the one before.
    pub(super) fn follow(&self, inputs: Interval, step: i64, count: i64) -> Image {
        let copies = Copies { first: inputs.times(self.scale), step: step * self.scale, count };
        let follow = |image, step: &Step| match image {
            Image::Copies(copies) if copies.count > 1 => step.image(copies),
            other => other,
        };
        self.steps.iter().fold(Image::Copies(copies), follow)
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
