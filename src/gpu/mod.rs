//! Facts about GPUs: architectures, instructions, bank rules and hardware swizzles.

pub(crate) mod address;
mod arch;
mod dtype;
mod error;
mod instruction;
mod mode;
mod rules;
pub mod tensor_memory;

pub use arch::{Arch, Archs};
pub use dtype::Dtype;
pub use error::Error;
pub use instruction::{Direction, Instruction, Major, Space};
pub use mode::HardwareMode;

pub(crate) use rules::Rule;
