//! Layouts as Gluon. Law: the text reads back with the same bases and padding.

use super::translate::{cga_of, plain_order};
use super::{Cga, Encoding, Tensor};
use crate::gpu::Space;
use crate::layout::Input::{Block, Lane, Offset, Register, Warp};

/// The arguments of a call, each with its keyword.
#[derive(Default)]
struct Call(Vec<String>);

impl Call {
    fn with(self, key: &str, value: impl std::fmt::Debug) -> Self {
        self.text(key, &format!("{value:?}"))
    }

    fn text(mut self, key: &str, value: &str) -> Self {
        self.0.push(format!("{key}={value}"));
        self
    }

    fn unless(self, is_usual: bool, key: &str, value: impl std::fmt::Debug) -> Self {
        if is_usual { self } else { self.with(key, value) }
    }

    fn truth(self, key: &str, value: bool) -> Self {
        self.text(key, if value { "True" } else { "False" })
    }

    fn flag(self, key: &str, is_set: bool) -> Self {
        if is_set { self.truth(key, true) } else { self }
    }

    fn cga(self, cga: &Cga) -> Self {
        self.unless(cga.is_empty(), "cga_layout", cga)
    }

    fn of(self, class: &str) -> String {
        format!("gl.{class}({})", self.0.join(", "))
    }
}

impl Tensor {
    /// Its layout as a Gluon expression. Where Gluon has no class for the encoding, that lists the bases.
    pub fn gluon(&self) -> Option<String> {
        let (bases, padding) = (self.bases.clone(), self.encoding.padding().to_vec());
        let stated = match self.encoding.space() {
            Space::Registers => Encoding::Linear(bases),
            Space::Tensor => self.encoding.clone().with_col_stride(self.element_bits),
            _ if !padding.is_empty() => Encoding::Padded { padding, bases },
            _ => Encoding::SharedLinear { bases, alignment: 16 },
        };
        self.encoding.gluon().or_else(|| stated.gluon())
    }
}

impl Encoding {
    fn gluon(&self) -> Option<String> {
        let call = Call::default();
        Some(match self {
            Self::Blocked { size_per_thread, threads_per_warp, warps_per_cta, order, cga } => call
                .with("size_per_thread", size_per_thread)
                .with("threads_per_warp", threads_per_warp)
                .with("warps_per_cta", warps_per_cta)
                .with("order", order)
                .cga(cga)
                .of("BlockedLayout"),
            Self::Slice { dim, parent } => {
                call.with("dim", dim).text("parent", &parent.gluon()?).of("SliceLayout")
            }
            Self::Linear(bases) => call
                .with("reg_bases", bases.of(Register))
                .with("lane_bases", bases.of(Lane))
                .with("warp_bases", bases.of(Warp))
                .with("block_bases", bases.of(Block))
                .with("shape", bases.shape())
                .of("DistributedLinearLayout"),
            Self::NvidiaMma { version, warps_per_cta, instr_shape, cga } => call
                .with("version", version)
                .with("warps_per_cta", warps_per_cta)
                .with("instr_shape", instr_shape)
                .cga(cga)
                .of("NVMMADistributedLayout"),
            Self::DotOperand { index, parent, k_width } => call
                .with("operand_index", index)
                .text("parent", &parent.gluon()?)
                .with("k_width", k_width)
                .of("DotOperandLayout"),
            // Older dumps leave out the instruction's K, which Gluon needs.
            Self::Mfma { instr_shape, .. } if instr_shape.len() < 3 => return None,
            Self::Mfma {
                version,
                warps_per_cta,
                instr_shape,
                is_transposed,
                tiles_per_warp: tiles,
                element_bits,
                cga,
            } => call
                .with("version", version)
                .with("instr_shape", instr_shape)
                .truth("transposed", *is_transposed)
                .with("warps_per_cta", warps_per_cta)
                .unless(*element_bits == 32, "element_bitwidth", element_bits)
                .unless(tiles.iter().all(|&count| count == 1), "tiles_per_warp", tiles)
                .cga(cga)
                .of("amd.AMDMFMALayout"),
            Self::Wmma { version, is_transposed, registers, warps, instr_shape, rank, cga } => call
                .with("version", version)
                .truth("transposed", *is_transposed)
                .with("warp_bases", warps)
                .unless(registers.is_empty(), "reg_bases", registers)
                .with("instr_shape", instr_shape)
                .cga(cga)
                .unless(*rank == 2, "rank", rank)
                .of("amd.AMDWMMALayout"),
            Self::Swizzled { is_rotating: true, .. } | Self::PaddedInOrder { .. } => return None,
            Self::Swizzled { vec, per_phase, max_phase, order, cga, .. } => call
                .with("vec", vec)
                .with("per_phase", per_phase)
                .with("max_phase", max_phase)
                .with("order", order)
                .cga(cga)
                .of("SwizzledSharedLayout"),
            Self::Nvmma {
                swizzle_bytes,
                element_bits,
                is_transposed,
                is_fp4_padded,
                rank,
                cga,
            } => call
                .with("swizzle_byte_width", swizzle_bytes)
                .with("element_bitwidth", element_bits)
                .unless(*rank == 2, "rank", rank)
                .flag("transposed", *is_transposed)
                .flag("fp4_padded", *is_fp4_padded)
                .cga(cga)
                .of("NVMMASharedLayout"),
            Self::Padded { padding, bases } => {
                let call = call.with("interval_padding_pairs", padding);
                match plain_order(bases) {
                    Some(order) => call
                        .with("shape", bases.shape())
                        .with("order", order)
                        .of("PaddedSharedLayout.with_identity_for"),
                    None => call
                        .with("offset_bases", bases.of(Offset))
                        .with("cga_layout", cga_of(bases)?)
                        .with("shape", bases.shape())
                        .of("PaddedSharedLayout"),
                }
            }
            Self::SharedLinear { bases, alignment } => call
                .with("offset_bases", bases.of(Offset))
                .unless(bases.of(Block).is_empty(), "block_bases", bases.of(Block))
                .unless(*alignment == 16, "alignment", alignment)
                .of("SharedLinearLayout"),
            Self::TensorMemory { block, col_stride, has_two_ctas, is_fp4_padded, cga } => call
                .with("block", (block[0], block[1]))
                .with("col_stride", (*col_stride)?)
                .cga(cga)
                .flag("two_ctas", *has_two_ctas)
                .flag("fp4_padded", *is_fp4_padded)
                .of("nvidia.blackwell.TensorMemoryLayout"),
            Self::Scales { cga } => call.cga(cga).of("nvidia.blackwell.TensorMemoryScalesLayout"),
        })
    }
}
