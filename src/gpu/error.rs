use super::Direction;

/// What a GPU lacks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    #[error("expected one of {0}")]
    UnknownArch(String),
    #[error("{arch} has no {name}")]
    NoSuchInstruction { arch: &'static str, name: &'static str },
    #[error("{arch} has no {name} of {bytes} bytes a lane")]
    NoSuchWidth { arch: &'static str, name: &'static str, bytes: i64 },
    #[error("{name} cannot {direction} this memory")]
    WrongDirection { name: &'static str, direction: Direction },
}
