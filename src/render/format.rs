//! The formats: their names, and which writer each one uses.

use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;

use super::json::{Json, json};
use super::tikz::tikz;
use super::{Terminal, csv, csv_figure, html, plain, plain_figure, svg, table};
use crate::layout::Chain;
use crate::view::{Crop, Error, Figure, Grid, Window};

/// How a result is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Text with no colour, of any size.
    Plain,
    /// One JSON object.
    Json,
    /// One field for each cell.
    Csv,
    /// Aligned and coloured text that fits a terminal.
    Table,
    /// A standalone SVG document.
    Svg,
    /// An interactive page that works offline.
    Html,
    /// A standalone LaTeX document.
    Tikz,
}

impl Format {
    /// Each, under its name.
    pub const ALL: [(&'static str, Self); 7] = [
        ("plain", Self::Plain),
        ("json", Self::Json),
        ("csv", Self::Csv),
        ("table", Self::Table),
        ("svg", Self::Svg),
        ("html", Self::Html),
        ("tikz", Self::Tikz),
    ];

    /// The format of a file with this extension, such as `svg` or `tex`.
    pub fn of_extension(extension: &str) -> Option<Self> {
        let mut names = Self::ALL.into_iter().chain([("tex", Self::Tikz), ("htm", Self::Html)]);
        names.find(|(name, _)| name.eq_ignore_ascii_case(extension)).map(|(_, format)| format)
    }

    /// Whether it holds nothing but pictures.
    pub(crate) fn is_picture(self) -> bool {
        matches!(self, Self::Svg | Self::Html | Self::Tikz)
    }

    /// Whether it shows a figure's axes, marks and legend.
    pub(crate) fn shows_figures(self) -> bool {
        self.is_picture() || self == Self::Table
    }

    /// Whether pointing at a cell finds it in another view, so that two views are worth showing.
    pub(crate) fn links_views(self) -> bool {
        self == Self::Html
    }
}

/// A format, and how a table in it should look. A bare [`Format`] converts to one.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// The format.
    pub format: Format,
    /// Where a table is shown.
    pub terminal: Terminal,
    /// Whether the user asked for colour, or for none. This overrules the terminal.
    pub color: Option<bool>,
    /// Whether a table shows only as many cells as can be read, and says where the rest are.
    pub crops: bool,
}

impl From<Format> for Target {
    fn from(format: Format) -> Self {
        Self { format, terminal: Terminal::default(), color: None, crops: false }
    }
}

impl Target {
    /// Whether a figure comes out in colour.
    pub(crate) fn has_color(self) -> bool {
        match self.format {
            Format::Table => self.color.unwrap_or(self.terminal.has_color),
            format => format.is_picture(),
        }
    }

    pub(crate) fn crop(self) -> Crop {
        if self.crops && self.format == Format::Table { Crop::READABLE } else { Crop::NONE }
    }
}

type Writer = dyn Fn(&mut dyn Write) -> io::Result<()> + Send + Sync;

/// Something that its format is known to hold, so that a refusal never leaves half a file.
pub struct Document {
    write: Box<Writer>,
    /// The grid, if one is streamed.
    pub(crate) grid: Option<Arc<Grid>>,
}

impl Document {
    fn new(write: impl Fn(&mut dyn Write) -> io::Result<()> + Send + Sync + 'static) -> Self {
        Self { write: Box::new(write), grid: None }
    }

    /// `figure` in any format but JSON, which holds a layout's data and not a picture of it.
    pub fn of_figure(figure: Figure, target: impl Into<Target>) -> Result<Self, Error> {
        let target = target.into();
        let terminal = Terminal { has_color: target.has_color(), ..target.terminal };
        Ok(match target.format {
            Format::Plain => Self::new(move |out| plain_figure(&figure, out)),
            Format::Json => return Err(Error::FigureAsJson),
            Format::Csv => Self::new(move |out| csv_figure(&figure, out)),
            Format::Table => Self::new(move |out| table(&figure, terminal, out)),
            Format::Svg => Self::new(move |out| svg(&figure, out)),
            Format::Html => Self::new(move |out| html(&figure, out)),
            Format::Tikz => {
                let text = tikz(&figure)?;
                Self::new(move |out| out.write_all(&text))
            }
        })
    }

    /// `grid` as CSV or as plain text, the two formats that are streamed.
    pub(crate) fn of_grid(grid: Grid, format: Format) -> Self {
        let grid = Arc::new(grid);
        let kept = Some(Arc::clone(&grid));
        let write = move |out: &mut dyn Write| match format {
            Format::Csv => csv(&grid, out),
            _ => plain(&grid, out),
        };
        Self { grid: kept, ..Self::new(write) }
    }

    /// The offsets within `window`, as JSON.
    pub(crate) fn of_offsets(chain: Chain, window: &Window) -> Result<Self, Error> {
        let data = Json::new(chain, window)?;
        Ok(Self::new(move |out| json(&data, out)))
    }

    /// `data` as JSON that is never held whole. Its keys come in the order of its fields.
    pub(crate) fn of_json(data: impl serde::Serialize + Send + Sync + 'static) -> Self {
        Self::new(move |out| {
            let mut out = io::BufWriter::with_capacity(1 << 16, out);
            serde_json::to_writer(&mut out, &data)?;
            writeln!(out).and_then(|()| out.flush())
        })
    }

    pub(crate) fn of_text(text: String) -> Self {
        Self::new(move |out| writeln!(out, "{text}"))
    }

    /// This, under `text` and a blank line.
    pub(crate) fn under(self, text: String) -> Self {
        Self::new(move |out| writeln!(out, "{text}\n").and_then(|()| self.write(out)))
    }

    /// Writes it.
    pub fn write(&self, mut out: impl Write) -> io::Result<()> {
        (self.write)(&mut out)
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Document").finish_non_exhaustive()
    }
}
