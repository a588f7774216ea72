//! The lowest and highest offsets, found without visiting every coordinate.

use std::collections::BinaryHeap;
use std::ops::Range;

use super::digits::Interval;
use super::{Chain, Error, Stage};

/// How many boxes a search may open before it gives up.
const MAX_BOXES: usize = 1 << 20;

impl Chain {
    /// The lowest offset.
    pub fn lowest(&self) -> Result<i64, Error> {
        self.greatest(|hull| -hull.low, i64::MIN).map(|negated| -negated)
    }

    /// The highest offset plus one.
    pub fn cosize(&self) -> Result<i64, Error> {
        Ok(self.greatest(|hull| hull.high, i64::MIN)? + 1)
    }

    /// The memory that the layout lies in: from slot 0, or from its lowest offset if that is
    /// negative, through its highest offset and whatever it [reserves](Self::reserve).
    pub fn slots(&self) -> Result<Range<i64>, Error> {
        let start = -self.greatest(|hull| -hull.low, 0)?;
        let floor = if self.reserved() > 0 { self.reserved() - 1 } else { i64::MIN };
        Ok(start..self.greatest(|hull| hull.high, floor)? + 1)
    }

    /// The memory that a kernel would set aside: the [slots](Self::slots) without the last swizzles,
    /// which CuTe's `cosize` takes no account of. A swizzle can reach past it.
    pub fn allocated(&self) -> Result<Range<i64>, Error> {
        let mut plain = self.clone();
        while matches!(plain.outer().last(), Some(Stage::Swizzle(_))) && self.layouts().count() == 1
        {
            plain = plain.without_last();
        }
        plain.slots()
    }

    /// The greatest `score` of any offset, or `floor` if that is greater.
    ///
    /// Always splits the box of coordinates whose bound is best. When that box has a single offset,
    /// no other can beat it.
    fn greatest(&self, score: fn(Interval) -> i64, floor: i64) -> Result<i64, Error> {
        let (steps, _) = self.outer_steps();
        let (axes, whole): (Vec<_>, Vec<_>) = self.axes().unzip();
        let mut boxes = Vec::new();
        let mut queue = BinaryHeap::new();
        let mut opened = vec![whole];
        while boxes.len() < MAX_BOXES {
            for region in opened.drain(..) {
                let parts = axes.iter().zip(&region).map(|(axis, &range)| axis.hull(range));
                let inner = parts.fold(Interval::point(0), Interval::plus);
                // Among equal bounds the newest box comes first, which heads straight for a point.
                queue.push((
                    score(steps.iter().fold(inner, |hull, step| step.hull(hull))),
                    boxes.len(),
                ));
                boxes.push(region);
            }
            let Some((bound, best)) = queue.pop().filter(|&(bound, _)| bound > floor) else {
                return Ok(floor);
            };
            let region = std::mem::take(&mut boxes[best]);
            let widths = axes.iter().zip(&region).map(|(axis, &range)| axis.hull(range).width());
            let Some((axis, 1..)) = widths.enumerate().max_by_key(|&(_, width)| width) else {
                return Ok(bound);
            };
            for half in axes[axis].halves(region[axis]) {
                let mut part = region.clone();
                part[axis] = half;
                opened.push(part);
            }
        }
        Err(Error::TooIrregular)
    }
}
