//! The swizzles that TMA, wgmma and tcgen05 have built in.

use crate::layout::Swizzle;

/// An arrangement of shared memory that TMA can move, and that an MMA may be able to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HardwareMode {
    /// Such as `128B`.
    pub name: &'static str,
    /// Such as `128-byte swizzle`.
    pub description: &'static str,
    /// The bytes in a line of its atom.
    pub line_bytes: i64,
    /// The lines in its atom.
    pub lines: i64,
    /// B, M and S of each swizzle, on byte addresses.
    swizzles: &'static [[i64; 3]],
}

const fn mode(
    name: &'static str,
    description: &'static str,
    [line_bytes, lines]: [i64; 2],
    swizzles: &'static [[i64; 3]],
) -> HardwareMode {
    HardwareMode { name, description, line_bytes, lines, swizzles }
}

impl HardwareMode {
    /// Every mode that an MMA can read, simplest first.
    pub const ALL: [Self; 5] = [
        mode("interleave", "unswizzled core matrices", [16, 8], &[[0, 4, 3]]),
        mode("32B", "32-byte swizzle", [32, 8], &[[1, 4, 3]]),
        mode("64B", "64-byte swizzle", [64, 8], &[[2, 4, 3]]),
        mode("128B", "128-byte swizzle", [128, 8], &[[3, 4, 3]]),
        mode(
            "128B_32B",
            "128-byte swizzle of 32-byte chunks, Blackwell only",
            [128, 4],
            &[[2, 5, 2]],
        ),
    ];

    /// The swizzles that only TMA has. Their patterns are read from the PTX manual's tables.
    pub const TMA_ONLY: [Self; 2] = [
        mode(
            "128B_64B",
            "128-byte swizzle of 64-byte chunks, Blackwell only",
            [128, 2],
            &[[1, 6, 1]],
        ),
        mode(
            "128B_32B_flip",
            "128-byte swizzle of 32-byte chunks with an 8-byte flip, Blackwell only",
            [128, 4],
            &[[2, 5, 2], [1, 3, 4]],
        ),
    ];

    /// A dense box with lines of any length. TMA can move one, but no MMA can read it.
    pub const PLAIN_BOX: Self =
        Self { name: "none", description: "a box with no swizzle", ..Self::ALL[0] };

    /// The mode that an MMA can read whose swizzle, on byte addresses, is this one.
    pub fn of_byte_swizzle(swizzle: Swizzle) -> Option<Self> {
        Self::ALL.into_iter().find(|mode| mode.is_swizzled() && mode.swizzle(8) == Some(swizzle))
    }

    /// Its swizzle on elements of this width, if it is a single one that can act on them.
    pub fn swizzle(self, bits: u32) -> Option<Swizzle> {
        self.on_bytes().next().filter(|_| self.swizzles.len() == 1)?.in_units(8, bits)
    }

    /// Its swizzles on byte addresses. None reads a bit that another changes.
    pub(crate) fn on_bytes(self) -> impl Iterator<Item = Swizzle> {
        self.swizzles.iter().flat_map(|&[bits, base, shift]| Swizzle::new(bits, base, shift))
    }

    /// Whether it moves any byte.
    pub fn is_swizzled(self) -> bool {
        self.line_bytes > 16
    }

    /// The bytes to which a buffer must be aligned for the pattern to start at its beginning.
    pub fn alignment(self) -> i64 {
        self.line_bytes * self.lines
    }

    /// Whether only tcgen05, and the TMA of its GPUs, can use it.
    pub fn needs_blackwell(self) -> bool {
        self.lines != 8
    }
}
