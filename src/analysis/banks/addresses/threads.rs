//! The accesses that a thread-value layout gives: an operand, or one end of a tiled copy.

use std::collections::BTreeMap;

use super::{MAX_VISITS, Trace, Walk, or_suggest_width, widths};
use crate::analysis::banks::Error;
use crate::layout::{IntTuple, Layout, ceil_div};
use crate::thread::{Access, Instruction, Operand, Side, TiledCopy};

/// Threads laid over a tile.
pub(super) struct Deal<'a> {
    operand: &'a Operand,
    /// The operand's tile, with as many axes as the walk has.
    shape: Vec<i64>,
    /// The index in that tile at which each pass over it starts.
    passes: Layout,
    /// For each lane of a warp, whether it gives an address.
    gives: Vec<bool>,
}

impl Walk<'_> {
    pub(super) fn values(&self, operand: &Operand) -> Result<Trace, Error> {
        self.widest(&self.deal(operand, Layout::leaf(1, 0)?)?, 16)
    }

    /// Law: a copy touches every element of the tile, if its threads and values cover its tiler.
    pub(super) fn copy(&self, copy: &TiledCopy, access: &Access) -> Result<Trace, Error> {
        let (atom, side) = (copy.atom(), Side::of(access.direction));
        let (operand, bits) = (copy.operand(side)?, self.buffer.bits);
        let mut deal = self.deal(&operand, copy.passes()?)?;
        if let Some(own) = atom.element_bits.filter(|&own| own != bits) {
            return Err(Error::Misfit(format!(
                "the copy is of {own}-bit elements, and the layout of {bits}-bit ones"
            )));
        } else if let Some(widest) = atom.widest {
            return self.widest(&deal, i64::from(widest.max(bits) / 8));
        }
        let [lanes, values] = atom.layouts[side as usize].modes() else {
            unreachable!("a side has two modes")
        };
        if matches!(access.instruction, Instruction::LoadMatrix | Instruction::StoreMatrix) {
            // A lane that only repeats an earlier one's line gives no address.
            for (gives, lane) in deal.gives.iter_mut().zip(0..lanes.size()) {
                *gives &= (0..lane).all(|other| lanes.at(other) != lanes.at(lane));
            }
        } else if lanes.size() > 1 && atom.layouts[0] != atom.layouts[1] {
            return Err(Error::Misfit(
                "this copy moves data between threads, and is no instruction that tilescope knows; its definition can name one with `instruction =`".into(),
            ));
        }
        if let Some(stride) = self.buffer.run_time_stride.filter(|&stride| stride < values.size()) {
            return Err(Error::Misfit(format!(
                "this copy moves {} elements at once, and CuTe cannot vectorize across the stride {stride}, which is known only at run time; write Int<{stride}>{{}} in its place",
                values.size()
            )));
        }
        let (order, bytes) = (values_of(&operand)?, ceil_div(values.size() * i64::from(bits), 8));
        or_suggest_width(self.buffer, bytes, |bytes| self.threads(&deal, &order, bytes))
    }

    pub(super) fn deal<'a>(&self, operand: &'a Operand, passes: Layout) -> Result<Deal<'a>, Error> {
        let mut shape = operand.shape().to_vec();
        if self.buffer.chain.rank() == 1 && shape.iter().skip(1).all(|&size| size == 1) {
            shape = if self.along == 1 { vec![1, shape[0]] } else { vec![shape[0]] };
        } else if shape.iter().skip(self.size.len()).any(|&size| size > 1) {
            return Err(Error::Misfit(format!(
                "its tile, {}, has more axes than the layout",
                IntTuple::from(operand.shape())
            )));
        }
        shape.resize(self.size.len(), 1);
        // No real tile of threads is this tall: such a tiler counts through a whole accumulator.
        if shape[0] > self.size[0].max(256)
            && shape[1..].iter().all(|&size| size == 1)
            && self.size.get(1) > Some(&1)
        {
            return Err(Error::Misfit(format!(
                "its tile is {} elements along one axis, so it was made for a tensor whose first mode is a whole block; give the layout in that shape, as in ((128,64),1,1)",
                shape[0]
            )));
        }
        let gives = (0..self.buffer.arch.lanes()).map(|lane| lane < self.active_lanes).collect();
        Ok(Deal { operand, shape, passes, gives })
    }

    /// The widest vectors of up to `most` bytes that CuTe can tell are contiguous.
    fn widest(&self, deal: &Deal<'_>, most: i64) -> Result<Trace, Error> {
        let (trace, bits) = (self.contiguous(deal, most)?, i64::from(self.buffer.bits));
        match self.buffer.run_time_stride.map(|stride| (stride.saturating_mul(bits) / 8).max(1)) {
            Some(bytes) if bytes < trace.bytes => {
                Ok(Trace { is_narrowed: true, ..self.contiguous(deal, bytes)? })
            }
            _ => Ok(trace),
        }
    }

    /// A compiler may join a thread's values in their own order, or in that of memory.
    fn contiguous(&self, deal: &Deal<'_>, most: i64) -> Result<Trace, Error> {
        let own = values_of(deal.operand)?;
        let along = self.steps_by_memory(&deal.shape);
        let mut by_memory = own.clone();
        by_memory.sort_by_key(|&index| (index - index / along[0] % along[1] * along[0], index));
        let mut last = Err(Error::SplitsElement { bytes: most, bits: self.buffer.bits });
        for bytes in widths(most) {
            if self.buffer.elements_in(bytes).is_ok_and(|count| own.len() as i64 % count == 0) {
                for order in [&own, &by_memory] {
                    last = self.threads(deal, order, bytes);
                    if !matches!(last, Err(Error::BrokenVector { .. })) {
                        return last;
                    }
                }
            }
        }
        last
    }

    /// The weight and the size, in an index of `shape`, of the axis along which memory runs.
    fn steps_by_memory(&self, shape: &[i64]) -> [i64; 2] {
        let fastest = self.buffer.chain.axes_by_step()[0];
        let axis = if fastest < 2 { self.along } else { fastest };
        [shape[..axis].iter().product(), shape[axis]]
    }

    /// Each warp takes `values` in vectors of `bytes`, in each pass over each repeat of the tile.
    pub(super) fn threads(
        &self,
        deal: &Deal<'_>,
        values: &[i64],
        bytes: i64,
    ) -> Result<Trace, Error> {
        let (lanes, Deal { operand, shape, passes, gives }) = (self.buffer.arch.lanes(), deal);
        let mut warps = BTreeMap::new();
        for thread in 0..operand.threads().size() {
            let number = operand.threads().at(thread) as usize;
            warps.entry(number / lanes).or_insert(vec![None; lanes])[number % lanes] =
                gives[number % lanes].then(|| operand.thread_part(thread));
        }
        let repeats: Vec<_> = self.size.iter().zip(shape).map(|(&a, &b)| ceil_div(a, b)).collect();
        let count = self.buffer.elements_in(bytes)? as usize;
        let each_pass = (values.len().div_ceil(count) * warps.len() * lanes) as i64;
        let rounds = repeats.iter().product::<i64>().saturating_mul(passes.size());
        if rounds.saturating_mul(each_pass) > MAX_VISITS {
            return Err(Error::TooLarge);
        }
        let (mut trace, mut corner) = (Trace { bytes, ..Trace::default() }, vec![0; shape.len()]);
        for round in 0..rounds {
            let (start, mut repeat) = (passes.at(round % passes.size()), round / passes.size());
            for ((corner, size), repeats) in corner.iter_mut().zip(shape).zip(&repeats) {
                (*corner, repeat) = (repeat % repeats * size, repeat / repeats);
            }
            // From an index in the operand's tile to one in the walk's offsets.
            let locate = |mut index: i64| {
                (0..shape.len()).try_fold(0, |sum, axis| {
                    let at = corner[axis] + index % shape[axis];
                    index /= shape[axis];
                    (at < self.size[axis]).then(|| sum + at * self.steps[axis])
                })
            };
            for vector in values.chunks(count) {
                for first in warps.values().flatten() {
                    match first {
                        Some(first) => {
                            self.take(
                                &mut trace,
                                vector
                                    .iter()
                                    .map(|&value| locate(start + operand.join(*first, value))),
                            )?;
                        }
                        None => trace.skip(),
                    }
                }
            }
        }
        Ok(trace)
    }
}

/// How far each value lies from a thread's first, as an index in the operand's tile.
fn values_of(operand: &Operand) -> Result<Vec<i64>, Error> {
    if operand.layout().size() > MAX_VISITS {
        return Err(Error::TooLarge);
    }
    Ok((0..operand.values()).map(|value| operand.value_part(value)).collect())
}
