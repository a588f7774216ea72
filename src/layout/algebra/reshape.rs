//! The same modes, joined, regrouped, reordered or sliced.

use std::borrow::Cow;

use crate::layout::{Error, IntTuple, Layout, Mode, in_range};

/// Where a leaf comes in an order, if anywhere, and which part of the shape it belongs to.
type Rank = (Option<i64>, usize);

/// A place in a layout, which may leave some modes open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Coordinate {
    /// An index into a mode, however that is nested.
    At(i64),
    /// `_`: all of a mode.
    All,
    /// One coordinate for each mode.
    ByMode(Vec<Coordinate>),
}

impl Coordinate {
    /// Whether some index passes the size of its mode of `layout`.
    pub(crate) fn is_outside(&self, layout: &Layout) -> bool {
        match self {
            Coordinate::At(index) => *index >= layout.size(),
            Coordinate::All => false,
            Coordinate::ByMode(parts) => {
                parts.iter().zip(layout.modes()).any(|(part, mode)| part.is_outside(mode))
            }
        }
    }
}

impl Layout {
    pub(super) fn coalesced(modes: Vec<Mode>) -> Result<Layout, Error> {
        Layout::flat(&Mode::coalesce(modes))
    }

    /// Law: the same function, in the fewest modes.
    pub fn coalesce(&self) -> Result<Layout, Error> {
        Layout::coalesced(self.leaves())
    }

    /// [`coalesce`](Self::coalesce) within each mode that is an integer in `profile`.
    pub fn coalesce_by(&self, profile: &IntTuple) -> Result<Layout, Error> {
        let IntTuple::Tuple(parts) = profile else { return self.coalesce() };
        if parts.len() > self.rank() {
            return Err(Error::refused(
                "coalesce",
                self,
                format!("the profile {profile} has more modes than the layout"),
            ));
        }
        let mode = |(k, mode): (usize, &Layout)| {
            parts.get(k).map_or_else(|| Ok(mode.clone()), |part| mode.coalesce_by(part))
        };
        Layout::tuple(self.modes().iter().enumerate().map(mode).collect::<Result<_, _>>()?)
    }

    /// Law: the same function and the same modes, with no nesting.
    pub fn flatten(&self) -> Result<Layout, Error> {
        match Layout::flat(&self.leaves())? {
            leaf if leaf.as_leaf().is_some() && self.as_leaf().is_none() => {
                Layout::tuple(vec![leaf])
            }
            flat => Ok(flat),
        }
    }

    /// Law: the same set of offsets, without stride-0 modes, coalesced.
    pub fn filter(&self) -> Result<Layout, Error> {
        let mut modes = self.leaves();
        modes.retain(|mode| mode.stride != 0);
        Layout::coalesced(modes)
    }

    /// With `1:0` modes added up to `rank`.
    pub(crate) fn padded(&self, rank: usize) -> Result<Cow<'_, Layout>, Error> {
        if rank <= self.rank() {
            return Ok(Cow::Borrowed(self));
        }
        let mut modes = self.modes().to_vec();
        modes.resize(rank, Layout::leaf(1, 0)?);
        Layout::tuple(modes).map(Cow::Owned)
    }

    /// `shape` with no gaps, its parts running fastest to slowest in the rising order of `order`.
    /// Law: it takes each offset below its size once.
    ///
    /// CuTe gives parts of equal order the same stride, which breaks the law, so they are refused.
    pub fn ordered(shape: &IntTuple, order: &IntTuple) -> Result<Layout, Error> {
        /// For each leaf, its number in `order` and the first leaf that this number stands for.
        fn ranks(shape: &IntTuple, order: &IntTuple, found: &mut Vec<Rank>) -> Option<()> {
            match order {
                &IntTuple::Int(rank) => {
                    found.extend(vec![(Some(rank), found.len()); shape.leaves().len()]);
                }
                IntTuple::Tuple(orders) if orders.len() == shape.items().len() => {
                    shape
                        .items()
                        .iter()
                        .zip(orders)
                        .try_for_each(|(shape, order)| ranks(shape, order, found))?;
                }
                IntTuple::Tuple(_) => return None,
            }
            Some(())
        }
        let mut found = Vec::new();
        ranks(shape, order, &mut found)
            .ok_or_else(|| Error::OrderMismatch { shape: shape.clone(), order: order.clone() })?;
        Layout::compact(shape)?.packed_by(found)
    }

    /// Law: the same shape with no gaps, its strides in the same order. Stride-0 modes stay so.
    pub fn like(&self) -> Result<Layout, Error> {
        let ranks = self.leaves().into_iter().map(|mode| (mode.stride != 0).then_some(mode.stride));
        self.packed_by(ranks.zip(0..).collect())
    }

    /// The same shape, with compact strides given to the leaves that have a rank, by rising rank.
    pub(super) fn packed_by(&self, ranks: Vec<Rank>) -> Result<Layout, Error> {
        let mut leaves = self.leaves();
        let mut ranked: Vec<_> = ranks.into_iter().zip(0..).collect();
        ranked.sort_unstable();
        let (mut stride, mut last) = (1, (None, 0));
        for (rank @ (number, part), k) in ranked {
            let Mode { size, .. } = leaves[k];
            leaves[k].stride = 0;
            if let Some(number) = number.filter(|_| size > 1) {
                if last.0 == Some(number) && last.1 != part {
                    return Err(Error::TiedOrder(number));
                }
                (leaves[k].stride, stride, last) = (stride, stride * size, rank);
            }
        }
        self.with_leaves(&mut leaves.into_iter())
    }

    /// The modes that `coordinate` leaves open, if any, and the offset of the rest.
    ///
    /// Law: `self(coordinate with c in its open places) = offset + open(c)`.
    pub fn slice(&self, coordinate: &Coordinate) -> Result<(Option<Layout>, i64), Error> {
        fn walk(
            layout: &Layout,
            coordinate: &Coordinate,
            open: &mut Vec<Layout>,
        ) -> Result<i64, Error> {
            match coordinate {
                Coordinate::At(index @ 0..) => {
                    in_range(super::compose::Outer::of(layout).at(*index))
                }
                Coordinate::At(index) => {
                    Err(Error::NegativeIndex { layout: layout.clone(), index: *index })
                }
                Coordinate::All => {
                    open.push(layout.clone());
                    Ok(0)
                }
                Coordinate::ByMode(parts) if parts.len() == layout.rank() => {
                    let mut pairs = layout.modes().iter().zip(parts);
                    pairs.try_fold(0, |sum, (mode, part)| {
                        in_range((sum + walk(mode, part, open)?).into())
                    })
                }
                Coordinate::ByMode(parts) => {
                    Err(Error::WrongRank { expected: layout.rank(), given: parts.len() })
                }
            }
        }
        let mut open = Vec::new();
        let offset = walk(self, coordinate, &mut open)?;
        let open =
            if *coordinate == Coordinate::All { open.pop() } else { Layout::tuple(open).ok() };
        Ok((open, offset))
    }
}
