//! Cells to bytes. Each format writes to any [`io::Write`](std::io::Write), a band at a time.

mod boxes;
mod collage;
mod csv;
mod json;
#[cfg(test)]
mod laws;
mod panes;
mod plain;
mod speller;
mod stream;
mod text;

pub use csv::csv;
pub use json::{Json, json};
pub use panes::{csv_figure, plain_figure};
pub use plain::plain;
