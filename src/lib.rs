//! See how a GPU tensor layout arranges a tile in memory, and write CUTLASS-style examples on a
//! minimal [`CommandLine`].
//!
//! With `default-features = false` the crate is [`CommandLine`] alone.
#![cfg_attr(
    feature = "full",
    doc = r#"
A picture takes three steps: text to a layout, the layout to a grid, and the grid to bytes.

```
use tilescope::{Grid, Reader, render, view::Options};

let tile = Reader::new().extent(vec![8, 2]).layout("ColumnMajor")?.chain;
assert_eq!(tile.offset(&[3, 1])?, 11);

let grid = Grid::memory(&tile, &Options { vectorize: 4, ..Options::default() })?;
let mut text = Vec::new();
render::plain(&grid, &mut text)?;
assert_eq!(text, b"(0..3, 0)|(4..7, 0)|(0..3, 1)|(4..7, 1)\n");
# Ok::<(), Box<dyn std::error::Error>>(())
```"#
)]

pub mod command_line;
mod spelling;
mod text;

pub use command_line::CommandLine;

#[cfg(feature = "full")]
pub mod analysis;
#[cfg(feature = "full")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "full")]
mod error;
#[cfg(feature = "full")]
pub mod gpu;
#[cfg(feature = "full")]
pub mod harness;
#[cfg(feature = "full")]
pub mod layout;
#[cfg(feature = "full")]
mod message;
#[cfg(feature = "full")]
pub mod notation;
#[cfg(feature = "full")]
pub mod query;
#[cfg(feature = "full")]
pub mod render;
#[cfg(feature = "full")]
pub mod thread;
#[cfg(feature = "full")]
pub mod view;

#[cfg(feature = "full")]
pub use {
    error::Error,
    layout::{Chain, Layout, Stage, Swizzle},
    message::{Message, Setting},
    ndarray,
    notation::Reader,
    view::Grid,
};

#[cfg(all(doctest, feature = "full"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/command-line.md")]
#[doc = include_str!("../docs/porting.md")]
struct Manual;
