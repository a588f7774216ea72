//! General XOR matrices: each bit of the row's number flips any set of bank bits.
//!
//! Two lanes of a phase conflict exactly when the matrix takes the XOR of their addresses to bank 0.
//! Taking the bits from low to high, each such difference rules out one choice for its top bit.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::score::Scorer;
use crate::analysis::banks::INACTIVE;
use crate::layout::Swizzle;

/// An early choice can leave a later bit with none, so the choices are made again this many times.
const ATTEMPTS: u64 = 256;

/// The lowest bit of a row's number: rows of banks are at least 128 bytes.
const FIRST_ROW_BIT: usize = 7;

/// Two addresses that must not share a bank.
struct Clash {
    difference: i64,
    /// The bits that tell their banks apart.
    banks: i64,
    times: i64,
}

/// Matrices on bytes, each as a chain of swizzles, the shortest first.
pub(super) fn candidates(scorer: &Scorer, unit: i64) -> Vec<Vec<Swizzle>> {
    let clashes = clashes(scorer, unit);
    let attempt = |seed| swizzles(&columns(&clashes, unit.max(4), scorer.row(), seed));
    let mut found: Vec<_> = (0..ATTEMPTS).into_par_iter().map(attempt).collect();
    found.sort_by_key(Vec::len);
    found.dedup();
    found
}

/// Grouped by the top bit of their difference.
fn clashes(scorer: &Scorer, unit: i64) -> Vec<Vec<Clash>> {
    let mut counts = BTreeMap::new();
    for (meter, offsets, times) in &scorer.instructions {
        let meter = &scorer.meters[*meter];
        for service in meter.services(offsets) {
            let banks = (4 * service.banks as i64 - 1) & !3;
            for phase in &service.phases {
                let active: Vec<_> =
                    phase.iter().map(|&lane| offsets[lane]).filter(|&it| it != INACTIVE).collect();
                let differences = active
                    .iter()
                    .enumerate()
                    .flat_map(|(k, a)| active[..k].iter().map(move |b| (a ^ b) & !3));
                // Bits within a unit never change, so addresses that differ there never meet.
                for difference in differences.filter(|&it| it > banks && it % unit == 0) {
                    *counts.entry((difference, banks)).or_insert(0) += times;
                }
            }
        }
    }
    let mut by_top: Vec<Vec<Clash>> = (0..63).map(|_| Vec::new()).collect();
    for ((difference, banks), times) in counts {
        by_top[difference.ilog2() as usize].push(Clash { difference, banks, times });
    }
    by_top
}

/// For each bit of an address, the bits that it flips.
fn columns(clashes: &[Vec<Clash>], unit: i64, row: i64, seed: u64) -> Vec<i64> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let used = clashes.iter().flatten().fold(0, |bits, clash| bits | clash.difference);
    let mut columns = vec![0; clashes.len()];
    for bit in (FIRST_ROW_BIT..clashes.len()).filter(|bit| used >> bit & 1 == 1) {
        let mut choices: Vec<_> =
            (0..row.min(1 << bit)).step_by(unit as usize).map(|flips| (0, flips)).collect();
        for Clash { difference, banks, times } in &clashes[bit] {
            let lower = (FIRST_ROW_BIT..bit).filter(|lower| difference >> lower & 1 == 1);
            let image = lower.fold(*difference, |image, lower| image ^ columns[lower]);
            choices
                .iter_mut()
                .filter(|(_, flips)| (image ^ flips) & banks == 0)
                .for_each(|(met, _)| *met += times);
        }
        // Half of the attempts keep to the fewest flips, which make the shortest chains.
        let rank = |&&(met, flips): &&(i64, i64)| {
            (
                met,
                if seed.is_multiple_of(2) { flips.count_ones() } else { 0 },
                if seed == 0 { 0 } else { rng.u32(..) },
            )
        };
        columns[bit] = choices.iter().min_by_key(rank).map_or(0, |&(_, flips)| flips);
    }
    columns
}

/// Each run along a diagonal is one swizzle. Low bits come first, so each is read before it changes.
fn swizzles(columns: &[i64]) -> Vec<Swizzle> {
    let (mut columns, mut swizzles) = (columns.to_vec(), Vec::new());
    for source in 0..columns.len() {
        while columns[source] != 0 {
            let target = columns[source].trailing_zeros() as usize;
            let has = |k: &usize| {
                columns.get(source + k).is_some_and(|flips| flips >> (target + k) & 1 == 1)
            };
            let bits = (0..source - target).take_while(has).count();
            (0..bits).for_each(|k| columns[source + k] ^= 1 << (target + k));
            swizzles.extend(Swizzle::new(bits as i64, target as i64, (source - target) as i64));
        }
    }
    swizzles
}
