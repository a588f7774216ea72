use std::sync::Arc;

use super::{Error, Levels, MmaAtom, Role};
use crate::gpu::{Archs, Space};
use crate::layout::index::{coordinate_of, index_of};
use crate::layout::{Chain, Layout};

/// A tile dealt out to threads.
///
/// Its thread-value layout maps (thread, value) to an element's index in the tile, first axis
/// fastest. Several threads may hold one element. What the thread and the value give is added, or
/// if the layout has swizzles, XORed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operand {
    /// Such as `A` or `S`.
    pub name: &'static str,
    /// The letters of the tile's axes.
    pub axes: [&'static str; 2],
    /// The width of an element, if it is known.
    pub element_bits: Option<u32>,
    /// The architectures that have its atom.
    pub archs: Archs,
    /// Which operand it is, and of which atom, if it belongs to an MMA.
    pub mma: Option<(Role, Arc<MmaAtom>)>,
    /// For a tiled MMA, from the order in which it takes each axis to the tile's.
    pub orders: Option<Arc<[Layout; 2]>>,
    /// False for a copy atom, which has no tile and is only drawn in one.
    pub has_own_tile: bool,
    /// Its lanes, warps and blocks, if it states them, as a Triton layout does.
    pub levels: Option<Levels>,
    /// The shape of the tensor in tensor memory that its copy was made for.
    pub(super) tensor: Option<crate::layout::IntTuple>,
    /// For an end of a copy: the memory that its instruction says it lies in.
    pub(super) memory: Option<Space>,
    /// The thread-value layout as CuTe states it. A bare copy instruction's counts bits, and any
    /// copy atom's runs along the rows of its tile.
    stated: Layout,
    /// The same in the one form that is computed with: in elements, first axis fastest.
    layout: Layout,
    /// The whole thread-value layout, if that has further stages after `layout`.
    swizzled: Option<Arc<Chain>>,
    /// From the layout's threads to their real numbers.
    threads: Layout,
    /// The size of each axis of the tile.
    shape: Vec<i64>,
}

impl Operand {
    /// `layout` over a tile of this size.
    pub fn new(layout: Layout, tile: impl Into<Vec<i64>>) -> Result<Self, Error> {
        Self::of_chain(layout.into(), tile)
    }

    /// The same for a layout that may have swizzles. It must then be linear over XOR.
    pub fn of_chain(chain: Chain, tile: impl Into<Vec<i64>>) -> Result<Self, Error> {
        let (shape, layout) = (tile.into(), chain.inner().clone());
        let size = Layout::compact(&shape[..].into())?.size();
        let is_plain = chain.outer().is_empty() && !chain.is_cropped();
        if layout.rank() != 2 {
            return Err(Error::NotThreadsAndValues(layout));
        } else if !is_plain && (chain.is_cropped() || chain.xor_columns().is_none()) {
            return Err(Error::Misfit(format!(
                "a thread-value layout is a single shape:stride, or has powers of two for sizes and only XORs their bits, and {chain} is neither"
            )));
        } else if chain.cosize()? > size || chain.lowest()? < 0 {
            return Err(Error::OutsideTile { layout, size });
        }
        let threads = Layout::leaf(layout.modes()[0].size(), 1)?;
        Ok(Self {
            name: "tile",
            axes: ["M", "N"],
            element_bits: None,
            archs: Archs::ANY,
            mma: None,
            orders: None,
            has_own_tile: true,
            levels: None,
            tensor: None,
            swizzled: (!is_plain).then(|| chain.into()),
            memory: None,
            stated: layout.clone(),
            layout,
            threads,
            shape,
        })
    }

    /// With its threads numbered by `threads`.
    pub(super) fn numbered(self, threads: &Layout) -> Result<Self, Error> {
        if threads.size() != self.threads.size()
            || !Chain::from(threads.clone()).strides_nest()
            || threads.leaves().iter().any(|mode| mode.stride < 0)
        {
            return Err(Error::Misfit(format!(
                "{threads} does not give each thread of {} a number of its own",
                self.layout
            )));
        }
        Ok(Self { threads: threads.clone(), ..self })
    }

    /// With its threads in the order of their real numbers, if those leave no gaps.
    pub(super) fn in_thread_order(self) -> Self {
        let reordered = || {
            let order = self
                .threads
                .right_inverse()
                .ok()
                .filter(|order| order.size() == self.threads.size())?;
            let threads = self.layout.modes()[0]
                .compose(&Layout::tuple(vec![order]).ok()?)
                .ok()?
                .coalesce()
                .ok()?;
            Some((
                Layout::tuple(vec![threads, self.layout.modes()[1].clone()]).ok()?,
                Layout::leaf(self.threads.size(), 1).ok()?,
            ))
        };
        match reordered() {
            Some((layout, threads)) => Self { stated: layout.clone(), layout, threads, ..self },
            None => self,
        }
    }

    pub(super) fn stated_as(self, stated: Layout) -> Self {
        Self { stated, has_own_tile: false, ..self }
    }

    pub(super) fn called(
        self,
        name: &'static str,
        axes: [&'static str; 2],
        element_bits: Option<u32>,
    ) -> Self {
        Self { name, axes, element_bits, ..self }
    }

    /// The whole thread-value layout as it is stated. That of a bare copy instruction counts bits.
    pub fn chain(&self) -> Chain {
        self.swizzled.as_deref().cloned().unwrap_or_else(|| self.stated.clone().into())
    }

    /// The same in elements of the tile.
    pub(super) fn in_elements(&self) -> Chain {
        self.swizzled.as_deref().cloned().unwrap_or_else(|| self.layout.clone().into())
    }

    /// The first stage of [`chain`](Self::chain), which for each of CuTe's operands is all of it.
    pub fn stated(&self) -> &Layout {
        &self.stated
    }

    /// The same, in elements of the tile.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// How many elements along K one stored value stands for: 1, except in a sparse A, its metadata
    /// and scale factors.
    pub fn k_block(&self) -> i64 {
        self.mma.as_ref().map_or(1, |(role, atom)| atom.k_block(*role))
    }

    /// The size of each axis of the tile.
    pub fn shape(&self) -> &[i64] {
        &self.shape
    }

    /// The rows and columns of the tile. One axis is a row, and axes past the second are more columns.
    pub fn tile(&self) -> [i64; 2] {
        let rows = if self.shape.len() > 1 { self.shape[0] } else { 1 };
        [rows, self.shape.iter().product::<i64>() / rows]
    }

    /// The axes of an element's coordinate. In CuTe's operands, one axis counts as a row of a matrix.
    pub fn extent(&self) -> Vec<i64> {
        let is_own = self.levels.is_some() || self.shape.len() > 2;
        if is_own { self.shape.clone() } else { self.tile().into() }
    }

    /// The row and the column in [`tile`](Self::tile) of a coordinate, if that is in the extent.
    pub fn place(&self, coordinate: &[i64]) -> Option<[i64; 2]> {
        let (extent, [rows, _]) = (self.extent(), self.tile());
        let is_inside = coordinate.len() == extent.len()
            && coordinate.iter().zip(&extent).all(|(at, &size)| (0..size).contains(at));
        is_inside.then(|| index_of(coordinate, &extent)).map(|index| [index % rows, index / rows])
    }

    /// How many values each thread holds.
    pub fn values(&self) -> i64 {
        self.layout.modes()[1].size()
    }

    /// From the layout's threads to their real numbers.
    pub fn threads(&self) -> &Layout {
        &self.threads
    }

    /// The index in the tile, first axis fastest, of one value of the layout's `thread`th thread.
    pub fn index(&self, thread: i64, value: i64) -> i64 {
        self.join(self.thread_part(thread), self.value_part(value))
    }

    /// What a thread gives to an [`index`](Self::index). Loops over a whole tile keep the two parts.
    pub(crate) fn thread_part(&self, thread: i64) -> i64 {
        self.part(0, thread)
    }

    /// What a value gives to an index.
    pub(crate) fn value_part(&self, value: i64) -> i64 {
        self.part(1, value)
    }

    fn part(&self, mode: usize, index: i64) -> i64 {
        let first = self.layout.modes()[mode].at(index);
        let outer = self.swizzled.as_ref().map_or(&[][..], |chain| chain.outer());
        outer.iter().fold(first, |part, stage| stage.at(part))
    }

    /// The index that has these two parts. Nothing else knows how they combine.
    #[inline]
    pub(crate) fn join(&self, thread_part: i64, value_part: i64) -> i64 {
        if self.swizzled.is_some() { thread_part ^ value_part } else { thread_part + value_part }
    }

    /// The coordinate in the [`extent`](Self::extent) of each of a thread's values.
    pub fn elements(&self, thread: i64) -> Result<impl Iterator<Item = Vec<i64>>, Error> {
        let (places, extent, [rows, _]) = (self.coordinates(thread)?, self.extent(), self.tile());
        Ok(places.map(move |[row, column]| coordinate_of(row + rows * column, &extent).collect()))
    }

    /// The same as rows and columns of the [`tile`](Self::tile).
    pub fn coordinates(&self, thread: i64) -> Result<impl Iterator<Item = [i64; 2]>, Error> {
        let thread = index_of_thread(&self.threads, thread)?;
        let indices = (0..self.values()).map(move |value| self.index(thread, value));
        let [rows, _] = self.tile();
        Ok(indices.map(move |index| [index % rows, index / rows]))
    }
}

/// Which of the threads that `threads` numbers has the number `thread`.
pub(super) fn index_of_thread(threads: &Layout, thread: i64) -> Result<i64, Error> {
    let chain = Chain::from(Layout::tuple(vec![threads.clone()])?);
    let place = chain.inverse(thread..thread.saturating_add(1))?.coordinate(thread);
    place
        .map(|place| place[0])
        .ok_or_else(|| Error::NoSuchThread { thread, threads: threads.clone() })
}
