//! CuTe's layout algebra. Names and results are CuTe's, but a result is returned only if it obeys
//! the law in its operation's doc comment.

mod cast;
mod chains;
mod compact;
mod complement;
mod compose;
#[cfg(test)]
mod laws;
mod reshape;
mod tile;
mod tiling;

pub use reshape::Coordinate;
pub use tile::{Grouping, Tiler};
pub use tiling::Tiling;

pub(crate) use tile::Working;
