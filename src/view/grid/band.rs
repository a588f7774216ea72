//! A part of a grid, made when it is needed.

use std::ops::Range;

use crate::layout::Field;

/// The memory behind a [`Band`], kept so that the next one needs no allocation.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    pub(super) values: Vec<i64>,
    pub(super) others: Vec<u32>,
}

/// Whole rows of a grid, or a stretch of one very long row.
#[derive(Clone, Debug)]
pub(crate) struct Band<'a> {
    pub slots: Cell<'a>,
    /// The slots in each row but perhaps the last.
    pub row_len: usize,
    /// The panel of its first row, and that row's number in the panel.
    pub panel: i64,
    pub row: i64,
    /// The column of each row's first cell.
    pub column: i64,
    /// Whether it holds the start of its rows, and their end.
    pub starts: bool,
    pub ends: bool,
    /// The rows drawn of each panel.
    pub(super) window: Range<i64>,
}

impl<'a> Band<'a> {
    /// Whether its first row is the first drawn of a panel.
    pub fn opens_panel(&self) -> bool {
        self.row == self.window.start
    }

    /// Each row, as a band of its own.
    pub fn rows(&self) -> impl Iterator<Item = Band<'a>> {
        let mut next = self.clone();
        self.slots.cells(self.row_len).map(move |slots| {
            let row = Band { slots, ..next.clone() };
            next.row += 1;
            if next.row == next.window.end {
                (next.panel, next.row) = (next.panel + 1, next.window.start);
            }
            row
        })
    }
}

/// Consecutive slots.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell<'a> {
    /// Each slot's value, which the grid's label explains. A negative one is an unused slot.
    pub values: &'a [i64],
    /// How many more elements each slot holds. Empty if there are no collisions.
    pub others: &'a [u32],
}

impl<'a> Cell<'a> {
    /// Cut into cells of `vector` slots. The last may be short.
    #[inline(always)]
    pub fn cells(self, vector: usize) -> impl Iterator<Item = Cell<'a>> {
        let mut others = self.others.chunks(vector);
        self.values
            .chunks(vector)
            .map(move |values| Cell { values, others: others.next().unwrap_or_default() })
    }

    #[inline(always)]
    pub fn is_unused(self) -> bool {
        self.values.iter().all(|&value| value < 0)
    }

    /// Which of a label's `fields` counts up by one from slot to slot, if one does while the others
    /// stay the same and no slot is shared.
    #[inline(always)]
    pub fn run(self, mut fields: impl Iterator<Item = Field>) -> Option<usize> {
        let [first @ (0..), second, ..] = *self.values else { return None };
        let (step, len) = (second.wrapping_sub(first), self.values.len() as i64);
        let part = fields
            .position(|field| step == 1 << field.shift && field.of(first) + len <= field.extent)?;
        // Gathering the differences without a branch lets the loop vectorize.
        let pairs = self.values.iter().zip(&self.values[1..]);
        let faults =
            pairs.fold(0, |faults, (before, after)| faults | (after.wrapping_sub(*before) ^ step));
        (faults == 0 && self.others.iter().all(|&others| others == 0)).then_some(part)
    }
}
