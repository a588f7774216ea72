//! The operands of an MMA: its three matrices, and what a sparse or block-scaled one takes besides.

use std::fmt;

use crate::layout::Layout;

/// An operand of C += A·B.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// M×K
    A,
    /// N×K
    B,
    /// M×N
    C,
    /// The metadata of a sparse A, M×K.
    E,
    /// The scale factors of A, M×K.
    Sfa,
    /// The scale factors of B, N×K.
    Sfb,
}

impl Role {
    /// The three that every MMA has, in order.
    pub const ALL: [Role; 3] = [Role::A, Role::B, Role::C];

    /// The matrix that it is, or goes with.
    pub fn matrix(self) -> Role {
        match self {
            Role::E | Role::Sfa => Role::A,
            Role::Sfb => Role::B,
            matrix => matrix,
        }
    }

    /// As CuTe writes it, such as `SFA`.
    pub fn name(self) -> &'static str {
        ["A", "B", "C", "E", "SFA", "SFB"][self as usize]
    }

    /// Its two axes among M, N and K.
    pub(super) fn axes(self) -> [usize; 2] {
        [[0, 2], [1, 2], [0, 1]][self.matrix() as usize]
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// How an MMA leaves out half of A. Its K, and the layout of A, still count every element.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sparsity {
    /// Of each so many elements along K, half are stored, and four bits of metadata say which. It is
    /// 2 for tf32, 8 for packed 4-bit elements, which are kept in pairs, and otherwise 4.
    pub group: i64,
    /// The thread-value layout of E. A thread has each element whose metadata it has.
    pub layout: Layout,
}

/// How an MMA scales A and B.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scaling {
    /// Each so many elements along K share a scale factor, which is a byte.
    pub vector: i64,
    /// The thread-value layouts of SFA and SFB. A thread has each element whose factor it has.
    pub layouts: [Layout; 2],
}
