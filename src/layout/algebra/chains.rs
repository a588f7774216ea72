//! The algebra on chains.

use crate::layout::{Chain, Coordinate, Error, Layout, Stage, Swizzle};

impl Chain {
    /// Changes the innermost layout and keeps the other stages. A cropped chain counts at its
    /// cropped size.
    pub fn map_inner(
        &self,
        change: impl FnOnce(&Layout) -> Result<Layout, Error>,
    ) -> Result<Chain, Error> {
        let whole = self.uncropped()?;
        Chain::from(change(whole.inner())?).then_all(whole.outer().iter().cloned())
    }

    /// The modes that `coordinate` leaves open, or one element if it leaves none. The slice's offset
    /// stays inside the other stages.
    ///
    /// Law: `slice(coordinate)(c) = self(coordinate with c in its open places)`.
    pub fn slice(&self, coordinate: &Coordinate) -> Result<Chain, Error> {
        let whole = self.uncropped()?;
        whole.over_slice(whole.inner().slice(coordinate)?)
    }

    /// The outer stages over what [`Layout::slice`] gave. This chain must not be cropped.
    pub(crate) fn over_slice(&self, (open, offset): (Option<Layout>, i64)) -> Result<Chain, Error> {
        let open = Chain::from(open.map_or_else(|| Layout::leaf(1, 0), Ok)?);
        open.then(Stage::Offset(offset))?.then_all(self.outer().iter().cloned())
    }

    /// [`Layout::upcast`], with each swizzle moved to match.
    pub fn upcast(&self, factor: i64) -> Result<Chain, Error> {
        let scale = |constant: i64| (constant % factor == 0).then(|| constant / factor);
        self.cast("upcast", |inner| inner.upcast(factor), factor, -1, scale)
    }

    /// [`Layout::downcast`], with each swizzle moved to match.
    pub fn downcast(&self, factor: i64) -> Result<Chain, Error> {
        self.cast(
            "downcast",
            |inner| inner.downcast(factor),
            factor,
            1,
            |constant| constant.checked_mul(factor),
        )
    }

    fn cast(
        &self,
        operation: &'static str,
        inner: impl FnOnce(&Layout) -> Result<Layout, Error>,
        factor: i64,
        direction: i64,
        scale: impl Fn(i64) -> Option<i64>,
    ) -> Result<Chain, Error> {
        let whole = self.uncropped()?;
        let inner = Chain::from(inner(whole.inner())?);
        let cast = |stage: &Stage| match stage {
            Stage::Offset(constant) => scale(*constant).map(Stage::Offset),
            Stage::Swizzle(swizzle) if swizzle.bits() == 0 => Some(Stage::Offset(0)),
            Stage::Swizzle(swizzle) if factor.count_ones() == 1 => {
                let base = swizzle.base() + direction * i64::from(factor.ilog2());
                Swizzle::new(swizzle.bits(), base, swizzle.shift()).ok().map(Stage::Swizzle)
            }
            _ => None,
        };
        whole.outer().iter().try_fold(inner, |chain, stage| {
            let refusal = || {
                Error::refused(
                    operation,
                    self,
                    format!("{stage} does not keep groups of {factor} elements whole"),
                )
            };
            chain.then(cast(stage).ok_or_else(refusal)?)
        })
    }

    /// The chain reversed. Law: `R(self(i)) = i`, as for [`Layout::left_inverse`].
    pub fn left_inverse(&self) -> Result<Chain, Error> {
        if self.outer().is_empty() && !self.is_cropped() {
            return self.inner().left_inverse().map(Chain::from);
        } else if self.lowest()? < 0 {
            return Err(Error::refused("left_inverse", self, "it has negative offsets".into()));
        }
        let (stages, cosize) = (self.reversed(Layout::left_inverse)?, self.cosize()?);
        Chain::from(domain(&stages, cosize, |size| size >= cosize)?).then_all(stages)
    }

    /// The chain reversed. Law: `self(R(i)) = i`, for as many i from 0 as every stage can undo.
    pub fn right_inverse(&self) -> Result<Chain, Error> {
        if self.outer().is_empty() && !self.is_cropped() {
            return self.inner().right_inverse().map(Chain::from);
        }
        let stages = self.reversed(Layout::right_inverse)?;
        let undo = |chain: Chain, stage: &Stage| match stage {
            Stage::Layout(layout)
                if chain.lowest().ok()? < 0 || chain.cosize().ok()? > layout.size() =>
            {
                None
            }
            _ => chain.then(stage.clone()).ok(),
        };
        let up_to = |size| {
            stages.iter().try_fold(domain(&stages, size, |own| own == size).ok()?.into(), undo)
        };
        let (mut works, mut fails) = (0, self.size() + 1);
        while fails - works > 1 {
            let size = works.midpoint(fails);
            *(if up_to(size).is_some() { &mut works } else { &mut fails }) = size;
        }
        up_to(works).ok_or_else(|| {
            Error::refused("right_inverse", self, "no coordinate is known to have offset 0".into())
        })
    }

    fn reversed(&self, invert: fn(&Layout) -> Result<Layout, Error>) -> Result<Vec<Stage>, Error> {
        let whole = self.uncropped()?;
        let (mut stages, mut so_far) =
            (vec![Stage::Layout(invert(whole.inner())?)], Chain::from(whole.inner().clone()));
        for stage in whole.outer() {
            stages.push(match stage {
                Stage::Layout(layout) => {
                    Stage::Layout(invert(&Layout::flat(&layout.modes_covering(so_far.cosize()?))?)?)
                }
                Stage::Swizzle(swizzle) => Stage::Swizzle(*swizzle),
                Stage::Offset(constant) => Stage::Offset(-constant),
            });
            so_far = so_far.then(stage.clone())?;
        }
        stages.reverse();
        Ok(stages)
    }
}

/// The indices that an inverse takes. As in CuTe they have the shape of the inner layout's inverse,
/// which is the last of `stages`, if its size `fits`. Otherwise there are just `size` of them.
fn domain(stages: &[Stage], size: i64, fits: impl Fn(i64) -> bool) -> Result<Layout, Error> {
    match stages.last() {
        Some(Stage::Layout(inverse)) if fits(inverse.size()) => Layout::compact(&inverse.shape()),
        _ => Layout::leaf(size, 1),
    }
}
