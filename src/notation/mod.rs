//! Text to layouts and back: the notation that users type or paste, source files, and the catalogue
//! that is written in the same notation.
//!
//! Each part imports only those before it: `source`, `error`, `syntax`, `front`, `catalogue`,
//! `formula`, `eval`, `builtins`, `context`, `reader`.

mod builtins;
mod catalogue;
pub mod code;
mod context;
mod error;
mod eval;
mod formula;
mod front;
mod reader;
mod source;
mod syntax;

pub use crate::gpu::Dtype;
pub use catalogue::{Catalogue, Entry};
pub use context::Context;
pub use error::{Error, ErrorKind};
pub use eval::{Member, Reading, SwizzleUnit, Value};
pub use front::{Dump, Kernel, Language, Operation, SourceLine};
pub use reader::{Evaluation, Reader};
pub use source::Place;

pub(crate) use eval::Consulted;
pub(crate) use reader::Remedy;

/// How deeply expressions, tuples and definitions may nest.
const MAX_DEPTH: usize = 64;

/// A tuple can double with each line of a text, so its size needs a limit of its own.
const MAX_PARTS: usize = 1 << 12;
