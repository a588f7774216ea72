//! One page that works offline: a figure as data, and a script that draws it.

mod columns;
mod data;

use std::io::{self, BufWriter, Write};

use html_escape::encode_text;
use rayon::prelude::*;
use serde::Serialize;

use super::palette::PALETTE;
use crate::text::printable;
use crate::view::Figure;
use data::PaneData;

/// The script's modules, each after those that it imports.
const MODULES: [&str; 9] = [
    include_str!("columns.js"),
    include_str!("pane.js"),
    include_str!("paint.js"),
    include_str!("view.js"),
    include_str!("arrange.js"),
    include_str!("readout.js"),
    include_str!("page.js"),
    include_str!("input.js"),
    include_str!("main.js"),
];

/// A figure of fewer cells is done before threads could be started.
const PARALLEL_CELLS: usize = 1 << 15;

#[derive(Serialize)]
struct PageData<'a> {
    palette: [&'static str; 8],
    thread: Option<i64>,
    panes: Vec<PaneData<'a>>,
}

/// Writes `figure` as an interactive page.
pub fn html(figure: &Figure, out: impl Write) -> io::Result<()> {
    let cells: usize = figure.panes.iter().map(|pane| pane.rows.len() * pane.columns.len()).sum();
    let (numbers, pane) = (0..figure.panes.len(), |number| PaneData::of(figure, number));
    let panes: Result<_, _> = if cells < PARALLEL_CELLS {
        numbers.map(pane).collect()
    } else {
        numbers.into_par_iter().map(pane).collect()
    };
    let data = PageData {
        palette: PALETTE.map(|color| color.0),
        thread: figure.thread,
        panes: panes.map_err(io::Error::other)?,
    };

    let mut out = BufWriter::new(out);
    // The template is cut at its `$` signs before any of the user's text goes in.
    for (index, part) in include_str!("page.html").split('$').enumerate() {
        match part {
            _ if index % 2 == 0 => out.write_all(part.as_bytes())?,
            "title" => out.write_all(text(&figure.title).as_bytes())?,
            "caption" => out.write_all(text(&figure.caption).as_bytes())?,
            "remarks" => figure
                .remarks
                .iter()
                .try_for_each(|remark| write!(out, "<p>{}</p>", text(&remark.to_string())))?,
            "marks" => {
                for (look, label) in figure.legend.1.iter().filter(|(look, _)| look.color.is_none())
                {
                    write!(out, "<span><i class=\"{:?}\"></i>{}</span>", look.mark, text(label))?;
                }
            }
            "style" => out.write_all(include_str!("page.css").as_bytes())?,
            // Nothing in a script element may look like a tag.
            "data" => {
                out.write_all(serde_json::to_string(&data)?.replace('<', "\\u003c").as_bytes())?
            }
            _ => script(&mut out)?,
        }
    }
    out.flush()
}

fn text(text: &str) -> String {
    encode_text(&printable(text)).into_owned()
}

/// The modules as one, without their imports and comments.
fn script(out: &mut impl Write) -> io::Result<()> {
    let lines = MODULES.iter().flat_map(|module| module.lines()).map(str::trim_start);
    let is_code = |line: &&str| {
        !line.is_empty()
            && !["import ", "//", "/**", "*"].iter().any(|start| line.starts_with(start))
    };
    lines
        .filter(is_code)
        .try_for_each(|line| writeln!(out, "{}", line.trim_start_matches("export ")))
}
