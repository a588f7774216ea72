//! Encodings and types as TTGIR. Law: the text reads back with the same bases.

use std::fmt;

use super::{Cga, Encoding, Tensor};
use crate::gpu::Space;
use crate::layout::Bases;

/// `, key = value`, unless Triton would leave that out.
fn unless(is_usual: bool, key: &str, value: impl fmt::Debug) -> String {
    if is_usual { String::new() } else { format!(", {key} = {value:?}") }
}

fn blocks(cga: &Cga) -> String {
    unless(cga.is_empty(), "CGALayout", cga)
}

fn listed(bases: &Bases) -> String {
    let lists = bases.inputs().map(|(input, bases)| format!("{} = {bases:?}", input.name()));
    lists.collect::<Vec<_>>().join(", ")
}

impl Encoding {
    fn keys(&self) -> String {
        match self {
            Self::Blocked { size_per_thread, threads_per_warp, warps_per_cta, order, cga } => {
                format!(
                    "sizePerThread = {size_per_thread:?}, threadsPerWarp = {threads_per_warp:?}, warpsPerCTA = {warps_per_cta:?}, order = {order:?}{}",
                    blocks(cga)
                )
            }
            Self::Slice { dim, parent } => format!("dim = {dim}, parent = {parent}"),
            Self::Linear(bases) | Self::SharedLinear { bases, .. } => listed(bases),
            Self::Padded { bases, .. } => match super::translate::plain_order(bases) {
                Some(order) => format!("order = {order:?}, shape = {:?}", bases.shape()),
                None => listed(bases),
            },
            Self::NvidiaMma { version: [major, minor], warps_per_cta, instr_shape, cga } => {
                format!(
                    "versionMajor = {major}, versionMinor = {minor}, warpsPerCTA = {warps_per_cta:?}{}, instrShape = {instr_shape:?}",
                    blocks(cga)
                )
            }
            Self::DotOperand { index, parent, k_width } => {
                format!(
                    "opIdx = {index}, parent = {parent}{}",
                    unless(*k_width == 0, "kWidth", k_width)
                )
            }
            Self::Mfma {
                version,
                warps_per_cta,
                instr_shape,
                is_transposed,
                tiles_per_warp,
                element_bits,
                cga,
            } => format!(
                "version = {version}, warpsPerCTA = {warps_per_cta:?}, instrShape = {instr_shape:?}, isTransposed = {is_transposed}{}{}{}",
                blocks(cga),
                unless(
                    tiles_per_warp.iter().all(|&count| count == 1),
                    "tilesPerWarp",
                    tiles_per_warp
                ),
                unless(*element_bits == 32, "elementBitWidth", element_bits)
            ),
            Self::Wmma { version, is_transposed, registers, warps, instr_shape, rank, cga } => {
                let lists = unless(registers.is_empty(), "register", registers)
                    + &unless(warps.is_empty(), "warp", warps);
                format!(
                    "version = {version}, isTranspose = {is_transposed}, ctaLayout = {{{}}}{}{}{}",
                    lists.trim_start_matches(", "),
                    blocks(cga),
                    unless(instr_shape == &[16; 3], "instrShape", instr_shape),
                    unless(*rank == 2 || !lists.is_empty(), "rank", rank)
                )
            }
            Self::Swizzled { vec, per_phase, max_phase, order, cga, .. } => format!(
                "vec = {vec}, perPhase = {per_phase}, maxPhase = {max_phase}, order = {order:?}{}",
                blocks(cga)
            ),
            Self::Nvmma {
                swizzle_bytes,
                element_bits,
                is_transposed,
                is_fp4_padded,
                rank,
                cga,
            } => format!(
                "swizzlingByteWidth = {swizzle_bytes}, transposed = {is_transposed}, elementBitWidth = {element_bits}{}{}{}",
                unless(!is_fp4_padded, "fp4Padded", true),
                unless(*rank == 2 || !cga.is_empty(), "rank", rank),
                blocks(cga)
            ),
            Self::PaddedInOrder { order, cga, .. } => format!("order = {order:?}{}", blocks(cga)),
            Self::TensorMemory { block: [m, n], col_stride, has_two_ctas, is_fp4_padded, cga } => {
                format!(
                    "blockM = {m}, blockN = {n}, {}{}{}{}",
                    col_stride.map_or("unpacked = true".into(), |it| format!("colStride = {it}")),
                    blocks(cga),
                    unless(!has_two_ctas, "twoCTAs", true),
                    unless(!is_fp4_padded, "fp4Padded", true)
                )
            }
            Self::Scales { cga } => blocks(cga).trim_start_matches(", ").into(),
        }
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, keys) = (self.name(), self.keys());
        let pairs: Vec<_> =
            self.padding().iter().map(|[each, pad]| format!("{each}:+{pad}")).collect();
        match self {
            Self::SharedLinear { alignment, .. } => {
                write!(f, "{name}<{{{keys}}}, alignment = {alignment}>")
            }
            _ if self.space() == Space::Tensor => write!(f, "{name}<{keys}>"),
            _ if pairs.is_empty() => write!(f, "{name}<{{{keys}}}>"),
            _ => write!(f, "{name}<[{}] {{{keys}}}>", pairs.join(", ")),
        }
    }
}

/// Its type, or with no element type its encoding alone.
impl fmt::Display for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Some(element), encoding) = (&self.element, &self.encoding) else {
            return self.encoding.fmt(f);
        };
        let sizes = |shape: &[i64]| {
            let sizes: Vec<_> = self.buffers.iter().chain(shape).map(i64::to_string).collect();
            sizes.join("x")
        };
        let (shape, whole) = (sizes(&self.shape), sizes(self.bases.shape()));
        let space = match encoding.space() {
            Space::Registers => return write!(f, "tensor<{shape}x{element}, {encoding}>"),
            Space::Tensor => "#ttng.tensor_memory",
            _ => "#ttg.shared_memory",
        };
        let whole = if whole == shape { String::new() } else { format!(", {whole}") };
        write!(f, "!ttg.memdesc<{shape}x{element}, {encoding}, {space}{whole}>")
    }
}
