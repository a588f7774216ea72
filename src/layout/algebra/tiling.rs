//! Which tile of a divide each of its coordinates is in.

use super::{Grouping, Tiler};
use crate::layout::{Error, IntTuple, Layout, Mode};

/// What a divide did, told by the coordinates of its result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tiling {
    tiles: Layout,
    /// For each mode that was rounded up: to its index in that mode, and the mode's true size.
    rounded: Vec<(Layout, i64)>,
}

impl Tiling {
    /// Of `layout.divide(tiler, grouping)`.
    pub fn of(layout: &Layout, tiler: &Tiler, grouping: Grouping) -> Result<Self, Error> {
        let still = |layout: &Layout| {
            layout.with_leaves(
                &mut layout.leaves().into_iter().map(|mode| Mode { stride: 0, ..mode }),
            )
        };
        // The same divide, with each mode's (tile, rest) replaced by `part`.
        let divided = |part: &mut dyn FnMut(i64, Layout) -> Result<Layout, Error>| {
            let logical = tiler.apply(&still(layout)?, true, &mut |mode, tiler| {
                part(
                    mode.size(),
                    Layout::tuple(vec![tiler.clone(), tiler.exact_complement(mode.size())?])?,
                )
            })?;
            tiler.group(logical, grouping)
        };
        let (mut sizes, mut before) = (Vec::new(), 1);
        let tiles = divided(&mut |size, both| {
            let rest = Layout::compact(&[IntTuple::Int(before), both.modes()[1].shape()].into())?;
            before = rest.size();
            sizes.push((size, both.cosize() > size));
            Layout::tuple(vec![still(&both.modes()[0])?, rest.modes()[1].clone()])
        })?;
        let mut rounded = Vec::new();
        for (wanted, &(size, _)) in
            sizes.iter().enumerate().filter(|(_, (_, is_rounded))| *is_rounded)
        {
            let mut modes = 0..;
            rounded.push((
                divided(&mut |_, both| {
                    if modes.next() == Some(wanted) { Ok(both) } else { still(&both) }
                })?,
                size,
            ));
        }
        Ok(Self { tiles, rounded })
    }

    /// The number of the tile, first mode fastest.
    pub fn tile(&self, coordinate: &[i64]) -> i64 {
        at(&self.tiles, coordinate)
    }

    /// Whether the coordinate lies past the end of the layout that was divided.
    pub fn overhangs(&self, coordinate: &[i64]) -> bool {
        self.rounded.iter().any(|(index, size)| at(index, coordinate) >= *size)
    }
}

fn at(layout: &Layout, coordinate: &[i64]) -> i64 {
    layout.modes().iter().zip(coordinate).map(|(mode, &place)| mode.at(place)).sum()
}
