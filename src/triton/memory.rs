//! The bases of the encodings for shared memory and tensor memory.

use super::tile::{Split, Tile, axes};
use super::{Encoding, Error};
use crate::layout::Input::{Col, Offset, Row};
use crate::layout::{Bases, IntTuple};

/// The most elements that a TMA box has along an axis.
const MAX_BOX: i64 = 256;

pub(super) fn bases(encoding: &Encoding, shape: &[i64]) -> Result<Bases, Error> {
    let mut tile = Tile::new(shape.len());
    match *encoding {
        Encoding::Swizzled { vec, per_phase, max_phase, ref order, ref cga, is_rotating } => {
            let (split, order) = (Split::new(shape, cga), axes(order));
            // Triton rotates the whole tensor, even where each block has only a part.
            let sizes = if is_rotating && order.len() > 1 { shape } else { &split.part };
            tile.spread(Offset, &order, sizes, None);
            if let [column, row, ..] = order[..] {
                for basis in tile.list(Offset).iter_mut().filter(|basis| basis[row] > 0) {
                    let step = basis[row] / per_phase;
                    let turn = if is_rotating { step / max_phase % max_phase } else { 0 };
                    basis[column] = vec * ((step % max_phase) ^ turn) % sizes[column];
                }
            }
            tile.fit(split, Offset, &order)
        }
        Encoding::Nvmma { swizzle_bytes: 0, is_transposed, ref cga, .. } => {
            let (split, backwards) =
                (Split::new(shape, cga), Vec::from_iter((0..shape.len()).rev()));
            let order = if is_transposed { (0..shape.len()).collect() } else { backwards.clone() };
            let sizes: Vec<_> = split.part.iter().map(|&size| size.min(MAX_BOX)).collect();
            tile.spread(Offset, &order, &sizes, None);
            tile.fit(split, Offset, &backwards)
        }
        Encoding::Nvmma {
            swizzle_bytes: bytes,
            element_bits,
            is_transposed,
            is_fp4_padded,
            ref cga,
            ..
        } => {
            let (split, all) = (Split::new(shape, cga), Vec::from_iter(0..shape.len()));
            let (along, width) =
                (if is_transposed { 0 } else { all.len() - 1 }, 8 * bytes / element_bits);
            tile.add(Offset, along, width);
            for &axis in all.iter().rev().filter(|&&axis| axis != along) {
                tile.add(Offset, axis, split.part[axis].min(MAX_BOX));
            }
            let rows = &mut tile.list(Offset)[width.ilog2() as usize..];
            let needed = width >> i64::from(is_fp4_padded);
            // Transposed at rank 3, Triton counts the last axis as rows, but names the bits in another order.
            let skipped = match split.part[..] {
                [_, middle, _] if is_transposed => middle.min(MAX_BOX).ilog2() as usize,
                _ => 0,
            };
            rows.rotate_left(skipped);
            if rows.len() < 3 + skipped || split.part[along] < needed {
                let part = IntTuple::from(&split.part[..]);
                return Err(encoding.fault(
                    "swizzlingByteWidth",
                    format!("of {bytes} needs 8 rows of {needed} elements along axis {along}, and a block has {part}"),
                ));
            }
            for (basis, row) in rows.iter_mut().zip([1, 2, 4]) {
                basis[along] = 128 / element_bits * (row * bytes / 128 % (bytes / 16));
            }
            if is_fp4_padded {
                // Of every 16 slots, the last 8 are padding.
                let places = tile.list(Offset).iter_mut().map(|basis| &mut basis[along]);
                places.for_each(|at| *at = *at / 16 * 8 + *at % 8);
                tile.cover[along] = needed;
            }
            tile.fit(split, Offset, &all)
        }
        Encoding::PaddedInOrder { ref order, ref cga, .. } => {
            tile.fit(Split::new(shape, cga), Offset, &axes(order))
        }
        Encoding::Padded { ref bases, .. } | Encoding::SharedLinear { ref bases, .. } => {
            let [own, given] = [bases.shape(), shape].map(IntTuple::from);
            let misfit =
                || encoding.fault("offset", format!("covers {own}, and the shape is {given}"));
            (own == given).then(|| bases.clone()).ok_or_else(misfit)
        }
        Encoding::TensorMemory { block, col_stride, has_two_ctas, is_fp4_padded, ref cga } => {
            let stride =
                col_stride.ok_or_else(|| encoding.fault("unpacked", "needs an element type"))?;
            let split = Split::new(shape, cga);
            let width = block[1].min(split.part[1]);
            tile.copy(Col, stride << i64::from(is_fp4_padded)).add(Row, 0, block[0]);
            if block[0] == 128 {
                tile.add(Col, 1, width);
            } else if has_two_ctas {
                tile.add(Col, 1, width / 2).add(Row, 1, 2);
            } else {
                // A block of 64 rows takes half of each warp's lanes, and the next takes the rest.
                tile.add(Col, 1, width).add(Row, usize::from(split.part[0] <= 64), 2);
                tile.list(Row)[4..].rotate_right(1);
            }
            tile.fit(split, Col, &[0, 1])
        }
        Encoding::Scales { ref cga } => {
            tile.add(Row, 0, 32).copy(Row, 4).add(Col, 1, 4).add(Col, 0, 2);
            tile.fit(Split::new(shape, cga), Col, &[0, 1])
        }
        _ => unreachable!("only encodings in memory come here"),
    }
}
