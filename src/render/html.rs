//! One page that works offline: the figure as data, and a script that draws it on a canvas.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};

use html_escape::encode_text;
use serde_json::{Value, json};

use super::palette::{NEUTRAL, PALETTE};
use crate::gpu::address::{BANK_BYTES, BANKS};
use crate::text::printable;
use crate::view::{Axis, CellData, Figure, Look, OwnerCells, Pane};

/// Writes `figure` as an interactive page.
pub fn html(figure: &Figure, out: impl Write) -> io::Result<()> {
    let colors: Vec<_> = PALETTE.iter().map(|color| color.0).chain([NEUTRAL]).collect();
    let page = json!({
        "caption": figure.caption,
        "colors": colors,
        "meaning": figure.legend.0,
        "legend": figure.legend.1.iter().map(|(look, label)| json!([letter(*look).to_string(), label])).collect::<Value>(),
        "remarks": figure.remarks.iter().map(ToString::to_string).collect::<Value>(),
        "addressing": figure.addressing.map(|(bits, base)| json!({ "bits": bits, "base": base.to_string(), "banks": BANKS, "bankBytes": BANK_BYTES })),
        "panes": figure.panes.iter().map(|own| pane(figure, own)).collect::<Value>(),
    });
    // The title is the user's text, so it goes in last.
    let (before, after) = include_str!("page/page.html").split_once("DATA").unwrap_or_default();
    let mut out = BufWriter::new(out);
    out.write_all(before.replace("TITLE", &encode_text(&printable(&figure.title))).as_bytes())?;
    // Nothing in a script element may look like a tag.
    out.write_all(page.to_string().replace('<', "\\u003c").as_bytes())?;
    out.write_all(after.replace("SCRIPT", include_str!("page/page.js")).as_bytes())?;
    out.flush()
}

/// A look as one letter, from `0`: nine for each mark, the ninth having no colour.
fn letter(look: Look) -> char {
    char::from(b'0' + look.mark as u8 * 9 + look.color.unwrap_or(8))
}

fn pane(figure: &Figure, pane: &Pane) -> Value {
    let axis =
        |axis: &Axis| json!({ "name": axis.name, "labels": axis.labels, "blocks": axis.blocks });
    let rows = || 0..pane.rows.len();
    json!({
        "title": pane.title,
        "place": pane.place,
        "stretch": figure.stretch(pane),
        "rows": axis(&pane.rows),
        "columns": axis(&pane.columns),
        "ruler": pane.ruler,
        "widest": pane.widest(),
        "texts": rows().map(|row| pane.row(row).map(|(text, _)| text).collect::<Vec<_>>().join("|")).collect::<Value>(),
        "looks": rows().flat_map(|row| pane.looks(row)).map(|&look| letter(look)).collect::<String>(),
        "twin": pane.twin,
        "data": data(pane),
    })
}

/// What the cells stand for. Offsets go as text, since they can pass what a JavaScript number holds.
fn data(pane: &Pane) -> Value {
    let cell = pane.columns.span;
    match &pane.data {
        CellData::Slots { first, row_len, .. } => {
            json!({ "kind": "slots", "first": first.to_string(), "row": row_len.to_string(), "cell": cell })
        }
        CellData::Offsets { chain, ranges, .. } => {
            let offsets = chain.offsets_within(ranges);
            let row = offsets.len() / pane.rows.len();
            json!({ "kind": "offsets", "row": row, "cell": cell, "numbers": packed(&offsets, row) })
        }
        CellData::Owners(cells) => owners(cells, [pane.rows.len(), pane.columns.len()]),
        CellData::Coordinates { .. } => json!({ "kind": "coordinates" }),
        CellData::Lanes(_) => json!({ "kind": "lanes" }),
    }
}

/// A team is threads that hold the same elements, and goes by its first thread. A group is the teams
/// that one cell names, so each cell needs only its group's number.
fn owners(cells: &OwnerCells, [rows, columns]: [usize; 2]) -> Value {
    let (mut teams, mut groups) = (BTreeMap::new(), Dictionary::default());
    let (mut numbers, mut group) = (Vec::new(), Vec::new());
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        let held = || cells.elements(row, column).flat_map(|element| cells.owners.at(element));
        group.clear();
        held().for_each(|owner| group.push(owner.threads[0]));
        group.sort_unstable();
        group.dedup();
        let (known, number) = (groups.entries.len(), groups.number(&group));
        if number == known {
            teams.extend(held().map(|owner| (owner.threads[0], owner.threads)));
        }
        numbers.push(number as i64);
    }
    let (teams, numbers): (Vec<_>, _) = (teams.into_values().collect(), packed(&numbers, columns));
    json!({ "kind": "owners", "teams": teams, "groups": groups.entries, "numbers": numbers })
}

/// `numbers` in blocks, each a first number and a pattern of distances from that. Layouts repeat
/// from row to row, so blocks of whole rows have few patterns and add little to a page.
fn packed(numbers: &[i64], row_len: usize) -> Value {
    let block = if row_len > 1 << 14 { 1 << 10 } else { 256_usize.next_multiple_of(row_len) };
    let mut patterns = Dictionary::default();
    let pattern =
        |block: &[i64]| patterns.number(&Vec::from_iter(block.iter().map(|it| it - block[0])));
    let uses: Vec<_> = numbers.chunks(block).map(pattern).collect();
    let firsts: Value = numbers.iter().step_by(block).map(i64::to_string).collect();
    let joined = |pattern: &Vec<i64>| {
        let (mut text, mut digits) = (String::new(), itoa::Buffer::new());
        pattern.iter().for_each(|&distance| text.extend([" ", digits.format(distance)]));
        text.split_off(1)
    };
    let patterns: Value = patterns.entries.iter().map(joined).collect();
    json!({ "block": block, "firsts": firsts, "uses": uses, "patterns": patterns })
}

/// Lists, each numbered in the order in which it first came.
#[derive(Default)]
struct Dictionary {
    entries: Vec<Vec<i64>>,
    numbers: BTreeMap<Vec<i64>, usize>,
    latest: usize,
}

impl Dictionary {
    fn number(&mut self, list: &[i64]) -> usize {
        // Layouts repeat, so a list is mostly the latest again, or the one that first followed it.
        let is_at = |&number: &usize| self.entries.get(number).is_some_and(|it| it.iter().eq(list));
        let guessed = [self.latest, self.latest + 1].into_iter().find(is_at);
        self.latest = guessed.or_else(|| self.numbers.get(list).copied()).unwrap_or_else(|| {
            self.numbers.insert(list.into(), self.entries.len());
            self.entries.push(list.into());
            self.entries.len() - 1
        });
        self.latest
    }
}
