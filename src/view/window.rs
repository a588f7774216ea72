use std::ffi::OsStr;
use std::ops::Range;

use super::Error;
use crate::command_line::Value;

/// Some rows and columns of a grid. Either range may pass the grid's end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    /// The rows.
    pub rows: Range<i64>,
    /// The columns, counted in cells.
    pub columns: Range<i64>,
    /// The coordinates on the axes past the second, for as many of them as are restricted.
    pub panels: Vec<Range<i64>>,
}

/// The whole grid.
impl Default for Window {
    fn default() -> Self {
        Self { rows: 0..i64::MAX, columns: 0..i64::MAX, panels: Vec::new() }
    }
}

impl Window {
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
        })
    }
}

/// `0..15,0..63`, ends included. An end may be left open, `3` is `3..3`, and columns are optional.
impl Value for Window {
    fn placeholder() -> String {
        "A..B,C..D".into()
    }

    fn parse(text: &OsStr) -> Result<Self, String> {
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
                rows: ranges.next()?,
                columns: ranges.next().unwrap_or(0..i64::MAX),
                panels: ranges.collect(),
            })
        };
        let expected = "expected rows and columns as FIRST..LAST,FIRST..LAST, counting up from 0";
        text.to_str().and_then(window).ok_or_else(|| expected.into())
    }
}
