//! The boxed grid of CuTe's `print_layout`.

use std::io::{self, Write};
use std::ops::Range;

use super::stream::stream;
use crate::layout::gcd;
use crate::view::speller::{Speller, Style, widest};
use crate::view::text::{Text, width};
use crate::view::{Band, Grid, panel_coordinate};

/// The lines of text that a row may need, from the top.
#[derive(Clone, Copy)]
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
    blocks: [i64; 2],
    /// The rule under the most cells that a band's row can have, and the same where a block of rows ends.
    rules: [String; 2],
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
    let boxes = Boxes {
        grid,
        speller: Speller::new(
            grid,
            Style { joint: " | ", unused: "", lists_pairs: false, width: Some(width_of_cell) },
        ),
        panels,
        margin: width(window.rows.end - 1).max(2),
        width: width_of_cell,
        blocks,
        rules: ["-", "="].map(|stroke| {
            format!("+{}", stroke.repeat(width_of_cell + 2)).repeat(grid.band_columns())
        }),
    };
    writeln!(out, "{title}")?;
    // A row that is split over bands is gone through once for each of its lines.
    let parts = grid.bands_per_row();
    let passes = if parts == 1 { 1 } else { LINES.len() as i64 };
    stream(grid.bands() * passes, out, |job, scratch, text| {
        let lines =
            if passes == 1 { &LINES } else { &LINES[(job / parts % passes) as usize..][..1] };
        for row in grid.band(job / (parts * passes) * parts + job % parts, scratch).rows() {
            lines.iter().for_each(|&line| boxes.write(line, &row, text));
        }
    })
}

impl Boxes<'_> {
    fn write(&self, line: Line, row: &Band<'_>, text: &mut Text) {
        let count = row.slots.values.len().div_ceil(self.grid.vector());
        let margin = |text: &mut Text, number: &str| {
            if row.starts {
                text.write(self.margin + 2, |out| {
                    out.spaces(self.margin - number.len());
                    out.text(number);
                    out.spaces(2);
                });
            }
        };
        let end = match line {
            Line::Heading | Line::RuleAbove if !row.opens_panel() => return,
            Line::Heading => {
                if row.starts && !self.panels.is_empty() {
                    text.push(&self.panel_title(row.panel));
                }
                margin(text, "");
                text.write(count * (self.width + 3), |out| {
                    for first in
                        (row.column..).take(count).map(|column| column * self.grid.vector() as i64)
                    {
                        out.aligned_number(first, 2 + self.width);
                        out.byte(b' ');
                    }
                });
                "\n"
            }
            Line::RuleAbove | Line::RuleBelow => {
                margin(text, "");
                self.rule(row, count, matches!(line, Line::RuleBelow), text);
                "+\n"
            }
            Line::Cells => {
                margin(text, itoa::Buffer::new().format(row.row));
                text.push(if row.starts { "| " } else { "" });
                self.speller.rows(text, row.slots, row.slots.values.len(), |_| ());
                text.back(usize::from(row.ends));
                "\n"
            }
        };
        if row.ends {
            text.push(end);
        }
    }

    /// `=` marks the end of a block of rows, and `#` the start of a block of columns.
    fn rule(&self, row: &Band<'_>, count: usize, is_below: bool, text: &mut Text) {
        let ([rows, columns], vector, next) = (self.blocks, self.grid.vector() as i64, row.row + 1);
        let rule = &self.rules
            [usize::from(is_below && next % rows == 0 && next < self.grid.window().rows.end)];
        let cells_per_block = columns / gcd(columns, vector);
        let (mut column, end) = (row.column, row.column + count as i64);
        while column < end {
            let cells = (cells_per_block - column % cells_per_block).min(end - column);
            text.push(
                if column % cells_per_block == 0 && column > self.grid.window().columns.start {
                    "#"
                } else {
                    "+"
                },
            );
            text.push(&rule[1..cells as usize * (self.width + 3)]);
            column += cells;
        }
    }

    /// A blank line, then the slice that the panel shows: `(_,_,1,0)`.
    fn panel_title(&self, panel: i64) -> String {
        let places: String =
            panel_coordinate(self.panels, panel).iter().map(|place| format!(",{place}")).collect();
        format!("\n(_,_{places})\n")
    }
}
