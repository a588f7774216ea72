//! One page that works offline: the figure as data, and a script that draws it on a canvas.

use std::io::{self, BufWriter, Write};

use html_escape::encode_text;
use serde_json::{Value, json};

use super::palette::{NEUTRAL, PALETTE};
use crate::text::printable;
use crate::view::{Axis, Figure, Link, Look, Pane};

/// Writes `figure` as an interactive page.
pub fn html(figure: &Figure, out: impl Write) -> io::Result<()> {
    let colors: Vec<_> = PALETTE.iter().map(|color| color.0).chain([NEUTRAL]).collect();
    let data = json!({
        "caption": figure.caption,
        "colors": colors,
        "meaning": figure.legend.0,
        "legend": figure.legend.1.iter().map(|(look, label)| json!([letter(*look).to_string(), label])).collect::<Value>(),
        "remarks": figure.remarks,
        "addressing": figure.addressing.map(|(bits, base)| json!({ "bits": bits, "base": base.to_string() })),
        "panes": figure.panes.iter().map(|own| pane(figure, own)).collect::<Value>(),
    });
    // The title is the user's text, so it goes in last.
    let (before, after) = include_str!("page/page.html").split_once("DATA").unwrap_or_default();
    let mut out = BufWriter::new(out);
    out.write_all(before.replace("TITLE", &encode_text(&printable(&figure.title))).as_bytes())?;
    // Nothing in a script element may look like a tag.
    out.write_all(data.to_string().replace('<', "\\u003c").as_bytes())?;
    out.write_all(after.replace("SCRIPT", include_str!("page/page.js")).as_bytes())?;
    out.flush()
}

/// A look as one letter, from `0`: nine for each mark, the ninth having no colour.
fn letter(look: Look) -> char {
    let letter = b'0' + look.mark as u8 * 9 + look.color.unwrap_or(8);
    char::from(letter)
}

fn pane(figure: &Figure, pane: &Pane) -> Value {
    let axis =
        |axis: &Axis| json!({ "name": axis.name, "labels": axis.labels, "blocks": axis.blocks });
    let rows = || 0..pane.rows.len();
    let link = match pane.link {
        Link::Offsets => json!({ "kind": "offsets" }),
        // Offsets can pass what a JavaScript number holds exactly.
        Link::Slots { first, row, cell } => {
            json!({ "kind": "slots", "first": first.to_string(), "row": row.to_string(), "cell": cell })
        }
        Link::Lanes => json!({ "kind": "lanes" }),
        Link::Place => json!({ "kind": "place" }),
        Link::Owners { is_paired } => {
            json!({ "kind": if is_paired { "paired-owners" } else { "owners" } })
        }
    };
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
        "link": link,
    })
}
