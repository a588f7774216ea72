//! A figure as rectangles, lines and text on a page, which SVG and TikZ then only write down.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::palette::{FAINT, INK, NEUTRAL, PALETTE};
use crate::text::printable;
use crate::view::{Axis, Figure, Look, Mark, Pane};

/// The width of a monospaced character, in heights.
const ASPECT: f32 = 0.61;
const MARGIN: i32 = 20;
const LINE: i32 = 16;
const TICK_SIZE: f32 = 10.0;

/// How a rectangle is painted, in the order of painting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Paint {
    Solid(&'static str),
    /// White over what is below, to pale it.
    Veil,
    Hatched,
    Dotted,
    /// A heavy frame of this colour.
    Framed(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
    /// In the middle, reading upwards.
    Upwards,
}

/// A text's anchor, colour, and size in tenths.
pub(super) type Font = (Anchor, &'static str, i32);

/// A text, and the point on its baseline that it is anchored at.
pub(super) type Inscription<'a> = ([i32; 2], Cow<'a, str>);

/// Positions count right and down from the top left corner.
#[derive(Default)]
pub(super) struct Scene<'a> {
    pub size: [i32; 2],
    /// x, y, width, height.
    pub rectangles: BTreeMap<Paint, Vec<[i32; 4]>>,
    /// By width in tenths, and colour: x, y, and how far the line runs right and down.
    pub lines: BTreeMap<(i32, &'static str), Vec<[i32; 4]>>,
    pub texts: BTreeMap<Font, Vec<Inscription<'a>>>,
}

/// The size of the finest cells, and of their text if they have room for any.
#[derive(Clone, Copy)]
struct Scale {
    cell: [i32; 2],
    font: Option<f32>,
    has_two_lines: bool,
}

/// A label breaks at its middle space, if it has one.
fn two_lines(text: &str) -> [&str; 2] {
    let spaces: Vec<_> = text.match_indices(' ').collect();
    spaces
        .get(spaces.len().saturating_sub(1) / 2)
        .map_or([text, ""], |&(at, _)| [&text[..at], &text[at + 1..]])
}

impl Scale {
    /// The largest text that lets `units` cells fit in `room`, or else colour alone.
    fn fitting(figure: &Figure, units: [i32; 2], room: [i32; 2], most_labels: usize) -> Self {
        let most = [0, 1].map(|axis| (room[axis] / units[axis].max(1)).max(1));
        // Colour alone needs less room.
        let side = (most[0] * 3 / 4).max(1).min((most[1] * 3 / 5).max(2)).min(24);
        let bare =
            Self { cell: [side.max(most[0].min(6)), side], font: None, has_two_lines: false };
        if figure.panes.iter().map(|pane| pane.rows.len() * pane.columns.len()).sum::<usize>()
            > most_labels
        {
            return bare;
        }
        let longest = |len: fn(&str) -> usize| {
            let of_pane = |pane: &Pane| {
                (0..pane.rows.len())
                    .flat_map(|row| pane.row(row))
                    .map(|(text, _)| len(text))
                    .max()
                    .unwrap_or(0)
                    .div_ceil(figure.stretch(pane)[1])
            };
            figure.panes.iter().map(of_pane).max().unwrap_or(0).max(1) as f32
        };
        let [whole, broken] = [
            longest(str::len),
            longest(|text| two_lines(text).map(str::len).into_iter().max().unwrap_or(0)),
        ];
        let ways = [12.0, 11.0, 10.0, 9.0, 8.0, 7.0]
            .into_iter()
            .flat_map(|font| [(font, whole, false), (font, broken, true)]);
        let scale = |(font, characters, has_two_lines): (f32, f32, bool)| {
            let cell = [
                (characters * ASPECT + if font > 9.0 { 0.9 } else { 0.3 }).max(2.0) * font,
                font * if has_two_lines { 2.6 } else { 1.9 },
            ];
            Self { cell: cell.map(|size| size.ceil() as i32), font: Some(font), has_two_lines }
        };
        let fits = |scale: &Self, room: i32| scale.cell[0] <= room && scale.cell[1] <= most[1];
        // Two lines make a wide picture narrower, long before it would not fit.
        let roomy =
            ways.clone().take(2).map(scale).find(|scale| fits(scale, 1000 / units[0].max(1)));
        roomy.or_else(|| ways.map(scale).find(|scale| fits(scale, most[0]))).unwrap_or(bare)
    }
}

fn text_width(text: &str, size: f32) -> i32 {
    (text.chars().count() as f32 * ASPECT * size).ceil() as i32
}

impl<'a> Scene<'a> {
    /// Lays `figure` out with its cells within `room`, and with labels on at most so many of them.
    pub fn new(figure: &'a Figure, room: [i32; 2], most_labels: usize) -> Self {
        let tracks =
            |size: &dyn Fn(&Pane) -> [i32; 2]| figure.tracks(figure.panes.iter().map(size));
        let units = |pane: &Pane| {
            [
                pane.columns.len() * figure.stretch(pane)[1],
                pane.rows.len() * figure.stretch(pane)[0],
            ]
            .map(|units| units as i32)
        };
        let scale = Scale::fitting(
            figure,
            tracks(&units).map(|tracks| tracks.iter().sum()),
            room,
            most_labels,
        );
        let ticks = figure
            .panes
            .iter()
            .flat_map(|pane| [pane.rows.labels.first(), pane.rows.labels.last()])
            .flatten();
        let gutter = [
            LINE + 6 + ticks.map(|label| text_width(label, TICK_SIZE)).max().unwrap_or(0).max(12),
            3 * LINE,
        ];
        let sizes = tracks(&|pane| {
            let [width, height] = [0, 1].map(|axis| units(pane)[axis] * scale.cell[axis]);
            [
                gutter[0] + width.max(text_width(&pane.title, 12.0)) + MARGIN,
                gutter[1] + height + if pane.ruler.is_empty() { LINE } else { 2 * LINE },
            ]
        });

        let mut scene = Self {
            size: [(MARGIN + sizes[0].iter().sum::<i32>()).max(560), MARGIN],
            ..Self::default()
        };
        scene.paragraph(&figure.title, INK, 14.0);
        scene.paragraph(&figure.caption, FAINT, 11.0);
        let top = scene.size[1] + LINE / 2;
        for pane in &figure.panes {
            let before = |axis: usize| {
                sizes[axis][..pane.place[1 - axis]].iter().sum::<i32>() + gutter[axis]
            };
            let [down, across] = figure.stretch(pane).map(|stretch| stretch as i32);
            scene.pane(
                pane,
                [MARGIN + before(0), top + before(1)],
                Scale { cell: [scale.cell[0] * across, scale.cell[1] * down], ..scale },
                gutter[0],
            );
        }
        scene.size[1] = top + sizes[1].iter().sum::<i32>();
        scene.legend(figure);
        figure.remarks.iter().for_each(|remark| scene.paragraph(&remark.to_string(), INK, 11.0));
        scene.size[1] += MARGIN;
        scene
    }

    fn text(
        &mut self,
        at: [i32; 2],
        text: impl Into<Cow<'a, str>>,
        anchor: Anchor,
        color: &'static str,
        size: f32,
    ) {
        let text = Some(text.into()).filter(|text| !text.is_empty());
        self.texts
            .entry((anchor, color, (size * 10.0) as i32))
            .or_default()
            .extend(text.map(|text| (at, text)));
    }

    /// Wrapped text at the bottom of the page so far.
    fn paragraph(&mut self, text: &str, color: &'static str, size: f32) {
        let characters = ((self.size[0] - 2 * MARGIN) as f32 / (ASPECT * size)) as usize;
        for line in textwrap::wrap(&printable(text), characters) {
            self.size[1] += (size * 1.45) as i32;
            self.text([MARGIN, self.size[1] - 4], line.into_owned(), Anchor::Start, color, size);
        }
    }

    fn paint(&mut self, look: Look, area: [i32; 4]) {
        let solid = Paint::Solid(look.color.map_or(NEUTRAL, |color| PALETTE[usize::from(color)].0));
        let paints: &[Paint] = match look.mark {
            Mark::None => &[solid],
            Mark::Unused => &[Paint::Dotted],
            Mark::Faded => &[solid, Paint::Veil],
            Mark::Overhang => &[solid, Paint::Veil, Paint::Hatched],
            // A frame would hide a very small cell's neighbours.
            Mark::Shared if area[3] < 6 => &[Paint::Solid("CC3311")],
            Mark::Picked if area[3] < 6 => &[Paint::Solid(INK)],
            Mark::Shared => &[solid, Paint::Framed("CC3311")],
            Mark::Picked => &[solid, Paint::Framed(INK)],
        };
        paints.iter().for_each(|&paint| self.rectangles.entry(paint).or_default().push(area));
    }

    fn pane(&mut self, pane: &'a Pane, [left, top]: [i32; 2], scale: Scale, gutter: i32) {
        let ([width, height], [columns, rows]) =
            (scale.cell, [&pane.columns, &pane.rows].map(|axis| axis.len() as i32));
        for (row, y) in (0..pane.rows.len()).zip((top..).step_by(height as usize)) {
            let mut x = left;
            for run in pane.looks(row).chunk_by(|a, b| a == b) {
                self.paint(run[0], [x, y, width * run.len() as i32, height]);
                x += width * run.len() as i32;
            }
            let Some(size) = scale.font else { continue };
            for ((text, look), x) in pane.row(row).zip((left + width / 2..).step_by(width as usize))
            {
                let lines = if scale.has_two_lines { two_lines(text) } else { [text, ""] };
                let first =
                    (y + height / 2) as f32 + size * if lines[1].is_empty() { 0.36 } else { -0.2 };
                let color = if look.mark == Mark::Faded { "999999" } else { "000000" };
                (0..2).for_each(|k| {
                    self.text(
                        [x, (first + k as f32 * 1.1 * size).round() as i32],
                        lines[k],
                        Anchor::Middle,
                        color,
                        size,
                    )
                });
            }
        }
        let upright = |column: i32| [left + column * width, top, 0, rows * height];
        let level = |row: i32| [left, top + row * height, columns * width, 0];
        if width.min(height) >= 5 {
            self.lines
                .entry((6, "FFFFFF"))
                .or_default()
                .extend((1..columns).map(upright).chain((1..rows).map(level)));
        }
        // Blocks that are only a few dots wide would be all edge.
        let edges = |axis: &'a Axis, step: i32| {
            axis.blocks
                .iter()
                .map(|&at| at as i32)
                .filter(move |_| axis.len() as i32 * step / (axis.blocks.len() as i32 + 1) >= 24)
        };
        let frame = [upright(0), upright(columns), level(0), level(rows)];
        self.lines.entry((10, INK)).or_default().extend(
            edges(&pane.columns, width)
                .map(upright)
                .chain(edges(&pane.rows, height).map(level))
                .chain(frame),
        );

        self.text([left, top - 2 * LINE - 2], printable(&pane.title), Anchor::Start, INK, 12.0);
        self.text(
            [left + columns * width / 2, top - LINE - 2],
            &pane.columns.name,
            Anchor::Middle,
            FAINT,
            TICK_SIZE,
        );
        self.text(
            [left - gutter + 10, top + rows * height / 2],
            &pane.rows.name,
            Anchor::Upwards,
            FAINT,
            TICK_SIZE,
        );
        let every =
            |needed: i32, step: i32| (((needed + step - 1) / step) as usize).next_power_of_two();
        for (labels, y) in
            [(&pane.columns.labels, top - 5), (&pane.ruler, top + rows * height + 13)]
        {
            let widest = labels.iter().map(|label| text_width(label, TICK_SIZE)).max().unwrap_or(0);
            let step = every(widest + if width < 12 { 20 } else { 4 }, width);
            // Ticks that are whole rows of banks apart would all name the same bank.
            if y > top
                && step > 1
                && labels.len() > step
                && labels[step] == labels[0]
                && labels[..step].iter().any(|label| *label != labels[0])
            {
                self.text([left, y], "0-31 in every 128 bytes", Anchor::Start, FAINT, TICK_SIZE);
                continue;
            }
            for (column, label) in labels.iter().enumerate().step_by(step) {
                if column == 0 || labels[column - 1] != *label {
                    self.text(
                        [left + column as i32 * width + width / 2, y],
                        label,
                        Anchor::Middle,
                        FAINT,
                        TICK_SIZE,
                    );
                }
            }
        }
        if !pane.ruler.is_empty() {
            self.text([left - 5, top + rows * height + 13], "bank", Anchor::End, FAINT, TICK_SIZE);
        }
        for (row, label) in pane
            .rows
            .labels
            .iter()
            .enumerate()
            .step_by(every(if height < 12 { 30 } else { 12 }, height))
        {
            self.text(
                [left - 5, top + row as i32 * height + height / 2 + 4],
                label,
                Anchor::End,
                FAINT,
                TICK_SIZE,
            );
        }
    }

    fn legend(&mut self, figure: &'a Figure) {
        let (meaning, entries) = &figure.legend;
        let (mut x, mut y) = (
            MARGIN + if meaning.is_empty() { 0 } else { text_width(meaning, 11.0) + 10 },
            self.size[1],
        );
        self.text([MARGIN, y + 12], meaning, Anchor::Start, INK, 11.0);
        for (look, label) in entries {
            // A colour's label stands on it, and a mark's beside it.
            let (text, is_color) = (text_width(label, 11.0), look.color.is_some());
            let (swatch, whole) =
                if is_color { (text.max(12) + 12, text.max(12) + 14) } else { (22, text + 50) };
            if x + whole > self.size[0] - MARGIN {
                (x, y) = (MARGIN, y + LINE + 6);
            }
            let start = if is_color || x == MARGIN { x } else { x + 14 };
            self.paint(*look, [start, y, swatch, LINE]);
            let (at, anchor) = if is_color {
                (start + swatch / 2, Anchor::Middle)
            } else {
                (start + swatch + 6, Anchor::Start)
            };
            self.text([at, y + 12], label, anchor, INK, 11.0);
            x += whole;
        }
        self.size[1] = y + if entries.is_empty() { 0 } else { LINE + 4 };
    }
}
