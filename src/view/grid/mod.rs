//! Slots cut into cells, rows and panels.

mod band;
pub(crate) mod buffer;
pub(crate) mod cell_text;
mod label;
mod logical;
mod memory;
mod spelt;

use std::convert::identity;
use std::fmt;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicI64, Ordering};

use rayon::prelude::*;

pub(crate) use band::{Band, Cell, Scratch};
pub(crate) use label::{Label, LabelPart};
pub(super) use logical::block;

use super::{Content, Error, MAX_SLOTS, Slot, Window};
use crate::layout::{Collisions, Slots, ceil_div};

/// The slots in a band: enough to make a task's overhead vanish, and few enough to stay in cache.
const BAND: i64 = 1 << 14;

/// What stands round the cells.
#[derive(Clone, Debug)]
pub(crate) enum Frame {
    /// Bars between cells, and a gap after every `group` rows.
    Bars { group: i64 },
    /// A box round each cell, numbered rows and columns, and a panel for each coordinate of `panels`.
    /// Nested modes cut the rows and the columns into `blocks` of so many coordinates.
    Boxes { title: String, panels: Vec<Range<i64>>, blocks: [i64; 2] },
}

/// Where the drawn slots lie in a sequence of them.
#[derive(Clone, Debug)]
struct Cut {
    /// The length of the sequence. The last row may be short.
    len: i64,
    row_len: i64,
    panel_rows: i64,
    vector: i64,
    window: Window,
}

impl Cut {
    pub fn new(
        len: i64,
        row_len: i64,
        panel_rows: i64,
        vector: i64,
        window: &Window,
    ) -> Result<Self, Error> {
        let mut window = window.within(panel_rows, ceil_div(row_len, vector), &[])?;
        // A short last row may end before the window begins.
        if (panel_rows - 1) * row_len + window.columns.start * vector >= len {
            window = window.within(panel_rows - 1, window.columns.end, &[])?;
        }
        let cut = Self { len, row_len, panel_rows, vector, window };
        if cut.drawn() > MAX_SLOTS { Err(Error::TooLarge(cut.drawn())) } else { Ok(cut) }
    }

    fn drawn(&self) -> i64 {
        self.len.min(self.lines() * self.width(&self.window.columns))
    }

    /// From the first slot drawn to the last.
    pub fn reach(&self) -> Range<i64> {
        let Window { columns, .. } = &self.window;
        self.slots(0, columns).start..self.slots(self.lines() - 1, columns).end
    }

    fn window_rows(&self) -> i64 {
        self.window.rows.end - self.window.rows.start
    }

    /// The rows drawn, in all panels together.
    fn lines(&self) -> i64 {
        ceil_div(ceil_div(self.len, self.row_len), self.panel_rows) * self.window_rows()
    }

    /// The panel and the row of a line.
    fn place(&self, line: i64) -> (i64, i64) {
        (line / self.window_rows(), self.window.rows.start + line % self.window_rows())
    }

    /// The slots that `columns` cover in a full row.
    fn width(&self, columns: &Range<i64>) -> i64 {
        self.row_len.min(columns.end * self.vector) - columns.start * self.vector
    }

    fn slots(&self, line: i64, columns: &Range<i64>) -> Range<i64> {
        let (panel, row) = self.place(line);
        let start = (panel * self.panel_rows + row) * self.row_len + columns.start * self.vector;
        start.min(self.len)..(start + self.width(columns)).min(self.len)
    }

    /// The slots of one cell, if it is drawn.
    fn cell(&self, panel: usize, row: usize, column: usize) -> Option<Range<i64>> {
        let below = |place: usize, end: i64| i64::try_from(place).ok().filter(|&place| place < end);
        let (rows, columns) = (self.window_rows(), &self.window.columns);
        let line = below(panel, self.lines() / rows)? * rows + below(row, rows)?;
        let column = columns.start + below(column, columns.end - columns.start)?;
        Some(self.slots(line, &(column..column + 1))).filter(|slots| !slots.is_empty())
    }

    /// Whether each row is drawn whole, so that a band is one stretch of slots.
    pub fn is_unbroken(&self) -> bool {
        self.width(&self.window.columns) == self.row_len
    }

    fn bands_per_row(&self) -> i64 {
        ceil_div(self.window.columns.end - self.window.columns.start, self.band_shape().1)
    }

    pub fn bands(&self) -> i64 {
        ceil_div(self.lines(), self.band_shape().0) * self.bands_per_row()
    }

    /// The most rows, and the most columns, in a band.
    fn band_shape(&self) -> (i64, i64) {
        let columns = &self.window.columns;
        match self.width(columns) {
            width @ ..=BAND => (BAND / width, columns.end - columns.start),
            _ => (1, (BAND / self.vector).max(1)),
        }
    }
}

/// A layout as rows of cells. It makes bands of them on demand and is never stored whole.
pub struct Grid {
    cut: Cut,
    pub(crate) label: Label,
    pub(crate) frame: Frame,
    /// Those in each band that has been made. It is empty if there can be none.
    collisions: Vec<OnceLock<Collisions>>,
    /// Whether every cell is known to be a run, without looking.
    is_all_runs: bool,
    /// Fills in the slots that start at a place in the sequence.
    source: Box<dyn Fn(i64, Slots<'_>) + Send + Sync>,
    /// The band that was last made.
    latest: AtomicI64,
}

impl Grid {
    /// What one cell stands for, if there is such a cell. Each number counts from the first that is
    /// drawn, and only a logical view of more than two axes has more than one panel.
    pub fn cell(&self, panel: usize, row: usize, column: usize) -> Option<Content> {
        let slots = self.cut.cell(panel, row, column)?;
        let mut firsts = vec![0; (slots.end - slots.start) as usize];
        let mut others = vec![0; if self.collisions.is_empty() { 0 } else { firsts.len() }];
        (self.source)(slots.start, Slots { firsts: &mut firsts, others: &mut others });
        let slot = |(index, &value): (usize, &i64)| Slot {
            coordinate: (value >= 0).then(|| self.label.numbers(value).collect()),
            others: others.get(index).copied().unwrap_or(0),
        };
        Some(match self.frame {
            Frame::Bars { .. } => Content::Slots(firsts.iter().enumerate().map(slot).collect()),
            Frame::Boxes { .. } => {
                Content::Offsets(firsts.iter().flat_map(|&it| self.label.numbers(it)).collect())
            }
        })
    }

    /// The collisions in the slots drawn. Only the memory view of strides that overlap has any, and
    /// counting them then takes a pass over whatever part of the grid has not been drawn.
    pub fn collisions(&self) -> Collisions {
        let count = |scratch: &mut Scratch, index: usize| match self.collisions[index].get() {
            Some(&known) => known,
            None => Collisions::among(self.band(index as i64, scratch).slots.others),
        };
        match self.collisions.len() {
            0 => Collisions::default(),
            1 => count(&mut Scratch::default(), 0),
            bands => (0..bands).into_par_iter().map_init(Scratch::default, count).sum(),
        }
    }

    /// How far the current pass over the grid has come, from 0 to 1.
    pub(crate) fn progress(&self) -> f64 {
        self.latest.load(Ordering::Relaxed) as f64 / self.bands() as f64
    }

    pub(crate) fn vector(&self) -> usize {
        self.cut.vector as usize
    }

    pub(crate) fn window(&self) -> &Window {
        &self.cut.window
    }

    /// How many slots are drawn, at most.
    pub(crate) fn slots(&self) -> i64 {
        self.cut.drawn()
    }

    /// Whether some cell of several slots is not a run.
    pub(crate) fn has_lists(&self) -> bool {
        let lists = |scratch: &mut Scratch, index| {
            let band = self.band(index, scratch);
            let mut cells = band.rows().flat_map(|row| row.slots.cells(self.vector()));
            cells.any(|cell| {
                cell.values.len() > 1
                    && cell.run(self.label.parts.iter().map(|part| part.field)).is_none()
            })
        };
        // The first band nearly always settles it, or is the only one.
        self.vector() > 1
            && !self.is_all_runs
            && (lists(&mut Scratch::default(), 0)
                || (self.bands() > 1
                    && (1..self.bands())
                        .into_par_iter()
                        .map_init(Scratch::default, lists)
                        .any(identity)))
    }

    /// The most cells in one row of a band.
    pub(crate) fn band_columns(&self) -> usize {
        self.cut.band_shape().1 as usize
    }

    /// The most slots in a cell that is drawn.
    pub(crate) fn longest_cell(&self) -> usize {
        self.cut.vector.min(self.cut.width(&self.cut.window.columns)) as usize
    }

    /// How many bands each row is split over.
    pub(crate) fn bands_per_row(&self) -> i64 {
        self.cut.bands_per_row()
    }

    pub(crate) fn bands(&self) -> i64 {
        self.cut.bands()
    }

    /// Band number `index`. It is empty if it lies past the end of a short last row.
    pub(crate) fn band<'a>(&self, index: i64, scratch: &'a mut Scratch) -> Band<'a> {
        self.latest.store(index, Ordering::Relaxed);
        let (cut, (height, breadth)) = (&self.cut, self.cut.band_shape());
        let line = index / self.bands_per_row() * height;
        let last_line = cut.lines().min(line + height) - 1;
        let column = cut.window.columns.start + index % self.bands_per_row() * breadth;
        let columns = column..cut.window.columns.end.min(column + breadth);
        let row_len = cut.width(&columns);

        let (first, last) = (cut.slots(line, &columns), cut.slots(last_line, &columns));
        let len = (last_line - line) * row_len + (last.end - last.start);
        scratch.values.resize(len as usize, 0);
        scratch.others.resize(if self.collisions.is_empty() { 0 } else { len as usize }, 0);
        // Rows that follow each other with nothing left out are filled as one.
        let stretch = if last.end - first.start == len { len.max(1) } else { row_len } as usize;
        let mut others = scratch.others.chunks_mut(stretch);
        for (firsts, line) in scratch.values.chunks_mut(stretch).zip(line..) {
            let others = others.next().unwrap_or_default();
            (self.source)(cut.slots(line, &columns).start, Slots { firsts, others });
        }

        if scratch.others.iter().fold(0, |any, others| any | others) == 0 {
            scratch.others.clear();
        }
        if let Some(collisions) = self.collisions.get(index as usize) {
            collisions.get_or_init(|| Collisions::among(&scratch.others));
        }

        let (panel, row) = cut.place(line);
        Band {
            slots: Cell { values: &scratch.values, others: &scratch.others },
            row_len: row_len as usize,
            panel,
            row,
            column,
            starts: column == cut.window.columns.start,
            ends: columns.end == cut.window.columns.end || last.end == cut.len,
            window: cut.window.rows.clone(),
        }
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grid")
            .field("cut", &self.cut)
            .field("frame", &self.frame)
            .finish_non_exhaustive()
    }
}
