//! The encodings, with their parameters as they were given.

use super::Error;
use super::tile::Tile;
use crate::gpu::{Archs, Space, tensor_memory};
use crate::layout::{Bases, Input, IntTuple};

/// How the blocks of a cluster share a tensor: for each bit of a block's number, how many parts it
/// moves along each axis.
pub type Cga = Vec<Vec<i64>>;

/// One of Triton's layout attributes. Most mean nothing without a shape. It displays as TTGIR.
///
/// ```
/// use tilescope::layout::Input;
/// use tilescope::triton::Encoding;
///
/// let (order, cga) = (vec![1, 0], vec![]);
/// let shared = Encoding::Swizzled { vec: 2, per_phase: 1, max_phase: 2, order, cga, is_rotating: false };
/// assert_eq!(shared.bases(&[2, 4])?.of(Input::Offset), [[0, 1], [0, 2], [1, 2]]);
/// # Ok::<(), tilescope::triton::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the fields are Triton's own keys")]
pub enum Encoding {
    /// `blocked`
    Blocked {
        size_per_thread: Vec<i64>,
        threads_per_warp: Vec<i64>,
        warps_per_cta: Vec<i64>,
        order: Vec<i64>,
        cga: Cga,
    },
    /// `slice`
    Slice { dim: i64, parent: Box<Encoding> },
    /// `linear`, or `generic_linear` if its bases are not distinct single bits.
    Linear(Bases),
    /// `nvidia_mma`
    NvidiaMma { version: [i64; 2], warps_per_cta: Vec<i64>, instr_shape: Vec<i64>, cga: Cga },
    /// `dot_op`. A `k_width` of 0 stands for none.
    DotOperand { index: i64, parent: Box<Encoding>, k_width: i64 },
    /// `amd_mfma`
    Mfma {
        version: i64,
        warps_per_cta: Vec<i64>,
        instr_shape: Vec<i64>,
        is_transposed: bool,
        tiles_per_warp: Vec<i64>,
        element_bits: i64,
        cga: Cga,
    },
    /// `amd_wmma`. `registers` and `warps` are its `ctaLayout`, which counts instructions.
    Wmma {
        version: i64,
        is_transposed: bool,
        registers: Vec<Vec<i64>>,
        warps: Vec<Vec<i64>>,
        instr_shape: Vec<i64>,
        rank: usize,
        cga: Cga,
    },
    /// `swizzled_shared`, or `amd_rotating_shared`.
    Swizzled {
        vec: i64,
        per_phase: i64,
        max_phase: i64,
        order: Vec<i64>,
        cga: Cga,
        is_rotating: bool,
    },
    /// `nvmma_shared`
    Nvmma {
        swizzle_bytes: i64,
        element_bits: i64,
        is_transposed: bool,
        is_fp4_padded: bool,
        rank: usize,
        cga: Cga,
    },
    /// `padded_shared`. Each of `padding` is an interval, and the slots left empty after each such.
    Padded { padding: Vec<[i64; 2]>, bases: Bases },
    /// `padded_shared` as Triton 3.5 has it, with an order and no shape.
    PaddedInOrder { padding: Vec<[i64; 2]>, order: Vec<i64>, cga: Cga },
    /// `shared_linear`
    SharedLinear { bases: Bases, alignment: i64 },
    /// `tensor_memory_encoding`. With no `col_stride`, each element has a column to itself.
    TensorMemory {
        block: [i64; 2],
        col_stride: Option<i64>,
        has_two_ctas: bool,
        is_fp4_padded: bool,
        cga: Cga,
    },
    /// `tensor_memory_scales_encoding`
    Scales { cga: Cga },
}

impl Encoding {
    /// Its name in TTGIR, such as `#ttg.blocked`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Blocked { .. } => "#ttg.blocked",
            Self::Slice { .. } => "#ttg.slice",
            Self::Linear(bases) if super::check::mixed_input(bases).is_none() => "#ttg.linear",
            Self::Linear(_) => "#ttg.generic_linear",
            Self::NvidiaMma { .. } => "#ttg.nvidia_mma",
            Self::DotOperand { .. } => "#ttg.dot_op",
            Self::Mfma { .. } => "#ttg.amd_mfma",
            Self::Wmma { .. } => "#ttg.amd_wmma",
            Self::Swizzled { is_rotating: false, .. } => "#ttg.swizzled_shared",
            Self::Swizzled { .. } => "#ttg.amd_rotating_shared",
            Self::Nvmma { .. } => "#ttg.nvmma_shared",
            Self::Padded { .. } | Self::PaddedInOrder { .. } => "#ttg.padded_shared",
            Self::SharedLinear { .. } => "#ttg.shared_linear",
            Self::TensorMemory { .. } => "#ttng.tensor_memory_encoding",
            Self::Scales { .. } => "#ttng.tensor_memory_scales_encoding",
        }
    }

    /// The number of axes that it is for.
    pub fn rank(&self) -> usize {
        match self {
            Self::Blocked { size_per_thread: list, .. }
            | Self::NvidiaMma { warps_per_cta: list, .. }
            | Self::Mfma { warps_per_cta: list, .. }
            | Self::Swizzled { order: list, .. }
            | Self::PaddedInOrder { order: list, .. } => list.len(),
            Self::Slice { parent, .. } => parent.rank().saturating_sub(1),
            Self::DotOperand { parent, .. } => parent.rank(),
            Self::Linear(bases) | Self::Padded { bases, .. } | Self::SharedLinear { bases, .. } => {
                bases.shape().len()
            }
            Self::Wmma { rank, .. } | Self::Nvmma { rank, .. } => *rank,
            Self::TensorMemory { .. } | Self::Scales { .. } => 2,
        }
    }

    /// Where it puts a tensor: in registers, shared memory or tensor memory.
    pub fn space(&self) -> Space {
        match self {
            Self::Swizzled { .. }
            | Self::Nvmma { .. }
            | Self::Padded { .. }
            | Self::PaddedInOrder { .. }
            | Self::SharedLinear { .. } => Space::Shared,
            Self::TensorMemory { .. } | Self::Scales { .. } => Space::Tensor,
            _ => Space::Registers,
        }
    }

    /// The shape that it states, if it states its bases.
    pub fn own_shape(&self) -> Option<&[i64]> {
        match self {
            Self::Linear(bases) | Self::Padded { bases, .. } | Self::SharedLinear { bases, .. } => {
                Some(bases.shape())
            }
            _ => None,
        }
    }

    /// Its intervals, each with the slots left empty after it. Its bases do not show those.
    pub fn padding(&self) -> &[[i64; 2]] {
        match self {
            Self::Padded { padding, .. } | Self::PaddedInOrder { padding, .. } => padding,
            _ => &[],
        }
    }

    /// The GPUs of the vendor whose instructions it is for.
    pub(super) fn archs(&self) -> Archs {
        match self {
            Self::Slice { parent, .. } | Self::DotOperand { parent, .. } => parent.archs(),
            Self::NvidiaMma { .. } => Archs::such_that(|arch| !arch.is_amd()),
            Self::Mfma { .. } | Self::Wmma { .. } => Archs::such_that(|arch| arch.is_amd()),
            _ => Archs::ANY,
        }
    }

    /// Its bases on a tensor of `shape`. Those of tensor memory are for one block's part.
    ///
    /// Law: in registers and in shared memory, some place holds each element.
    pub fn bases(&self, shape: &[i64]) -> Result<Bases, Error> {
        self.check()?;
        let (name, rank, size) = (self.name(), self.rank(), IntTuple::from(shape));
        if shape.len() != rank {
            return Err(Error::Shape(format!(
                "this {name} has rank {rank}, and the shape is {size}"
            )));
        }
        // The rules take the shape's logarithms, so it is judged first.
        Bases::new(shape.into(), [])?;
        let bases = match self.space() {
            Space::Registers => super::distributed::bases(self, shape),
            _ => super::memory::bases(self, shape),
        }?;
        if self.space() != Space::Tensor && !bases.is_onto() {
            return Err(Error::Shape(format!("this {name} leaves out some elements of {size}")));
        }
        Ok(bases)
    }

    /// The same, if it is a padded layout with an order, as one that states its bases on `shape`.
    pub(crate) fn stated_on(&self, shape: &[i64]) -> Result<Self, Error> {
        Ok(Self::Padded { padding: self.padding().into(), bases: self.bases(shape)? })
    }

    /// With the `colStride` that gives each such element a column, if it is tensor memory and has none.
    pub(super) fn with_col_stride(mut self, element_bits: Option<u32>) -> Self {
        if let Self::TensorMemory { col_stride: stride @ None, .. } = &mut self {
            *stride = element_bits.map(|bits| tensor_memory::COLUMN_BITS / i64::from(bits.max(1)));
        }
        self
    }

    /// The register and warp bases of an `amd_wmma` that counts its warps and tiles, as it did up to
    /// Triton 3.6.
    pub(crate) fn wmma_bases(warps: &[i64], tiles: &[i64]) -> [Vec<Vec<i64>>; 2] {
        let mut tile = Tile::new(warps.len());
        for (axis, (&warps, &tiles)) in warps.iter().zip(tiles).enumerate().rev() {
            tile.add(Input::Register, axis, tiles).add(Input::Warp, axis, warps);
        }
        [Input::Register, Input::Warp].map(|input| std::mem::take(tile.list(input)))
    }

    pub(super) fn fault(&self, key: &'static str, problem: impl Into<String>) -> Error {
        Error::Key { encoding: self.name().into(), key, problem: problem.into() }
    }
}
