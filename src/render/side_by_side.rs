//! Panes of text side by side, with their shared axes lined up.

use crate::view::{Figure, Pane};

/// Lines of text, with the width that each takes on a screen.
#[derive(Debug, Default)]
pub(super) struct Block {
    pub lines: Vec<String>,
    pub width: usize,
}

/// The size of a pane's cells.
#[derive(Clone, Copy, Debug)]
pub(super) struct Measure {
    /// In characters, with whatever a format puts between cells.
    pub width: usize,
    /// In rows of the finest pane beside it.
    pub height: usize,
    /// The width of the row labels.
    pub margin: usize,
}

/// A cell that spans more elements is that much larger than one in a pane that it lines up with.
/// With no figure, the pane stands alone.
pub(super) fn measure(figure: Option<&Figure>, pane: &Pane, between: usize) -> Measure {
    let panes = figure.map_or(std::slice::from_ref(pane), |figure| &figure.panes);
    let lined_up = || panes.iter().filter(|other| other.place[1] == pane.place[1]);
    let stretch = |pane| figure.map_or([1, 1], |figure| figure.stretch(pane));
    let longest = |labels: &[String]| labels.iter().map(String::len).max().unwrap_or(0);
    let needed = |pane: &Pane| {
        pane.widest().max(longest(&pane.columns.labels)).max(longest(&pane.ruler)) + between
    };
    let unit = lined_up().map(|other| needed(other).div_ceil(stretch(other)[1])).max().unwrap_or(1);
    Measure {
        width: unit * stretch(pane)[1],
        height: stretch(pane)[0],
        margin: lined_up()
            .map(|other| longest(&other.rows.labels).max(other.rows.name.len()))
            .fold(2, usize::max),
    }
}

/// Each pane's block at its place. Every line of a block must be as wide as the block.
pub(super) fn side_by_side(figure: &Figure, blocks: &[Block]) -> Block {
    const GAP: usize = 4;
    let [widths, heights] = figure.tracks(blocks.iter().map(|it| [it.width, it.lines.len()]));
    let mut rows = vec![vec![None; widths.len()]; heights.len()];
    for (&Pane { place: [row, column], .. }, block) in figure.panes.iter().zip(blocks) {
        rows[row][column] = Some(block);
    }
    let mut lines = Vec::new();
    for (row, height) in rows.into_iter().zip(heights) {
        lines.extend((!lines.is_empty()).then(String::new));
        for index in 0..height {
            let (mut line, mut owed) = (String::new(), 0);
            for (block, width) in row.iter().zip(&widths) {
                if let Some((text, block)) =
                    block.and_then(|block| Some((block.lines.get(index)?, block)))
                {
                    line += &" ".repeat(std::mem::replace(&mut owed, width + GAP - block.width));
                    line += text;
                } else {
                    owed += width + GAP;
                }
            }
            lines.push(line.trim_end().to_owned());
        }
    }
    Block {
        lines,
        width: widths.iter().map(|width| width + GAP).sum::<usize>().saturating_sub(GAP),
    }
}
