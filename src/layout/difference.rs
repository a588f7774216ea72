//! Where two chains first differ, found without visiting every coordinate.

use super::{Chain, Error, Map};

/// How many offsets are compared one by one at a time.
const BLOCK: i64 = 1 << 10;

/// How many blocks and skips a comparison may take: a second or two.
const MAX_STEPS: usize = 1 << 18;

impl Chain {
    /// The first coordinate, in row-major order, at which the offsets differ.
    ///
    /// The extents may differ if the sizes agree. Both are then taken as functions of an index, as
    /// CuTe takes them, and the answer is this chain's coordinate for the first index that differs.
    pub fn first_difference(&self, other: &Chain) -> Result<Option<Vec<i64>>, Error> {
        if self.size() != other.size() {
            return Err(Error::ExtentsDiffer(self.extent().into(), other.extent().into()));
        }
        let [mut a, mut b] = [self, other].map(Chain::simplify);
        // A swizzle or a constant that both end with can neither make nor hide a difference.
        while a
            .outer()
            .last()
            .is_some_and(|last| last.is_bijection() && Some(last) == b.outer().last())
        {
            (a, b) = (a.without_last(), b.without_last());
        }
        let by_index = a.extent() != b.extent();
        if by_index {
            (a, b) = (a.transpose()?, b.transpose()?);
        } else if (a.inner(), a.outer()) == (b.inner(), b.outer()) {
            return Ok(None);
        }
        let maps = [a.map(), b.map()];
        let mut periods: Vec<_> =
            maps.iter().flat_map(|map| map.likely_periods(a.size() / 2)).collect();
        periods.sort_unstable();
        periods.dedup();
        let place = Scan { maps, periods, steps: 0 }.first_difference(0, a.size())?;
        Ok(place.map(|place| {
            let mut coordinate = a.coordinate_at(place);
            if by_index {
                coordinate.reverse();
            }
            coordinate
        }))
    }
}

struct Scan {
    maps: [Map; 2],
    periods: Vec<i64>,
    steps: usize,
}

impl Scan {
    /// If both maps repeat a block, with the same step, then they agree on every repeat when they
    /// agree on the first.
    fn first_difference(&mut self, mut start: i64, end: i64) -> Result<Option<i64>, Error> {
        while start < end {
            self.steps += 1;
            if self.steps > MAX_STEPS {
                return Err(Error::Undecided);
            }
            let repeat = |&period: &i64| {
                let (count, step) = self.maps[0].repeats_of(start, period, (end - start) / period);
                let (count, other_step) =
                    (count > 1).then(|| self.maps[1].repeats_of(start, period, count))?;
                (count > 1).then_some((count * period, period, step == other_step))
            };
            let fitting = self.periods.iter().take_while(|&&period| 2 * period <= end - start);
            let furthest =
                fitting.filter_map(repeat).min_by_key(|&(len, period, _)| (-len, period));
            if let Some((len, period, steps_agree)) = furthest.filter(|&(len, ..)| len > BLOCK) {
                let first = self.first_difference(start, start + period)?;
                if first.is_some() || !steps_agree {
                    return Ok(first.or(Some(start + period)));
                }
                start += len;
                continue;
            }
            // Blocks end on round numbers, where longer repeats begin.
            let len = (BLOCK - start % BLOCK).min(end - start);
            let [a, b] = self.maps.each_ref().map(|map| {
                let mut offsets = vec![0; len as usize];
                map.fill(start, &mut offsets);
                offsets
            });
            if let Some(place) = a.iter().zip(b).position(|(a, b)| *a != b) {
                return Ok(Some(start + place as i64));
            }
            start += len;
        }
        Ok(None)
    }
}
