//! Whether TMA, wgmma and tcgen05 can use a buffer. They take a description of it, not addresses.
//!
//! Each cuts the tile into blocks, and expects a fixed pattern of addresses within a block before
//! the swizzle. So a tile is legal if, with some mode's swizzle undone, every block has that pattern.
//! docs/descriptors.md gives the rules and their sources.

mod illegal;
#[cfg(test)]
mod laws;
mod mma;
mod tile;
mod tma;

pub use illegal::{Bits, Illegal};

pub(super) use tile::Grouped;

use super::banks::{Buffer, Error};
use crate::gpu::{self, Direction, HardwareMode, Instruction, Major, Space};
use crate::layout::{Chain, IntTuple, Stage};
use crate::thread::{Access, Pattern};
use tile::Tile;

/// A descriptor holds addresses and offsets below this many bytes.
const REACH: i64 = 1 << 18;

/// How an instruction is told where a tile lies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Descriptor {
    /// The swizzle mode.
    pub mode: HardwareMode,
    /// The rest of the description.
    pub fields: Fields,
    /// What is legal but easily overlooked.
    pub cautions: Vec<String>,
}

/// What a descriptor holds besides its mode.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(untagged)]
pub enum Fields {
    /// For wgmma or tcgen05.
    Mma {
        /// The contiguous axis.
        major: Major,
        /// The leading-dimension byte offset.
        lbo: i64,
        /// The stride-dimension byte offset.
        sbo: i64,
        /// The rows and the K that one instruction reads.
        block: [i64; 2],
    },
    /// For TMA.
    Tma {
        /// The elements along each axis of a box, the contiguous one first.
        #[serde(rename = "box")]
        extent: Vec<i64>,
        /// How many boxes fill the buffer.
        boxes: i64,
    },
}

impl std::fmt::Display for Fields {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Fields::Mma { major, lbo, sbo, block: [rows, k] } => {
                write!(f, "{major}-major, LBO {lbo} B, SBO {sbo} B, in blocks of {rows} × {k}")
            }
            Fields::Tma { extent, boxes } => {
                let noun = if *boxes == 1 { "box" } else { "boxes" };
                write!(f, "{boxes} {noun} of {}", IntTuple::from(&extent[..]))
            }
        }
    }
}

/// A descriptor, or why the tile can have none.
pub type Verdict = Result<Descriptor, Illegal>;

impl Buffer {
    /// The descriptor through which `access` would use the whole buffer.
    ///
    /// Law: the hardware, given a legal descriptor, finds each element at the layout's own address.
    pub fn descriptor(&self, access: &Access) -> Result<Verdict, Error> {
        let (instruction, direction, name) =
            (access.instruction, access.direction, access.instruction.name());
        self.arch.check_has(instruction)?;
        if self.space != Space::Shared {
            return Err(Error::Misfit(format!("{name} is checked against shared memory only")));
        } else if instruction != Instruction::Tma && direction == Direction::Write {
            return Err(gpu::Error::WrongDirection { name, direction }.into());
        }
        let span = self.chain.cosize()? - self.chain.lowest()?;
        let bytes = i128::from(span) * i128::from(self.bits) / 8;
        if bytes > REACH.into() {
            return Ok(Err(Illegal::TooLarge(bytes)));
        }
        let verdict = self.in_any_view(access)?;
        // An element swizzle moves with the base and the hardware's does not, so only that may be at fault.
        Ok(match verdict {
            Err(illegal) if self.base % 1024 != 0 && !matches!(illegal, Illegal::Misaligned(_)) => {
                let aligned = Buffer { base: 0, ..self.clone() }.in_any_view(access)?;
                Err(aligned.map_or(illegal, |it| Illegal::Misaligned(it.mode.alignment())))
            }
            verdict => verdict,
        })
    }

    /// The verdicts of TMA, wgmma and tcgen05, for those that this GPU has.
    pub fn descriptors(&self) -> Result<Vec<(Instruction, Verdict)>, Error> {
        let all = [Instruction::Tma, Instruction::Wgmma, Instruction::Tcgen05].into_iter();
        let verdict = |instruction| {
            let access = Access::new(Direction::Read, Pattern::Whole(None)).by(instruction);
            Ok((instruction, self.descriptor(&access)?))
        };
        all.filter(|&instruction| self.arch.check_has(instruction).is_ok()).map(verdict).collect()
    }

    /// Its layout as (rows, K, stages…), if that is spelt as an MMA's `((rows, K), …)` of blocks.
    pub fn uncut(&self) -> Option<Chain> {
        let Grouped { chain, cut, .. } = Grouped::of(&self.chain, self.bits, &[]);
        cut.map(|_| chain)
    }

    /// The first reading of the layout's modes that is legal, or else the fault of the likeliest.
    fn in_any_view(&self, access: &Access) -> Result<Verdict, Error> {
        let (operand, orders) = match &access.pattern {
            Pattern::Whole(Some(operand)) => (operand.mma.as_ref(), operand.orders.as_deref()),
            _ => (None, None),
        };
        let orders = orders.filter(|_| access.instruction == Instruction::Wgmma);
        if let Some((role, atom)) = operand {
            mma::check_has_rule(*role, atom, self.bits)?;
        }
        let (modes, is_known) = modes_to_try(&self.chain, self.bits);
        let mut verdicts = Vec::new();
        for view in Grouped::views(&self.chain, self.bits, modes[0], access) {
            let (is_partition, mut tile) = (view.is_partition, Tile::new(self, view)?);
            // A buffer that the MMA has cut, as tcgen05's always are, is in its order already.
            if let Some(orders) = orders.filter(|_| tile.cut.is_none()) {
                match tile.permuted(orders) {
                    Ok(permuted) => tile = permuted,
                    Err(illegal) => {
                        verdicts.push(Err(illegal));
                        continue;
                    }
                }
            }
            let in_mode = |&mode: &HardwareMode| match access.instruction {
                Instruction::Tma => tma::describe(&tile, mode),
                instruction => mma::describe(&tile, mode, instruction, operand),
            };
            let mut verdict =
                first_legal(modes.iter().map(in_mode)).map_err(|illegal| match illegal {
                    _ if is_known || illegal.holds_in_any_mode() => illegal,
                    _ => Illegal::NoSuchSwizzle,
                });
            if let (Ok(descriptor), true) = (&mut verdict, is_partition) {
                descriptor.cautions.push(
                    "it is legal only if read as tma_partition's ((box, boxes), stages), whose box is guessed"
                        .into(),
                );
            }
            if let (Ok(descriptor), Some(_)) = (&verdict, operand) {
                mma::check_is_documented(descriptor, self.bits)?;
            }
            let is_legal = verdict.is_ok();
            verdicts.push(verdict);
            if is_legal {
                break;
            }
        }
        Ok(first_legal(verdicts.into_iter()))
    }
}

/// The first that is legal, or else the first.
fn first_legal(mut verdicts: impl Iterator<Item = Verdict>) -> Verdict {
    let first = verdicts.next().expect("there is always one to try");
    first.or_else(|illegal| verdicts.find_map(Result::ok).ok_or(illegal))
}

/// Every mode, with the one that the chain's swizzles spell in front; and whether they spell one.
/// Only addresses count, so the order decides no more than the reason that a fault is given.
fn modes_to_try(chain: &Chain, bits: u32) -> (Vec<HardwareMode>, bool) {
    let spelt = chain.outer().iter().filter_map(|stage| match stage {
        Stage::Swizzle(swizzle) if swizzle.bits() > 0 => Some(swizzle.in_units(bits, 8)),
        _ => None,
    });
    let spelt: Vec<_> = spelt.collect();
    let is_spelt = |mode: &HardwareMode| {
        mode.on_bytes().filter(|swizzle| swizzle.bits() > 0).map(Some).eq(spelt.iter().copied())
    };
    let mut modes = [&HardwareMode::ALL[..], &HardwareMode::TMA_ONLY].concat();
    modes.sort_by_key(|mode| !is_spelt(mode));
    let is_known = is_spelt(&modes[0]);
    (modes, is_known)
}
