//! Layouts whose strides are bases, such as `4@1`, and that so give coordinates in place of offsets.

use std::collections::BTreeMap;
use std::fmt;

use super::{Chain, Error, IntTuple, Layout, Mode, Stage, in_range};

/// A place in a nested tuple, outermost first. CuTe's `E<1,0>` has the path `[1, 0]`.
pub type Path = Vec<usize>;

/// The most numbers in a coordinate, and the most places in any tuple of it.
const MAX_AXES: usize = 64;

/// A function from coordinates to coordinates, as an identity tensor or a TMA tensor is.
///
/// Each number of the result is an ordinary [`Chain`]: a `shape:stride` and a constant.
///
/// ```
/// use tilescope::layout::Coordinates;
///
/// let tile = Coordinates::identity(&[4, 8].into())?.with_origin(&[128, 0].into())?;
/// assert_eq!(tile.to_string(), "ArithTuple(128,0) o (4,8):(1@0,1@1)");
/// assert_eq!(tile.at(&[2, 5])?.to_string(), "(130,5)");
/// # Ok::<(), tilescope::layout::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coordinates {
    /// There is at least one, and no path starts another. All have one shape, and each step of more
    /// than one element moves along at most one of them.
    axes: BTreeMap<Path, Chain>,
    /// Whether it is a tensor, whose slices keep their place.
    has_origin: bool,
}

impl Coordinates {
    /// `steps`, with the stride of each leaf on the axis that `paths` has for it.
    pub fn new(steps: &Layout, paths: &[Path]) -> Result<Self, Error> {
        let leaves = || steps.leaves().into_iter().zip(paths);
        let along = |axis: &Path| {
            let own = |(mode, path): (Mode, _)| Mode {
                stride: mode.stride * i64::from(path == axis),
                ..mode
            };
            Ok((axis.clone(), steps.with_leaves(&mut leaves().map(own))?.into()))
        };
        let used = leaves().filter(|(mode, path)| mode.stride != 0 || !path.is_empty());
        let mut axes: Vec<_> = used.map(|(_, path)| path.clone()).collect();
        axes.sort_unstable();
        axes.dedup();
        axes.resize(axes.len().clamp(1, MAX_AXES + 1), Path::new());
        Self::of_axes(axes.iter().map(along).collect::<Result<_, Error>>()?, false)
    }

    /// Law: each coordinate of `shape`, with its nesting, gives itself.
    pub fn identity(shape: &IntTuple) -> Result<Self, Error> {
        let layout = Layout::compact(shape)?;
        let units = layout.leaves().into_iter().map(|mode| Mode { stride: 1, ..mode });
        Self::new(&layout.with_leaves(&mut { units })?, &Vec::from_iter(places(shape).into_keys()))
    }

    /// Law: each result is moved by `origin`.
    pub fn with_origin(mut self, origin: &IntTuple) -> Result<Self, Error> {
        let still = self.layout(|_| 0)?;
        // A layout that goes nowhere has no axis of its own.
        self.axes.retain(|path, chain| !path.is_empty() || *chain != still.clone().into());
        for (path, start) in places(origin) {
            // A plain 0 can be added to a tuple.
            if start != 0
                || !self.axes.keys().any(|own| own.len() > path.len() && own.starts_with(&path))
            {
                let axis = self.axes.remove(&path).unwrap_or_else(|| still.clone().into());
                self.axes.insert(path, axis.then(Stage::Offset(start))?);
            }
        }
        Self::of_axes(self.axes, true)
    }

    fn of_axes(axes: BTreeMap<Path, Chain>, has_origin: bool) -> Result<Self, Error> {
        let paths: Vec<_> = axes.keys().collect();
        if paths.is_empty() {
            return Err(Error::EmptyShape);
        } else if paths.len() > MAX_AXES || paths.iter().any(|path| !is_within_limit(path)) {
            return Err(Error::TooManyAxes);
        } else if paths.windows(2).any(|pair| pair[1].starts_with(pair[0])) {
            return Err(Error::NumberAndTuple);
        }
        Ok(Self { axes, has_origin })
    }

    /// Each number of the result, in order, with its place.
    pub fn axes(&self) -> impl Iterator<Item = (&Path, &Chain)> {
        self.axes.iter()
    }

    /// The number at `path` of the result, which is 0 if nothing moves along it.
    pub fn axis(&self, path: &Path) -> Result<Chain, Error> {
        self.axes.get(path).cloned().map_or_else(|| self.layout(|_| 0).map(Chain::from), Ok)
    }

    /// The size of each axis that it takes.
    pub fn extent(&self) -> &[i64] {
        self.first().extent()
    }

    /// Whether it is a tensor, and not a bare layout.
    pub fn has_origin(&self) -> bool {
        self.has_origin
    }

    /// The coordinate that it gives for `coordinate`.
    pub fn at(&self, coordinate: &[i64]) -> Result<IntTuple, Error> {
        let numbers = self.axes.values().map(|axis| axis.offset(coordinate));
        Ok(self.nested(numbers.collect::<Result<Vec<_>, _>>()?))
    }

    /// The result at each coordinate in `ranges`, in row-major order.
    pub(crate) fn within(&self, ranges: &[std::ops::Range<i64>]) -> impl Iterator<Item = IntTuple> {
        let all: Vec<_> = self.axes.values().map(|axis| axis.offsets_within(ranges)).collect();
        (0..all[0].len()).map(move |place| self.nested(all.iter().map(|numbers| numbers[place])))
    }

    /// The bare layout of a tensor.
    pub fn without_origin(&self) -> Self {
        let axes = self.axes.iter().map(|(path, axis)| (path.clone(), axis.inner().clone().into()));
        Self { axes: axes.collect(), has_origin: false }
    }

    /// A result that has these numbers on its axes, and 0 in any place between them.
    pub fn nested(&self, numbers: impl IntoIterator<Item = i64>) -> IntTuple {
        tuple_of(&self.axes.keys().map(Vec::as_slice).zip(numbers).collect::<Vec<_>>())
    }

    /// Law: one more than the largest number that each place of a result has.
    pub fn coshape(&self) -> Result<IntTuple, Error> {
        Ok(self.nested(self.axes.values().map(Chain::cosize).collect::<Result<Vec<_>, _>>()?))
    }

    /// A layout of the same shape in which no two axes run into each other. What the algebra does to
    /// its shape is what CuTe does to this one's.
    pub(crate) fn outline(&self) -> Result<Layout, Error> {
        const APART: i128 = 10_007;
        let all: Vec<_> = self.axes.values().map(|axis| axis.inner().leaves()).collect();
        let stride = |leaf: usize| {
            in_range(
                all.iter()
                    .zip(0..)
                    .map(|(own, k)| i128::from(own[leaf].stride) * (APART + 2 * k))
                    .sum(),
            )
        };
        let strides = (0..all[0].len()).map(stride).collect::<Result<Vec<_>, _>>()?;
        self.layout(|leaf| strides[leaf])
    }

    /// The result of an operation, from what it gave for the [`outline`](Self::outline) and for each axis.
    pub(crate) fn with_axes(&self, outline: &Layout, results: Vec<Chain>) -> Result<Self, Error> {
        let reshaped = |axis: Chain| match axis.outer() {
            [] | [Stage::Offset(_)] if !axis.is_cropped() => {
                axis.map_inner(|own| reshaped(own, outline))
            }
            _ => Err(Error::NoBasis),
        };
        let axes = results.into_iter().map(reshaped).collect::<Result<Vec<_>, _>>()?;
        let result = Self { axes: self.axes.keys().cloned().zip(axes).collect(), ..*self };
        let is_diagonal = |(mode, steps): &(Mode, Vec<_>)| mode.size > 1 && steps.len() > 1;
        if result.steps().iter().any(is_diagonal) { Err(Error::NoBasis) } else { Ok(result) }
    }

    /// With size 1 for each mode that moves along no axis.
    pub(crate) fn filter_zeros(&self) -> Result<Self, Error> {
        let steps = self.steps();
        let filtered = |axis: &Layout| {
            let size = |(mode, (_, steps)): (Mode, &(Mode, Vec<_>))| Mode {
                size: if steps.is_empty() { 1 } else { mode.size },
                ..mode
            };
            axis.with_leaves(&mut axis.leaves().into_iter().zip(&steps).map(size))
        };
        let axes =
            self.axes.iter().map(|(path, axis)| Ok((path.clone(), axis.map_inner(filtered)?)));
        Ok(Self { axes: axes.collect::<Result<_, Error>>()?, ..*self })
    }

    /// `outer o self`, in which each axis counts within that mode of `outer`.
    ///
    /// Law: `R(c) = outer(self(c))`.
    pub fn into_indices_of(&self, outer: &Layout) -> Result<Layout, Error> {
        let composed = |(path, axis): (&Path, &Chain)| {
            let mode = path.iter().try_fold(outer, |mode, &index| mode.modes().get(index));
            let refusal = |reason: &str| Error::refused("composition", self, reason.into());
            let mode =
                mode.ok_or_else(|| refusal("a basis names a mode that the outer layout lacks"))?;
            let inner = axis.outer().is_empty().then(|| axis.inner());
            mode.compose(inner.ok_or_else(|| refusal("its origin must be 0"))?)
        };
        let parts = self.axes.iter().map(composed).collect::<Result<Vec<_>, _>>()?;
        let mut by_leaf =
            self.steps().into_iter().map(|(_, steps)| steps.first().map_or(0, |step| step.0));
        gathered(self.first().inner(), &parts.iter().collect::<Vec<_>>(), &mut by_leaf)
    }

    fn first(&self) -> &Chain {
        self.axes.values().next().expect("there is an axis")
    }

    /// Its shape, with `stride` of each leaf's number.
    fn layout(&self, stride: impl Fn(usize) -> i64) -> Result<Layout, Error> {
        let shape = self.first().inner();
        let leaves = shape.leaves().into_iter().enumerate();
        shape.with_leaves(&mut leaves.map(|(leaf, mode)| Mode { stride: stride(leaf), ..mode }))
    }

    /// Each leaf, with the number of each axis that it moves along, and how far.
    fn steps(&self) -> Vec<(Mode, Vec<(usize, i64)>)> {
        let all: Vec<_> = self.axes.values().map(|axis| axis.inner().leaves()).collect();
        let steps = |leaf: usize| all.iter().map(move |own| own[leaf].stride).enumerate();
        (0..all[0].len())
            .map(|leaf| (all[0][leaf], steps(leaf).filter(|step| step.1 != 0).collect()))
            .collect()
    }
}

/// Whether a tuple that reaches this place is of a sensible size.
pub(crate) fn is_within_limit(path: &[usize]) -> bool {
    path.len() <= MAX_AXES && path.iter().all(|&index| index < MAX_AXES)
}

/// Each number of `tuple`, by its place.
pub(crate) fn places(tuple: &IntTuple) -> BTreeMap<Path, i64> {
    let IntTuple::Tuple(items) = tuple else { return [(Path::new(), tuple.leaves()[0])].into() };
    let within = |(index, item)| {
        places(item).into_iter().map(move |(path, number)| ([vec![index], path].concat(), number))
    };
    items.iter().enumerate().flat_map(within).collect()
}

/// The smallest tuple that has each number at its place. No path may start another.
pub(crate) fn tuple_of(numbers: &[(&[usize], i64)]) -> IntTuple {
    let Some(last) = numbers.iter().filter_map(|(path, _)| path.first()).max() else {
        return IntTuple::Int(numbers.first().map_or(0, |&(_, number)| number));
    };
    let item = |index: usize| {
        let within = numbers
            .iter()
            .filter_map(|&(path, number)| Some((path.strip_prefix(&[index])?, number)));
        tuple_of(&within.collect::<Vec<_>>())
    };
    (0..=*last).map(item).collect()
}

/// The same function as `layout`, in the shape of `model`.
fn reshaped(layout: &Layout, model: &Layout) -> Result<Layout, Error> {
    let sizes = |it: &Layout| it.modes().iter().map(Layout::size).collect::<Vec<_>>();
    if layout.shape() == model.shape() {
        return Ok(layout.clone());
    } else if layout.as_leaf().is_none()
        && model.as_leaf().is_none()
        && sizes(layout) == sizes(model)
    {
        let modes =
            layout.modes().iter().zip(model.modes()).map(|(own, model)| reshaped(own, model));
        return Layout::tuple(modes.collect::<Result<_, _>>()?);
    }
    let result = layout.compose(&Layout::compact(&model.shape())?).ok();
    result
        .filter(|it| it.shape() == model.shape() && it.size() == layout.size())
        .ok_or(Error::NoBasis)
}

/// In place of each leaf of `model`, what the part that `choices` names has there.
fn gathered(
    model: &Layout,
    parts: &[&Layout],
    choices: &mut impl Iterator<Item = usize>,
) -> Result<Layout, Error> {
    if model.as_leaf().is_some() {
        return Ok(parts[choices.next().unwrap_or(0)].clone());
    }
    let mode = |(index, model)| {
        gathered(model, &parts.iter().map(|part| &part.modes()[index]).collect::<Vec<_>>(), choices)
    };
    Layout::tuple(model.modes().iter().enumerate().map(mode).collect::<Result<_, _>>()?)
}

/// `@1@0`: CuTe prints a path innermost first.
pub(crate) fn spelt(path: &[usize]) -> String {
    path.iter().rev().map(|index| format!("@{index}")).collect()
}

/// What CuTe prints, without the underscores.
impl fmt::Display for Coordinates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn strides(shape: &Layout, texts: &mut impl Iterator<Item = String>) -> String {
            if shape.as_leaf().is_some() {
                return texts.next().unwrap_or_default();
            }
            format!(
                "({})",
                shape.modes().iter().map(|mode| strides(mode, texts)).collect::<Vec<_>>().join(",")
            )
        }
        if self.has_origin {
            let origin = self.at(&vec![0; self.extent().len()]).map_err(|_| fmt::Error)?;
            write!(f, "ArithTuple{origin} o ")?;
        }
        let paths: Vec<_> = self.axes.keys().collect();
        let mut texts = self.steps().into_iter().map(|(_, steps)| match steps[..] {
            [(axis, step)] => format!("{step}{}", spelt(paths[axis])),
            _ => "0".into(),
        });
        write!(f, "{}:{}", self.first().inner().shape(), strides(self.first().inner(), &mut texts))
    }
}
