//! What must move to turn one arrangement of a tile over threads into another.
//!
//! The *source* is what the threads hold, and the *target* what they need. Both are evaluated to
//! tables first, so nothing here depends on how a thread-value layout is written.

mod emitted;
mod error;
mod holdings;
#[cfg(test)]
mod laws;
mod pattern;

use std::fmt;

use serde::Serialize;

use crate::gpu::{Arch, Space};
use crate::layout::gcd;
use crate::layout::index::coordinate_of;
use crate::thread::{Holder, Operand};
pub use emitted::{Bit, Cause, Emitted, Lowering};
pub use error::Error;
pub(crate) use holdings::Holdings;
pub use pattern::{Along, Pattern, Repeat};

/// The most elements in the tile, and the most values that all threads of one side hold together.
pub const MAX_VALUES: i64 = 1 << 22;

/// Every thread's number is below this.
pub const MAX_THREADS: i64 = 1 << 16;

/// How far an element must move. Each is further than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Moves {
    /// The thread has it, as the same value.
    Nothing,
    /// The thread has it, as another value.
    Registers,
    /// Another lane of the warp has it.
    Lanes,
    /// Only another warp has it.
    Warps,
}

impl Moves {
    /// Each, under its name.
    pub const ALL: [(&'static str, Self); 4] = [
        ("nothing", Self::Nothing),
        ("registers", Self::Registers),
        ("lanes", Self::Lanes),
        ("warps", Self::Warps),
    ];
}

impl fmt::Display for Moves {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::ALL[*self as usize].0)
    }
}

/// What the two operands do not say. Each field is the command's option of that name.
#[derive(Clone, Debug, Default)]
pub struct Spec {
    /// Whether the target's element (r,c) is the source's (c,r).
    pub transpose: bool,
    /// The tile that both repeat over, in the target's axes. By default it is the smallest.
    pub extent: Option<Vec<i64>>,
    /// The GPU, which gives the size of a warp. By default the atoms give it, or else it is 32.
    pub arch: Option<Arch>,
}

/// Where one value of the target comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transfer {
    /// The element's index in the tile, first axis fastest.
    pub element: i64,
    /// Its nearest holder in the source.
    pub from: Holder,
    /// Who needs it in the target.
    pub to: Holder,
    /// How far apart those are.
    pub moves: Moves,
}

/// A giver for each value of each thread of the target.
///
/// Law: the giver holds the element that is needed, and no holder of it is nearer. Of those that
/// are as near, it is the one whose thread, and then whose value, has the least XOR with the taker's.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The size of each axis of the tile that both sides cover, in the target's axes.
    pub tile: Vec<i64>,
    /// The lanes in a warp.
    pub warp: i64,
    pub(crate) source: Holdings,
    pub(crate) target: Holdings,
    /// In the order of the target's table.
    givers: Vec<Key>,
}

impl Plan {
    /// Takes time and memory in proportion to the tile and the values that are held, but for a
    /// search among the holders of each element.
    pub fn new(source: &Operand, target: &Operand, spec: &Spec) -> Result<Self, Error> {
        for operand in [source, target] {
            if operand.space() != Space::Registers {
                let (name, is_mma) = (operand.name, operand.mma.is_some());
                return Err(Error::NotInRegisters { name, space: operand.space(), is_mma });
            } else if operand.k_block() > 1 {
                return Err(Error::NotStoredWhole(operand.name));
            }
        }
        let (warp, tile) = (warp(source, target, spec.arch)?, common_tile(source, target, spec)?);
        let source = Holdings::new(source, &tile, spec.transpose)?;
        let target = Holdings::new(target, &tile, false)?;
        let (holders, starts) = by_element(&source, tile.iter().product());
        let giver = |(to, element): (Holder, usize)| {
            nearest(&holders[starts[element] as usize..starts[element + 1] as usize], key(to))
                .ok_or_else(|| Error::Missing {
                    element: coordinate_of(element as i64, &tile).collect(),
                    needed_by: to,
                })
        };
        let givers = target.entries().map(giver).collect::<Result<_, _>>()?;
        Ok(Self { tile, warp, source, target, givers })
    }

    /// One for each value of each thread of the target, thread by thread.
    pub fn transfers(&self) -> impl Iterator<Item = Transfer> {
        self.target.entries().zip(&self.givers).map(|((to, element), &giver)| {
            let from = holder(giver);
            let moves = if from == to {
                Moves::Nothing
            } else if from.thread == to.thread {
                Moves::Registers
            } else if from.thread ^ to.thread < self.warp {
                Moves::Lanes
            } else {
                Moves::Warps
            };
            Transfer { element: element as i64, from, to, moves }
        })
    }

    /// An element's coordinate in the tile.
    pub fn coordinate(&self, element: i64) -> impl Iterator<Item = i64> {
        coordinate_of(element, &self.tile)
    }

    /// Whether each value of the target comes from the same value of the source in every thread.
    pub fn is_uniform(&self) -> bool {
        let first = self.givers[..self.target.values].iter().cycle();
        self.givers.iter().zip(first).all(|(&own, &first)| holder(own).value == holder(first).value)
    }

    /// How much moves.
    pub fn traffic(&self) -> Traffic {
        let size = self.tile.iter().product::<i64>() as usize;
        // A thread that needs an element twice takes it once, and one store serves every warp.
        let (mut last_taker, mut is_stored) = (vec![u32::MAX; size], vec![false; size]);
        let (mut traffic, mut taken) = (Traffic::default(), 0);
        for Transfer { element, to, moves, .. } in self.transfers() {
            let (element, thread) = (element as usize, to.thread as u32);
            traffic.counts[moves as usize] += 1;
            if to.value == 0 {
                taken = 0;
            }
            if moves >= Moves::Lanes {
                taken += i64::from(std::mem::replace(&mut last_taker[element], thread) != thread);
                traffic.most_taken = traffic.most_taken.max(taken);
            }
            if moves == Moves::Warps {
                traffic.crossing += i64::from(!std::mem::replace(&mut is_stored[element], true));
            }
        }
        traffic
    }
}

/// The sums of a [`Plan`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    /// How many of the target's values move how far, in the order of [`Moves::ALL`].
    pub counts: [i64; 4],
    /// The most different elements that one thread takes from others.
    pub most_taken: i64,
    /// How many different elements go to another warp.
    pub crossing: i64,
}

impl Traffic {
    /// The furthest that any element moves.
    pub fn moves(&self) -> Moves {
        let mut used = Moves::ALL.into_iter().zip(self.counts).filter(|&(_, count)| count > 0);
        used.next_back().map_or(Moves::Nothing, |((_, moves), _)| moves)
    }
}

/// A holder as one number: its warp, lane and value, from the high bits down. A warp's size is a
/// power of two, so the nearer of two holders has the smaller XOR with the taker.
type Key = u64;

fn key(Holder { thread, value }: Holder) -> Key {
    (thread << 32 | value) as Key
}

fn holder(key: Key) -> Holder {
    Holder { thread: (key >> 32) as i64, value: (key as u32).into() }
}

/// The one of `sorted` whose XOR with `wanted` is least.
fn nearest(mut sorted: &[Key], wanted: Key) -> Option<Key> {
    while let [first, .., last] = sorted {
        let bit = 1 << (first ^ last).ilog2();
        let (clear, set) = sorted.split_at(sorted.partition_point(|key| key & bit == 0));
        sorted = if wanted & bit == 0 { clear } else { set };
    }
    sorted.first().copied()
}

/// Every holder, sorted by element and then by key, and where each element's start.
fn by_element(holdings: &Holdings, size: i64) -> (Vec<Key>, Vec<u32>) {
    // Each count goes two places on, so that filling leaves each start in its own place.
    let mut starts = vec![0_u32; size as usize + 2];
    holdings.entries().for_each(|(_, element)| starts[element + 2] += 1);
    (1..starts.len()).for_each(|element| starts[element] += starts[element - 1]);
    let mut holders = vec![0; holdings.elements.len()];
    for (holder, element) in holdings.entries() {
        holders[starts[element + 1] as usize] = key(holder);
        starts[element + 1] += 1;
    }
    (holders, starts)
}

fn warp(source: &Operand, target: &Operand, arch: Option<Arch>) -> Result<i64, Error> {
    let archs = source.archs.and(target.archs);
    if let Some(odd) = [source, target].into_iter().find(|it| it.archs.iter().next().is_none()) {
        return Err(Error::NoSuchWarp(odd.lanes()));
    }
    let lanes = match arch {
        _ if archs.iter().next().is_none() => {
            return Err(Error::NoCommonGpu([source.archs, target.archs]));
        }
        Some(arch) if !archs.contains(arch) => return Err(Error::NotOnGpu { arch, archs }),
        Some(arch) => arch.lanes(),
        None if archs.contains(Arch::NVIDIA) => Arch::NVIDIA.lanes(),
        None if archs.iter().all(|arch| arch.lanes() == archs.lanes()) => archs.lanes(),
        None => return Err(Error::UnknownWarp(archs)),
    };
    Ok(lanes as i64)
}

fn common_tile(source: &Operand, target: &Operand, spec: &Spec) -> Result<Vec<i64>, Error> {
    let [from, to] = [holdings::shape(source, spec.transpose), holdings::shape(target, false)];
    if from.len() != to.len() {
        return Err(Error::Ranks([from.len(), to.len()]));
    } else if let Some(bare) = [source, target].iter().find(|it| !it.has_own_tile && from != to) {
        return Err(Error::NoTile(bare.name));
    }
    let least = from.iter().zip(&to).map(|(&a, &b)| (a / gcd(a, b)).saturating_mul(b));
    let least: Vec<_> = least.collect();
    let tile = &match spec.extent.as_deref() {
        // A tile of one axis counts as a row.
        Some(&[size]) if matches!(least[..], [1, _]) => vec![1, size],
        given => given.unwrap_or(&least).to_vec(),
    };
    let is_multiple = |(&size, least): (&i64, &i64)| size > 0 && size % least == 0;
    if tile.len() != least.len() || !tile.iter().zip(&least).all(is_multiple) {
        return Err(Error::Extent { given: tile.clone(), least });
    } else if tile.iter().fold(1_i64, |size, &axis| size.saturating_mul(axis)) > MAX_VALUES {
        return Err(Error::TooLarge);
    }
    Ok(tile.clone())
}
