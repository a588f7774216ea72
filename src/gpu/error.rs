use super::Direction;

/// What a GPU lacks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    #[error("expected one of {0}")]
    UnknownArch(String),
    #[error(
        "expected a type such as f16, bfloat16_t, torch.float32, e4m3 or i4, or a width in bits"
    )]
    UnknownType,
    #[error(
        "that name is a vector of ints in CUDA and a narrow integer elsewhere; give its width in bits"
    )]
    AmbiguousType,
    #[error("{arch} has no {name}")]
    NoSuchInstruction { arch: &'static str, name: &'static str },
    #[error("{arch} has no {name} of {bytes} bytes per lane")]
    NoSuchWidth { arch: &'static str, name: &'static str, bytes: i64 },
    #[error("{name} cannot {direction} this memory")]
    WrongDirection { name: &'static str, direction: Direction },
}
