//! Plain text: the original visualizer's bars, or CuTe's boxes.

use std::io::{self, Write};

use super::boxes::boxes;
use super::stream::stream;
use crate::view::grid::cell_text::{Speller, Style};
use crate::view::grid::{Frame, Grid};

/// Writes `grid` as plain text.
///
/// ```
/// use tilescope::{Chain, Grid, render, view::Options};
///
/// let chain: Chain = "(2,4):(1,2)".parse()?;
/// let options = Options { output_shape: vec![4], ..Options::default() };
/// let mut text = Vec::new();
/// render::plain(&Grid::memory(&chain, &options)?, &mut text)?;
/// assert_eq!(text, b"(0, 0)|(1, 0)|(0, 1)|(1, 1)\n(0, 2)|(1, 2)|(0, 3)|(1, 3)\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn plain(grid: &Grid, out: impl Write) -> io::Result<()> {
    match &grid.frame {
        Frame::Bars { group } => bars(grid, *group, out),
        Frame::Boxes { title, panels, blocks } => boxes(grid, title, panels, *blocks, out),
    }
}

fn bars(grid: &Grid, group: i64, out: impl Write) -> io::Result<()> {
    // The original never joins a pair.
    let speller = Speller::new(
        grid,
        Style { joint: "|", unused: " ", lists_pairs: true, width: None, row_end: 2 },
    );
    stream(grid.bands(), out, |index, scratch, text| {
        let band = grid.band(index, scratch);
        if band.starts && !band.opens_panel() && band.row % group == 0 {
            text.push("\n");
        }
        let mut rows_left = band.slots.values.len().div_ceil(band.row_len);
        let mut until_gap = group - band.row % group;
        speller.rows(text, band.slots, band.row_len, |out| {
            if band.ends {
                out.back(1);
                out.byte(b'\n');
            }
            (rows_left, until_gap) = (rows_left - 1, until_gap - 1);
            if until_gap == 0 && rows_left > 0 {
                until_gap = group;
                out.byte(b'\n');
            }
        });
    })
}
