//! Layouts to cells. A view decides what each cell holds; a format only writes them.

mod band;
mod banks;
mod crop;
mod drawn;
mod error;
mod figure;
mod grid;
mod kind;
mod label;
mod logical;
mod memory;
mod paint;
pub(crate) mod speller;
mod spelt;
pub(crate) mod text;
mod threads;
mod window;

pub use error::Error;
pub use figure::{ColorBy, Figure};
pub use grid::{Grid, Options};
pub use kind::View;
pub use window::Window;

pub(crate) use band::{Band, Cell, Scratch};
pub(crate) use figure::{Axis, Link, Look, Mark, Pane};
pub(crate) use grid::Frame;
pub(crate) use label::{Label, Part};
pub(crate) use logical::{panel_coordinate, plane};
pub(crate) use paint::address;
pub(crate) use threads::spell as spell_owners;

/// The most slots that one drawing may hold.
pub const MAX_SLOTS: i64 = 1 << 32;

/// The most slots in one cell.
pub const MAX_VECTOR: i64 = 1 << 16;

/// The most cells in one view of a picture.
pub const MAX_CELLS: i64 = 1 << 20;
