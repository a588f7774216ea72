//! The ways in which a kernel's threads go through a tile.

use super::{Operand, Side, TiledCopy};

/// Which way the data goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Out of the tile.
    Read,
    /// Into the tile.
    Write,
}

impl Direction {
    /// The end of a copy at which the tile lies.
    pub fn side(self) -> Side {
        Side::ALL[self as usize]
    }
}

impl std::fmt::Display for Direction {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(["read", "write"][*self as usize])
    }
}

/// The kind of instruction that makes an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instruction {
    /// A load or a store.
    Plain,
    /// `ldmatrix`
    LoadMatrix,
    /// `stmatrix`
    StoreMatrix,
    /// `cp.async`
    AsyncCopy,
    /// The tensor memory accelerator, which takes a descriptor and not addresses.
    Tma,
    /// `wgmma`, which does too.
    Wgmma,
    /// `tcgen05.mma`, which does too.
    Tcgen05,
}

impl Instruction {
    /// Its name in PTX, or the usual one.
    pub fn name(self) -> &'static str {
        ["load or store", "ldmatrix", "stmatrix", "cp.async", "TMA", "wgmma", "tcgen05"]
            [self as usize]
    }

    /// Whether it takes a description of the whole tile, rather than an address from each lane.
    pub fn takes_descriptor(self) -> bool {
        matches!(self, Self::Tma | Self::Wgmma | Self::Tcgen05)
    }
}

/// Which lane takes which elements. All but `Lanes` repeat until they have covered the tile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// Lanes take consecutive pieces of a row, then of the next.
    Rows {
        /// The width of a piece.
        bytes: i64,
        /// How many lanes share a row, if not as many as it has pieces.
        lanes: Option<i64>,
    },
    /// Lanes take the same piece of consecutive rows, then the next piece.
    Columns {
        /// The width of a piece.
        bytes: i64,
    },
    /// Blocks of 8 lines of 16 bytes, which lie along the contiguous axis.
    Matrices,
    /// The whole tile at once.
    Whole,
    /// Instructions given lane by lane.
    Lanes {
        /// The width of a piece.
        bytes: i64,
        /// For each instruction, each active lane with the coordinate at which its piece starts.
        instructions: Vec<Vec<(usize, Vec<i64>)>>,
    },
    /// Each thread's values, in the widest vectors that the layout allows.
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
}

impl Access {
    /// Plain loads or stores.
    pub fn new(direction: Direction, pattern: Pattern) -> Self {
        Self { direction, instruction: Instruction::Plain, pattern, is_transposed: false }
    }

    /// The same lanes and elements under another instruction.
    pub fn by(self, instruction: Instruction) -> Self {
        Self { instruction, ..self }
    }

    /// An operand as an MMA takes it: through a descriptor if no lane holds a part of its own.
    pub fn of_operand(direction: Direction, operand: Operand) -> Self {
        let threads = &operand.layout().modes()[0];
        let is_input = matches!(operand.name, "A" | "B");
        if is_input && threads.size() >= 128 && (0..128).all(|thread| threads.at(thread) == 0) {
            Self::new(direction, Pattern::Whole).by(Instruction::Wgmma)
        } else if is_input && threads.size() <= 2 && operand.values() >= 32 {
            Self::new(direction, Pattern::Whole).by(Instruction::Tcgen05)
        } else {
            Self::new(direction, Pattern::Values(operand))
        }
    }

    /// A copy, with the instruction that its atom stands for.
    pub fn of_copy(direction: Direction, copy: TiledCopy) -> Self {
        let atom = copy.atom();
        // The reference side of a warp-wide copy is the one in registers.
        let instruction = match atom.threads.size() {
            _ if atom.is_async => Instruction::AsyncCopy,
            1 => Instruction::Plain,
            _ if atom.layouts[2] == atom.layouts[1] => Instruction::LoadMatrix,
            _ => Instruction::StoreMatrix,
        };
        Self::new(direction, Pattern::Copy(copy)).by(instruction)
    }
}
