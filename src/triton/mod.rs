//! Triton's layouts, which Gluon shares: an [`Encoding`] and a shape make
//! [`Bases`](crate::layout::Bases), and so a chain or an operand like any other.
//!
//! The rules were checked against Triton 3.9.

mod check;
mod distributed;
mod encoding;
mod gluon;
mod memory;
mod tensor;
mod text;
mod tile;
mod translate;

pub use encoding::{Cga, Encoding};
pub use tensor::Tensor;
pub use translate::{Nvmma, Obstacle};

use crate::{layout, thread};

/// Why an encoding gives no layout.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    #[error("in {encoding}, `{key}` {problem}")]
    Key { encoding: String, key: &'static str, problem: String },
    #[error("{0}")]
    Shape(String),
    #[error(transparent)]
    Layout(#[from] layout::Error),
    #[error(transparent)]
    Threads(#[from] thread::Error),
}
