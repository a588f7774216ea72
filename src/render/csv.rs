//! One record a row, one field a cell.

use std::io::{self, Write};

use super::stream::stream;
use crate::view::Grid;
use crate::view::grid::buffer::Snippet;
use crate::view::grid::cell_text::{Speller, Style};

/// Writes the cells of `grid` as CSV, with no header. Panels follow each other, and an unused cell is
/// an empty field.
pub fn csv(grid: &Grid, out: impl Write) -> io::Result<()> {
    // Cells hold only digits and the label's punctuation, so quoting never needs an escape.
    let has_punctuation = grid.label.parts.iter().any(|part| !part.after.is_empty());
    let (quote, joint) = if has_punctuation { ("\"", "\",\"") } else { ("", ",") };
    let speller = Speller::new(
        grid,
        Style { joint, unused: "", lists_pairs: false, width: None, row_end: 2 },
    );
    let (quote, next_record) = (Snippet::new(&[quote]), Snippet::new(&["\n", quote]));
    stream(grid.bands(), out, |index, scratch, text| {
        let band = grid.band(index, scratch);
        let Some(last_row) = band.slots.values.chunks(band.row_len).next_back() else { return };
        if band.starts {
            text.write(1, |out| out.snippet(&quote));
        }
        speller.rows(text, band.slots, band.row_len, |out| {
            if band.ends {
                out.back(1 + quote.len());
                out.snippet(&next_record);
            }
        });
        if band.ends {
            text.back(next_record.len());
            // A short last row is filled out, since many readers want records of one length.
            let end = band.column + last_row.len().div_ceil(grid.vector()) as i64;
            (end..grid.window().columns.end).for_each(|_| text.push(","));
            text.push("\n");
        }
    })
}
