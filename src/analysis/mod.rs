//! What a layout's offsets add up to: overlaps, vectors and hardware modes. None of it visits every
//! coordinate of an ordinary layout.

mod coverage;
mod hardware;
#[cfg(test)]
mod laws;
mod vector;

pub use coverage::distinct_offsets;
pub use hardware::HardwareMode;
pub use vector::{Break, Vector, widest_vector};
