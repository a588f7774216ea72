use super::Role;
use crate::{Message, layout};

/// Why threads cannot be arranged or asked about as wanted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    #[error("a thread-value layout has two modes, threads and values, and {0} does not")]
    NotThreadsAndValues(layout::Layout),
    #[error("{layout} reaches outside its tile of {size} elements")]
    OutsideTile { layout: layout::Layout, size: i64 },
    #[error("there is no thread {thread}; {}", if threads.cosize() == threads.size() {
        format!("they are 0..{}", threads.size() - 1)
    } else {
        format!("they are numbered by {threads}")
    })]
    NoSuchThread { thread: i64, threads: layout::Layout },
    #[error("this MMA has no {0}, as it is not {kind}", kind = if matches!(.0, Role::E) { "sparse" } else { "block-scaled" })]
    NoSuchOperand(Role),
    #[error(
        "the layout of {0} counts every element along K, and a sparse or block-scaled MMA stores fewer values than that, so it does not show what is loaded; describe the stored values with a tiled copy or tv(…)"
    )]
    NotStoredWhole(&'static str),
    #[error("{0}")]
    Misfit(String),
    #[error(
        "finding which thread holds an element is limited to 2^16 threads, 2^22 elements and 2^22 values"
    )]
    TooLarge,
    #[error(transparent)]
    Layout(#[from] layout::Error),
}

impl Error {
    /// Its text, in which the caller can spell each setting its own way.
    pub fn message(&self) -> Message {
        match self {
            Self::Layout(error) => error.message(),
            _ => self.to_string().into(),
        }
    }
}
