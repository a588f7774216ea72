//! Tilers, divides and products.

use std::fmt;

use crate::layout::{Error, IntTuple, Layout, ceil_div, in_range};

/// What a layout is composed with, divided by or multiplied by.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Tiler {
    /// Acts on the layout as a whole.
    Whole(Layout),
    /// One tiler for each of the layout's first modes.
    ByMode(Vec<Tiler>),
    /// `_`, which leaves a mode alone.
    Keep,
}

/// How a divide or product arranges its tile and its repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    /// `((TileM,RestM),(TileN,RestN))`
    Logical,
    /// `((TileM,TileN),(RestM,RestN))`
    Zipped,
    /// `((TileM,TileN),RestM,RestN)`
    Tiled,
    /// `(TileM,TileN,RestM,RestN)`
    Flat,
}

impl Tiler {
    /// A shape as a tiler: each integer n is `n:1`.
    pub fn of_shape(shape: &IntTuple) -> Result<Self, Error> {
        match shape {
            IntTuple::Int(_) => Layout::compact(shape).map(Tiler::Whole),
            IntTuple::Tuple(items) => {
                items.iter().map(Tiler::of_shape).collect::<Result<_, _>>().map(Tiler::ByMode)
            }
        }
    }

    /// `layout` with `operation` applied to each mode that a whole tiler meets.
    pub(super) fn apply(
        &self,
        layout: &Layout,
        keeps_others: bool,
        operation: &mut impl FnMut(&Layout, &Layout) -> Result<Layout, Error>,
    ) -> Result<Layout, Error> {
        let tilers = match self {
            Tiler::Whole(tiler) => return operation(layout, tiler),
            Tiler::Keep => return Ok(layout.clone()),
            Tiler::ByMode(tilers) => tilers,
        };
        let Some((met, others)) = layout.modes().split_at_checked(tilers.len()) else {
            return Err(Error::refused(
                "tiling",
                layout,
                format!("the tiler {self} has more modes than the layout"),
            ));
        };
        let mut modes = Vec::with_capacity(layout.rank());
        for (tiler, mode) in tilers.iter().zip(met) {
            modes.push(tiler.apply(mode, keeps_others, operation)?);
        }
        modes.extend_from_slice(if keeps_others { others } else { &[] });
        Layout::tuple(modes)
    }

    /// Gathers the tiles of a logical divide or product in one layout, and the repeats in another.
    fn unzip(&self, logical: Layout) -> Result<[Layout; 2], Error> {
        let Tiler::ByMode(tilers) = self else {
            return logical.into_modes().try_into().map_err(|_| Error::KeptModeNotAPair);
        };
        let mut modes = logical.into_modes().into_iter();
        let (mut tiles, mut rests) =
            (Vec::with_capacity(tilers.len()), Vec::with_capacity(modes.len()));
        for (tiler, mode) in tilers.iter().zip(&mut modes) {
            let [tile, rest] = tiler.unzip(mode)?;
            tiles.push(tile);
            rests.push(rest);
        }
        rests.extend(modes);
        Ok([Layout::tuple(tiles)?, Layout::tuple(rests)?])
    }

    pub(super) fn group(&self, logical: Layout, grouping: Grouping) -> Result<Layout, Error> {
        if grouping == Grouping::Logical {
            return Ok(logical);
        }
        let mut modes = Vec::with_capacity(4);
        for (part, is_spread) in self
            .unzip(logical)?
            .into_iter()
            .zip([grouping == Grouping::Flat, grouping != Grouping::Zipped])
        {
            if is_spread && part.rank() > 1 {
                modes.extend(part.into_modes())
            } else {
                modes.push(part)
            }
        }
        Layout::tuple(modes)
    }
}

impl From<Layout> for Tiler {
    fn from(layout: Layout) -> Self {
        Tiler::Whole(layout)
    }
}

impl fmt::Display for Tiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Tiler::Whole(layout) => layout.fmt(f),
            Tiler::ByMode(tilers) => {
                write!(f, "({})", tilers.iter().map(Tiler::to_string).collect::<Vec<_>>().join(","))
            }
            Tiler::Keep => f.write_str("_"),
        }
    }
}

/// One mode's divide or product, as it was worked out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Working<'a> {
    /// The mode.
    pub layout: &'a Layout,
    /// Its tiler.
    pub tiler: &'a Layout,
    /// What the complement had to cover.
    pub cover: i64,
    /// Of the tiler in a divide, and of the mode in a product.
    pub complement: &'a Layout,
    /// The tile and its repeats.
    pub result: &'a Layout,
}

impl Layout {
    /// [`compose`](Self::compose), mode by mode. As in CuTe, modes past the tiler's are dropped.
    pub fn compose_by(&self, tiler: &Tiler) -> Result<Layout, Error> {
        tiler.apply(self, false, &mut Layout::compose)
    }

    /// Cuts the layout into tiles. A tiler that does not divide it rounds up.
    ///
    /// Law: `A o (B, complement(B, size A))`, which covers every index of A.
    pub fn divide(&self, tiler: &Tiler, grouping: Grouping) -> Result<Layout, Error> {
        self.divide_showing(tiler, grouping, |_| ())
    }

    /// [`divide`](Self::divide), passing the working of each mode to `show`.
    pub(crate) fn divide_showing(
        &self,
        tiler: &Tiler,
        grouping: Grouping,
        mut show: impl FnMut(Working<'_>),
    ) -> Result<Layout, Error> {
        let logical = tiler.apply(self, true, &mut |layout, tiler| {
            let both = Layout::tuple(vec![tiler.clone(), tiler.exact_complement(layout.size())?])?;
            let result = layout.compose(&both)?;
            show(Working {
                layout,
                tiler,
                cover: layout.size(),
                complement: &both.modes()[1],
                result: &result,
            });
            Ok(result)
        })?;
        tiler.group(logical, grouping)
    }

    /// Repeats the layout in the pattern of the tiler.
    ///
    /// Law: `(A, complement(A, size A · cosize B) o B)`, in which different copies share no offset.
    pub fn product(&self, tiler: &Tiler, grouping: Grouping) -> Result<Layout, Error> {
        self.product_showing(tiler, grouping, |_| ())
    }

    /// [`product`](Self::product), passing the working of each mode to `show`.
    pub(crate) fn product_showing(
        &self,
        tiler: &Tiler,
        grouping: Grouping,
        mut show: impl FnMut(Working<'_>),
    ) -> Result<Layout, Error> {
        let logical =
            tiler.apply(self, true, &mut |layout, tiler| layout.repeated(tiler, &mut show))?;
        tiler.group(logical, grouping)
    }

    fn repeated(&self, tiler: &Layout, mut show: impl FnMut(Working<'_>)) -> Result<Layout, Error> {
        let cover = in_range(i128::from(self.size()) * i128::from(tiler.cosize()))?;
        let complement = self.complement(cover)?;
        // Padding can leave the complement short. It then runs on along its last mode, which keeps
        // the copies apart only if that steps past the whole layout.
        if complement.size() < tiler.cosize() && complement.at(complement.size()) < self.cosize() {
            let reason = format!(
                "it has so much padding that its complement, {complement}, would lay the copies over each other"
            );
            return Err(Error::refused("a product", self, reason));
        }
        let result = Layout::tuple(vec![self.clone(), complement.compose(tiler)?])?;
        show(Working { layout: self, tiler, cover, complement: &complement, result: &result });
        Ok(result)
    }

    /// Law: the logical product, with each mode `(A's, the repeats')`, so that blocks stay whole.
    pub fn blocked_product(&self, pattern: &Layout) -> Result<Layout, Error> {
        self.interleave(pattern, false, |_| ())
    }

    /// Law: the logical product, with each mode `(the repeats', A's)`, so that blocks are dealt out.
    pub fn raked_product(&self, pattern: &Layout) -> Result<Layout, Error> {
        self.interleave(pattern, true, |_| ())
    }

    /// The raked or blocked product, passing its working to `show`.
    pub(crate) fn interleave(
        &self,
        pattern: &Layout,
        is_raked: bool,
        show: impl FnMut(Working<'_>),
    ) -> Result<Layout, Error> {
        let rank = self.rank().max(pattern.rank());
        let (block, pattern) = (self.padded(rank)?, pattern.padded(rank)?);
        let is_whole = block.as_leaf().is_some() || pattern.as_leaf().is_some();
        let [block, repeats] = Tiler::Keep.unzip(block.repeated(&pattern, show)?)?;
        let repeats = if is_whole { vec![repeats] } else { repeats.into_modes() };
        let pair = |(block, repeats)| {
            Layout::tuple(if is_raked { vec![repeats, block] } else { vec![block, repeats] })
        };
        Layout::tuple(
            block.into_modes().into_iter().zip(repeats).map(pair).collect::<Result<_, _>>()?,
        )
    }

    /// Law: the layout repeated by [`blocked_product`](Self::blocked_product) until it fills `shape`,
    /// the repeats running in `order`, or first mode fastest.
    pub fn tile_to_shape(
        &self,
        shape: &IntTuple,
        order: Option<&IntTuple>,
    ) -> Result<Layout, Error> {
        let target = Layout::compact(shape)?;
        if target.rank() < self.rank() {
            return Err(Error::refused(
                "tile_to_shape",
                self,
                format!("the shape {shape} has fewer modes than the layout"),
            ));
        }
        let sizes = self.modes().iter().map(Layout::size).chain(std::iter::repeat(1));
        let repeats: IntTuple = target
            .modes()
            .iter()
            .zip(sizes)
            .map(|(target, size)| ceil_div(target.size(), size))
            .collect();
        self.blocked_product(
            &order.map_or_else(
                || Layout::compact(&repeats),
                |order| Layout::ordered(&repeats, order),
            )?,
        )
    }
}
