//! Between a coordinate and a single number, and between a coordinate and a row and a column.
//!
//! An *index* counts with the first axis fastest, as CuTe does. A *place* counts with the last axis
//! fastest, which is the order in which cells are drawn.

use std::ops::Range;

use super::Chain;

/// The index of `coordinate` in `extent`.
pub(crate) fn index_of(coordinate: &[i64], extent: &[i64]) -> i64 {
    coordinate.iter().zip(extent).rfold(0, |index, (at, size)| index * size + at)
}

/// The coordinate in `extent` that has this index.
pub(crate) fn coordinate_of(index: i64, extent: &[i64]) -> impl Iterator<Item = i64> {
    extent.iter().scan(index, |rest, size| {
        let at = *rest % size;
        *rest /= size;
        Some(at)
    })
}

/// The place of `coordinate` in `extent`.
pub(crate) fn place_of(coordinate: impl IntoIterator<Item = i64>, extent: &[i64]) -> i64 {
    coordinate.into_iter().zip(extent).fold(0, |place, (at, size)| place * size + at)
}

/// The coordinate that has this place among those in `ranges`.
pub(crate) fn coordinate_within(
    ranges: &[Range<i64>],
    mut place: i64,
) -> impl Iterator<Item = i64> {
    (1..).zip(ranges).map(move |(next, range)| {
        let weight: i64 = ranges[next..].iter().map(|later| later.end - later.start).product();
        let at = range.start + place / weight;
        place %= weight;
        at
    })
}

/// Something for each axis, as that of the rows, that of the columns, and the rest. A single axis
/// is the columns of one row, for which `one_row` stands.
pub(crate) fn as_plane<T: Clone>(axes: &[T], one_row: T) -> ([T; 2], &[T]) {
    match axes {
        [rows, columns, panels @ ..] => ([rows.clone(), columns.clone()], panels),
        _ => ([one_row, axes[0].clone()], &[]),
    }
}

/// The inverse of [`as_plane`], for `rank` axes.
pub(crate) fn from_plane<T>(
    rank: usize,
    [rows, columns]: [T; 2],
    panels: impl IntoIterator<Item = T>,
) -> impl Iterator<Item = T> {
    (rank > 1).then_some(rows).into_iter().chain([columns]).chain(panels)
}

impl Chain {
    /// The coordinate that has this place.
    pub(crate) fn coordinate_at(&self, place: i64) -> Vec<i64> {
        coordinate_within(&self.ranges(), place).collect()
    }

    /// The coordinate in `other` that has the same index as `coordinate` here.
    pub(crate) fn same_index(&self, coordinate: &[i64], other: &Chain) -> Vec<i64> {
        coordinate_of(index_of(coordinate, self.extent()), other.extent()).collect()
    }
}
