//! A figure for a terminal.

use std::io::{self, BufWriter, Write};
use std::ops::Range;

use comfy_table::{Attribute, Cell, CellAlignment, Color, ColumnConstraint, Table, Width, presets};

use super::palette::PALETTE;
use super::side_by_side::{Block, Measure, measure, side_by_side};
use crate::text::printable;
use crate::view::{Figure, Look, Mark, Pane};

/// What a terminal can show.
#[derive(Clone, Copy, Debug)]
pub struct Terminal {
    /// In characters.
    pub width: usize,
    /// Whether to use colour. If `NO_COLOR` is set, crossterm leaves it out unless the program has
    /// called its `force_color_output`.
    pub has_color: bool,
}

impl Default for Terminal {
    fn default() -> Self {
        Self { width: 120, has_color: false }
    }
}

/// Writes `figure` as aligned tables. Panes that do not fit side by side are stacked, and one that
/// does not fit alone is split into parts by its columns, so that no row wraps.
pub fn table(figure: &Figure, terminal: Terminal, out: impl Write) -> io::Result<()> {
    let has_signs = figure.legend.1.iter().any(|(look, _)| !sign(look.mark).is_empty());
    let measured = |figure, pane| measure(figure, pane, 2 + usize::from(has_signs));
    let whole = |index: usize| {
        let pane = &figure.panes[index];
        let (columns, measure) = (0..pane.columns.len(), measured(Some(figure), pane));
        (width_of(pane, &columns, measure) <= terminal.width)
            .then(|| block(pane, columns, measure, terminal))
    };
    let whole: Option<Vec<_>> = (0..figure.panes.len()).map(whole).collect();
    let together = whole.map(|blocks| side_by_side(figure, &blocks));
    let lines = match together.filter(|all| all.width <= terminal.width) {
        Some(all) => all.lines,
        None => {
            let split = |pane| in_parts(pane, measured(None, pane), terminal);
            figure.panes.iter().flat_map(split).collect::<Vec<_>>().join(&String::new())
        }
    };
    let mut out = BufWriter::new(out);
    let wrapped = |text: &str| textwrap::fill(&printable(text), terminal.width);
    writeln!(out, "{}\n{}\n", wrapped(&figure.title), wrapped(&figure.caption))?;
    lines.iter().chain(&legend(figure, terminal)).try_for_each(|line| writeln!(out, "{line}"))?;
    figure
        .remarks
        .iter()
        .try_for_each(|remark| writeln!(out, "{}", wrapped(&remark.to_string())))?;
    out.flush()
}

/// The lines of each part of `pane`, when it is cut into as many columns as fit at a time.
fn in_parts(pane: &Pane, measure: Measure, terminal: Terminal) -> Vec<Vec<String>> {
    // A cell that is wider than the terminal takes several lines of its own column.
    let room = terminal.width.saturating_sub(measure.margin + 1).max(8);
    let measure = Measure { width: measure.width.min(room), ..measure };
    let (mut parts, mut start, columns) = (Vec::new(), 0, pane.columns.len());
    while start < columns {
        let fits =
            |count: &usize| width_of(pane, &(start..start + count), measure) <= terminal.width;
        let most = (1..=columns - start).take_while(fits).last().unwrap_or(1);
        // A power of two keeps a pattern's period whole.
        let end = if start + most < columns { start + (1 << most.ilog2()) } else { columns };
        let lines = block(pane, start..end, measure, terminal).lines;
        parts.push(lines.iter().map(|line| line.trim_end().to_owned()).collect());
        start = end;
    }
    parts
}

/// What shows a mark where there is no colour.
fn sign(mark: Mark) -> &'static str {
    match mark {
        Mark::Overhang => "~",
        Mark::Picked => "*",
        _ => "",
    }
}

fn cell(text: &str, look: Look) -> Cell {
    let cell = Cell::new(match look.mark {
        Mark::Unused | Mark::Faded => "·".into(),
        mark => format!("{}{text}", sign(mark)),
    });
    // Setting both colours makes a cell look the same on any background.
    let paint =
        |cell: Cell, text, ground| cell.fg(Color::AnsiValue(text)).bg(Color::AnsiValue(ground));
    let colored = |cell| match look.color {
        Some(color) => paint(cell, 16, PALETTE[usize::from(color)].1),
        None => cell,
    };
    match look.mark {
        Mark::None => colored(cell),
        Mark::Unused | Mark::Faded => cell.add_attribute(Attribute::Dim),
        Mark::Overhang => paint(cell, 16, 250).add_attribute(Attribute::Italic),
        Mark::Shared => paint(cell, 231, 124).add_attribute(Attribute::Bold),
        Mark::Picked => paint(cell, 231, 19).add_attribute(Attribute::Bold),
    }
}

fn new_table(terminal: Terminal) -> Table {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).force_no_tty();
    if terminal.has_color {
        table.enforce_styling();
    }
    table
}

fn gaps<'a>(pane: &'a Pane, columns: &Range<usize>) -> impl Iterator<Item = &'a usize> {
    pane.columns.blocks.iter().filter(move |&&start| columns.start < start && start < columns.end)
}

fn width_of(pane: &Pane, columns: &Range<usize>, measure: Measure) -> usize {
    measure.margin + 1 + columns.len() * measure.width + gaps(pane, columns).count()
}

fn block(pane: &Pane, columns: Range<usize>, measure: Measure, terminal: Terminal) -> Block {
    let (mut table, gaps): (_, Vec<_>) = (new_table(terminal), gaps(pane, &columns).collect());
    let dim = |text: &str| Cell::new(text).add_attribute(Attribute::Dim);
    let mut add = |label: &str, cells: &dyn Fn(usize) -> Cell| {
        let with_gap =
            |column| gaps.contains(&&column).then(|| dim("│")).into_iter().chain([cells(column)]);
        table.add_row([dim(label)].into_iter().chain(columns.clone().flat_map(with_gap)));
    };
    add(&pane.rows.name, &|column| dim(&pane.columns.labels[column]));
    for (row, label) in pane.rows.labels.iter().enumerate() {
        if row == 0 || pane.rows.blocks.contains(&row) {
            add("", &|_| dim(&"─".repeat(measure.width - 2)));
        }
        add(label, &|column| cell(pane.cell(row, column).0, pane.cell(row, column).1));
        (1..measure.height).for_each(|_| {
            add("", &|column| cell("", Look { mark: Mark::None, ..pane.cell(row, column).1 }))
        });
    }
    if !pane.ruler.is_empty() {
        add("bank", &|column| {
            dim(if column > columns.start && pane.ruler[column - 1] == pane.ruler[column] {
                ""
            } else {
                &pane.ruler[column]
            })
        });
    }
    let with_gap = |column| {
        gaps.contains(&&column).then_some((1, (0, 0))).into_iter().chain([(measure.width, (1, 1))])
    };
    let shapes =
        [(measure.margin + 1, (0, 1))].into_iter().chain(columns.clone().flat_map(with_gap));
    for (column, (width, padding)) in table.column_iter_mut().zip(shapes) {
        let width = Width::Fixed(width.try_into().unwrap_or(u16::MAX));
        column
            .set_padding(padding)
            .set_constraint(ColumnConstraint::Absolute(width))
            .set_cell_alignment(CellAlignment::Right);
    }
    let (title, width) = (printable(&pane.title), width_of(pane, &columns, measure));
    let whole = width.max(title.chars().count());
    let lines = table.lines().map(|line| line + &" ".repeat(whole - width));
    let heading = title.clone() + &" ".repeat(whole - title.chars().count());
    Block { lines: [heading].into_iter().chain(lines).collect(), width: whole }
}

fn legend(figure: &Figure, terminal: Terminal) -> Vec<String> {
    let (meaning, entries) = &figure.legend;
    let line = |cells: Vec<Cell>| new_table(terminal).add_row(cells).trim_fmt();
    let swatches = entries.iter().filter(|(look, _)| look.color.is_some() && terminal.has_color);
    let swatches: Vec<_> = swatches.map(|(look, label)| cell(label, *look)).collect();
    let mut lines = Vec::new();
    if !swatches.is_empty() {
        lines.extend(
            textwrap::wrap(&format!("Colour: {meaning}"), terminal.width)
                .into_iter()
                .map(String::from),
        );
        lines.extend(
            swatches.chunks((terminal.width / 7).max(1)).map(|swatches| line(swatches.into())),
        );
    }
    let marks = entries.iter().filter(|(look, _)| look.color.is_none());
    lines.extend(marks.map(|(look, label)| {
        line(vec![cell(if look.mark == Mark::Shared { "+N" } else { "" }, *look), Cell::new(label)])
    }));
    (!lines.is_empty()).then(String::new).into_iter().chain(lines).collect()
}
