//! Quick costs of many rearrangements of one buffer.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicI64, Ordering};

use rayon::prelude::*;

use crate::analysis::banks::{Buffer, Error, INACTIVE, Meter};
use crate::layout::Swizzle;
use crate::thread::Access;

/// Past this many instructions in all candidates, a sample picks those that are costed in full.
const EXACT_WORK: usize = 1 << 16;
const SAMPLE: usize = 12;

/// An instruction that repeats: the index of its rules, each lane's byte offset, and the number of times that it occurs.
type Repeated = (usize, Vec<i64>, i64);

pub(super) struct Scorer {
    pub meters: Vec<Meter>,
    pub instructions: Vec<Repeated>,
}

impl Scorer {
    pub fn new(buffer: &Buffer, accesses: &[Access]) -> Result<Self, Error> {
        let (mut meters, mut instructions) = (Vec::new(), Vec::new());
        for (index, access) in accesses.iter().enumerate() {
            let (meter, mut trace) = buffer.trace(access)?;
            trace
                .addresses
                .iter_mut()
                .filter(|it| **it != INACTIVE)
                .for_each(|it| *it -= buffer.base);
            instructions.extend(
                trace.addresses.chunks(buffer.arch.lanes()).map(|all| (index, all.to_vec(), 1)),
            );
            meters.push(meter);
        }
        // Taking the accesses in turn lets a bad candidate fail early.
        let mut turns = vec![0; meters.len()];
        instructions.sort_by_cached_key(|&(index, ..)| {
            turns[index] += 1;
            turns[index]
        });
        Ok(Self { meters, instructions })
    }

    /// The same costs under any swizzles, from fewer instructions. Swizzles are linear over XOR, so
    /// instructions that differ by XOR with a constant cost the same.
    pub fn for_swizzles(&self) -> Self {
        let mut counts = BTreeMap::new();
        for (meter, offsets, count) in &self.instructions {
            let first = offsets.iter().copied().find(|&offset| offset != INACTIVE).unwrap_or(0);
            let relative = offsets.iter().map(|&it| if it == INACTIVE { it } else { it ^ first });
            *counts.entry((relative.collect(), *meter)).or_insert(0) += count;
        }
        let mut instructions: Vec<_> =
            counts.into_iter().map(|((offsets, meter), count)| (meter, offsets, count)).collect();
        instructions.sort_by_key(|&(.., count)| -count);
        Self { meters: self.meters.clone(), instructions }
    }

    /// The bytes that every rearrangement must keep together.
    pub fn unit(&self) -> i64 {
        self.meters
            .iter()
            .map(|meter| (meter.bytes as u64).next_power_of_two() as i64)
            .max()
            .unwrap_or(1)
    }

    /// The bytes in the longest row of banks.
    pub fn row(&self) -> i64 {
        let services = self.meters.iter().flat_map(|meter| meter.services(&[]));
        services.map(|service| 4 * service.banks as i64).max().unwrap_or(128)
    }

    /// The first of the candidates with the least excess, if that is below `bound`. A large search
    /// is exact only about those with none.
    pub fn best<'a, T: Sync>(
        &self,
        candidates: &'a [T],
        bound: i64,
        moved: impl Fn(&T, i64) -> i64 + Sync,
    ) -> Option<&'a T> {
        let mut all: Vec<_> = candidates.iter().collect();
        if all.len() * self.instructions.len() > EXACT_WORK {
            if let Some(clean) = self.least(&all, bound.min(1), &moved) {
                return Some(clean);
            }
            let sample = self.sample();
            let score = |candidate| {
                let mut addresses = Vec::new();
                sample
                    .iter()
                    .map(|it| self.excess(it, &mut addresses, |offset| moved(candidate, offset)))
                    .sum::<i64>()
            };
            let mut scores: Vec<_> = candidates.par_iter().map(score).enumerate().collect();
            scores.sort_by_key(|&(_, score)| score);
            scores.truncate((EXACT_WORK / self.instructions.len()).max(4));
            scores.sort_unstable();
            all = scores.into_iter().map(|(place, _)| &candidates[place]).collect();
        }
        self.least(&all, bound, &moved)
    }

    /// A few instructions, each drawn as often as it occurs.
    fn sample(&self) -> Vec<&Repeated> {
        let all: Vec<_> = self
            .instructions
            .iter()
            .flat_map(|it| std::iter::repeat_n(it, it.2 as usize))
            .collect();
        fastrand::Rng::with_seed(0).choose_multiple(all, SAMPLE)
    }

    fn excess(
        &self,
        (meter, offsets, _): &Repeated,
        addresses: &mut Vec<i64>,
        moved: impl Fn(i64) -> i64,
    ) -> i64 {
        addresses.clear();
        addresses.extend(offsets.iter().map(|&it| if it == INACTIVE { it } else { moved(it) }));
        self.meters[*meter].cost(addresses).excess
    }

    fn least<'a, T: Sync>(
        &self,
        candidates: &[&'a T],
        bound: i64,
        moved: &(impl Fn(&T, i64) -> i64 + Sync),
    ) -> Option<&'a T> {
        // One number orders by excess and then by place, so the result does not depend on timing.
        let count = candidates.len() as i64;
        let best = AtomicI64::new(bound.saturating_mul(count));
        candidates.par_iter().enumerate().for_each(|(place, candidate)| {
            let (mut key, mut addresses) = (place as i64, Vec::new());
            for instruction in &self.instructions {
                if key >= best.load(Ordering::Relaxed) {
                    return;
                }
                let excess =
                    self.excess(instruction, &mut addresses, |offset| moved(candidate, offset));
                key += excess * instruction.2 * count;
            }
            best.fetch_min(key, Ordering::Relaxed);
        });
        let key = best.into_inner();
        (key < bound.saturating_mul(count)).then(|| candidates[(key % count) as usize])
    }

    /// [`best`](Self::best) of chains of swizzles on bytes.
    pub fn best_swizzles(&self, candidates: &[Vec<Swizzle>], bound: i64) -> Option<Vec<Swizzle>> {
        let moved = |swizzles: &Vec<Swizzle>, offset| {
            swizzles.iter().fold(offset, |it, swizzle| swizzle.apply(it))
        };
        self.best(candidates, bound, moved).cloned()
    }
}
