//! Atoms and tiles of threads, as values.

use std::fmt;

use super::Error;
use crate::layout::{IntTuple, Layout};
use crate::thread::{CopyAtom, MmaAtom, Operand, Role, Side, TiledCopy, TiledMma};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Threads {
    Mma(MmaAtom),
    TiledMma(TiledMma),
    Copy(CopyAtom),
    TiledCopy(TiledCopy),
    Operand(Operand),
}

impl Threads {
    /// A bare copy instruction is drawn in elements of `bits`.
    pub fn operands(&self, bits: Option<u32>) -> Result<Vec<Operand>, Error> {
        let operands: Result<_, _> = match self {
            Threads::Mma(atom) => Role::ALL.map(|role| atom.operand(role)).into_iter().collect(),
            Threads::TiledMma(tiled) => {
                Role::ALL.map(|role| tiled.operand(role)).into_iter().collect()
            }
            Threads::Copy(atom) => {
                Side::ALL.map(|side| atom.operand(side, bits)).into_iter().collect()
            }
            Threads::TiledCopy(tiled) => {
                Side::ALL.map(|side| tiled.operand(side)).into_iter().collect()
            }
            Threads::Operand(operand) => Ok(vec![operand.clone()]),
        };
        Ok(operands?)
    }

    /// The layouts that it holds, which are its measure against the limits.
    pub fn layouts(&self) -> Vec<&Layout> {
        match self {
            Threads::Mma(MmaAtom { threads, layouts, .. })
            | Threads::Copy(CopyAtom { threads, layouts, .. }) => {
                layouts.iter().chain([threads]).collect()
            }
            Threads::TiledMma(tiled) => tiled
                .atom()
                .layouts
                .iter()
                .chain(tiled.permutation())
                .chain([tiled.threads()])
                .collect(),
            Threads::TiledCopy(tiled) => tiled
                .atom()
                .layouts
                .iter()
                .chain(tiled.tiler())
                .chain([tiled.reference()])
                .collect(),
            Threads::Operand(operand) => vec![operand.stated()],
        }
    }
}

fn joined(layouts: &[Layout]) -> String {
    layouts.iter().map(Layout::to_string).collect::<Vec<_>>().join(",")
}

/// The call that makes it again. An operand is its thread-value layout.
impl fmt::Display for Threads {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mma = |MmaAtom { shape, threads, layouts: [a, b, c], bits }: &MmaAtom| {
            let bits = bits
                .map(|bits| format!(", bits={}", IntTuple::from(bits.map(i64::from))))
                .unwrap_or_default();
            format!(
                "shape={}, threads={threads}, A={a}, B={b}, C={c}{bits}",
                IntTuple::from(*shape)
            )
        };
        let copy = |CopyAtom {
                        threads,
                        layouts: [source, destination, reference],
                        element_bits,
                        usual_bits: [usual, line],
                        widest,
                        is_async,
                    }: &CopyAtom| {
            let optional = [
                ("element", element_bits),
                ("widest", widest),
                ("is_async", &is_async.then_some(1)),
            ]
            .map(|(name, bits)| bits.map(|bits| format!(", {name}={bits}")).unwrap_or_default());
            format!(
                "threads={threads}, S={source}, D={destination}, reference={reference}, usual=({usual},{line}){}",
                optional.concat()
            )
        };
        match self {
            Threads::Mma(atom) => write!(f, "mma({})", mma(atom)),
            Threads::TiledMma(tiled) => write!(
                f,
                "mma({}, tiled_threads={}, permutation=({}))",
                mma(tiled.atom()),
                tiled.threads(),
                joined(tiled.permutation())
            ),
            Threads::Copy(atom) => write!(f, "copy({})", copy(atom)),
            Threads::TiledCopy(tiled) => write!(
                f,
                "copy({}, tiled_layout={}, tiler=({}))",
                copy(tiled.atom()),
                tiled.reference(),
                joined(tiled.tiler())
            ),
            Threads::Operand(operand) => operand.stated().fmt(f),
        }
    }
}
