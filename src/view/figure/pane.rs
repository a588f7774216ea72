//! One grid of a figure: its axes, and each cell's text, look and data.

use std::ops::Range;
use std::sync::Arc;

use super::coordinates::cell_at;
use super::threads::OwnerCells;
use crate::analysis::banks::Lane;
use crate::layout::{Chain, Coordinates};
use crate::notation::Reading;
use crate::view::{Content, Grid};

/// How many colours there are. Numbers past this take them again in turn.
pub(crate) const COLORS: i64 = 8;

/// What sets a cell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mark {
    None,
    /// No element lies here.
    Unused,
    /// Not among the cells that were asked for.
    Faded,
    /// Past the end of the layout that was divided.
    Overhang,
    /// Several elements lie here.
    Shared,
    /// Among the cells that were asked for.
    Picked,
}

/// How a cell looks, apart from its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Look {
    /// Below [`COLORS`].
    pub color: Option<u8>,
    pub mark: Mark,
}

impl Look {
    pub const PLAIN: Self = Self { color: None, mark: Mark::None };

    pub fn new(number: Option<i64>, mark: Mark) -> Self {
        Self { color: number.map(|number| number.rem_euclid(COLORS) as u8), mark }
    }
}

/// The rows, or the columns, of a pane.
#[derive(Clone, Debug)]
pub(crate) struct Axis {
    pub name: String,
    /// One for each row or column.
    pub labels: Vec<String>,
    /// How many elements a cell spans, by which neighbouring panes line up.
    pub span: usize,
    /// The rows or columns before which a block begins.
    pub blocks: Vec<usize>,
}

impl Axis {
    /// `cells` of `span` elements, each labelled with its first.
    pub fn counting(name: &str, cells: Range<i64>, span: i64) -> Self {
        let labels = cells.map(|cell| (cell * span).to_string()).collect();
        Self { name: name.into(), labels, span: span as usize, blocks: Vec::new() }
    }

    /// With a block beginning at each multiple of `size` among `cells`, but for the first of them.
    pub(super) fn in_blocks(self, cells: Range<i64>, size: i64) -> Self {
        let starts = cells.enumerate().skip(1).filter(|(_, cell)| size > 1 && cell % size == 0);
        Self { blocks: starts.map(|(index, _)| index).collect(), ..self }
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }
}

/// Where a pane's cells get their data. It is worked out when asked for, and takes no room a cell.
#[derive(Clone, Debug)]
pub(crate) enum CellData {
    /// A part of the memory view: the offset of its first slot, and the slots in a whole row.
    Slots {
        grid: Arc<Grid>,
        first: i64,
        row_len: i64,
    },
    /// A panel of the logical view, with the coordinates that it covers on each axis.
    Offsets {
        grid: Arc<Grid>,
        panel: usize,
        chain: Arc<Chain>,
        ranges: Vec<Range<i64>>,
    },
    /// The same, of a layout that gives coordinates.
    Coordinates {
        coordinates: Arc<Coordinates>,
        ranges: Vec<Range<i64>>,
    },
    Owners(Arc<OwnerCells>),
    /// Each row's lane, with the one column that it has an address in; and the bytes of a lane's vector.
    Lanes {
        lanes: Vec<(usize, Lane)>,
        bytes: i64,
    },
}

/// One grid of a figure.
#[derive(Clone, Debug)]
pub(crate) struct Pane {
    /// Such as `A`. The title may say more.
    pub name: String,
    pub title: String,
    /// The name that it shares with the other panels of its view.
    pub view: String,
    /// Its row and column among the panes.
    pub place: [usize; 2],
    /// Whether its cells get twice the width, where all panes share one size of cell.
    pub is_wide: bool,
    pub rows: Axis,
    pub columns: Axis,
    /// The banks of each column, if they are the same in every row.
    pub ruler: Vec<String>,
    pub data: CellData,
    /// The layout whose offsets it shows, or whose elements its lanes take.
    pub reading: Option<Arc<Reading>>,
    /// The pane, if any, whose cell at the same row and column is the same element.
    pub twin: Option<usize>,
    /// Every cell's text, row after row, and where each ends.
    pub(super) text: String,
    pub(super) ends: Vec<u32>,
    pub(super) looks: Vec<Look>,
}

impl Pane {
    pub(super) fn new(name: String, [rows, columns]: [Axis; 2], data: CellData) -> Self {
        Self {
            title: name.clone(),
            view: name.clone(),
            reading: None,
            name,
            place: [0, 0],
            is_wide: false,
            rows,
            columns,
            ruler: Vec::new(),
            data,
            twin: None,
            text: String::new(),
            ends: Vec::new(),
            looks: Vec::new(),
        }
    }

    pub(super) fn push(&mut self, text: &str, look: Look) {
        self.text += text;
        self.ends.push(self.text.len() as u32);
        self.looks.push(look);
    }

    /// A cell's text and look.
    pub fn cell(&self, row: usize, column: usize) -> (&str, Look) {
        let index = row * self.columns.len() + column;
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        (&self.text[start as usize..self.ends[index] as usize], self.looks[index])
    }

    /// What a cell stands for. Those that only fill out a short last row stand for nothing.
    pub(super) fn content(&self, row: usize, column: usize) -> Option<Content> {
        match &self.data {
            _ if row >= self.rows.len() || column >= self.columns.len() => None,
            CellData::Slots { grid, .. } => grid.cell(0, row, column),
            CellData::Offsets { grid, panel, .. } => grid.cell(*panel, row, column),
            CellData::Coordinates { coordinates, ranges } => {
                coordinates.at(&cell_at(ranges, row, column)).ok().map(Content::Coordinate)
            }
            CellData::Owners(cells) => {
                let holders = |element| cells.owners.holders(element).collect();
                Some(Content::Holders(cells.elements(row, column).map(holders).collect()))
            }
            CellData::Lanes { lanes, .. } => {
                let (own, Lane { address, .. }) = lanes[row];
                Some(Content::Address((own == column).then_some(address)))
            }
        }
    }

    /// Whether it has as many rows and columns as `other`.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        (self.rows.len(), self.columns.len()) == (other.rows.len(), other.columns.len())
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = (&str, Look)> {
        (0..self.columns.len()).map(move |column| self.cell(row, column))
    }

    pub fn looks(&self, row: usize) -> &[Look] {
        &self.looks[row * self.columns.len()..][..self.columns.len()]
    }

    /// The length of the longest cell's text.
    pub fn widest(&self) -> usize {
        let starts = std::iter::once(&0).chain(&self.ends);
        self.ends.iter().zip(starts).map(|(end, start)| (end - start) as usize).max().unwrap_or(0)
    }
}
