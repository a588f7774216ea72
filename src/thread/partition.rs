//! One thread's or one block's part of a layout. Its offset stays inside any swizzle.

use super::Error;
use super::operand::index_of_thread;
use crate::layout::index::coordinate_of;
use crate::layout::{Chain, Coordinate, Grouping, Layout, Tiler};

/// Rearranges the innermost layout of `chain`, and slices that at the coordinate given with it.
pub(super) fn part(
    chain: &Chain,
    arrange: impl FnOnce(&Layout) -> Result<(Layout, Coordinate), Error>,
) -> Result<Chain, Error> {
    let whole = chain.uncropped()?;
    let (arranged, coordinate) = arrange(whole.inner())?;
    if coordinate.is_outside(&arranged) {
        return Err(Error::Misfit(format!(
            "the coordinate lies outside the tiles, which are {}",
            arranged.shape()
        )));
    }
    Ok(whole.over_slice(arranged.slice(&coordinate)?)?)
}

/// `_` for each mode of `layout`, so that they come out as modes of their own.
pub(super) fn spread(layout: &Layout) -> Coordinate {
    if layout.rank() == 1 {
        Coordinate::All
    } else {
        Coordinate::ByMode(vec![Coordinate::All; layout.rank()])
    }
}

/// The tile at `coordinate`, of those that `tiler` cuts `chain` into. Modes that the coordinate
/// leaves open, or out, follow the tile's.
pub fn local_tile(
    chain: &Chain,
    tiler: &Tiler,
    mut coordinate: Coordinate,
) -> Result<Chain, Error> {
    part(chain, |layout| {
        let tiled = layout.divide(tiler, Grouping::Zipped)?;
        if let Coordinate::ByMode(parts) = &mut coordinate {
            parts.resize(parts.len().max(tiled.modes()[1].rank()), Coordinate::All);
        }
        let within = spread(&tiled.modes()[0]);
        Ok((tiled, Coordinate::ByMode(vec![within, coordinate])))
    })
}

/// The elements of `thread`, when the `modes` of `threads` are repeated over `chain`.
pub fn local_partition(
    chain: &Chain,
    threads: &Layout,
    thread: i64,
    modes: &[usize],
) -> Result<Chain, Error> {
    let sizes: Vec<_> = threads.modes().iter().map(Layout::size).collect();
    let places: Vec<_> = coordinate_of(index_of_thread(threads, thread)?, &sizes).collect();
    let picked = |numbers: &[i64]| {
        modes.iter().filter_map(|&mode| numbers.get(mode).copied()).collect::<Vec<_>>()
    };
    part(chain, |layout| {
        let tiled =
            layout.divide(&Tiler::of_shape(&picked(&sizes)[..].into())?, Grouping::Zipped)?;
        let own = Coordinate::ByMode(picked(&places).into_iter().map(Coordinate::At).collect());
        let repeats = spread(&tiled.modes()[1]);
        Ok((tiled, Coordinate::ByMode(vec![own, repeats])))
    })
}

/// What [`local_partition`] gives each thread, over a tile of `extent`.
///
/// Law: thread t's values lie where its part of the compact layout does.
pub(crate) fn raked(
    extent: &[i64],
    threads: &Layout,
    modes: &[usize],
) -> Result<super::Operand, Error> {
    let sizes: Vec<_> =
        modes.iter().filter_map(|&mode| threads.modes().get(mode)).map(Layout::size).collect();
    let order = threads.right_inverse()?;
    if order.size() != threads.size() {
        return Err(Error::Misfit(format!(
            "{threads} must number its threads from 0 without gaps"
        )));
    }
    // Threads that overhang the tile are left out where the access is walked.
    let whole = |(axis, &size): (usize, &i64)| {
        sizes.get(axis).map_or(size, |&unit| crate::layout::ceil_div(size, unit) * unit)
    };
    let shape: Vec<_> = extent.iter().enumerate().map(whole).collect();
    let tiled = Layout::compact(&shape[..].into())?
        .divide(&Tiler::of_shape(&sizes[..].into())?, Grouping::Zipped)?;
    let start = |(mode, own): (usize, &Layout)| match modes.iter().position(|&kept| kept == mode) {
        Some(axis) => Ok(tiled.modes()[0].modes()[axis].clone()),
        None => Layout::leaf(own.size(), 0),
    };
    let starts =
        Layout::tuple(threads.modes().iter().enumerate().map(start).collect::<Result<_, _>>()?)?;
    let by_thread = starts.compose(&Layout::tuple(vec![order])?)?.coalesce()?;
    super::Operand::new(Layout::tuple(vec![by_thread, tiled.modes()[1].clone()])?, shape)
}
