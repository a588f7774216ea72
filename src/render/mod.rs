//! Cells to bytes, over any [`io::Write`](std::io::Write). A [`Grid`](crate::Grid) is streamed as
//! plain text or CSV, and a [`Figure`](crate::view::Figure) can be written in any picture format.

mod boxes;
mod csv;
mod format;
mod json;
#[cfg(test)]
mod laws;
mod page;
mod palette;
mod plain;
mod scene;
mod side_by_side;
mod stream;
mod svg;
mod table;
mod text_figure;
mod tikz;

pub use csv::csv;
pub use format::{Document, Format, Target};
pub use page::html;
pub use plain::plain;
pub use svg::svg;
pub use table::{Terminal, table};
pub use text_figure::{csv_figure, plain_figure};
