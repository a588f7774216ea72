//! The kinds of memory, and of instruction that use them.

use std::fmt;

/// Where a tile lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// Shared memory, or AMD's LDS.
    Shared,
    /// Global memory.
    Global,
    /// A thread's registers.
    Registers,
    /// Blackwell's tensor memory.
    Tensor,
    /// CUDA's `__constant__` memory.
    Constant,
}

impl Space {
    /// Those that CuTe has, under its names.
    pub const ALL: [(&'static str, Self); 4] = [
        ("smem", Self::Shared),
        ("gmem", Self::Global),
        ("rmem", Self::Registers),
        ("tmem", Self::Tensor),
    ];

    /// The one that CuTe calls `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|&(own, _)| own == name).map(|(_, space)| space)
    }
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            ["shared memory", "global memory", "registers", "tensor memory", "constant memory"]
                [*self as usize],
        )
    }
}

/// Which way the data goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Out of the tile.
    Read,
    /// Into the tile.
    Write,
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["read", "write"][*self as usize])
    }
}

/// Which axis of an MMA's operand is contiguous in shared memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Major {
    /// K, which is axis 1.
    K,
    /// M for A and N for B, which is axis 0.
    Mn,
}

impl fmt::Display for Major {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["K", "MN"][*self as usize])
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
    /// `movmatrix`, which moves data between registers.
    MoveMatrix,
    /// `tcgen05.ld` and `tcgen05.st`, which move data between registers and tensor memory.
    TensorMemory,
    /// `tcgen05.cp`, which moves data from shared memory to tensor memory.
    TensorCopy,
    /// `shfl`, which moves data between the registers of a warp.
    Shuffle,
}

impl Instruction {
    /// Each, under the word that the notation has for it.
    pub const ALL: [(&'static str, Self); 11] = [
        ("plain", Self::Plain),
        ("ldmatrix", Self::LoadMatrix),
        ("stmatrix", Self::StoreMatrix),
        ("cp_async", Self::AsyncCopy),
        ("tma", Self::Tma),
        ("wgmma", Self::Wgmma),
        ("tcgen05", Self::Tcgen05),
        ("movmatrix", Self::MoveMatrix),
        ("tcgen05_ld_st", Self::TensorMemory),
        ("tcgen05_cp", Self::TensorCopy),
        ("shfl", Self::Shuffle),
    ];

    /// Its name in PTX, or the usual one.
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "load or store",
            Self::AsyncCopy => "cp.async",
            Self::Tma => "TMA",
            Self::TensorMemory => "tcgen05.ld or tcgen05.st",
            Self::TensorCopy => "tcgen05.cp",
            _ => Self::ALL[self as usize].0,
        }
    }

    /// Whether it takes a description of the whole tile, rather than an address from each lane.
    pub fn takes_descriptor(self) -> bool {
        matches!(self, Self::Tma | Self::Wgmma | Self::Tcgen05)
    }
}
