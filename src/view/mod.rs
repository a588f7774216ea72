//! Layouts to cells. A view decides what each cell holds; a format only writes them.
//!
//! A *slot* is the room for one element in memory, and a *cell* is one box of a drawing, which may
//! span several. A [`Grid`] makes its cells a *band* of rows at a time, so it can be of any size. A
//! [`Figure`] is held whole, with colours and a legend, as one or more *panes* of cells. A *panel*
//! is one 2-D slice of a layout that has more than two axes.

mod content;
mod error;
mod figure;
pub(crate) mod grid;
mod kind;
mod options;
mod window;

pub use content::{Content, Slot};
pub use error::Error;
pub use figure::Figure;
pub use grid::Grid;
pub use kind::View;
pub use options::{ColorBy, Options};
pub use window::Window;

pub(crate) use figure::{
    Axis, COLORS, CellData, Coloring, Crop, Elements, Look, Mark, OwnerCells, Pane, address,
    is_inside, spell_owners,
};

/// The most slots that one drawing may hold.
pub const MAX_SLOTS: i64 = 1 << 32;

/// The most slots in one cell.
pub const MAX_VECTOR: i64 = 1 << 16;

/// The most cells in one view of a picture.
pub const MAX_CELLS: i64 = 1 << 20;
