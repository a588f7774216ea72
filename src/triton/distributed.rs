//! The bases of the encodings that deal a tensor out to threads. M and N are the last two axes, and
//! rank 3 has a batch axis before them.

use super::tile::{Split, Tile, axes, clip, is_zero};
use super::{Encoding, Error};
use crate::layout::Bases;
use crate::layout::Input::{self, Lane, Register, Warp};

pub(super) fn bases(encoding: &Encoding, shape: &[i64]) -> Result<Bases, Error> {
    let (rank, mut tile) = (shape.len(), Tile::new(shape.len()));
    let (m, n, backwards) = (rank.saturating_sub(2), rank - 1, Vec::from_iter((0..rank).rev()));
    let cga = match encoding {
        Encoding::Slice { dim, parent } => return slice(*dim as usize, parent, shape),
        Encoding::Linear(own) => return linear(own, shape),
        Encoding::DotOperand { index, parent, k_width } => {
            return dot_operand(*index as usize, parent, *k_width, shape);
        }
        Encoding::Blocked { size_per_thread, threads_per_warp, warps_per_cta, order, cga } => {
            let (split, order) = (Split::new(shape, cga), axes(order));
            let held = size_per_thread.iter().zip(&split.part).map(|(own, part)| *own.min(part));
            tile.spread(Register, &order, &held.collect::<Vec<_>>(), None)
                .spread(Lane, &order, threads_per_warp, None)
                .spread(Warp, &order, warps_per_cta, None);
            return tile.fit(split, Register, &order);
        }
        Encoding::NvidiaMma { version, warps_per_cta, instr_shape, cga } => {
            tile.add(Register, n, 2).add(Lane, n, 4).add(Lane, m, 8);
            tile.reach(Register, m, instr_shape[m]).reach(Register, n, instr_shape[n]);
            tile.spread(Warp, &mma_warp_order(version[0], rank), warps_per_cta, None);
            cga
        }
        Encoding::Mfma {
            warps_per_cta: warps,
            instr_shape: size,
            is_transposed,
            tiles_per_warp: tiles,
            element_bits,
            cga,
            ..
        } => {
            encoding.check_result()?;
            let (down, across, width) =
                if *is_transposed { (n, m, size[0]) } else { (m, n, size[1]) };
            let run = if *element_bits == 64 { 1 } else { 4 };
            tile.add(Register, down, run).add(Lane, across, width).add(Lane, down, 64 / width);
            tile.add(Register, down, size[0] * size[1] / (64 * run));
            tile.add(Register, n, tiles[n]).add(Warp, n, warps[n]).reach(Register, n, shape[n]);
            tile.add(Register, m, tiles[m]).spread(Warp, &backwards[1..], warps, None);
            cga
        }
        Encoding::Wmma { version, is_transposed, registers, warps, instr_shape, cga, .. } => {
            let (down, across) = if *is_transposed { (n, m) } else { (m, n) };
            tile.add(Lane, across, 16);
            if *version == 1 {
                tile.add(Lane, down, 2).add(Register, down, 8);
            } else {
                tile.add(Register, down, 8).add(Lane, down, 2);
                tile.reach(Register, down, instr_shape[0]);
            }
            tile.append(&[(Register, registers), (Warp, warps)]);
            cga
        }
        _ => unreachable!("only encodings in registers come here"),
    };
    tile.fit(Split::new(shape, cga), Register, &backwards)
}

/// The four warps of a warp group lie along M.
fn mma_warp_order(version: i64, rank: usize) -> Vec<usize> {
    if version == 3 { (0..rank).collect() } else { (0..rank).rev().collect() }
}

fn dot_operand(index: usize, parent: &Encoding, run: i64, shape: &[i64]) -> Result<Bases, Error> {
    let (rank, mut tile) = (shape.len(), Tile::new(shape.len()));
    // `x` is M for operand A and N for B.
    let (k, x) = (rank - 1 - index, rank - 2 + index);
    let mut order: Vec<_> = [k, x].into_iter().chain((0..rank - 2).rev()).collect();
    let without_k = |bases: &[Vec<i64>]| {
        let mut bases = bases.to_vec();
        bases.iter_mut().for_each(|basis| basis[k] = 0);
        bases
    };
    let cga = match parent {
        Encoding::NvidiaMma { version, warps_per_cta, instr_shape, cga } => {
            tile.add(Register, k, run).add(Lane, k, 4).add(Lane, x, 8);
            if instr_shape[rank - 2] == 16 {
                tile.add(Register, x, if index == 0 { 2 } else { 1 }).add(Register, k, 2);
            }
            tile.spread(Warp, &mma_warp_order(version[0], rank), warps_per_cta, Some(k));
            without_k(cga)
        }
        Encoding::Mfma { warps_per_cta, instr_shape, tiles_per_warp, cga, .. } => {
            let width = instr_shape[index];
            tile.add(Register, k, run).add(Lane, x, width).add(Lane, k, 64 / width);
            tile.add(Register, k, if width == 64 { 16 } else { 1 });
            tile.reach(Register, k, shape[k]).add(Register, x, tiles_per_warp[x]);
            tile.spread(Warp, &Vec::from_iter((0..rank).rev()), warps_per_cta, Some(k));
            // Under this parent alone, Triton lets blocks split K.
            cga.clone()
        }
        Encoding::Wmma { version, is_transposed, registers, warps, instr_shape, cga, .. } => {
            tile.add(Register, k, run).add(Lane, x, 16);
            match version {
                1 => tile.copy(Lane, 2),
                _ => tile.add(Lane, k, 2),
            };
            tile.add(Register, k, instr_shape[2] / (2 * run));
            tile.reach(Register, x, instr_shape[index ^ usize::from(*is_transposed)]);
            let mut registers = without_k(registers);
            registers.retain(|basis| !is_zero(basis));
            tile.append(&[(Register, &registers), (Warp, &without_k(warps))]);
            without_k(cga)
        }
        Encoding::Blocked { size_per_thread, threads_per_warp, warps_per_cta, order: own, cga } => {
            let mut held = size_per_thread.clone();
            (held[k], order) = (shape[k], axes(own));
            tile.spread(Register, &order, &held, None)
                .spread(Lane, &order, threads_per_warp, Some(k))
                .spread(Warp, &order, warps_per_cta, Some(k));
            without_k(cga)
        }
        _ => unreachable!("the parent has been checked"),
    };
    tile.fit(Split::new(shape, &cga), Register, &order)
}

fn slice(dim: usize, parent: &Encoding, shape: &[i64]) -> Result<Bases, Error> {
    let whole = bases(parent, &[&shape[..dim], &[1], &shape[dim..]].concat())?;
    let lists = whole.inputs().map(|(input, bases)| {
        let kept = bases.iter().filter(|basis| input != Register || !is_zero(basis));
        (input, kept.map(|basis| [&basis[..dim], &basis[dim + 1..]].concat()).collect())
    });
    Ok(Bases::new(shape.into(), lists)?)
}

fn linear(own: &Bases, shape: &[i64]) -> Result<Bases, Error> {
    let mut tile = Tile::new(shape.len());
    tile.cover = own.shape().into();
    for (input, basis) in own.all() {
        let mut basis = basis.clone();
        if !clip(&mut basis, shape) || input != Register {
            tile.list(input).push(basis);
        }
    }
    let first_axis = |basis: &Vec<i64>| basis.iter().position(|&at| at != 0);
    for axis in own.of(Register).iter().filter_map(first_axis).chain((0..shape.len()).rev()) {
        tile.reach(Register, axis, shape[axis]);
    }
    let lists = Input::DISTRIBUTED.map(|input| (input, std::mem::take(tile.list(input))));
    Ok(Bases::new(shape.into(), lists)?)
}
