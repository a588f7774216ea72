//! A standalone SVG document.

use std::io::{self, BufWriter, Write};

use html_escape::encode_text;

use super::scene::{Anchor, Paint, Scene};
use crate::text::printable;
use crate::view::Figure;

/// The room for cells, in pixels, and the most that get labels.
const ROOM: [i32; 2] = [1400, 1800];
const MAX_LABELS: usize = 1 << 12;

const PATTERNS: &str = r##"<defs>
<pattern id="hatched" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><path d="M3 0v6" stroke="#888"/></pattern>
<pattern id="dotted" width="5" height="5" patternUnits="userSpaceOnUse"><circle cx="2.5" cy="2.5" r=".7" fill="#999"/></pattern>
</defs>"##;

/// Writes `figure` as SVG. Labels give way to colour alone when cells get small.
pub fn svg(figure: &Figure, out: impl Write) -> io::Result<()> {
    // The extra panes of a sparse or block-scaled MMA should not cost A and B their labels.
    let room = [ROOM[0] << i32::from(figure.panes.iter().any(|pane| pane.is_wide)), ROOM[1]];
    let (scene, mut out) =
        (Scene::new(figure, room, MAX_LABELS), BufWriter::with_capacity(1 << 16, out));
    let [width, height] = scene.size;
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="'DejaVu Sans Mono',Menlo,Consolas,monospace">"#
    )?;
    writeln!(out, "<title>{}</title>\n{PATTERNS}", encode_text(&printable(&figure.title)))?;
    writeln!(out, r##"<rect width="{width}" height="{height}" fill="#fff"/>"##)?;
    let (frames, fills): (Vec<_>, _) =
        scene.rectangles.iter().partition(|(paint, _)| matches!(paint, Paint::Framed(_)));
    fills.into_iter().try_for_each(|(paint, areas)| rectangles(&mut out, *paint, areas))?;
    for ((tenths, color), lines) in &scene.lines {
        write!(out, r##"<path stroke="#{color}" stroke-width="{}" d=""##, *tenths as f32 / 10.0)?;
        lines.iter().try_for_each(|[x, y, right, down]| write!(out, "M{x} {y}l{right} {down}"))?;
        writeln!(out, r#""/>"#)?;
    }
    frames.into_iter().try_for_each(|(paint, areas)| rectangles(&mut out, *paint, areas))?;
    for ((anchor, color, tenths), texts) in &scene.texts {
        let side = ["start", "middle", "end", "middle"][*anchor as usize];
        writeln!(
            out,
            r##"<g text-anchor="{side}" fill="#{color}" font-size="{}">"##,
            *tenths as f32 / 10.0
        )?;
        for ([x, y], text) in texts {
            let turn = if *anchor == Anchor::Upwards {
                format!(r#" transform="rotate(-90 {x} {y})""#)
            } else {
                String::new()
            };
            writeln!(out, r#"<text x="{x}" y="{y}"{turn}>{}</text>"#, encode_text(text))?;
        }
        writeln!(out, "</g>")?;
    }
    writeln!(out, "</svg>")?;
    out.flush()
}

fn rectangles(out: &mut impl Write, paint: Paint, areas: &[[i32; 4]]) -> io::Result<()> {
    let ink = match paint {
        Paint::Solid(color) => format!(r##"stroke="#{color}" shape-rendering="crispEdges""##),
        Paint::Veil => r##"stroke="#fff" opacity=".78" shape-rendering="crispEdges""##.into(),
        Paint::Hatched => r#"stroke="url(#hatched)""#.into(),
        Paint::Dotted => r#"stroke="url(#dotted)""#.into(),
        Paint::Framed(color) => {
            write!(out, r##"<path fill="none" stroke="#{color}" stroke-width="2" d=""##)?;
            areas.iter().try_for_each(|[x, y, width, height]| {
                write!(out, "M{} {}h{}v{}h-{2}z", x + 1, y + 1, width - 2, height - 2)
            })?;
            return writeln!(out, r#""/>"#);
        }
    };
    // A thick stroke that moves from the last one's end is half the text of an outline. Paths are
    // kept short, since XML readers limit the length of an attribute.
    for alike in areas.chunk_by(|a, b| a[3] == b[3]).flat_map(|alike| alike.chunks(1 << 14)) {
        write!(
            out,
            r#"<path {ink} stroke-width="{}" d="M0 {}"#,
            alike[0][3],
            alike[0][3] as f32 / 2.0
        )?;
        let (mut pen, mut digits) = ([0, 0], itoa::Buffer::new());
        for &[x, y, width, _] in alike {
            for (letter, number) in [(b"m", x - pen[0]), (b" ", y - pen[1]), (b"h", width)] {
                out.write_all(letter)?;
                out.write_all(digits.format(number).as_bytes())?;
            }
            pen = [x + width, y];
        }
        writeln!(out, r#""/>"#)?;
    }
    Ok(())
}
