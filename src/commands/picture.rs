//! The options and the writing of a figure, which several commands share.

use super::format::Format;
use super::input::Positive;
use super::output::Output;
use super::{Error, those};
use crate::CommandLine;
use crate::render::{self, Terminal};
use crate::view::{ColorBy, Figure, Options, Window};

/// The most rows and columns of cells that are shown on a terminal unasked.
const READABLE: [i64; 2] = [64, 64];

pub(super) struct Picture {
    pub options: Options,
    pub output: Output,
    pub format: Format,
    /// `None` is `auto`.
    color: Option<bool>,
}

impl Picture {
    pub fn read(cmd: &mut CommandLine) -> Result<Self, Error> {
        let vectorize = cmd.get_argument((
            "vectorize",
            "slots in a cell, written as a range if they are consecutive",
        ))?;
        let color_by =
            cmd.get_choice(("color-by", "what a cell's colour stands for"), &ColorBy::ALL)?;
        let mut picture = Self::read_plain(cmd)?;
        picture.options.vectorize = vectorize.map_or(1, |Positive(slots)| slots);
        picture.options.color_by = color_by;
        Ok(picture)
    }

    /// For a figure whose cells and colours are fixed.
    pub fn read_plain(cmd: &mut CommandLine) -> Result<Self, Error> {
        let window: Option<Window> =
            cmd.get_argument(("window", "only these rows and columns, ends included"))?;
        let when = [("auto", None), ("always", Some(true)), ("never", Some(false))];
        let color = cmd.get_choice(("color", "auto honours NO_COLOR"), &when)?.flatten();
        let output = Output::read(cmd)?;
        let format = output.format()?;
        let crop_to = (format == Format::Table && window.is_none()).then_some(READABLE);
        let options = Options { window: window.unwrap_or_default(), crop_to, ..Options::default() };
        Ok(Self { options, output, format, color })
    }

    /// The options that change nothing in this format. The result may be drawn as a figure, and may
    /// count in cells.
    pub fn idle(&self, is_figure: bool, has_cells: bool) -> Vec<&'static str> {
        let has_color = match self.format {
            Format::Table => is_figure && self.terminal().has_color,
            format => is_figure && matches!(format, Format::Svg | Format::Html | Format::Tikz),
        };
        those([
            (self.options.vectorize > 1 && !is_figure && !has_cells, "--vectorize"),
            (
                self.options.color_by.is_some_and(|by| by != ColorBy::None) && !has_color,
                "--color-by",
            ),
            (self.color.is_some_and(|wanted| wanted != has_color), "--color"),
        ])
    }

    /// Writes `text`, and under it `figure` as a table.
    pub fn write_under(&self, text: &str, figure: Option<&Figure>) -> Result<(), Error> {
        self.output.write_finding(|out| {
            writeln!(out, "{text}")?;
            figure.map_or(Ok(()), |figure| {
                writeln!(out)?;
                render::table(figure, self.terminal(), out)
            })
        })
    }

    pub fn write(&self, figure: &Figure) -> Result<(), Error> {
        self.output.write_finding(self.format.writer(figure, self.terminal())?)
    }

    fn terminal(&self) -> Terminal {
        let is_terminal = self.output.is_terminal();
        let measured = is_terminal
            .then(crossterm::terminal::size)
            .and_then(Result::ok)
            .map(|(columns, _)| usize::from(columns));
        let stated = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        let is_refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
            || std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        let width = measured.into_iter().chain(stated).find(|&width| width > 0).unwrap_or(120);
        Terminal {
            width: width.max(20),
            has_color: self.color.unwrap_or(is_terminal && !is_refused),
        }
    }
}

/// A user's text as the one-line title of its picture, if it is short enough for one.
pub(super) fn title(text: &str) -> Option<String> {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    (words.len() <= 200).then_some(words)
}
