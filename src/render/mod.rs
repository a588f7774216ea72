//! Cells to bytes. Each format writes to any [`io::Write`](std::io::Write), a band at a time.

mod boxes;
mod collage;
mod csv;
mod html;
mod json;
#[cfg(test)]
mod laws;
mod palette;
mod panes;
mod plain;
mod scene;
mod stream;
mod svg;
mod table;
mod tikz;

pub use csv::csv;
pub use html::html;
pub use json::{Json, json};
pub use panes::{csv_figure, plain_figure};
pub use plain::plain;
pub use svg::svg;
pub use table::{Terminal, table};
pub use tikz::{Tikz, tikz};
