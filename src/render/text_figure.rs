//! A figure as plain text and as CSV.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};

use super::side_by_side::{Block, Measure, measure, side_by_side};
use crate::text::printable;
use crate::view::{Figure, Look, Mark, Pane};

/// Without colour, the cells that were not asked for give way to those that were, and are `faded`.
fn shown<'a>((text, look): (&'a str, Look), faded: &'a str) -> Cow<'a, str> {
    match look.mark {
        Mark::Faded => faded.into(),
        Mark::Overhang => format!("~{text}").into(),
        _ => text.into(),
    }
}

/// Writes `figure` as boxed grids, like those of the logical view.
pub fn plain_figure(figure: &Figure, out: impl Write) -> io::Result<()> {
    let blocks: Vec<_> =
        figure.panes.iter().map(|pane| boxed(pane, measure(Some(figure), pane, 3))).collect();
    let mut out = BufWriter::new(out);
    writeln!(out, "{}\n", printable(&figure.title))?;
    side_by_side(figure, &blocks).lines.iter().try_for_each(|line| writeln!(out, "{line}"))?;
    figure.remarks.iter().try_for_each(|remark| writeln!(out, "{remark}"))?;
    out.flush()
}

fn boxed(pane: &Pane, Measure { width, height, margin }: Measure) -> Block {
    let line = |label: &str, edge: char, cells: &mut dyn Iterator<Item = &str>| {
        let mut line = format!("{label:>margin$}  ");
        for text in cells {
            line.extend([edge].into_iter().chain(std::iter::repeat_n(' ', width - 2 - text.len())));
            line += text;
            line.push(' ');
        }
        line + edge.encode_utf8(&mut [0; 4])
    };
    let rule = format!(
        "{:margin$}  {}+",
        "",
        format!("+{}", "-".repeat(width - 1)).repeat(pane.columns.len())
    );
    let (title, spacer) =
        (printable(&pane.title), line("", '|', &mut std::iter::repeat_n("", pane.columns.len())));
    let whole = rule.len().max(title.chars().count());
    let mut lines = vec![
        title,
        line("", ' ', &mut pane.columns.labels.iter().map(String::as_str)),
        rule.clone(),
    ];
    for (row, label) in pane.rows.labels.iter().enumerate() {
        let cells: Vec<_> = pane.row(row).map(|cell| shown(cell, ".")).collect();
        lines.push(line(label, '|', &mut cells.iter().map(|cell| &**cell)));
        lines.extend(std::iter::repeat_n(spacer.clone(), 2 * height - 2).chain([rule.clone()]));
    }
    lines.iter_mut().for_each(|line| *line += &" ".repeat(whole - line.chars().count()));
    Block { lines, width: whole }
}

/// Writes the cells of `figure` as CSV. If it has several panes, each record starts with its pane's
/// name, and is filled out to the longest.
pub fn csv_figure(figure: &Figure, out: impl Write) -> io::Result<()> {
    let (mut out, longest) = (
        BufWriter::new(out),
        figure.panes.iter().map(|pane| pane.columns.len()).max().unwrap_or(0),
    );
    for pane in &figure.panes {
        // A name may be the user's text, but cells are tilescope's own and have no quotes.
        let name = (figure.panes.len() > 1).then(|| pane.name.replace('"', "\"\""));
        for row in 0..pane.rows.len() {
            let cells = pane.row(row).map(|cell| shown(cell, ""));
            let fields: Vec<_> = name
                .as_deref()
                .map(Cow::from)
                .into_iter()
                .chain(cells.chain(std::iter::repeat("".into())).take(longest))
                .collect();
            writeln!(out, "\"{}\"", fields.join("\",\""))?;
        }
    }
    out.flush()
}
