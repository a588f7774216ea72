//! What the figures of the memory view and the logical view share. They take their cells from the
//! same grids that are streamed as text.

use std::sync::Arc;

use super::paint::Painter;
use super::{Figure, Look, Mark, Pane};
use crate::Message;
use crate::notation::Reading;
use crate::view::grid::buffer::Text;
use crate::view::grid::cell_text::{Speller, Style};
use crate::view::grid::{Cell, Scratch};
use crate::view::{Grid, Options};

/// A figure of one layout that has no legend yet, so that its marks can still change.
pub(super) struct Draft<'a> {
    pub reading: &'a Reading,
    pub panes: Vec<Pane>,
    pub painter: Painter<'a>,
    pub remark: Option<Message>,
}

impl Draft<'_> {
    /// `picked` is what the legend calls the cells that are picked out.
    pub fn finish(self, caption: &str, picked: &'static str) -> Figure {
        let Self { reading, mut panes, painter, remark } = self;
        let shared = Arc::new(reading.clone());
        panes.iter_mut().for_each(|pane| pane.reading = Some(shared.clone()));
        let mark = |mark| match mark {
            Mark::Unused => "unused",
            Mark::Shared => "shared by several elements",
            Mark::Overhang => "overhang of the divide",
            _ => picked,
        };
        Figure {
            title: reading.clone().into_cute().to_string(),
            remarks: remark.into_iter().collect(),
            ..Figure::new(caption.into(), panes, painter.meaning(), |it| painter.label(it), mark)
        }
    }
}

impl Look {
    /// With one more element in the cell. The first gives the colour.
    pub(super) fn with(
        self,
        painter: &Painter<'_>,
        options: &Options,
        coordinate: &[i64],
        offset: i64,
    ) -> Self {
        let mark = if options.at.as_deref() == Some(coordinate) {
            Mark::Picked
        } else {
            painter.mark(coordinate)
        };
        match self.mark {
            Mark::Unused => Look::new(painter.number(coordinate, offset), mark),
            earlier => Look { mark: earlier.max(mark), ..self },
        }
    }
}

/// Gives each panel's pane its cells. `look` takes a cell's panel, row and column.
pub(super) fn fill(
    grid: &Grid,
    panes: &mut [Pane],
    mut look: impl FnMut([i64; 3], Cell<'_>) -> Look,
) {
    let speller = Speller::new(
        grid,
        Style { joint: "\n", unused: "", lists_pairs: false, width: None, row_end: 2 },
    );
    let (mut scratch, mut text) = (Scratch::default(), Text::default());
    for index in 0..grid.bands() {
        for row in grid.band(index, &mut scratch).rows() {
            text.clear();
            speller.rows(&mut text, row.slots, row.row_len, |_| ());
            let texts = str::from_utf8(text.as_bytes()).unwrap_or_default().split('\n');
            for ((cell, text), column) in
                row.slots.cells(grid.vector()).zip(texts).zip(row.column..)
            {
                panes[row.panel as usize].push(text, look([row.panel, row.row, column], cell));
            }
        }
    }
    // A short last row is filled out with cells that are not there.
    for pane in panes {
        (pane.looks.len()..pane.rows.len() * pane.columns.len())
            .for_each(|_| pane.push("", Look::PLAIN));
    }
}
