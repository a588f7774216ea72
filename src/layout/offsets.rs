//! Every offset of a chain at once.

use ndarray::ArrayD;
use rayon::prelude::*;

use super::digits::Digits;
use super::map::Step;
use super::{Chain, Error, MAX_TABLE, Map, Mode};

/// How many offsets one parallel task makes.
const BLOCK: usize = 1 << 15;

impl Chain {
    /// Every offset, indexed by coordinate. Law: `offsets()[c] == offset(c)`.
    pub fn offsets(&self) -> Result<ArrayD<i64>, Error> {
        if self.size() > MAX_TABLE {
            return Err(Error::TooManyElements(self.size()));
        }
        let map = self.map();
        let mut offsets = vec![0; self.size() as usize];
        if offsets.len() <= BLOCK {
            map.fill(0, &mut offsets);
        } else {
            let blocks = offsets.par_chunks_mut(BLOCK).enumerate();
            blocks.for_each(|(k, block)| map.fill((k * BLOCK) as i64, block));
        }
        let shape: Vec<_> = self.extent().iter().map(|&extent| extent as usize).collect();
        Ok(ArrayD::from_shape_vec(shape, offsets).expect("the size is the product of the extent"))
    }

    /// From an element's place in row-major order to its offset.
    pub(crate) fn map(&self) -> Map {
        self.map_of(&self.extent().iter().map(|extent| [0, extent - 1]).collect::<Vec<_>>())
    }

    /// The same for the elements from the first to the last of `ranges` on each axis.
    pub(crate) fn map_of(&self, ranges: &[[i64; 2]]) -> Map {
        let (mut places, mut modes, mut weight, mut corner) = (Vec::new(), Vec::new(), 1, 0);
        for (mode, &[first, last]) in self.inner().modes().iter().zip(ranges).rev() {
            let own = mode.modes_covering(last + 1);
            places.push(Mode { size: last - first + 1, stride: weight });
            corner += first * weight;
            weight *= own.iter().map(|mode| mode.size).product::<i64>();
            modes.extend(own);
        }
        let mut steps = Vec::new();
        if weight > places.iter().map(|place| place.size).product() {
            // Places skip the indices that lie outside the ranges.
            steps.extend([Step::Digits(Digits::forward(&places)), Step::Add(corner)]);
        }
        steps.push(Step::Digits(Digits::forward(&modes)));
        steps.extend(self.outer_steps().0);
        Map::new(steps, 0)
    }
}
