//! The boxed grid of CuTe's `print_layout`.

use std::cell::OnceCell;
use std::io::{self, Write};
use std::ops::Range;

use super::stream::stream;
use crate::layout::index::coordinate_within;
use crate::layout::{ceil_div, gcd};
use crate::view::grid::buffer::{Cursor, Text, width};
use crate::view::grid::cell_text::{Speller, Style, widest};
use crate::view::grid::{Band, Grid};

/// The lines of text that a row may need, from the top.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Line {
    Heading,
    RuleAbove,
    Cells,
    RuleBelow,
}

const LINES: [Line; 4] = [Line::Heading, Line::RuleAbove, Line::Cells, Line::RuleBelow];

struct Boxes<'a> {
    grid: &'a Grid,
    speller: Speller,
    panels: &'a [Range<i64>],
    /// The width of a row's number, and of a cell's text.
    margin: usize,
    width: usize,
    /// The most bytes between the cells of two rows.
    row_end: usize,
    blocks: [i64; 2],
}

pub(super) fn boxes(
    grid: &Grid,
    title: &str,
    panels: &[Range<i64>],
    blocks: [i64; 2],
    mut out: impl Write,
) -> io::Result<()> {
    let (vector, window) = (grid.vector(), grid.window());
    // CuTe leaves room for the cosize, which may have one more digit than any offset.
    let end = grid.label.parts.iter().map(|part| width(part.origin + part.field.extent));
    let slot = widest(&grid.label).max(end.max().unwrap_or(0));
    let (slots, separator) = (grid.longest_cell(), grid.label.separator.len());
    let range = if slots > 1 { 2 * slot + "..".len() } else { slot };
    let cell =
        if grid.has_lists() { range.max(slots * (slot + separator) - separator) } else { range };
    let width_of_cell = cell.max(width((window.columns.end - 1) * vector as i64));
    let margin = width(window.rows.end - 1).max(2);
    let title_len: usize = panels.iter().map(|places| 1 + width(places.end)).sum();
    let row_end = title_len + 4 * (margin + 8) + 3 * grid.band_columns() * (width_of_cell + 3);
    let boxes = Boxes {
        grid,
        speller: Speller::new(
            grid,
            Style {
                joint: " | ",
                unused: "",
                lists_pairs: false,
                width: Some(width_of_cell),
                row_end,
            },
        ),
        panels,
        margin,
        row_end,
        width: width_of_cell,
        blocks,
    };
    writeln!(out, "{title}")?;
    // A row that is split over bands is gone through once for each of its lines.
    let parts = grid.bands_per_row();
    let passes = if parts == 1 { 1 } else { LINES.len() as i64 };
    stream(grid.bands() * passes, out, |job, scratch, text| {
        let lines =
            if passes == 1 { &LINES } else { &LINES[(job / parts % passes) as usize..][..1] };
        let band = grid.band(job / (parts * passes) * parts + job % parts, scratch);
        Frames { boxes: &boxes, band: &band, lines, made: Default::default() }.write(text);
    })
}

/// What stands round the cells of one band. Its rows all have the same columns.
struct Frames<'a> {
    boxes: &'a Boxes<'a>,
    band: &'a Band<'a>,
    lines: &'a [Line],
    /// The heading and the two kinds of rule, once they have been needed.
    made: [OnceCell<Text>; 3],
}

impl Frames<'_> {
    fn write(&self, text: &mut Text) {
        let (Boxes { speller, row_end, grid, .. }, band) = (self.boxes, self.band);
        let has = LINES.map(|line| self.lines.contains(&line));
        let (mut panel, mut row) = (band.panel, band.row);
        text.write(*row_end, |out| self.before(out, has, panel, row));
        if !has[Line::Cells as usize] {
            return text.write(*row_end, |out| self.after(out, has, row));
        }
        let (window, mut rows_left) = (&grid.window().rows, band.slots.values.len() / band.row_len);
        speller.rows(text, band.slots, band.row_len, |out| {
            self.after(out, has, row);
            (panel, row) =
                if row + 1 == window.end { (panel + 1, window.start) } else { (panel, row + 1) };
            rows_left -= 1;
            if rows_left > 0 {
                self.before(out, has, panel, row);
            }
        });
    }

    /// Everything up to a row's first cell.
    #[inline(always)]
    fn before(&self, out: &mut Cursor<'_>, has: [bool; 4], panel: i64, row: i64) {
        let (Boxes { grid, panels, margin, .. }, starts) = (self.boxes, self.band.starts);
        let opens = row == grid.window().rows.start;
        if opens && has[Line::Heading as usize] {
            if starts && !panels.is_empty() {
                // A blank line, then the slice that the panel shows: `(_,_,1,0)`.
                out.text("\n(_,_");
                for place in coordinate_within(panels, panel) {
                    out.byte(b',');
                    out.number(place);
                }
                out.text(")\n");
            }
            out.text(self.made[0].get_or_init(|| self.heading()).as_bytes());
        }
        if opens && has[Line::RuleAbove as usize] {
            out.text(self.rule(false));
        }
        if starts && has[Line::Cells as usize] {
            out.aligned_number(row, *margin);
            out.text("  | ");
        }
    }

    /// Everything after a row's last cell.
    #[inline(always)]
    fn after(&self, out: &mut Cursor<'_>, has: [bool; 4], row: i64) {
        if self.band.ends && has[Line::Cells as usize] {
            out.back(1);
            out.byte(b'\n');
        }
        if has[Line::RuleBelow as usize] {
            let is_inside = row + 1 < self.boxes.grid.window().rows.end;
            out.text(self.rule(is_inside && (row + 1) % self.boxes.blocks[0] == 0));
        }
    }

    fn heading(&self) -> Text {
        self.line("\n", |out, column| {
            out.aligned_number(column * self.boxes.grid.vector() as i64, self.boxes.width + 2);
            out.byte(b' ');
        })
    }

    /// `=` marks the end of a block of rows, and `#` the start of a block of columns.
    #[inline(always)]
    fn rule(&self, ends_block: bool) -> &[u8] {
        let make = || {
            let Boxes { grid, blocks: [_, block], width, .. } = self.boxes;
            let stroke = ["-", "="][usize::from(ends_block)].repeat(width + 2);
            let step = block / gcd(*block, grid.vector() as i64);
            let mut next =
                ceil_div(self.band.column.max(grid.window().columns.start + 1), step) * step;
            self.line("+\n", |out, column| {
                out.byte(if column == next { b'#' } else { b'+' });
                out.text(&stroke);
                next += if column == next { step } else { 0 };
            })
        };
        self.made[1 + usize::from(ends_block)].get_or_init(make).as_bytes()
    }

    /// As much of a line as lies in this band, with what `cell` writes for each column.
    fn line(&self, end: &str, mut cell: impl FnMut(&mut Cursor<'_>, i64)) -> Text {
        let (Boxes { grid, margin, width, .. }, band) = (self.boxes, self.band);
        let (count, mut line) = (band.row_len.div_ceil(grid.vector()), Text::default());
        line.write(margin + 4 + count * (width + 3), |out| {
            out.spaces(if band.starts { margin + 2 } else { 0 });
            (band.column..).take(count).for_each(|column| cell(out, column));
            out.text(if band.ends { end } else { "" });
        });
        line
    }
}
