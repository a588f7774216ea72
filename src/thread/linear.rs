//! Operands that are linear over XOR, to and from their bases.

use serde::Serialize;

use super::{Error, Operand};
use crate::gpu::Archs;
use crate::layout::Input::{Block, Lane, Register, Warp};
use crate::layout::index::coordinate_of;
use crate::layout::{Bases, Chain, Input};

/// How the numbers of threads divide into lanes, warps and blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Levels {
    /// The threads of a warp.
    pub lanes: i64,
    /// The warps of a block.
    pub warps: i64,
    /// The blocks of a cluster.
    pub blocks: i64,
}

/// Where a thread is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Seat {
    /// In its warp.
    pub lane: i64,
    /// In its block.
    pub warp: i64,
    /// In its cluster.
    pub block: i64,
}

impl Levels {
    /// Law: `thread` is `lane + lanes · (warp + warps · block)`.
    pub fn seat(self, thread: i64) -> Seat {
        let warp = thread / self.lanes;
        Seat { lane: thread % self.lanes, warp: warp % self.warps, block: warp / self.warps }
    }

    /// `lane 5 of warp 1`, with the block if there are several.
    pub(crate) fn spell(self, thread: i64) -> String {
        let Seat { lane, warp, block } = self.seat(thread);
        let block = if self.blocks > 1 { format!(" of block {block}") } else { String::new() };
        format!("lane {lane} of warp {warp}{block}")
    }
}

impl Operand {
    /// The operand whose values are the registers of `bases`, and whose threads are its lanes, then
    /// its warps, then its blocks.
    ///
    /// Law: [`bases`](Self::bases) gives them back.
    pub fn of_bases(bases: Bases) -> Result<Self, Error> {
        let columns = [bases.indices(&[Lane, Warp, Block]), bases.indices(&[Register])];
        let mut operand =
            Self::of_chain(Chain::of_xor_columns(&columns)?.simplify(), bases.shape())?;
        let [lanes, warps, blocks] = [Lane, Warp, Block].map(|input| 1 << bases.of(input).len());
        operand.levels = Some(Levels { lanes, warps, blocks });
        operand.archs = Archs::such_that(|arch| arch.lanes() as i64 == lanes);
        operand.axes = if bases.shape().len() == 1 { ["", "dim0"] } else { ["dim0", "dim1"] };
        operand.name = "tensor";
        Ok(operand)
    }

    /// The threads of a warp.
    pub fn lanes(&self) -> i64 {
        self.levels.map_or(self.archs.lanes() as i64, |levels| levels.lanes)
    }

    /// Its bases, if it is linear over XOR, and its threads are numbered 0, 1, 2, … in some order.
    pub fn bases(&self) -> Option<Bases> {
        let [threads, values] = self.in_elements().xor_columns()?.try_into().ok()?;
        let place = |bit: usize| {
            let place = (0..threads.len()).find(|own| self.threads().at(1 << own) == 1 << bit)?;
            Some(threads[place])
        };
        let mut lanes = (0..threads.len()).map(place).collect::<Option<Vec<_>>>()?;
        let mut warps = lanes.split_off(lanes.len().min(self.lanes().ilog2() as usize));
        let in_block = self.levels.map_or(warps.len(), |levels| levels.warps.ilog2() as usize);
        let (blocks, extent) = (warps.split_off(in_block), self.extent());
        let as_bases = |indices: Vec<i64>| {
            indices.into_iter().map(|index| coordinate_of(index, &extent).collect()).collect()
        };
        let lists = [values, lanes, warps, blocks].map(as_bases);
        Bases::new(extent.clone(), Input::DISTRIBUTED.into_iter().zip(lists)).ok()
    }
}
