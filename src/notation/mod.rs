//! Text to layouts: the notation that users type, and the catalogue that is written in it.

mod catalogue;
mod class;
mod definition;
mod error;
mod eval;
mod functions;
mod lexer;
mod parser;
mod reader;
mod source;
mod syntax;
mod value;

pub use catalogue::{Catalogue, Entry};
pub use error::{Error, ErrorKind};
pub use reader::{Reader, Remedy};
pub use source::Place;
pub use value::Reading;

/// How deeply expressions, tuples and definitions may nest.
const MAX_DEPTH: usize = 64;
