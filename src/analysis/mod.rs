//! What a layout's offsets add up to: overlaps, vectors, hardware modes and bank conflicts.

pub mod banks;
pub mod convert;
mod coverage;
pub mod descriptor;
#[cfg(test)]
mod laws;
mod search;
pub mod tensor_memory;
mod vector;

pub use crate::gpu::HardwareMode;
pub use coverage::distinct_offsets;
pub use search::{Candidate, Change, search};
pub use vector::{Break, Vector, widest_vector};
