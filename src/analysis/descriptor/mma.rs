//! An operand of wgmma or tcgen05.

use std::sync::Arc;

use super::tile::Tile;
use super::{Bits, Descriptor, Error, Fields, Illegal, Verdict, first_legal};
use crate::gpu::{HardwareMode, Instruction, Major};
use crate::thread::{MmaAtom, Role};

/// One instruction reads this many bits along K, and a sparse one twice as many of B.
const K_BITS: i64 = 256;

/// Refuses an operand that the rules here are not for, in a buffer of elements of `bits`.
pub(super) fn check_has_rule(role: Role, atom: &MmaAtom, bits: u32) -> Result<(), Error> {
    let k = atom.shape[2];
    let problem = match atom.stored_bits() {
        _ if atom.k_block(role) > 1 => format!(
            "{role} of a sparse or block-scaled MMA is stored in fewer values than its layout has, and tilescope has no rule for that; the stored half of a sparse A follows the rules of a dense MMA's A"
        ),
        None | Some(33..) => {
            format!("tilescope has no rule for the descriptors of an MMA with K = {k}")
        }
        Some(stored) if atom.bits.is_none() && 2 * stored == bits => format!(
            "an MMA with K = {k} on {bits}-bit elements is sparse, which a printout does not say; name the atom"
        ),
        _ => return Ok(()),
    };
    Err(Error::Misfit(problem))
}

/// A swizzled K-major descriptor has no stride from one line to the next along K, which a sparse
/// MMA's B would need in the 32B mode.
pub(super) fn check_is_documented(descriptor: &Descriptor, bits: u32) -> Result<(), Error> {
    let Descriptor { mode, fields, .. } = descriptor;
    match fields {
        Fields::Mma { major: Major::K, block: [_, k], .. }
            if mode.is_swizzled() && k * i64::from(bits) > 8 * mode.line_bytes =>
        {
            Err(Error::Misfit(format!(
                "a sparse MMA reads 64 bytes of B along K, and tilescope has no rule for how it finds them in the {} mode; use the 64B or 128B mode, or no swizzle",
                mode.name
            )))
        }
        _ => Ok(()),
    }
}

/// The tile as `operand`, or with none as an operand of any MMA of this kind.
pub(super) fn describe(
    tile: &Tile,
    mode: HardwareMode,
    instruction: Instruction,
    operand: Option<&(Role, Arc<MmaAtom>)>,
) -> Verdict {
    let (bits, extent) = (tile.bits, tile.extent());
    let [rows, columns, ..] = extent[..] else { return Err(Illegal::NotAnOperand) };
    if let Some((_, atom)) = operand {
        check_atom(atom, bits)?;
    }
    let is_contiguous =
        |&(axis, _): &(usize, Major)| tile.distance(mode, axis, 1) == Some(bits.into());
    let found = [(1, Major::K), (0, Major::Mn)].into_iter().find(is_contiguous);
    let (_, major) = found.ok_or(Illegal::NotAnOperand)?;
    if let Some(needed) = operand.and_then(|(role, atom)| atom.facts.majors[*role as usize])
        && needed != major
    {
        return Err(Illegal::WrongMajor { needed, found: major });
    }
    check_type(instruction, major, bits)?;

    let k = operand.map_or(K_BITS / i64::from(bits), |(_, atom)| atom.shape[2]);
    let heights = match (operand.map(|(role, atom)| atom.block_rows(*role)), tile.cut) {
        (Some(needed), Some(found)) if [needed, k] != found => {
            return Err(Illegal::WrongCut { needed: [needed, k].into(), found: found.into() });
        }
        (Some(height), _) => vec![height],
        (None, Some([height @ ..=256, _])) if height % 8 == 0 => vec![height],
        _ => likely_heights(rows),
    };
    first_legal(heights.into_iter().map(|height| {
        if rows % height != 0 || columns % k != 0 {
            let (extent, block) = ([rows, columns].into(), [height, k].into());
            return Err(Illegal::NotWholeBlocks { extent, block });
        } else if major == Major::Mn {
            check_width(height, bits)?;
        }
        check_mode(instruction, mode, major, bits)?;
        in_blocks(tile, mode, major, [height, k])
    }))
}

/// The rows that an MMA of unknown shape might read at once, the most first. Blocks of under 64
/// rows would pass nearly any tile, so they count only where no larger one divides it.
fn likely_heights(rows: i64) -> Vec<i64> {
    let mut heights: Vec<_> = (1..=32).rev().map(|n| 8 * n).filter(|n| rows % n == 0).collect();
    let least = heights.first().map_or(0, |&most| most.min(64));
    heights.retain(|&height| height >= least);
    if heights.is_empty() { vec![8] } else { heights }
}

/// Whether the atom exists, and reads elements of this width.
fn check_atom(atom: &MmaAtom, bits: u32) -> Result<(), Illegal> {
    let needed = atom.stored_bits().unwrap_or(bits);
    if needed != bits {
        return Err(Illegal::WrongType { needed, bits });
    }
    for (role, major) in [Role::A, Role::B].into_iter().zip(atom.facts.majors) {
        if major == Some(Major::Mn) {
            check_type(atom.facts.instruction, Major::Mn, bits)?;
            check_width(atom.block_rows(role), bits)?;
        }
    }
    Ok(())
}

fn check_type(instruction: Instruction, major: Major, bits: u32) -> Result<(), Illegal> {
    let (k_major, mn_major): (&[u32], &[u32]) = match instruction {
        Instruction::Wgmma => (&[1, 8, 16, 32], &[16]),
        _ => (&[4, 8, 16, 32], &[8, 16, 32]),
    };
    let instruction = instruction.name();
    if !k_major.contains(&bits) {
        let advice = if bits == 6 { "; in shared memory they take a byte each" } else { "" };
        Err(Illegal::NoSuchType { instruction, bits, advice })
    } else if major == Major::Mn && !mn_major.contains(&bits) {
        Err(Illegal::NoSuchMajor { instruction, major, bits })
    } else {
        Ok(())
    }
}

fn check_width(rows: i64, bits: u32) -> Result<(), Illegal> {
    if rows.wrapping_mul(bits.into()) % 128 == 0 { Ok(()) } else { Err(Illegal::NarrowBlock(rows)) }
}

fn check_mode(
    instruction: Instruction,
    mode: HardwareMode,
    major: Major,
    bits: u32,
) -> Result<(), Illegal> {
    if HardwareMode::TMA_ONLY.contains(&mode)
        || (mode.needs_blackwell() && instruction == Instruction::Wgmma)
    {
        Err(Illegal::Unavailable(mode))
    } else if mode.needs_blackwell() != (major == Major::Mn && bits == 32) {
        Err(Illegal::WrongModeForType)
    } else {
        Ok(())
    }
}

/// A block is lines of the mode's width, in groups of the mode's number. One offset leads from a
/// line to the next along the contiguous axis, and one from a group to the next.
fn in_blocks(tile: &Tile, mode: HardwareMode, major: Major, block: [i64; 2]) -> Verdict {
    let (bits, line) = (i64::from(tile.bits), 8 * mode.line_bytes);
    let (along, across) = if major == Major::K { (1, 0) } else { (0, 1) };
    let (width, per_line) = (block[along].saturating_mul(bits), line / bits);
    let straddles = Illegal::Straddles { bytes: width / 8, line: mode.line_bytes };
    if width > line && width % line != 0 {
        return Err(straddles);
    }
    // An offset that the block is too small to need is 0.
    let offset = |axis: usize, steps: i64| {
        tile.distance(mode, axis, steps).filter(|_| steps < block[axis]).unwrap_or(0)
    };
    let (next_line, next_group) = (offset(along, per_line), offset(across, mode.lines));
    let mut steps = [Vec::new(), Vec::new()];
    steps[along] =
        (0..block[along]).map(|x| x % per_line * bits + x / per_line * next_line).collect();
    steps[across] =
        (0..block[across]).map(|y| y % mode.lines * line + y / mode.lines * next_group).collect();
    let blocks = tile.blocks(mode, &steps)?;

    let [lbo, sbo] = match (major, mode.is_swizzled()) {
        (Major::Mn, false) => [next_group, next_line],
        _ => [next_line, next_group],
    };
    // Whether a swizzle works from a step that is not whole patterns is not documented.
    let unit = if mode.is_swizzled() { mode.alignment() } else { 16 };
    for (name, offset) in [("LBO", lbo), ("SBO", sbo)] {
        if offset < 0 || offset % (8 * unit) != 0 {
            return Err(Illegal::Offset { name, bytes: Bits(offset), unit });
        }
    }
    let mut cautions = Vec::new();
    for (corner, start) in blocks {
        if tile.base % 128 != 0 && start % 128 != 0 {
            return Err(Illegal::Misaligned(unit));
        } else if start < 0 || start % 128 != 0 {
            let (at, start) = (corner[..].into(), Bits(start));
            return Err(Illegal::Start { what: "block", at, start, unit: 16 });
        } else if start % line + width.min(line) > line {
            return Err(if tile.base % line == 0 { straddles } else { Illegal::Misaligned(unit) });
        } else if start % (8 * unit) >= line && cautions.is_empty() {
            cautions.push(format!(
                "a block starts partway through the {unit}-byte swizzle pattern; PTX then asks for a base offset in the descriptor, which CuTe leaves at 0"
            ));
        }
    }
    // A swizzled K-major block has no use for LBO, and CuTe writes 16.
    let lbo = if major == Major::K && mode.is_swizzled() { 16 } else { lbo / 8 };
    Ok(Descriptor { mode, fields: Fields::Mma { major, lbo, sbo: sbo / 8, block }, cautions })
}
