//! Which thread holds which element: thread-value layouts, MMAs and copies, alone or tiled.

mod access;
mod arrangement;
mod copy;
mod error;
mod fragment;
mod linear;
mod mma;
mod operand;
mod owners;
mod partition;
mod role;
mod space;
mod tensor_memory;

pub use crate::gpu::{Direction, Instruction};
pub use access::{Access, Pattern};
pub use arrangement::Arrangement;
pub use copy::{CopyAtom, CopyFacts, Side, TiledCopy};
pub use error::Error;
pub use linear::{Levels, Seat};
pub use mma::{MmaAtom, MmaFacts, TiledMma};
pub use operand::Operand;
pub use owners::{Holder, Owner, Owners};
pub use partition::{local_partition, local_tile};
pub use role::{Role, Scaling, Sparsity};

pub(crate) use partition::raked;
pub(crate) use tensor_memory::{as_matrix, in_matrix_of, is_in_blocks, lane_stride, repeated};
