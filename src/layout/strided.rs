//! `shape:stride`.

use std::fmt;

use super::{Error, IntTuple, Mode, in_range};

/// A CuTe layout, `shape:stride`.
///
/// An index is split over the shape with the first mode fastest, and its offset is the dot product
/// with the stride. Sizes are positive, and no offset within the size overflows.
///
/// ```
/// let layout = tilescope::Layout::new([4, 8], [8, 1])?;
/// assert_eq!(layout.to_string(), "(4,8):(8,1)");
/// assert_eq!(layout.at(5), 9); // index 5 is coordinate (1, 1)
///
/// let nested = tilescope::Layout::new(((2, 2), 8), ((1, 16), 2))?;
/// assert_eq!(nested.offset(((0, 1), 3))?, 22);
/// assert_eq!(nested.offset((2, 3))?, nested.offsets()?[[2, 3]]);
/// # Ok::<(), tilescope::layout::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    size: i64,
    /// The highest offset minus the lowest.
    span: i64,
    node: Node,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Node {
    Stride(i64),
    Modes(Vec<Layout>),
}

impl Layout {
    /// `shape:stride`.
    pub fn new(shape: impl Into<IntTuple>, stride: impl Into<IntTuple>) -> Result<Self, Error> {
        fn pair(shape: &IntTuple, stride: &IntTuple) -> Option<Result<Layout, Error>> {
            match (shape, stride) {
                (&IntTuple::Int(size), &IntTuple::Int(stride)) => Some(Layout::leaf(size, stride)),
                (IntTuple::Tuple(sizes), IntTuple::Tuple(strides))
                    if sizes.len() == strides.len() =>
                {
                    let modes = sizes.iter().zip(strides).map(|(size, stride)| pair(size, stride));
                    Some(modes.collect::<Option<Result<_, _>>>()?.and_then(Layout::tuple))
                }
                _ => None,
            }
        }
        let (shape, stride) = (shape.into(), stride.into());
        pair(&shape, &stride).unwrap_or(Err(Error::NotCongruent { shape, stride }))
    }

    /// `size:stride`.
    pub fn leaf(size: i64, stride: i64) -> Result<Self, Error> {
        if size < 1 {
            return Err(Error::NotPositive(size));
        }
        let (size, stride) = (in_range(size.into())?, in_range(stride.into())?);
        let span = in_range(i128::from(size - 1) * i128::from(stride.abs()))?;
        Ok(Self { size, span, node: Node::Stride(stride) })
    }

    /// The layout whose top-level modes are `modes`.
    pub fn tuple(modes: Vec<Layout>) -> Result<Self, Error> {
        if modes.is_empty() {
            return Err(Error::EmptyShape);
        }
        let (mut size, mut span) = (1, 0);
        for mode in &modes {
            size = in_range(i128::from(size) * i128::from(mode.size))?;
            span = in_range(i128::from(span) + i128::from(mode.span))?;
        }
        Ok(Self { size, span, node: Node::Modes(modes) })
    }

    /// `modes` side by side: a leaf if there is one, and `1:0` if there are none.
    pub fn flat(modes: &[Mode]) -> Result<Self, Error> {
        let leaf = |mode: &Mode| Self::leaf(mode.size, mode.stride);
        match modes {
            [] => Self::leaf(1, 0),
            [mode] => leaf(mode),
            _ => Self::tuple(modes.iter().map(leaf).collect::<Result<_, _>>()?),
        }
    }

    /// `shape` with no gaps, first mode fastest. Law: `at(i) == i`. As in CuTe, a mode of size 1 has
    /// stride 0.
    pub fn compact(shape: &IntTuple) -> Result<Self, Error> {
        Self::packed(shape, 1, false)
    }

    /// `shape` with no gaps, last mode fastest.
    pub fn row_major(shape: &IntTuple) -> Result<Self, Error> {
        Self::packed(shape, 1, true)
    }

    fn packed(shape: &IntTuple, mut stride: i64, last_fastest: bool) -> Result<Self, Error> {
        let items = match shape {
            IntTuple::Int(size) => return Self::leaf(*size, if *size == 1 { 0 } else { stride }),
            IntTuple::Tuple(items) => items,
        };
        let mut modes = Vec::with_capacity(items.len());
        for k in 0..items.len() {
            let item = &items[if last_fastest { items.len() - 1 - k } else { k }];
            let mode = Self::packed(item, stride, last_fastest)?;
            stride = in_range(i128::from(stride) * i128::from(mode.size))?;
            modes.push(mode);
        }
        if last_fastest {
            modes.reverse();
        }
        Self::tuple(modes)
    }

    /// The same nesting, with each leaf taken from `leaves`.
    pub(super) fn with_leaves(
        &self,
        leaves: &mut impl Iterator<Item = Mode>,
    ) -> Result<Self, Error> {
        match self.as_leaf().map(|own| leaves.next().unwrap_or(own)) {
            Some(leaf) => Self::leaf(leaf.size, leaf.stride),
            None => Self::tuple(
                self.modes()
                    .iter()
                    .map(|mode| mode.with_leaves(leaves))
                    .collect::<Result<_, _>>()?,
            ),
        }
    }

    /// The highest offset plus one.
    pub fn cosize(&self) -> i64 {
        let mut cosize = 1;
        self.for_each_leaf(&mut |leaf| cosize += (leaf.size - 1) * leaf.stride.max(0));
        cosize
    }

    /// The number of coordinates.
    pub fn size(&self) -> i64 {
        self.size
    }

    /// The number of top-level modes.
    pub fn rank(&self) -> usize {
        self.modes().len()
    }

    /// The top-level modes. `8:1` is its own only mode.
    pub fn modes(&self) -> &[Layout] {
        match &self.node {
            Node::Stride(_) => std::slice::from_ref(self),
            Node::Modes(modes) => modes,
        }
    }

    /// [`modes`](Self::modes), by value.
    pub fn into_modes(self) -> Vec<Layout> {
        match self.node {
            Node::Stride(_) => vec![self],
            Node::Modes(modes) => modes,
        }
    }

    /// This layout's size and stride, if nothing is nested in it.
    pub fn as_leaf(&self) -> Option<Mode> {
        match self.node {
            Node::Stride(stride) => Some(Mode { size: self.size, stride }),
            Node::Modes(_) => None,
        }
    }

    /// Every innermost mode, fastest first.
    pub fn leaves(&self) -> Vec<Mode> {
        let mut leaves = Vec::with_capacity(8);
        self.for_each_leaf(&mut |leaf| leaves.push(leaf));
        leaves
    }

    /// Whether no stride is negative.
    pub(super) fn runs_forwards(&self) -> bool {
        match &self.node {
            Node::Stride(stride) => *stride >= 0,
            Node::Modes(modes) => modes.iter().all(Self::runs_forwards),
        }
    }

    fn for_each_leaf(&self, visit: &mut impl FnMut(Mode)) {
        match self.as_leaf() {
            Some(leaf) => visit(leaf),
            None => self.modes().iter().for_each(|mode| mode.for_each_leaf(visit)),
        }
    }

    /// The part before the colon.
    pub fn shape(&self) -> IntTuple {
        self.nested(|leaf| leaf.size)
    }

    /// The part after the colon.
    pub fn stride(&self) -> IntTuple {
        self.nested(|leaf| leaf.stride)
    }

    fn nested(&self, part: fn(Mode) -> i64) -> IntTuple {
        match self.as_leaf() {
            Some(leaf) => part(leaf).into(),
            None => self.modes().iter().map(|mode| mode.nested(part)).collect(),
        }
    }

    /// The offset of a coordinate. As in CuTe, it may nest as deeply as the shape does, and a number
    /// in place of a tuple is an index into that part of the shape.
    pub fn offset(&self, coordinate: impl Into<IntTuple>) -> Result<i64, Error> {
        fn within(layout: &Layout, coordinate: &IntTuple) -> Option<i64> {
            match coordinate {
                &IntTuple::Int(index) => {
                    (0..layout.size).contains(&index).then(|| layout.at(index))
                }
                IntTuple::Tuple(parts) if parts.len() == layout.rank() => {
                    layout.modes().iter().zip(parts).map(|(mode, part)| within(mode, part)).sum()
                }
                IntTuple::Tuple(_) => None,
            }
        }
        let coordinate = coordinate.into();
        within(self, &coordinate)
            .ok_or_else(|| Error::OutsideShape { coordinate, shape: self.shape() })
    }

    /// The offset of `index`. Past its size a layout continues along its last mode, wrapping if it
    /// leaves 64 bits.
    pub fn at(&self, index: i64) -> i64 {
        match &self.node {
            Node::Stride(stride) => index.wrapping_mul(*stride),
            Node::Modes(modes) => {
                let (mut rest, mut offset) = (index, 0_i64);
                for (k, mode) in modes.iter().enumerate() {
                    let own = if k + 1 == modes.len() { rest } else { rest % mode.size };
                    offset = offset.wrapping_add(mode.at(own));
                    rest /= mode.size;
                }
                offset
            }
        }
    }

    /// The fewest flat modes that agree with this layout at each index below `count`, which may
    /// exceed the size. The slowest mode is no longer than `count` needs.
    pub(super) fn modes_covering(&self, count: i64) -> Vec<Mode> {
        let (mut modes, mut rest) = (self.leaves(), count);
        let last = modes.len() - 1;
        for (k, mode) in modes.iter_mut().enumerate() {
            mode.size = if k == last { rest } else { rest.min(mode.size) };
            rest = super::ceil_div(rest, mode.size);
        }
        Mode::coalesce(modes)
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.shape(), self.stride())
    }
}
