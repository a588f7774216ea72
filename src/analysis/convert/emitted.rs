//! What Triton emits for a `convert_layout`. It compares bases, so it may move more than it must.

use std::fmt;

use serde::Serialize;

use crate::layout::Bases;
use crate::layout::Input::{self, Block, Lane, Register, Warp};

/// The code that Triton emits. Each costs more than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Emitted {
    /// None.
    Free,
    /// A new order of each thread's registers.
    Registers,
    /// Shuffles within each warp.
    Shuffle,
    /// A trip through shared memory.
    Shared,
}

impl fmt::Display for Emitted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["free", "registers", "shuffle", "shared"][*self as usize])
    }
}

/// One bit of the number of a register, a lane, a warp or a block. It displays as `lane bit 2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Bit {
    /// Which of those numbers.
    pub input: &'static str,
    /// Counted from 0, the lowest.
    pub bit: usize,
}

impl fmt::Display for Bit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bit {}", self.input, self.bit)
    }
}

/// A basis that belongs to different bits on the two sides.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Cause {
    /// The coordinate.
    pub basis: Vec<i64>,
    /// Its bit in the source, if it has one.
    pub from: Option<Bit>,
    /// Its bit in the target, if it has one.
    pub to: Option<Bit>,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let basis = &self.basis;
        match (self.from, self.to) {
            (Some(from), Some(to)) => write!(f, "{basis:?} goes from {from} to {to}"),
            (None, Some(to)) => {
                write!(f, "{basis:?} is {to} of the target, and no bit of the source")
            }
            (Some(from), None) => {
                write!(f, "{basis:?} is {from} of the source, and no bit of the target")
            }
            (None, None) => write!(f, "{basis:?}"),
        }
    }
}

/// What Triton emits between two layouts of one shape, and why nothing cheaper.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lowering {
    /// What it emits.
    pub emitted: Emitted,
    /// The rule that decided, as a clause.
    pub reason: &'static str,
    /// The bases to which that rule applies.
    pub causes: Vec<Cause>,
    /// Why the rule may not hold for these layouts.
    pub doubt: Option<&'static str>,
}

fn is_zero(basis: &[i64]) -> bool {
    basis.iter().all(|&at| at == 0)
}

impl Lowering {
    /// By the rule of Triton 3.9, or `None` if the shapes or the numbers of threads differ.
    ///
    /// Law: it never emits less than [must move](super::Moves), and only `Free` has no causes.
    pub fn of(source: &Bases, target: &Bases) -> Option<Self> {
        let is_alike = |&input: &Input| source.of(input).len() == target.of(input).len();
        if source.shape() != target.shape() || ![Lane, Warp, Block].iter().all(is_alike) {
            return None;
        }
        let find = |side: &Bases, basis: &Vec<i64>| {
            let mut inputs = side.inputs().filter(|_| !is_zero(basis));
            inputs.find_map(|(input, bases)| {
                Some(Bit { input: input.name(), bit: bases.iter().position(|it| it == basis)? })
            })
        };
        let cause = |input: Input, bit: usize| {
            let (own, basis) = (Some(Bit { input: input.name(), bit }), &target.of(input)[bit]);
            if is_zero(basis) {
                // A bit that only makes copies says little, so say where its old basis went.
                let basis = source.of(input)[bit].clone();
                return Cause { from: own, to: find(target, &basis), basis };
            }
            Cause { from: find(source, basis), to: own, basis: basis.clone() }
        };
        let changed = |input: Input| {
            let pairs = source.of(input).iter().zip(target.of(input)).enumerate();
            pairs.filter(|(_, (from, to))| from != to).map(move |(bit, _)| (input, bit))
        };
        let registers = |side: &Bases| -> Vec<usize> {
            (0..side.of(Register).len()).filter(|&bit| !is_zero(&side.of(Register)[bit])).collect()
        };
        let (before, after) = (registers(source), registers(target));

        // Warps that hold copies can each pick their own part from among their lanes.
        let is_picked = |&(input, bit): &(Input, usize)| {
            is_zero(&source.of(input)[bit]) && source.of(Lane).contains(&target.of(input)[bit])
        };
        let (picked, crossing): (Vec<_>, Vec<_>) =
            changed(Warp).chain(changed(Block)).partition(is_picked);
        let swapped = |input: Input, other: Input| {
            let bits = target.of(input).iter().enumerate();
            let bits = bits.filter(|(_, it)| !is_zero(it) && source.of(other).contains(it));
            bits.map(|(bit, _)| (input, bit)).collect::<Vec<_>>()
        };
        let swaps = [swapped(Lane, Register), swapped(Register, Lane)];
        let in_warp: Vec<_> = changed(Lane).chain(picked).collect();
        let is_moved = |&(place, &bit): &(usize, &usize)| {
            before.get(place).map(|&own| &source.of(Register)[own])
                != Some(&target.of(Register)[bit])
        };
        let moved = after.iter().enumerate().filter(is_moved).map(|(_, &bit)| (Register, bit));
        let moved: Vec<_> = moved.collect();

        let (emitted, reason, bits) = if !crossing.is_empty() {
            (Emitted::Shared, "the warps or blocks have different bases", crossing)
        } else if swaps.iter().any(|bits| bits.len() > 1) {
            let reason = "more than one bit goes between registers and lanes, which is too many for its shuffles";
            (Emitted::Shared, reason, swaps.concat())
        } else if !in_warp.is_empty() {
            (Emitted::Shuffle, "the bases change only within a warp", in_warp)
        } else if !moved.is_empty() {
            (Emitted::Registers, "only the registers have different bases", moved)
        } else {
            (Emitted::Free, "the bases are the same", Vec::new())
        };
        let mut causes = Vec::new();
        for cause in bits.into_iter().map(|(input, bit)| cause(input, bit)) {
            if !causes.contains(&cause) {
                causes.push(cause);
            }
        }

        let is_mixed = |(_, basis): (Input, &Vec<i64>)| {
            basis.iter().map(|it| it.count_ones()).sum::<u32>() > 1
        };
        let doubt = if emitted < Emitted::Shuffle {
            None
        } else if source.all().chain(target.all()).any(is_mixed) {
            Some("the rule for what Triton emits has not been checked on bases that mix bits")
        } else {
            (!source.of(Block).is_empty())
                .then_some("the rule for what Triton emits has not been checked on several CTAs")
        };
        Some(Self { emitted, reason, causes, doubt })
    }
}
