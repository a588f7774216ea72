use crate::layout::{Chain, Grouping, Layout, Mode, Stage, Swizzle, Tiler};

/// An arrangement of shared memory that TMA can write and a wgmma or tcgen05 descriptor can read.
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
    /// B, M and S, on byte addresses.
    swizzle: [i64; 3],
}

impl HardwareMode {
    /// Every mode, simplest first.
    pub const ALL: [Self; 5] = [
        Self {
            name: "interleave",
            description: "unswizzled core matrices",
            line_bytes: 16,
            lines: 8,
            swizzle: [0, 4, 3],
        },
        Self {
            name: "32B",
            description: "32-byte swizzle",
            line_bytes: 32,
            lines: 8,
            swizzle: [1, 4, 3],
        },
        Self {
            name: "64B",
            description: "64-byte swizzle",
            line_bytes: 64,
            lines: 8,
            swizzle: [2, 4, 3],
        },
        Self {
            name: "128B",
            description: "128-byte swizzle",
            line_bytes: 128,
            lines: 8,
            swizzle: [3, 4, 3],
        },
        Self {
            name: "128B_32B",
            description: "128-byte swizzle of 32-byte pieces, Blackwell only",
            line_bytes: 128,
            lines: 4,
            swizzle: [2, 5, 2],
        },
    ];

    /// A dense box with lines of any length. TMA can move one, but no MMA can read it.
    pub const PLAIN_BOX: Self =
        Self { name: "none", description: "a box with no swizzle", ..Self::ALL[0] };

    /// Its swizzle on elements of this width, if it can act on them.
    pub fn swizzle(self, bits: u32) -> Option<Swizzle> {
        let [count, base, shift] = self.swizzle;
        Swizzle::new(count, base, shift).ok()?.in_units(8, bits)
    }

    /// The bytes to which a buffer must be aligned for the pattern to start at its beginning.
    pub fn alignment(self) -> i64 {
        self.line_bytes * self.lines
    }

    /// Whether only tcgen05, and the TMA of its GPUs, can use it.
    pub fn needs_blackwell(self) -> bool {
        self.lines != 8
    }

    /// The mode whose atom `chain` is a tiling of, inner layout and swizzle both.
    pub fn of(chain: &Chain, bits: u32) -> Option<Self> {
        let chain = chain.simplify();
        Self::ALL.into_iter().find(|mode| {
            let Some(swizzle) = mode.swizzle(bits) else { return false };
            let stages = Vec::from_iter((swizzle.bits() > 0).then_some(Stage::Swizzle(swizzle)));
            let pairs = (0..chain.rank())
                .flat_map(|along| (0..chain.rank()).map(move |across| [along, across]));
            let width = mode.line_bytes * 8 / i64::from(bits);
            chain.outer() == stages
                && !chain.is_cropped()
                && pairs.filter(|[a, b]| a != b).any(|axes| mode.tiles(chain.inner(), axes, width))
        })
    }

    /// Whether `layout` is whole atoms, each aligned, with lines of `width` along one axis and stacked
    /// along another.
    fn tiles(self, layout: &Layout, [along, across]: [usize; 2], width: i64) -> bool {
        let size = |axis| {
            if axis == along {
                width
            } else if axis == across {
                self.lines
            } else {
                1
            }
        };
        let Ok(Ok(tiled)) = Tiler::of_shape(&(0..layout.rank()).map(size).collect())
            .map(|tiler| layout.divide(&tiler, Grouping::Zipped))
        else {
            return false;
        };
        let [atom, atoms] = tiled.modes() else { return false };
        let is = |axis: usize, size, stride| {
            Mode::coalesce(atom.modes()[axis].leaves())
                == Mode::coalesce(vec![Mode { size, stride }])
        };
        tiled.size() == layout.size()
            && is(along, width, 1)
            && is(across, self.lines, width)
            && atoms
                .leaves()
                .iter()
                .all(|mode| mode.size == 1 || mode.stride % (width * self.lines) == 0)
    }
}
