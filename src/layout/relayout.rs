//! Copying a tensor from one layout to another.

use std::ops::Range;

use rayon::prelude::*;

use super::digits::{Copies, Digits, Image, Interval};
use super::inverse::Undoing;
use super::runs::{self, SIDE};
use super::step::Step;
use super::{Chain, Error, IntTuple, Map, Mode};

/// The bytes of the target that one task writes, at least.
const TASK_BYTES: usize = 1 << 17;

/// How many runs have their source looked up at a time.
const BATCH: usize = 1 << 10;

/// A run shorter than this wastes part of each cache line that it reads.
const CACHE_LINE: usize = 64;

/// Copies each element of a tensor from `source`, laid out by `from`, to `target`, laid out by `to`.
///
/// Each slice holds its layout's [`slots`](Chain::slots). Unused slots of the target are left alone.
/// Law: afterwards `target[to.offset(c)] == source[from.offset(c)]` for every coordinate.
///
/// ```
/// let (from, to) = ("(2,3):(3,1)".parse()?, "(2,3):(1,2)".parse()?);
/// let mut columns = [0; 6];
/// tilescope::layout::relayout(&[1, 2, 3, 4, 5, 6], &from, &mut columns, &to)?;
/// assert_eq!(columns, [1, 4, 2, 5, 3, 6]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn relayout<T: Copy + Send + Sync>(
    source: &[T],
    from: &Chain,
    target: &mut [T],
    to: &Chain,
) -> Result<(), Error> {
    if from.extent() != to.extent() {
        return Err(Error::ExtentsDiffer(
            IntTuple::from(from.extent()),
            IntTuple::from(to.extent()),
        ));
    }
    let (from_slots, to_slots) = (fitting(from, source.len())?, fitting(to, target.len())?);
    let target = &mut target[..(to_slots.end - to_slots.start) as usize];
    let Some(plan) = Plan::new(from, from_slots.start, to, to_slots.start, size_of::<T>())? else {
        // Strides that interleave have no direct inverse, so go forwards through both.
        if let elements @ 1.. = to.inverse(to_slots.clone())?.collisions().elements {
            return Err(Error::TargetOverlaps(elements));
        }
        for (from, to) in from.offsets()?.into_iter().zip(to.offsets()?) {
            target[(to - to_slots.start) as usize] = source[(from - from_slots.start) as usize];
        }
        return Ok(());
    };
    let task = plan.task_runs * plan.run;
    let copy = |(index, target)| plan.copy(source, target, index * plan.task_runs);
    if target.len() <= task {
        copy((0, target));
    } else {
        target.par_chunks_mut(task).enumerate().for_each(copy);
    }
    Ok(())
}

fn fitting(chain: &Chain, len: usize) -> Result<Range<i64>, Error> {
    let slots = chain.slots()?;
    let needed = slots.end.abs_diff(slots.start);
    if needed > len as u64 { Err(Error::ShortSlice { len, needed }) } else { Ok(slots) }
}

/// The target is cut into runs that are contiguous in the source too, and each task fills its own.
struct Plan {
    /// From a run's number to where it starts in the source.
    sources: Map,
    /// The slots in a run.
    run: usize,
    /// Runs this far apart in the target are neighbours in the source, so a task goes through its
    /// lines side by side, to use each cache line whole.
    line_runs: usize,
    task_runs: usize,
}

impl Plan {
    fn new(
        from: &Chain,
        from_start: i64,
        to: &Chain,
        to_start: i64,
        bytes: usize,
    ) -> Result<Option<Self>, Error> {
        // With the target's fastest axis last, a run of slots is a run of packed coordinates.
        let mut axes: Vec<_> = (0..to.rank()).collect();
        axes.sort_by_key(|&axis| std::cmp::Reverse(to.first_step(axis)));
        let (from, to) = (from.clone().permute(&axes)?, to.clone().permute(&axes)?);
        let Some(Undoing { sheets, packing }) = to.undo(1)? else { return Ok(None) };

        let (places, inner) = from.places(&from.ranges());
        let fields = packing.fields().iter().rev().zip(places);
        let unpack = Digits::inverses(
            fields.map(|(field, place)| {
                (Mode { size: field.extent, stride: 1 << field.shift }, place.stride)
            }),
            1,
        );
        let mut steps = vec![Step::Add(to_start)];
        steps.extend(sheets.into_iter().flatten());
        steps.extend(
            unpack.expect("fields do not overlap").into_iter().chain([inner]).map(Step::Digits),
        );
        steps.extend(from.outer_steps().0);
        steps.push(Step::Add(-from_start));

        let bytes = bytes.max(1);
        let (sources, run) = Map::of_runs(steps, (TASK_BYTES / bytes).max(1) as i64);
        let (run, run_bytes) = (run as usize, run as usize * bytes);
        let task_runs = TASK_BYTES.div_ceil(run_bytes);
        let nearest = (0..from.rank())
            .filter(|&axis| from.first_step(axis) >= run as u64)
            .min_by_key(|&axis| from.first_step(axis));
        let line_runs = nearest.map_or(0, |axis| to.first_step(axis) as usize / run);
        Ok(Some(if run_bytes < CACHE_LINE && (SIDE / 2..1 << 24).contains(&line_runs) {
            let lines = SIDE.max(task_runs / line_runs);
            Self { sources, run, line_runs, task_runs: lines * line_runs }
        } else {
            Self { sources, run, line_runs: task_runs, task_runs }
        }))
    }

    /// Fills `target`, which starts at run number `first`.
    fn copy<T: Copy>(&self, source: &[T], target: &mut [T], first: usize) {
        // A short run is copied far faster if its length is known at compile time.
        match self.run {
            1 => self.copy_by::<T, 1>(source, target, first),
            2 => self.copy_by::<T, 2>(source, target, first),
            4 => self.copy_by::<T, 4>(source, target, first),
            8 => self.copy_by::<T, 8>(source, target, first),
            16 => self.copy_by::<T, 16>(source, target, first),
            32 => self.copy_by::<T, 32>(source, target, first),
            _ => self.copy_by::<T, 1>(source, target, first),
        }
    }

    fn copy_by<T: Copy, const RUN: usize>(&self, source: &[T], target: &mut [T], first: usize) {
        let (run, line) = (self.run, self.line_runs * self.run);
        let batch = if self.line_runs < self.task_runs { BATCH / 4 } else { BATCH };
        let (mut starts, mut square) = ([0; BATCH], None);
        for column in (0..self.line_runs).step_by(batch) {
            let (mut at, width) = (column * run, batch.min(self.line_runs - column));
            while at < target.len() {
                let (slots, low) = (&mut target[at..], (first + at / run) as i64);
                let starts = &mut starts[..width.min(slots.len() / run)];
                self.sources.fill(low, starts);
                // The next lines often take the same runs, each time a step further on in the source.
                let whole = SIDE.min((slots.len() + line - width * run) / line);
                let inputs = Interval { low, high: low + width as i64 - 1 };
                let (lines, step) =
                    match self.sources.follow(inputs, self.line_runs as i64, whole as i64) {
                        Image::Copies(Copies { count: count @ 2.., step: step @ 0.., .. }) => {
                            (count as usize, step as usize)
                        }
                        _ => (1, 0),
                    };
                if step == RUN && run == RUN && lines >= SIDE / 4 {
                    let square = square.get_or_insert_with(|| vec![source[0]; SIDE * SIDE * RUN]);
                    for (k, starts) in starts.chunks(SIDE).enumerate() {
                        let slots = &mut slots[k * SIDE * run..];
                        runs::turn::<T, RUN>(source, starts, [lines, line], slots, square);
                    }
                } else {
                    for (k, slots) in slots.chunks_mut(line).take(lines).enumerate() {
                        let source = source.get(k * step..).unwrap_or_default();
                        match run == RUN {
                            true => runs::gather(source, starts, slots, RUN),
                            false => runs::gather(source, starts, slots, run),
                        }
                    }
                }
                at += lines * line;
            }
        }
    }
}
