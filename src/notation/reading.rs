use std::fmt;

use super::Error;
use super::value::Instance;
use crate::gpu::Space;
use crate::layout::{self, Chain, Stage, Swizzle, Tiling};
use crate::thread::Operand;

/// A layout, and what else its text said about it. It displays as canonical text.
#[derive(Clone, Debug)]
pub struct Reading {
    /// The layout. Its offsets are always in elements.
    pub chain: Chain,
    /// The width of an element, if it is known.
    pub element_bits: Option<u32>,
    /// The byte address of offset 0, if it is known.
    pub address: Option<i64>,
    /// The memory that its pointer is to, if it has one that says.
    pub space: Option<Space>,
    /// The tiles that it deals out to threads, if it is an MMA, a copy or one of their operands. The
    /// chain is then the thread-value layout of the last.
    pub operands: Vec<Operand>,
    /// Its tiles, if it is the result of a divide.
    pub tiling: Option<Tiling>,
    /// What the user should know about how the text was read.
    pub notes: Vec<crate::Message>,
    /// Which of the reader's settings the text itself made use of.
    pub(crate) consulted: Consulted,
    /// Whether it has a pointer, so that a slice of it keeps its offset.
    pub(super) is_tensor: bool,
    /// Whether its swizzle was given on bytes, as a part of its pointer and not of its layout.
    pub(super) is_swizzle_on_pointer: bool,
    /// Whether it holds a swizzle that was taken as written, though it may be meant for bytes.
    pub(super) is_unit_open: bool,
    pub(super) instance: Option<Instance>,
}

/// The settings that a text may or may not need, and that a picture or a cost can use too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Consulted {
    pub dtype: bool,
    pub base: bool,
}

impl Reading {
    /// Whether it is a class that takes an extent, as CUTLASS's do, rather than a CuTe layout.
    pub fn is_class(&self) -> bool {
        self.instance.is_some()
    }

    /// The strides of a class. Any other layout has none apart from its text.
    pub fn stride(&self) -> &[i64] {
        self.instance.as_ref().map_or(&[], |instance| &instance.stride)
    }

    /// Whether it has a swizzle that was taken as written, though it may be meant for bytes.
    pub fn has_open_unit(&self) -> bool {
        self.is_unit_open
    }

    /// A class in its simplest CuTe form, since the stages of its definition are nobody's concern.
    /// Any other layout stays as it was written.
    pub fn into_cute(self) -> Self {
        if self.is_class() {
            Self { chain: self.chain.simplify(), instance: None, ..self }
        } else {
            self
        }
    }

    /// The same elements under another layout.
    pub(super) fn map(
        self,
        change: impl FnOnce(Chain) -> Result<Chain, layout::Error>,
    ) -> Result<Self, Error> {
        Ok(Self { chain: change(self.chain)?, instance: None, tiling: None, ..self })
    }

    /// The swizzles whose unit is open.
    pub(super) fn open_swizzles(&self) -> impl Iterator<Item = Swizzle> {
        self.chain.outer().iter().filter_map(|stage| match stage {
            Stage::Swizzle(swizzle) if self.is_unit_open && is_ambiguous(*swizzle) => {
                Some(*swizzle)
            }
            _ => None,
        })
    }
}

impl From<Chain> for Reading {
    fn from(chain: Chain) -> Self {
        Self {
            chain,
            element_bits: None,
            address: None,
            space: None,
            operands: Vec::new(),
            tiling: None,
            notes: Vec::new(),
            consulted: Consulted::default(),
            is_tensor: false,
            is_swizzle_on_pointer: false,
            is_unit_open: false,
            instance: None,
        }
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let respell = |text: String, swizzle: Swizzle| {
            text.replace(&swizzle.to_string(), &dsl_spelling(swizzle))
        };
        f.write_str(&self.open_swizzles().fold(self.chain.to_string(), respell))
    }
}

/// Whether, read as bytes, it is one of the hardware's swizzles. The DSL writes those alike for
/// bytes and for elements.
pub(super) fn is_ambiguous(swizzle: Swizzle) -> bool {
    matches!((swizzle.bits(), swizzle.base(), swizzle.shift()), (1..=3, 4, 3) | (2, 5, 2))
}

pub(super) fn dsl_spelling(swizzle: Swizzle) -> String {
    swizzle.to_string().replace("Sw", "S")
}
