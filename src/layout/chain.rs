use std::fmt;
use std::ops::Range;

use super::digits::{Digits, Interval};
use super::step::Step;
use super::{Error, IntTuple, Layout, Swizzle, in_range};

const MAX_STAGES: usize = 64;

/// One function of a [`Chain`], from an integer to an integer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Takes its input as an index.
    Layout(Layout),
    /// XORs some bits into others.
    Swizzle(Swizzle),
    /// Adds a constant.
    Offset(i64),
}

impl Stage {
    /// Whether it is known to give each output for exactly one input.
    pub(crate) fn is_bijection(&self) -> bool {
        match self {
            Stage::Swizzle(_) | Stage::Offset(_) => true,
            Stage::Layout(_) => false,
        }
    }

    pub(crate) fn at(&self, input: i64) -> i64 {
        match self {
            Stage::Layout(layout) => layout.at(input),
            Stage::Swizzle(swizzle) => swizzle.apply(input),
            Stage::Offset(constant) => input + constant,
        }
    }

    /// This stage compiled for `inputs`.
    pub(super) fn step(&self, inputs: Interval) -> Step {
        match self {
            Stage::Layout(layout) => {
                Step::Digits(Digits::forward(&layout.modes_covering(inputs.high + 1)))
            }
            Stage::Swizzle(swizzle) => Step::Swizzle(*swizzle),
            Stage::Offset(constant) => Step::Add(*constant),
        }
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Stage::Layout(layout) => layout.fmt(f),
            Stage::Swizzle(swizzle) => swizzle.fmt(f),
            Stage::Offset(constant) => constant.fmt(f),
        }
    }
}

/// Any layout: an extent, an inner [`Layout`] with one mode an axis, and the stages after it.
///
/// ```
/// use tilescope::{Chain, Layout, Stage, Swizzle};
///
/// let tile = Chain::from(Layout::new([8, 64], [64, 1])?).then(Stage::Swizzle(Swizzle::new(3, 3, 3)?))?;
/// assert_eq!(tile.to_string(), "Sw<3,3,3> o 0 o (8,64):(64,1)");
/// assert_eq!(tile.offset(&[1, 0])?, 72);
/// assert_eq!(tile.offsets()?[[1, 8]], 64);
/// assert_eq!(tile.inverse(0..512)?.coordinate(72), Some(vec![1, 0]));
/// # Ok::<(), tilescope::layout::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Chain {
    /// At most the size of each of `inner`'s modes.
    extent: Vec<i64>,
    inner: Layout,
    /// In the order applied. No two constants are neighbours, and none is zero.
    outer: Vec<Stage>,
    reserved: i64,
}

impl From<Layout> for Chain {
    fn from(inner: Layout) -> Self {
        let extent = inner.modes().iter().map(Layout::size).collect();
        Self { extent, inner, outer: Vec::new(), reserved: 0 }
    }
}

impl Chain {
    /// `stage o self`. Law: `then(stage).offset(c) == stage(offset(c))`.
    pub fn then(mut self, mut stage: Stage) -> Result<Self, Error> {
        // CuTe needs a function before an offset, and `1:1` stands for none.
        if Ok(&stage) == Layout::leaf(1, 1).map(Stage::Layout).as_ref() {
            return Ok(self);
        }
        if let Stage::Offset(constant) = &mut stage {
            *constant = in_range((*constant).into())?;
            if let Some(Stage::Offset(earlier)) =
                self.outer.pop_if(|last| matches!(last, Stage::Offset(_)))
            {
                *constant = in_range((earlier + *constant).into())?;
            }
        }
        if self.outer.len() == MAX_STAGES {
            return Err(Error::TooManyStages);
        }
        let (_, inputs) = self.outer_steps();
        if let Stage::Layout(layout) = &stage {
            let lowest = if inputs.low < 0 { self.lowest()? } else { 0 };
            if lowest < 0 {
                return Err(Error::NegativeIndex { layout: layout.clone(), index: lowest });
            }
            Digits::check(&layout.modes_covering(inputs.high + 1))?;
        }
        let outputs = stage.step(inputs).hull(inputs);
        for bound in [outputs.low, outputs.high, outputs.width()] {
            in_range(bound.into())?;
        }
        if stage != Stage::Offset(0) {
            self.outer.push(stage);
        }
        Ok(self)
    }

    /// [`then`](Self::then) for each of `stages`, in the order applied.
    pub fn then_all(self, stages: impl IntoIterator<Item = Stage>) -> Result<Self, Error> {
        stages.into_iter().try_fold(self, Chain::then)
    }

    /// `outer o self`: this chain's offsets are taken as indices into `outer`, first axis fastest.
    pub fn into_indices_of(self, outer: &Chain) -> Result<Self, Error> {
        let Chain { inner, outer, .. } = outer.uncropped()?;
        self.then(Stage::Layout(inner))?.then_all(outer)
    }

    /// The same offsets from an inner layout that is exactly the extent.
    pub(crate) fn uncropped(&self) -> Result<Self, Error> {
        if !self.is_cropped() {
            return Ok(self.clone());
        }
        // A new first stage steps over the indices that the crop left out.
        let padded = Layout::compact(&self.inner.modes().iter().map(Layout::size).collect())?;
        let skipping = Chain::from(Layout::new(self.extent(), padded.stride())?);
        skipping.then(Stage::Layout(self.inner.clone()))?.then_all(self.outer.clone())
    }

    pub(crate) fn without_last(mut self) -> Self {
        self.outer.pop();
        self
    }

    /// Only the coordinates below `extent`. Law: each keeps its offset.
    pub fn crop(self, extent: &[i64]) -> Result<Self, Error> {
        self.check_rank(extent.len())?;
        let mut modes = self.inner.modes().to_vec();
        for (axis, (&extent, &size)) in extent.iter().zip(&self.extent).enumerate() {
            if extent < 1 {
                return Err(Error::NotPositive(extent));
            } else if extent > size {
                return Err(Error::CropTooLarge { axis, size, extent });
            } else if extent < modes[axis].size() {
                modes[axis] = Layout::flat(&modes[axis].modes_covering(extent))?;
            }
        }
        let inner = if self.inner.as_leaf().is_some() && modes[0].as_leaf().is_some() {
            modes.remove(0)
        } else {
            Layout::tuple(modes)?
        };
        let reserved = if extent == self.extent { self.reserved } else { 0 };
        Ok(Self { extent: extent.into(), inner, outer: self.outer, reserved })
    }

    /// Only the coordinates in `ranges`, counted from their corner. Law: each keeps its offset.
    pub(crate) fn within(&self, ranges: &[Range<i64>]) -> Result<Self, Error> {
        let weights = Layout::compact(&self.extent().into())?.stride();
        let corner =
            ranges.iter().zip(weights.leaves()).map(|(range, weight)| range.start * weight);
        let lengths: IntTuple = ranges.iter().map(|range| range.end - range.start).collect();
        let indices = Chain::from(Layout::new(lengths, weights.clone())?);
        indices.then(Stage::Offset(corner.sum()))?.into_indices_of(self)
    }

    /// The axes in reverse order. Law: `transpose().offset([j, i]) == offset([i, j])`.
    pub fn transpose(self) -> Result<Self, Error> {
        let reversed: Vec<_> = (0..self.rank()).rev().collect();
        self.permute(&reversed)
    }

    /// The axes in the order of `axes`, which names each once.
    pub(crate) fn permute(mut self, axes: &[usize]) -> Result<Self, Error> {
        if self.rank() > 1 {
            self.inner =
                Layout::tuple(axes.iter().map(|&axis| self.inner.modes()[axis].clone()).collect())?;
            self.extent = axes.iter().map(|&axis| self.extent[axis]).collect();
        }
        Ok(self)
    }

    /// Sets aside at least `slots` slots, so that padding after the last element counts as memory.
    pub fn reserve(self, slots: i64) -> Result<Self, Error> {
        Ok(Self { reserved: in_range(slots.into())?, ..self })
    }

    /// The size of each axis.
    pub fn extent(&self) -> &[i64] {
        &self.extent
    }

    /// The number of axes.
    pub fn rank(&self) -> usize {
        self.extent.len()
    }

    /// The number of coordinates.
    pub fn size(&self) -> i64 {
        self.extent.iter().product()
    }

    /// The first stage, whose modes may be larger than the extent.
    pub fn inner(&self) -> &Layout {
        &self.inner
    }

    /// The stages after the first, in the order applied.
    pub fn outer(&self) -> &[Stage] {
        &self.outer
    }

    /// The stages that are layouts, the inner one first.
    pub fn layouts(&self) -> impl Iterator<Item = &Layout> {
        std::iter::once(&self.inner).chain(self.outer.iter().filter_map(|stage| match stage {
            Stage::Layout(layout) => Some(layout),
            _ => None,
        }))
    }

    /// Whether the extent leaves out part of the inner layout.
    pub fn is_cropped(&self) -> bool {
        self.size() < self.inner.size()
    }

    /// The offset of one coordinate, in elements. This is the definition that all else agrees with.
    pub fn offset(&self, coordinate: &[i64]) -> Result<i64, Error> {
        self.check_rank(coordinate.len())?;
        let mut offset = 0;
        for (axis, (&coordinate, &extent)) in coordinate.iter().zip(&self.extent).enumerate() {
            if !(0..extent).contains(&coordinate) {
                return Err(Error::OutsideExtent { axis, coordinate, extent });
            }
            offset += self.inner.modes()[axis].at(coordinate);
        }
        Ok(self.outer.iter().fold(offset, |offset, stage| stage.at(offset)))
    }

    /// The stride of each axis, if the layout is no more than those and a constant.
    pub(crate) fn plain_strides(&self) -> Option<Vec<i64>> {
        let stride = |(mode, &extent): (&Layout, &i64)| match mode.modes_covering(extent)[..] {
            _ if extent == 1 => Some(0),
            [only] => Some(only.stride),
            _ => None,
        };
        let strides = self.inner.modes().iter().zip(&self.extent).map(stride);
        strides.collect::<Option<_>>().filter(|_| matches!(self.outer[..], [] | [Stage::Offset(_)]))
    }

    /// Where the [slots](Self::slots) start. For most layouts this takes no search.
    pub(crate) fn first_slot(&self) -> Result<i64, Error> {
        let is_forward = |stage: &Stage| match stage {
            Stage::Layout(layout) => layout.runs_forwards(),
            Stage::Swizzle(_) => true,
            Stage::Offset(constant) => *constant >= 0,
        };
        if self.inner.runs_forwards() && self.outer.iter().all(is_forward) {
            return Ok(0);
        }
        Ok(self.slots()?.start)
    }

    /// How far the first step along `axis` moves, or very far if there is no such step.
    pub(crate) fn first_step(&self, axis: usize) -> u64 {
        let offset = |by| {
            self.offset(&(0..self.rank()).map(|k| by * i64::from(k == axis)).collect::<Vec<_>>())
        };
        offset(0).and_then(|first| Ok(first.abs_diff(offset(1)?))).unwrap_or(u64::MAX)
    }

    /// The axes, from the one along which memory runs to the slowest. A broadcast axis comes last.
    pub(crate) fn axes_by_step(&self) -> Vec<usize> {
        let mut axes: Vec<_> = (0..self.rank()).rev().collect();
        axes.sort_by_key(|&axis| self.first_step(axis).wrapping_sub(1));
        axes
    }

    /// The axes in the same order in memory, with no gap but what rounds a line up to `multiple` elements.
    pub(crate) fn packed(&self, multiple: i64) -> Result<Self, Error> {
        Self::packed_in_order(self.extent(), &self.axes_by_step(), multiple)
    }

    /// `axes` run from fastest to slowest.
    pub(crate) fn packed_in_order(
        extent: &[i64],
        axes: &[usize],
        multiple: i64,
    ) -> Result<Chain, Error> {
        let (mut stride, mut next) = (vec![0; extent.len()], 1);
        for &axis in axes {
            let span = in_range(i128::from(next) * i128::from(extent[axis]))?;
            (stride[axis], next) = (next, super::ceil_div(span, multiple) * multiple);
        }
        Ok(match (extent, &stride[..]) {
            (&[size], &[stride]) => Layout::leaf(size, stride)?,
            _ => Layout::new(extent, &stride[..])?,
        }
        .into())
    }

    pub(super) fn reserved(&self) -> i64 {
        self.reserved
    }

    /// Each axis's part of the inner layout, compiled.
    pub(super) fn axes(&self) -> impl Iterator<Item = (Digits, Interval)> {
        self.inner.modes().iter().zip(&self.extent).map(|(mode, &extent)| {
            (Digits::forward(&mode.modes_covering(extent)), Interval::below(extent))
        })
    }

    /// Bounds on what the inner layout gives.
    pub(super) fn inner_hull(&self) -> Interval {
        self.axes().fold(Interval::point(0), |sum, (digits, all)| sum.plus(digits.hull(all)))
    }

    /// The outer stages compiled, and bounds on the offsets that they give.
    pub(super) fn outer_steps(&self) -> (Vec<Step>, Interval) {
        let mut hull = self.inner_hull();
        let compile = |stage: &Stage| {
            let step = stage.step(hull);
            hull = step.hull(hull);
            step
        };
        (self.outer.iter().map(compile).collect(), hull)
    }

    fn check_rank(&self, given: usize) -> Result<(), Error> {
        let expected = self.rank();
        if given == expected { Ok(()) } else { Err(Error::WrongRank { expected, given }) }
    }
}

/// Canonical text: what CuTe prints, inside `crop(…)` if CuTe has no way to say the extent.
impl fmt::Display for Chain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_cropped() {
            f.write_str("crop(")?;
        }
        let mut stages = self.outer.iter().rev().peekable();
        while let Some(stage) = stages.next() {
            write!(f, "{stage} o ")?;
            // CuTe's composed layout always shows its offset.
            if stages.peek().is_none() && !matches!(stage, Stage::Offset(_)) {
                f.write_str("0 o ")?;
            }
        }
        self.inner.fmt(f)?;
        if self.is_cropped() {
            write!(f, ", {})", IntTuple::from(self.extent()))?;
        }
        Ok(())
    }
}
