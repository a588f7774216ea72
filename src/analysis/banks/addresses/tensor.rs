//! The access that a Triton tensor gives: one block's plain loads or stores of all that it holds.

use super::{Trace, Walk, widths};
use crate::analysis::banks::Error;
use crate::layout::Input::{Block, Lane, Register, Warp};
use crate::layout::xor::Span;
use crate::layout::{Bases, IntTuple, Layout};
use crate::thread::Operand;

impl Walk<'_> {
    /// The bits of a register's number may come in any order, and a repeated element moves once.
    ///
    /// Law: the vector is the largest `v` for which offsets 1, 2, …, `v/2` are register bases, and
    /// every thread's vectors are then contiguous and aligned.
    pub(super) fn tensor(&self, tensor: &Operand, bases: &Bases) -> Result<Trace, Error> {
        let bits = self.buffer.bits;
        if let Some(own) = tensor.element_bits.filter(|&own| own != bits) {
            return Err(Error::Misfit(format!(
                "the tensor is of {own}-bit elements, and the layout of {bits}-bit ones"
            )));
        }
        let bases = self.first_block(bases)?;
        let operand = Operand::of_bases(bases.clone())?;
        let deal = self.deal(&operand, Layout::leaf(1, 0)?)?;
        let (mut registers, mut seen) = (bases.indices(&[Register]), Span::default());
        registers.retain(|&index| seen.insert(index, 0));
        let distance = |index| self.offset_of(index) - self.offset_of(0);
        let mut run = 0;
        while let Some(next) = registers[run..].iter().position(|&it| distance(it) == 1 << run) {
            registers[run..=run + next].rotate_right(1);
            run += 1;
        }
        let values = registers.iter().fold(vec![0], |values, basis| {
            values.iter().copied().chain(values.iter().map(|value| value ^ basis)).collect()
        });
        let mut last = Err(Error::SplitsElement { bytes: 1, bits });
        for bytes in widths(16) {
            if self.buffer.elements_in(bytes).is_ok_and(|count| count <= 1 << run) {
                last = self.threads(&deal, &values, bytes);
                if !matches!(last, Err(Error::BrokenVector { .. })) {
                    break;
                }
            }
        }
        // Whole registers can be put in orders that their bits cannot, and Triton sometimes finds one.
        let (trace, mut by_memory) = (last?, values);
        by_memory.sort_by_key(|&index| self.offset_of(index));
        let is_joined = |&bytes: &i64| {
            self.buffer.elements_in(bytes).is_ok_and(|count| count <= by_memory.len() as i64)
                && self.threads(&deal, &by_memory, bytes).is_ok()
        };
        let joined = widths(16).take_while(|&bytes| bytes > trace.bytes).find(is_joined);
        Ok(Trace { joined, ..trace })
    }

    /// What the first block holds, over the tile. That may be the whole tensor, or the block's part.
    fn first_block(&self, bases: &Bases) -> Result<Bases, Error> {
        let shape = bases.shape();
        let tile = match self.ranges.len() {
            1 => vec![self.size.iter().product()],
            _ => self.size.clone(),
        };
        let size = |sizes: &[i64], axis: usize| sizes.get(axis).copied().unwrap_or(1);
        let is_split = bases.reach(&[Block]) > 1;
        let fits = (0..tile.len().max(shape.len())).all(|axis| {
            let (own, room) = (size(shape, axis), size(&tile, axis));
            own == room || own > room && is_split
        });
        let inputs = [Register, Lane, Warp].map(|input| (input, bases.of(input).to_vec()));
        let part = (0..shape.len()).map(|axis| size(&tile, axis)).collect();
        let [shape, tile] = [shape, &tile].map(IntTuple::from);
        if !fits {
            return Err(Error::Shapes { tensor: shape, tile });
        }
        Bases::new(part, inputs).map_err(|_| {
            Error::Misfit(format!(
                "the first CTA holds elements of {shape} outside its own {tile}, and tilescope has no rule for another CTA's memory"
            ))
        })
    }

    /// The offset of the element at an index in the tile, first axis fastest.
    fn offset_of(&self, mut index: i64) -> i64 {
        let place = |(size, step): (&i64, &i64)| {
            let at = index % size;
            index /= size;
            at * step
        };
        self.offsets[self.size.iter().zip(&self.steps).map(place).sum::<i64>() as usize]
    }
}
