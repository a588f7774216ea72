//! Which thread holds which element: thread-value layouts, MMAs and copies, alone or tiled.

mod access;
mod copy;
mod error;
mod mma;
mod operand;
mod owners;
mod partition;

pub use access::{Access, Direction, Instruction, Pattern};
pub use copy::{CopyAtom, Side, TiledCopy};
pub use error::Error;
pub use mma::{MmaAtom, Role, TiledMma};
pub use operand::Operand;
pub use owners::{Owner, Owners};
pub use partition::{local_partition, local_tile};
