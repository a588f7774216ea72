//! See how a GPU tensor layout arranges a tile in memory, and write CUTLASS-style examples on a
//! minimal [`CommandLine`].
//!
//! With `default-features = false` the crate is [`CommandLine`] alone.
#![cfg_attr(
    feature = "full",
    doc = r#"
Each of the command's answers is one function of [`query`]. This draws a layout as SVG:

```
use tilescope::{Layout, query, render::Format, view::Options};

let tile = Layout::new(((2, 2), 8), ((1, 16), 2))?;
let svg = query::draw(tile, None, &Options::default())?.render(Format::Svg)?;
assert!(svg.starts_with("<svg"));
# Ok::<(), tilescope::Error>(())
```

And this, in a unit test, keeps a kernel's shared-memory tile free of bank conflicts:

```
use tilescope::query::{self, TileSpec, TileUse};

let layout = Some("Sw<3,3,3> o (64,64):(64,1)");
let spec = TileSpec { layout, writes: &["rows(16)"], reads: &["ldmatrix"], ..TileSpec::default() };
let reader = tilescope::Reader::new().dtype(Some("f16".parse()?));
let report = query::banks(&TileUse::read(&spec, &reader)?)?;
assert!(report.is_clean(), "{report}");
# Ok::<(), tilescope::Error>(())
```

The steps underneath are public too: text to a layout, the layout to a grid, and the grid to bytes.

```
use tilescope::{Grid, Reader, render, view::Options};

let tile = Reader::new().extent(vec![8, 2]).layout("ColumnMajor")?.chain;
assert_eq!(tile.offset(&[3, 1])?, 11);

let grid = Grid::memory(&tile, &Options { vectorize: 4, ..Options::default() })?;
let mut text = Vec::new();
render::plain(&grid, &mut text)?;
assert_eq!(text, b"(0..3, 0)|(4..7, 0)|(0..3, 1)|(4..7, 1)\n");
# Ok::<(), tilescope::Error>(())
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
pub mod triton;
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
