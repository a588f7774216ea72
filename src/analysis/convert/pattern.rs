//! A plan in few words: one corner of its table, and how that repeats.

use super::{Plan, holder};
use crate::thread::Holder;

/// A corner this small is clearer than one more repeat.
const FEW: usize = 4;

/// The target's first threads and values, from which all the others follow.
///
/// Law: doing each of `repeats` in turn, to all that has been made so far, gives the whole plan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    /// How many consecutive values always move together.
    pub run: i64,
    /// Each of those threads, with the giver of the first value of each run.
    pub rows: Vec<(i64, Vec<Holder>)>,
    /// The smallest first.
    pub repeats: Vec<Repeat>,
}

/// What a [`Repeat`] counts through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Along {
    /// The target's threads.
    Threads,
    /// The target's values.
    Values,
}

/// Copies of a part of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Repeat {
    /// Threads or values.
    pub along: Along,
    /// What each copy adds to the taker's thread, or to its value.
    pub every: i64,
    /// How many copies there are, the first included.
    pub times: i64,
    /// What each copy adds to the giver's thread and value.
    pub step: [i64; 2],
}

impl Plan {
    /// Its short form.
    pub fn pattern(&self) -> Pattern {
        let (threads, values) = (&self.target.threads, self.target.values);
        let giver = |row: usize, value: usize| holder(self.givers[row * values + value]);
        let step = |a: Holder, b: Holder| [b.thread - a.thread, b.value - a.value];

        let mut repeats = Vec::new();
        let rows = fold(threads.len(), values, Along::Threads, &mut repeats, |[a, b], value| {
            (threads[b] - threads[a], step(giver(a, value), giver(b, value)))
        });
        let of_threads = std::mem::take(&mut repeats);

        let breaks = (1..values).filter(|&value| {
            (0..rows).any(|row| step(giver(row, value - 1), giver(row, value)) != [0, 1])
        });
        let run = breaks.fold(values as i64, |run, at| crate::layout::gcd(run, at as i64));
        let first = |row: usize, column: usize| giver(row, column * run as usize);
        let columns =
            fold(values / run as usize, rows, Along::Values, &mut repeats, |[a, b], row| {
                ((b - a) as i64 * run, step(first(row, a), first(row, b)))
            });

        let row = |row| (threads[row], (0..columns).map(|column| first(row, column)).collect());
        let repeats = repeats.into_iter().rev().chain(of_threads.into_iter().rev()).collect();
        Pattern { run, rows: (0..rows).map(row).collect(), repeats }
    }
}

/// Cuts `count` lines down to their shortest period, until few are left, and gives how many are.
/// `difference` says what the taker and the giver gain from one line to another, at one of `across`
/// places.
fn fold(
    mut count: usize,
    across: usize,
    along: Along,
    repeats: &mut Vec<Repeat>,
    difference: impl Fn([usize; 2], usize) -> (i64, [i64; 2]),
) -> usize {
    while count > FEW {
        let divisors: Vec<_> = (1..=count / 2).filter(|&it| count.is_multiple_of(it)).collect();
        let is_period = |&period: &usize| {
            let first = difference([0, period], 0);
            let is_alike =
                |line| (0..across).all(|at| difference([line - period, line], at) == first);
            // A layout's digits carry at divisors, so those lines rule out most periods at once.
            divisors
                .iter()
                .copied()
                .filter(|&line| line > period)
                .chain(period..count)
                .all(is_alike)
        };
        let Some(period) = divisors.iter().copied().find(is_period) else { break };
        let (every, step) = difference([0, period], 0);
        repeats.push(Repeat { along, every, times: (count / period) as i64, step });
        count = period;
    }
    count
}
