//! Every offset of a chain or a layout at once.

use std::ops::Range;

use ndarray::ArrayD;
use rayon::prelude::*;

use super::digits::Digits;
use super::step::Step;
use super::{Chain, Error, Layout, MAX_TABLE, Map, Mode, zeros};

/// How many offsets one parallel task makes.
const BLOCK: usize = 1 << 15;

impl Layout {
    /// Every offset, in an array with one axis for each top-level mode.
    pub fn offsets(&self) -> Result<ArrayD<i64>, Error> {
        Chain::from(self.clone()).offsets()
    }
}

impl Chain {
    /// Every offset, indexed by coordinate. Law: `offsets()[c] == offset(c)`.
    pub fn offsets(&self) -> Result<ArrayD<i64>, Error> {
        if self.size() > MAX_TABLE {
            return Err(Error::TooManyElements(self.size()));
        }
        let map = self.map();
        let mut offsets = zeros(self.size() as usize)?;
        if offsets.len() <= BLOCK {
            map.fill(0, &mut offsets);
        } else {
            let blocks = offsets.par_chunks_mut(BLOCK).enumerate();
            blocks.for_each(|(k, block)| map.fill((k * BLOCK) as i64, block));
        }
        let shape: Vec<_> = self.extent().iter().map(|&extent| extent as usize).collect();
        Ok(ArrayD::from_shape_vec(shape, offsets).expect("the size is the product of the extent"))
    }

    /// The offsets of the coordinates within `ranges`, last axis fastest. The caller limits their number.
    pub(crate) fn offsets_within(&self, ranges: &[Range<i64>]) -> Vec<i64> {
        let count: i64 = ranges.iter().map(|range| range.end - range.start).product();
        let mut offsets = vec![0; count as usize];
        self.map_of(ranges).fill(0, &mut offsets);
        offsets
    }

    /// From an element's place in row-major order to its offset.
    pub(crate) fn map(&self) -> Map {
        self.map_of(&self.ranges())
    }

    /// Every coordinate of each axis.
    pub(super) fn ranges(&self) -> Vec<Range<i64>> {
        self.extent().iter().map(|&extent| 0..extent).collect()
    }

    /// The same for the elements within `ranges`, one an axis.
    pub(crate) fn map_of(&self, ranges: &[Range<i64>]) -> Map {
        let (places, inner) = self.places(ranges);
        let corner = places
            .iter()
            .zip(ranges.iter().rev())
            .map(|(place, range)| range.start * place.stride)
            .sum();
        let skips =
            Mode::weighted(&places).any(|(place, weight)| place.size > 1 && place.stride != weight);
        let mut steps = Vec::new();
        if skips || corner > 0 {
            steps.extend([Step::Digits(Digits::forward(&places)), Step::Add(corner)]);
        }
        steps.push(Step::Digits(inner));
        steps.extend(self.outer_steps().0);
        Map::new(steps, 0)
    }

    /// The inner layout with its last axis fastest, and each of `ranges` as a mode of its index,
    /// also last axis first.
    pub(super) fn places(&self, ranges: &[Range<i64>]) -> (Vec<Mode>, Digits) {
        let (mut places, mut modes, mut weight) = (Vec::new(), Vec::new(), 1);
        for (mode, range) in self.inner().modes().iter().zip(ranges).rev() {
            let own = mode.modes_covering(range.end);
            places.push(Mode { size: range.end - range.start, stride: weight });
            weight *= own.iter().map(|mode| mode.size).product::<i64>();
            modes.extend(own);
        }
        (places, Digits::forward(&modes))
    }
}
