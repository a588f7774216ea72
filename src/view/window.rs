use std::ops::Range;
use std::str::FromStr;

use super::Error;
use crate::layout::index::{as_plane, from_plane};
use crate::layout::{Chain, ceil_div};

/// Some rows and columns of a grid. Either range may pass the grid's end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    /// The rows.
    pub rows: Range<i64>,
    /// The columns, counted in cells.
    pub columns: Range<i64>,
    /// The coordinates on the axes past the second, for as many of them as are restricted.
    pub panels: Vec<Range<i64>>,
    /// Whether only `rows` was written. On a layout of one axis, it then picks along that axis.
    pub is_one_range: bool,
}

/// The whole grid.
impl Default for Window {
    fn default() -> Self {
        Self { rows: 0..i64::MAX, columns: 0..i64::MAX, panels: Vec::new(), is_one_range: false }
    }
}

impl Window {
    /// Whether it picks a part, rather than being the default.
    pub(crate) fn is_given(&self) -> bool {
        *self != Self::default()
    }

    /// As it applies to the coordinates of `chain`, which at rank 1 are the columns of one row.
    pub(crate) fn on(&self, chain: &Chain) -> Self {
        self.at_rank(chain.rank())
    }

    pub(crate) fn at_rank(&self, rank: usize) -> Self {
        match rank {
            1 if self.is_one_range => Self { columns: self.rows.clone(), ..Self::default() },
            _ => self.clone(),
        }
    }

    /// The coordinates that it covers on each axis of `chain`, if a cell is `vector` columns.
    pub(crate) fn coordinates(&self, chain: &Chain, vector: i64) -> Result<Vec<Range<i64>>, Error> {
        let ([height, width], panels) = as_plane(chain.extent(), 1);
        let Self { rows, columns, panels, .. } =
            self.on(chain).within(height, ceil_div(width, vector), panels)?;
        let columns = columns.start * vector..width.min(columns.end.saturating_mul(vector));
        Ok(from_plane(chain.rank(), [rows, columns], panels).collect())
    }

    /// The part that lies in a grid of this size, which must not be empty.
    pub(crate) fn within(&self, rows: i64, columns: i64, panels: &[i64]) -> Result<Self, Error> {
        if self.panels.len() > panels.len() {
            return Err(Error::WindowRank { given: 2 + self.panels.len(), most: 2 + panels.len() });
        }
        let clip = |axis, range: &Range<i64>, count: i64| match range.start..range.end.min(count) {
            clipped if clipped.start >= 0 && !clipped.is_empty() => Ok(clipped),
            _ => Err(Error::WindowOutside { axis, start: range.start, last: count - 1 }),
        };
        let panel = |(axis, &count)| {
            clip("panel", self.panels.get::<usize>(axis).unwrap_or(&(0..count)), count)
        };
        Ok(Self {
            rows: clip("row", &self.rows, rows)?,
            columns: clip("column", &self.columns, columns)?,
            panels: panels.iter().enumerate().map(panel).collect::<Result<_, _>>()?,
            is_one_range: false,
        })
    }
}

/// `0..15,0..63`, ends included. An end may be left open, `3` is `3..3`, and columns are optional.
impl FromStr for Window {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let end = |text: &str, open: i64| match text.trim() {
            "" => Some(open),
            text => text.parse().ok().filter(|&number| number >= 0),
        };
        let range = |text: &str| {
            let (first, last) =
                text.split_once("..").or((!text.trim().is_empty()).then_some((text, text)))?;
            let (first, last) = (end(first, 0)?, end(last, i64::MAX)?);
            (first <= last).then(|| first..last.saturating_add(1))
        };
        let window = |text: &str| {
            let mut ranges = text.split(',').map(range).collect::<Option<Vec<_>>>()?.into_iter();
            Some(Self {
                is_one_range: ranges.len() == 1,
                rows: ranges.next()?,
                columns: ranges.next().unwrap_or(0..i64::MAX),
                panels: ranges.collect(),
            })
        };
        window(text).ok_or(Error::NotAWindow)
    }
}
