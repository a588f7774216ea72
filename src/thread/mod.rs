//! Which thread holds which element: thread-value layouts, MMAs and copies, alone or tiled.

mod access;
mod copy;
mod error;
mod fragment;
mod mma;
mod operand;
mod owners;
mod partition;

pub use crate::gpu::{Direction, Instruction};
pub use access::{Access, Pattern};
pub use copy::{CopyAtom, Side, TiledCopy};
pub use error::Error;
pub use mma::{MmaAtom, MmaFacts, Role, TiledMma};
pub use operand::Operand;
pub use owners::{Owner, Owners};
pub use partition::{local_partition, local_tile};
