//! The formats: their names, and how each writes a figure.

use std::io::{self, Write};

use crate::render::{self, Terminal, Tikz};
use crate::view::{self, Figure};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Plain,
    Json,
    Csv,
    Table,
    Svg,
    Html,
    Tikz,
}

pub(super) const FORMATS: [(&str, Format); 7] = [
    ("plain", Format::Plain),
    ("json", Format::Json),
    ("csv", Format::Csv),
    ("table", Format::Table),
    ("svg", Format::Svg),
    ("html", Format::Html),
    ("tikz", Format::Tikz),
];

type Writer<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + 'a>;

impl Format {
    /// What writes `figure`. A figure that the format cannot hold is refused before any file is opened.
    pub fn writer(self, figure: &Figure, terminal: Terminal) -> Result<Writer<'_>, view::Error> {
        Ok(match self {
            Format::Table => Box::new(move |out| render::table(figure, terminal, out)),
            Format::Svg => Box::new(|out| render::svg(figure, out)),
            Format::Html => Box::new(|out| render::html(figure, out)),
            Format::Tikz => {
                let document = Tikz::new(figure)?;
                Box::new(move |out| render::tikz(&document, out))
            }
            Format::Csv => Box::new(|out| render::csv_figure(figure, out)),
            Format::Plain | Format::Json => Box::new(|out| render::plain_figure(figure, out)),
        })
    }
}
