//! Composition, decided by reasoning about carries.
//!
//! A layout is linear but for its carries: A(x) = e·x + Σ jump·⌊x / weight⌋, summed over the
//! boundaries between its modes. So A∘B is a layout exactly when each mode of B can be cut where it
//! first carries, and the segments, added together, never carry, or carry in ways that cancel.

use crate::layout::{Error, Layout, Mode, gcd, in_range};

/// How many indices may be tried when carries might cancel.
const MAX_TRIES: i64 = 1 << 24;

/// The outer layout of a composition, coalesced. Its last mode has no end.
pub(super) struct Outer {
    modes: Vec<Mode>,
    tries: i64,
}

/// A mode of the inner layout that the outer one maps evenly, and its weight in the inner index.
#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub size: i64,
    pub stride: i64,
    pub weight: i64,
}

impl Layout {
    /// Law: `R(i) = self(inner(i))` for every i, with a shape that refines `inner`'s.
    ///
    /// # Errors
    ///
    /// [`Error::NotALayout`] if, and only if, no such layout exists.
    pub fn compose(&self, inner: &Layout) -> Result<Layout, Error> {
        self.compose_within(inner, MAX_TRIES)
    }

    /// The same, but undecided after trying so many indices.
    pub(in crate::layout) fn compose_within(
        &self,
        inner: &Layout,
        tries: i64,
    ) -> Result<Layout, Error> {
        let (outer, mut segments) = (Outer { tries, ..Outer::of(self) }, Vec::with_capacity(8));
        let result = outer.map(inner, &mut 1, &mut segments)?;
        outer.check_sums(&segments)?;
        Ok(result)
    }
}

impl Outer {
    pub fn of(layout: &Layout) -> Self {
        let mut modes = layout.leaves();
        let last = modes.len() - 1;
        // The last mode stays even at size 1, since indices past the end run along it.
        let mut index = 0..;
        modes.retain(|mode| index.next() == Some(last) || mode.size > 1);
        modes.dedup_by(|next, kept| kept.absorb(*next));
        Self { modes, tries: MAX_TRIES }
    }

    pub fn at(&self, index: i64) -> i128 {
        let (mut rest, mut offset) = (index, 0);
        let (last, modes) = self.modes.split_last().expect("a layout has a mode");
        for mode in modes {
            offset += i128::from(rest % mode.size * mode.stride);
            rest /= mode.size;
        }
        offset + i128::from(rest) * i128::from(last.stride)
    }

    /// The index at which each mode but the first begins.
    fn boundaries(&self) -> impl Iterator<Item = i64> {
        self.modes[..self.modes.len() - 1].iter().scan(1, |weight, mode| {
            *weight *= mode.size;
            Some(*weight)
        })
    }

    /// After this many steps of `stride`, every carry repeats.
    fn period(&self, stride: i64) -> i64 {
        self.boundaries().last().map_or(1, |weight| weight / gcd(weight, stride))
    }

    fn map(
        &self,
        inner: &Layout,
        weight: &mut i64,
        segments: &mut Vec<Segment>,
    ) -> Result<Layout, Error> {
        let Some(Mode { mut size, mut stride }) = inner.as_leaf() else {
            let mut modes = Vec::with_capacity(inner.rank());
            for mode in inner.modes() {
                modes.push(self.map(mode, weight, segments)?);
            }
            return Layout::tuple(modes);
        };
        if size == 1 {
            // Any stride would do. This is the one that CuTe shows.
            let steps = self
                .boundaries()
                .last()
                .map_or(stride, |weight| crate::layout::ceil_div(stride, weight));
            return Layout::leaf(
                1,
                steps.checked_mul(self.modes[self.modes.len() - 1].stride).unwrap_or(0),
            );
        }
        let mut modes = Vec::new();
        loop {
            let (even, step) = (self.even_steps(stride, size)?, in_range(self.at(stride))?);
            if size % even != 0 {
                let (actual, needed) =
                    (self.at(even * stride), i128::from(even) * i128::from(step));
                return Err(Error::not_a_layout(even * *weight, actual, needed));
            }
            segments.push(Segment { size: even, stride, weight: *weight });
            *weight *= even;
            let mode = Layout::leaf(even, step)?;
            if even == size && modes.is_empty() {
                return Ok(mode);
            }
            modes.push(mode);
            if even == size {
                return Layout::tuple(modes);
            }
            (size, stride) = (size / even, stride * even);
        }
    }

    /// How many of the first `size` multiples of `stride` have evenly spaced offsets.
    pub fn even_steps(&self, stride: i64, size: i64) -> Result<i64, Error> {
        let (distance, mut steps) = (stride.abs(), 1);
        for _ in 0..self.tries {
            // Only a carry can break the spacing, so go from one carry to the next.
            let until_carry = |weight: i64| match distance % weight {
                0 => size,
                gain => (weight - steps * distance % weight + gain - 1) / gain,
            };
            steps = size.min(steps + self.boundaries().map(until_carry).min().unwrap_or(size));
            if steps == size
                || self.at(steps * stride) != i128::from(steps).saturating_mul(self.at(stride))
            {
                return Ok(steps);
            } else if steps >= self.period(stride) {
                return Ok(size);
            }
        }
        Err(Error::Undecided)
    }

    /// Checks that the offset of any sum of steps along `segments` is the sum of their offsets.
    pub fn check_sums(&self, segments: &[Segment]) -> Result<(), Error> {
        let mixes_signs = segments.iter().any(|segment| segment.stride < 0)
            && segments.iter().any(|segment| segment.stride > 0);
        // Steps in both directions can borrow from any multiple of a boundary.
        let reach = |segment: &Segment, weight: i64| {
            (segment.size - 1)
                * if mixes_signs { segment.stride.abs() } else { segment.stride.abs() % weight }
        };
        let carries = |&weight: &i64| {
            segments.iter().map(|segment| reach(segment, weight)).sum::<i64>() >= weight
        };
        if !self.boundaries().any(|weight| carries(&weight)) {
            return Ok(());
        }
        let check = |steps: &[i64]| {
            let sum = |part: fn(&Segment) -> i64| {
                segments.iter().zip(steps).map(|(segment, steps)| part(segment) * steps).sum()
            };
            let actual = self.at(sum(|segment| segment.stride));
            let needed = segments
                .iter()
                .zip(steps)
                .map(|(segment, &steps)| self.at(segment.stride) * i128::from(steps))
                .sum();
            if actual == needed {
                Ok(())
            } else {
                Err(Error::not_a_layout(sum(|segment| segment.weight), actual, needed))
            }
        };
        // The far corner has every carry, so only carries that cancel get past it.
        let far: Vec<_> = segments.iter().map(|segment| segment.size - 1).collect();
        check(&far)?;
        // Where signs mix, a single step against the others borrows.
        for k in (0..segments.len()).filter(|_| mixes_signs) {
            let mut steps: Vec<_> = segments
                .iter()
                .map(|segment| i64::from((segment.stride < 0) != (segments[k].stride < 0)))
                .collect();
            steps[k] = 1;
            check(&steps)?;
        }
        let last = |segment: &Segment| match self.period(segment.stride) {
            _ if segment.stride == 0 => 0,
            _ if mixes_signs => segment.size - 1,
            1 => 0,
            period => period.min(segment.size - 1),
        };
        let (lasts, mut steps): (Vec<_>, _) =
            (segments.iter().map(last).collect(), vec![0; segments.len()]);
        for _ in 0..self.tries / segments.len() as i64 {
            let Some(moved) = steps.iter().zip(&lasts).position(|(steps, last)| steps < last)
            else {
                return Ok(());
            };
            steps[..moved].fill(0);
            steps[moved] += 1;
            check(&steps)?;
        }
        Err(Error::Undecided)
    }
}
