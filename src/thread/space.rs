//! Whether an operand's threads hold its elements, or only name them in memory.

use super::{CopyAtom, Operand, Side};
use crate::gpu::{Instruction, Space};

impl CopyAtom {
    /// The memory that one end lies in, if the instruction fixes that.
    pub(super) fn memory(&self, side: Side) -> Option<Space> {
        match (self.instruction, side) {
            (Instruction::AsyncCopy, Side::Source) => Some(Space::Global),
            (Instruction::AsyncCopy | Instruction::StoreMatrix, Side::Destination)
            | (Instruction::LoadMatrix | Instruction::TensorCopy, Side::Source) => {
                Some(Space::Shared)
            }
            (Instruction::TensorCopy, Side::Destination) => Some(Space::Tensor),
            // All the lanes of a warp give one address in tensor memory.
            (Instruction::TensorMemory, _) => {
                (self.layouts[side as usize].modes()[0].cosize() == 1).then_some(Space::Tensor)
            }
            _ => None,
        }
    }
}

impl Operand {
    /// Where its elements lie. Either end of a plain copy counts as registers, since it may be.
    pub fn space(&self) -> Space {
        let of_mma = self.mma.as_ref().map(|(role, atom)| atom.facts.space(*role));
        of_mma.or(self.memory).unwrap_or(Space::Registers)
    }
}
