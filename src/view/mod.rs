//! Layouts to cells. A view decides what each cell holds; a format only writes them.

mod band;
mod error;
mod grid;
mod label;
mod logical;
mod memory;
mod window;

pub use error::Error;
pub use grid::{Grid, Options};
pub use window::Window;

pub(crate) use band::{Band, Cell, Scratch};
pub(crate) use grid::Frame;
pub(crate) use label::{Label, Part};
pub(crate) use logical::plane;

/// The most slots that one drawing may hold.
pub const MAX_SLOTS: i64 = 1 << 32;

/// The most slots in one cell.
pub const MAX_VECTOR: i64 = 1 << 16;
