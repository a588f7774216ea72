use std::fmt;
use std::sync::Arc;

use super::Value;
use super::value::Instance;
use crate::Message;
use crate::gpu::{HardwareMode, Space};
use crate::layout::{self, Chain, Coordinates, Layout, Stage, Swizzle, Tiling};
use crate::notation::Error;
use crate::thread::Access;
use crate::thread::Operand;
use crate::triton::Tensor;

/// A layout, and what else its text said about it. It displays as canonical text.
#[derive(Clone, Debug)]
pub struct Reading {
    /// The layout. Its offsets are always in elements.
    pub chain: Chain,
    /// The width of an element, if it is known.
    pub element_bits: Option<u32>,
    /// The byte address of offset 0, if it is known. In tensor memory it is `lane << 16 | column`.
    pub address: Option<i64>,
    /// The memory that its pointer is to, if it has one that says.
    pub space: Option<Space>,
    /// The tiles that it deals out to threads, if it is an MMA, a copy or one of their operands. The
    /// chain is then the thread-value layout of the last.
    pub operands: Vec<Operand>,
    /// The coordinates that it gives, if it has basis strides. The chain then only numbers its elements.
    pub coordinates: Option<Box<Coordinates>>,
    /// The encoding, bases and element type that it was given as, if it is a layout of Triton's.
    pub triton: Option<Arc<Tensor>>,
    /// Its tiles, if it is the result of a divide.
    pub(crate) tiling: Option<Tiling>,
    /// What the user should know about how the text was read.
    pub notes: Vec<Message>,
    /// Its smallest stride that is known only at run time, if the text shows one. CuTe makes no
    /// vector that crosses such a stride.
    pub run_time_stride: Option<i64>,
    /// If it is the part of whichever thread runs it: how all threads together go through the tile.
    pub(in crate::notation) access: Option<Arc<Access>>,
    /// Whether it has a pointer, so that a slice of it keeps its offset.
    pub(in crate::notation) is_tensor: bool,
    /// Whether its swizzle was given on bytes, as a part of its pointer and not of its layout.
    pub(in crate::notation) is_swizzle_on_pointer: bool,
    /// Whether it holds a swizzle that was taken as written, though it may be meant for bytes.
    pub(in crate::notation) is_unit_open: bool,
    pub(in crate::notation) instance: Option<Instance>,
}

/// The settings that a text may or may not need, and that a picture or a cost can use too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Consulted {
    pub dtype: bool,
    pub base: bool,
    pub block: bool,
    pub swizzle_unit: bool,
}

impl Reading {
    /// Whether it is a class that takes an extent, as CUTLASS's do, rather than a CuTe layout.
    pub fn is_class(&self) -> bool {
        self.instance.is_some()
    }

    /// Whether its addresses are lanes and columns, so that it has no bytes or banks.
    pub fn is_in_tensor_memory(&self) -> bool {
        self.space == Some(Space::Tensor)
    }

    /// The strides of a class. Any other layout has none apart from its text.
    pub fn stride(&self) -> &[i64] {
        self.instance.as_ref().map_or(&[], |instance| &instance.stride)
    }

    /// Whether it has a swizzle that was taken as written, though it may be meant for bytes.
    pub(crate) fn has_open_unit(&self) -> bool {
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

    /// `layout`, whose strides were written as `stride`.
    pub(in crate::notation) fn strided(layout: Layout, stride: &Value) -> Self {
        let modes = layout.leaves().into_iter().zip(stride.run_time_leaves());
        let steps =
            modes.filter(|(mode, is_run_time)| *is_run_time && mode.size > 1 && mode.stride != 0);
        Self {
            run_time_stride: steps.map(|(mode, _)| mode.stride.abs()).min(),
            ..Chain::from(layout).into()
        }
    }

    /// `layout`, whose strides are products of sizes that were written as `shape`.
    pub(in crate::notation) fn packed(layout: Layout, shape: &Value) -> Self {
        let modes = layout.leaves().into_iter().zip(shape.run_time_leaves());
        let ends = modes
            .filter(|(mode, is_run_time)| *is_run_time && mode.size > 1)
            .map(|(mode, _)| mode.size * mode.stride);
        Self {
            run_time_stride: ends.filter(|&end| end < layout.size()).min(),
            ..Chain::from(layout).into()
        }
    }

    /// The same elements under another layout.
    pub(in crate::notation) fn map(
        self,
        change: impl FnOnce(Chain) -> Result<Chain, layout::Error>,
    ) -> Result<Self, Error> {
        Ok(Self { chain: change(self.chain)?, instance: None, tiling: None, access: None, ..self })
    }

    /// The swizzles whose unit is open.
    pub(in crate::notation) fn open_swizzles(&self) -> impl Iterator<Item = Swizzle> {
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
            coordinates: None,
            triton: None,
            tiling: None,
            notes: Vec::new(),
            run_time_stride: None,
            access: None,
            is_tensor: false,
            is_swizzle_on_pointer: false,
            is_unit_open: false,
            instance: None,
        }
    }
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(coordinates) = &self.coordinates {
            return coordinates.fmt(f);
        }
        let respell = |text: String, swizzle: Swizzle| {
            text.replace(&swizzle.to_string(), &swizzle.named("S").to_string())
        };
        f.write_str(&self.open_swizzles().fold(self.chain.to_string(), respell))
    }
}

/// Whether, read as bytes, it is one of the hardware's swizzles. The DSL writes those alike for
/// bytes and for elements.
pub(in crate::notation) fn is_ambiguous(swizzle: Swizzle) -> bool {
    swizzle.bits() > 0 && HardwareMode::of_byte_swizzle(swizzle).is_some()
}
