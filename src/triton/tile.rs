//! Bases under construction, and the last step of most rules: fitting them to a shape.

use std::collections::BTreeMap;

use super::{Cga, Error};
use crate::layout::{Bases, Input};

/// The bases so far, and how much of each axis they cover.
pub(super) struct Tile {
    pub cover: Vec<i64>,
    lists: BTreeMap<Input, Vec<Vec<i64>>>,
}

/// A shape, as the blocks of a cluster share it.
pub(super) struct Split {
    pub shape: Vec<i64>,
    /// One block's share.
    pub part: Vec<i64>,
    blocks: Vec<Vec<i64>>,
}

impl Split {
    pub fn new(shape: &[i64], cga: &Cga) -> Self {
        let mut blocks = cga.clone();
        blocks.iter_mut().for_each(|basis| _ = clip(basis, shape));
        let counts = Bases::cover(shape.len(), &blocks);
        let part: Vec<_> = shape.iter().zip(counts).map(|(size, count)| size / count).collect();
        let blocks = blocks.iter().map(|basis| scaled(basis, &part)).collect();
        Self { shape: shape.into(), part, blocks }
    }
}

/// Sets to 0 each component that is outside `shape`, and says whether there was one.
pub(super) fn clip(basis: &mut [i64], shape: &[i64]) -> bool {
    let outside = basis.iter_mut().zip(shape).filter(|(at, size)| **at >= **size);
    outside.map(|(at, _)| *at = 0).count() > 0
}

pub(super) fn is_zero(basis: &[i64]) -> bool {
    basis.iter().all(|&at| at == 0)
}

/// An order of axes that has been checked.
pub(super) fn axes(order: &[i64]) -> Vec<usize> {
    order.iter().map(|&axis| axis as usize).collect()
}

fn scaled(basis: &[i64], by: &[i64]) -> Vec<i64> {
    basis.iter().zip(by).map(|(at, by)| at.saturating_mul(*by)).collect()
}

impl Tile {
    pub fn new(rank: usize) -> Self {
        Self { cover: vec![1; rank], lists: BTreeMap::new() }
    }

    pub fn list(&mut self, input: Input) -> &mut Vec<Vec<i64>> {
        self.lists.entry(input).or_default()
    }

    /// Makes `input` step `count` times along `axis`, over all that is covered so far.
    pub fn add(&mut self, input: Input, axis: usize, count: i64) -> &mut Self {
        for _ in 0..count.max(1).ilog2() {
            let mut basis = vec![0; self.cover.len()];
            basis[axis] = self.cover[axis];
            self.cover[axis] = basis[axis].saturating_mul(2);
            self.list(input).push(basis);
        }
        self
    }

    /// The same, until `size` is covered.
    pub fn reach(&mut self, input: Input, axis: usize, size: i64) -> &mut Self {
        self.add(input, axis, size / self.cover[axis])
    }

    /// Makes `input` hold `count` copies.
    pub fn copy(&mut self, input: Input, count: i64) -> &mut Self {
        let zeros = vec![vec![0; self.cover.len()]; count.max(1).ilog2() as usize];
        self.list(input).extend(zeros);
        self
    }

    /// Steps along each axis of `order` by its count, but makes copies in place of those along `shared`.
    pub fn spread(
        &mut self,
        input: Input,
        order: &[usize],
        counts: &[i64],
        shared: Option<usize>,
    ) -> &mut Self {
        for &axis in order {
            match shared == Some(axis) {
                true => self.copy(input, counts[axis]),
                false => self.add(input, axis, counts[axis]),
            };
        }
        self
    }

    /// Appends bases that count in tiles of what is covered so far.
    pub fn append(&mut self, lists: &[(Input, &[Vec<i64>])]) -> &mut Self {
        let unit = self.cover.clone();
        for &(input, bases) in lists {
            self.list(input).extend(bases.iter().map(|basis| scaled(basis, &unit)));
        }
        self.cover = scaled(&unit, &Bases::cover(unit.len(), lists.iter().flat_map(|it| it.1)));
        self
    }

    /// Repeats into `input` along each axis of `order` until a block's part is covered. A basis that
    /// reaches past that part stays, and makes copies.
    pub fn fit(mut self, split: Split, input: Input, order: &[usize]) -> Result<Bases, Error> {
        order.iter().for_each(|&axis| _ = self.reach(input, axis, split.part[axis]));
        self.lists.values_mut().flatten().for_each(|basis| _ = clip(basis, &split.part));
        let inputs: &[_] = match input {
            Input::Register => &Input::DISTRIBUTED,
            Input::Offset => &[Input::Offset, Input::Block],
            _ => &[Input::Row, Input::Col],
        };
        *self.list(Input::Block) = split.blocks;
        let lists = inputs.iter().map(|&input| (input, std::mem::take(self.list(input))));
        Ok(Bases::new(split.shape, lists)?)
    }
}
