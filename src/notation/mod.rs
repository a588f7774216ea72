//! Text to layouts and back: the notation that users type or paste, and the catalogue that is
//! written in it.

mod accesses;
mod arithmetic;
mod builtins;
mod catalogue;
mod class;
mod clauses;
pub mod code;
mod defines;
mod error;
mod eval;
mod names;
mod operands;
mod parse;
mod pattern;
mod reader;
mod reading;
mod source;
mod stages;
mod threads;
mod value;

pub use crate::gpu::Dtype;
pub use accesses::Kernel;
pub use catalogue::{Catalogue, Entry};
pub use error::{Error, ErrorKind};
pub use reader::{Evaluation, Reader, Remedy, SwizzleUnit};
pub use reading::Reading;
pub use source::Place;

pub(crate) use reading::Consulted;

/// How deeply expressions, tuples and definitions may nest.
const MAX_DEPTH: usize = 64;

/// A tuple can double with each line of a text, so its size needs a limit of its own.
const MAX_PARTS: usize = 1 << 12;
