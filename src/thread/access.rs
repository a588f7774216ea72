//! The ways in which a kernel's threads go through a tile.

use super::{Error, Operand, Side, TiledCopy};
use crate::gpu::{Archs, Direction, Instruction, Space};

/// Which lane takes which elements. All but `Lanes` repeat until they have covered the tile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// Lanes take consecutive vectors of a row, then of the next.
    Rows {
        /// The width of a vector.
        bytes: i64,
        /// How many lanes share a row, if not as many as it has vectors.
        lanes: Option<i64>,
    },
    /// Lanes take the same vector of consecutive rows, then the next vector.
    Columns {
        /// The width of a vector.
        bytes: i64,
    },
    /// Blocks of 8 lines of 16 bytes, which lie along the contiguous axis.
    Matrices,
    /// The whole tile at once, through a descriptor. An MMA's operand says in which blocks.
    Whole(Option<Operand>),
    /// Instructions given lane by lane.
    Lanes {
        /// The width of a vector.
        bytes: i64,
        /// For each instruction, each active lane with the coordinate at which its vector starts.
        instructions: Vec<Vec<(usize, Vec<i64>)>>,
    },
    /// Each thread's values, in the widest vectors that the layout allows. Those of a Triton tensor
    /// cover the tile just once, with its registers in any order.
    Values(Operand),
    /// One end of a copy.
    Copy(TiledCopy),
}

/// One pass of a kernel over a tile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Access {
    /// Whether it reads or writes.
    pub direction: Direction,
    /// What it does so with.
    pub instruction: Instruction,
    /// Which lane takes which elements.
    pub pattern: Pattern,
    /// Whether the pattern sees the first two axes swapped.
    pub is_transposed: bool,
    /// The matrices that one `ldmatrix` or `stmatrix` moves: 1, 2 or 4.
    pub matrices: usize,
}

impl Access {
    /// Plain loads or stores.
    pub fn new(direction: Direction, pattern: Pattern) -> Self {
        Self {
            direction,
            instruction: Instruction::Plain,
            pattern,
            is_transposed: false,
            matrices: 4,
        }
    }

    /// The same lanes and elements under another instruction.
    pub fn by(self, instruction: Instruction) -> Self {
        Self { instruction, ..self }
    }

    /// An operand as its MMA takes it: through a descriptor if it lies in shared memory, and
    /// otherwise by each thread's own loads and stores.
    pub fn of_operand(direction: Direction, operand: Operand) -> Result<Self, Error> {
        match operand.mma.as_ref().map(|(role, atom)| (atom.facts.space(*role), atom.facts)) {
            Some((Space::Shared, facts)) => {
                Ok(Self::new(direction, Pattern::Whole(Some(operand))).by(facts.instruction))
            }
            Some((Space::Tensor, _)) => Err(Error::Misfit(format!(
                "{} of this MMA lies in tensor memory, so the MMA never takes it from shared memory",
                operand.name
            ))),
            // tcgen05.cp has one "thread" for each CTA.
            None if operand.space() == Space::Tensor
                || operand.space() == Space::Shared && operand.threads().size() <= 2 =>
            {
                Err(Error::Misfit(format!(
                    "{} of this copy is addressed as a whole, and not thread by thread; only an end that is in registers can be an access",
                    operand.name
                )))
            }
            _ if operand.k_block() > 1 => Err(Error::NotStoredWhole(operand.name)),
            _ => Ok(Self::new(direction, Pattern::Values(operand))),
        }
    }

    /// A copy, with the instruction that its atom states. What a thread loads from tensor memory it
    /// writes with plain stores, and what it stores there it has read with plain loads.
    pub fn of_copy(direction: Direction, copy: TiledCopy) -> Self {
        let (instruction, side) = (copy.atom().instruction, Side::of(direction));
        if copy.atom().register_side() == Some(side)
            && let Ok(registers) = copy.passes_as_operand(side, true)
        {
            return Self::new(direction, Pattern::Values(registers));
        }
        Self::new(direction, Pattern::Copy(copy)).by(instruction)
    }

    /// The Triton tensor that it loads or stores: an operand that states its lanes and warps.
    pub fn tensor(&self) -> Option<&Operand> {
        match &self.pattern {
            Pattern::Values(operand) if operand.levels.is_some() => Some(operand),
            _ => None,
        }
    }

    /// The architectures that have its atom.
    pub fn archs(&self) -> Archs {
        match &self.pattern {
            Pattern::Values(operand) | Pattern::Whole(Some(operand)) => operand.archs,
            Pattern::Copy(copy) => copy.atom().archs,
            _ => Archs::ANY,
        }
    }

    /// The width that the tile's elements must have, if its atom says.
    pub fn element_bits(&self) -> Option<u32> {
        match &self.pattern {
            Pattern::Copy(copy) => copy.atom().element_bits,
            Pattern::Whole(Some(operand)) => {
                let (_, atom) = operand.mma.as_ref()?;
                atom.bits.and(atom.stored_bits())
            }
            _ => self.tensor()?.element_bits,
        }
    }
}
