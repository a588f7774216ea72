//! A standalone LaTeX document. It draws with PGF's basic layer, on which TikZ stands: a node for
//! each cell is what runs TeX out of memory.

use std::io::{self, Write};

use super::scene::{Anchor, Paint, Scene};
use crate::view::{Error, Figure};

/// The room for cells, in points, and the most that get labels.
const ROOM: [i32; 2] = [2600, 5000];
const MAX_LABELS: usize = 10_000;

/// What pdflatex holds with its default memory, and its largest dimension in points.
const MAX_SHAPES: usize = 50_000;
const MAX_POINTS: i32 = 16_000;

const PREAMBLE: &str = r"\documentclass{article}
\usepackage{tikz}
\usetikzlibrary{patterns}
\newcommand\R[4]{\pgfpathrectangle{\pgfqpoint{#1pt}{-#2pt}}{\pgfqpoint{#3pt}{-#4pt}}}
\newcommand\E[4]{\pgfpathmoveto{\pgfqpoint{#1pt}{-#2pt}}\pgfpathlineto{\pgfqpoint{#3pt}{-#4pt}}}
\newcommand\T[3]{\kern#1pt\lower#2pt\hbox to0pt{\before#3\after}\kern-#1pt\ignorespaces}
\newcommand\ink[1]{\definecolor{ink}{HTML}{#1}\color{ink}}";

/// A document that pdflatex compiles to one page of the figure's size, if TeX can hold it.
pub(super) fn tikz(figure: &Figure) -> Result<Vec<u8>, Error> {
    let scene = Scene::new(figure, ROOM, MAX_LABELS);
    let shapes = scene.rectangles.values().chain(scene.lines.values()).map(Vec::len).sum::<usize>();
    if shapes > MAX_SHAPES || scene.size.iter().any(|&size| size > MAX_POINTS) {
        return Err(Error::TooLargeForTex);
    }
    let mut text = Vec::new();
    document(&mut text, &scene).expect("a vector takes any bytes");
    Ok(text)
}

fn document(out: &mut impl Write, scene: &Scene<'_>) -> io::Result<()> {
    let [width, height] = scene.size;
    writeln!(
        out,
        "{PREAMBLE}\n\\paperwidth={width}pt \\paperheight={height}pt \\hoffset=-1in \\voffset=-1in"
    )?;
    writeln!(
        out,
        "\\begin{{document}}\\shipout\\hbox{{\\begin{{tikzpicture}}\n\\useasboundingbox (0,0) rectangle ({width}pt,-{height}pt);"
    )?;
    let (frames, fills): (Vec<_>, _) =
        scene.rectangles.iter().partition(|(paint, _)| matches!(paint, Paint::Framed(_)));
    fills.into_iter().try_for_each(|(paint, areas)| rectangles(out, *paint, areas))?;
    for ((tenths, color), lines) in &scene.lines {
        let style = format!("\\ink{{{color}}}\\pgfsetlinewidth{{{}pt}}", *tenths as f32 / 10.0);
        path(
            out,
            &style,
            'E',
            lines.iter().map(|&[x, y, right, down]| [x, y, x + right, y + down]),
            "stroke",
        )?;
    }
    frames.into_iter().try_for_each(|(paint, areas)| rectangles(out, *paint, areas))?;
    for ((anchor, color, tenths), texts) in &scene.texts {
        let [before, after] = match anchor {
            Anchor::Start => ["", "\\hss"],
            Anchor::End => ["\\hss", ""],
            Anchor::Middle | Anchor::Upwards => ["\\hss", "\\hss"],
        };
        // Computer Modern's typewriter is narrower than a screen's monospace, so it can be larger.
        write!(
            out,
            "\\pgftext[base,left]{{\\ink{{{color}}}\\font\\face=cmtt10 at {}pt\\face",
            *tenths as f32 * 0.11
        )?;
        writeln!(out, "\\def\\before{{{before}}}\\def\\after{{{after}}}%")?;
        for ([x, y], text) in texts {
            let text = if *anchor == Anchor::Upwards {
                format!("\\rotatebox{{90}}{{\\hbox to0pt{{\\hss {}\\hss}}}}", escape(text))
            } else {
                escape(text)
            };
            writeln!(out, "\\T{{{x}}}{{{y}}}{{{text}}}%")?;
        }
        writeln!(out, "}}")?;
    }
    writeln!(out, "\\end{{tikzpicture}}}}\\end{{document}}")
}

fn rectangles(out: &mut impl Write, paint: Paint, areas: &[[i32; 4]]) -> io::Result<()> {
    let (style, usage, inset) = match paint {
        Paint::Solid(color) => (format!("\\ink{{{color}}}"), "fill", 0),
        Paint::Veil => ("\\color{white}\\pgfsetfillopacity{0.78}".into(), "fill", 0),
        Paint::Hatched => ("\\pgfsetfillpattern{north east lines}{gray}".into(), "fill", 0),
        Paint::Dotted => ("\\pgfsetfillpattern{dots}{gray}".into(), "fill", 0),
        Paint::Framed(color) => (format!("\\ink{{{color}}}\\pgfsetlinewidth{{2pt}}"), "stroke", 1),
    };
    path(
        out,
        &style,
        'R',
        areas.iter().map(|&[x, y, width, height]| {
            [x + inset, y + inset, width - 2 * inset, height - 2 * inset]
        }),
        usage,
    )
}

fn path(
    out: &mut impl Write,
    style: &str,
    shape: char,
    numbers: impl Iterator<Item = [i32; 4]>,
    usage: &str,
) -> io::Result<()> {
    writeln!(out, "\\begin{{pgfscope}}{style}")?;
    for (index, [a, b, c, d]) in numbers.enumerate() {
        // PGF takes time in the square of a path's length.
        let flush =
            if index % 64 == 63 { format!("\\pgfusepath{{{usage}}}") } else { String::new() };
        writeln!(out, "\\{shape}{{{a}}}{{{b}}}{{{c}}}{{{d}}}{flush}")?;
    }
    writeln!(out, "\\pgfusepath{{{usage}}}\\end{{pgfscope}}")
}

/// The typewriter font has every ASCII character at its own code, and no others.
fn escape(text: &str) -> String {
    let escaped = |c: char| match c {
        _ if c.is_ascii_alphanumeric() || " (),.:;+-*/=<>[]|".contains(c) => c.to_string(),
        '×' => "x".into(),
        '…' => "...".into(),
        _ => format!("{{\\char{}}}", if c.is_ascii_graphic() { c as u8 } else { b'?' }),
    };
    text.chars().map(escaped).collect()
}
