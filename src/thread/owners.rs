//! From elements back to threads.

use std::collections::HashMap;

use super::{Error, Operand};
use crate::layout::{Layout, Mode};

const MAX_THREADS: i64 = 1 << 16;
const MAX_ENTRIES: i64 = 1 << 22;

/// Some threads, and the value under which they all hold an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner<'a> {
    /// Their real numbers, rising.
    pub threads: &'a [i64],
    /// The value's number.
    pub value: i64,
}

/// One thread that holds an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Holder {
    /// The thread's real number.
    pub thread: i64,
    /// Which of its values the element is.
    pub value: i64,
}

/// Who holds each element of an operand.
///
/// Law: thread t's value v lies at c if, and only if, the owners of c include t with v.
#[derive(Clone, Debug)]
pub struct Owners {
    /// Threads that differ only in modes of stride 0 hold the same elements, and count as one team.
    teams: Vec<Vec<i64>>,
    /// Each team's values, sorted by element: element, team, value.
    entries: Vec<[u32; 3]>,
    /// Where each element's entries start.
    starts: Vec<u32>,
    tile: [i64; 2],
}

impl Owners {
    /// Makes the table.
    pub fn of(operand: &Operand) -> Result<Self, Error> {
        let ([threads, values], tile) =
            ([0, 1].map(|mode| &operand.layout().modes()[mode]), operand.tile());
        let places = |is_shared: bool| {
            let modes = threads.leaves();
            let own = Mode::weighted(&modes).filter(|(mode, _)| (mode.stride == 0) == is_shared);
            Layout::flat(&own.map(|(mode, stride)| Mode { stride, ..mode }).collect::<Vec<_>>())
        };
        let (leaders, members) = (places(false)?, places(true)?);
        if threads.size() > MAX_THREADS
            || (leaders.size() * values.size()).max(tile[0] * tile[1]) > MAX_ENTRIES
        {
            return Err(Error::TooLarge);
        }
        let offsets: Vec<_> = (0..values.size()).map(|value| operand.value_part(value)).collect();
        let (mut teams, mut entries) = (Vec::new(), Vec::new());
        for leader in (0..leaders.size()).map(|index| leaders.at(index)) {
            let (first, team) = (operand.thread_part(leader), teams.len() as u32);
            entries.extend(
                offsets
                    .iter()
                    .zip(0..)
                    .map(|(&offset, value)| [operand.join(first, offset) as u32, team, value]),
            );
            let mut numbers: Vec<_> = (0..members.size())
                .map(|member| operand.threads().at(leader + members.at(member)))
                .collect();
            numbers.sort_unstable();
            teams.push(numbers);
        }
        Ok(Self::of_entries(teams, entries, tile))
    }

    /// The same from each thread's number, rising, and the index in `tile` of each of its values.
    pub(crate) fn of_table<'a>(
        rows: impl Iterator<Item = (i64, &'a [u32])>,
        tile: [i64; 2],
    ) -> Self {
        let (mut known, mut teams, mut entries) = (HashMap::new(), Vec::new(), Vec::new());
        for (thread, row) in rows {
            let team = *known.entry(row).or_insert(teams.len());
            if team == teams.len() {
                teams.push(Vec::new());
                entries.extend(row.iter().zip(0..).map(|(&at, value)| [at, team as u32, value]));
            }
            teams[team].push(thread);
        }
        Self::of_entries(teams, entries, tile)
    }

    /// `unsorted` come team by team and value by value, an order that a counting sort keeps.
    fn of_entries(teams: Vec<Vec<i64>>, mut unsorted: Vec<[u32; 3]>, tile: [i64; 2]) -> Self {
        let size = (tile[0] * tile[1]) as usize;
        unsorted.retain(|entry| (entry[0] as usize) < size);
        let (mut starts, mut entries) = (vec![0; size + 1], vec![[0; 3]; unsorted.len()]);
        unsorted.iter().for_each(|entry| starts[entry[0] as usize] += 1);
        (1..=size).for_each(|element| starts[element] += starts[element - 1]);
        for entry in unsorted.into_iter().rev() {
            let start = &mut starts[entry[0] as usize];
            *start -= 1;
            entries[*start as usize] = entry;
        }
        Self { teams, entries, starts, tile }
    }

    /// The extent of the tile.
    pub fn tile(&self) -> [i64; 2] {
        self.tile
    }

    /// The owners of one element. There are none outside the tile.
    pub fn at(&self, [row, column]: [i64; 2]) -> impl ExactSizeIterator<Item = Owner<'_>> + Clone {
        let is_inside = (0..self.tile[0]).contains(&row) && (0..self.tile[1]).contains(&column);
        let element = is_inside.then(|| (row + column * self.tile[0]) as usize);
        let entries = element.map_or(0..0, |element| {
            self.starts[element] as usize..self.starts[element + 1] as usize
        });
        self.entries[entries].iter().map(|&[_, team, value]| Owner {
            threads: &self.teams[team as usize],
            value: value.into(),
        })
    }

    /// The same, thread by thread.
    pub fn holders(&self, element: [i64; 2]) -> impl Iterator<Item = Holder> {
        self.at(element).flat_map(|Owner { threads, value }| {
            threads.iter().map(move |&thread| Holder { thread, value })
        })
    }
}
