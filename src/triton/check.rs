//! Which parameters make an encoding. The rules rely on all of this.

use super::{Encoding, Error};
use crate::gpu::Space;
use crate::layout::{Bases, Input};

const MAX_RANK: usize = 16;

/// No count of threads, warps or elements in an encoding is larger.
const MAX_COUNT: i64 = 1 << 20;

fn is_count(number: i64) -> bool {
    (1..=MAX_COUNT).contains(&number) && number.count_ones() == 1
}

/// The first input that has a basis of several bits, or one that an earlier basis has too.
pub(super) fn mixed_input(bases: &Bases) -> Option<Input> {
    let mut seen = 0;
    bases.inputs().map(|(input, _)| input).find(|&input| {
        bases.indices(&[input]).into_iter().any(|index| {
            let is_mixed = index.count_ones() > 1 || seen & index != 0;
            seen |= index;
            is_mixed
        })
    })
}

impl Encoding {
    /// Refuses parameters that give no layout on any shape, and names the key that is at fault.
    pub fn check(&self) -> Result<(), Error> {
        let rank = self.rank();
        let cga = match self {
            Self::Blocked { size_per_thread, threads_per_warp, warps_per_cta, order, cga } => {
                self.has_rank("sizePerThread", 1, MAX_RANK)?;
                self.counts("sizePerThread", size_per_thread)?;
                self.counts("threadsPerWarp", threads_per_warp)?;
                self.counts("warpsPerCTA", warps_per_cta)?;
                let lanes = threads_per_warp.iter().fold(1_i64, |all, n| all.saturating_mul(*n));
                self.require("threadsPerWarp", lanes <= 64, "must multiply to at most 64 lanes")?;
                self.order(order).and(Ok(cga))?
            }
            Self::Slice { dim, parent } => {
                let fits = parent.space() == Space::Registers && rank > 0;
                self.require("parent", fits, "must be a layout over threads, of rank 2 or more")?;
                self.one_of("dim", *dim, &Vec::from_iter(0..=rank as i64))?;
                return parent.check();
            }
            Self::Linear(bases) => return self.stated("lane", bases, Input::Register),
            Self::NvidiaMma { version, warps_per_cta, instr_shape, cga } => {
                self.one_of("versionMajor", version[0], &[2, 3])?;
                self.has_rank("warpsPerCTA", 2, if version[0] == 2 { 3 } else { 2 })?;
                self.counts("warpsPerCTA", warps_per_cta)?;
                let (fits, wanted) = match (version[0], rank, &instr_shape[..]) {
                    (2, 2, size) => (matches!(size, [8 | 16, 8]), "[16, 8] or [8, 8]"),
                    (2, _, size) => (matches!(size, [1, 8 | 16, 8]), "[1, 16, 8] or [1, 8, 8]"),
                    (_, _, size) => (
                        matches!(size, &[16, n @ 8..=256, 1..=256] if is_count(n)),
                        "[16, N, K], with N a power of two from 8 to 256",
                    ),
                };
                self.require("instrShape", fits, format!("must be {wanted}, not {instr_shape:?}"))?;
                cga
            }
            Self::DotOperand { index, parent, k_width } => {
                return self.dot_operand(*index, parent, *k_width);
            }
            Self::Mfma {
                version,
                warps_per_cta,
                instr_shape,
                tiles_per_warp,
                element_bits,
                cga,
                ..
            } => {
                self.one_of("version", *version, &[1, 2, 3, 4])?;
                self.has_rank("warpsPerCTA", 2, 3)?;
                self.counts("warpsPerCTA", warps_per_cta)?;
                self.counts("tilesPerWarp", tiles_per_warp)?;
                self.one_of("elementBitWidth", *element_bits, &[32, 64])?;
                let fits = instr_shape.len() < 4
                    && matches!(
                        instr_shape[..],
                        [32, 32, ..] | [16, 16, ..] | [64, 4, ..] | [4, 64, ..]
                    );
                let wanted = "must start with 32, 32 or 16, 16 or 64, 4 or 4, 64, and may add K";
                self.require("instrShape", fits, wanted).and(Ok(cga))?
            }
            Self::Wmma { version, registers, warps, instr_shape, cga, .. } => {
                self.one_of("version", *version, &[1, 2, 3])?;
                self.has_rank("ctaLayout", 2, 3)?;
                self.steps("ctaLayout.register", registers)?;
                self.steps("ctaLayout.warp", warps)?;
                let fits = matches!(instr_shape[..], [m @ (16 | 32), 16, k] if is_count(k) && (m == 16 || *version > 1));
                let wanted =
                    "must be [16, 16, K], or after version 1 [32, 16, K], with K a power of two";
                self.require("instrShape", fits, wanted).and(Ok(cga))?
            }
            Self::Swizzled { vec, per_phase, max_phase, order, cga, .. } => {
                for (key, number) in
                    [("vec", vec), ("perPhase", per_phase), ("maxPhase", max_phase)]
                {
                    let fits = (1..=MAX_COUNT).contains(number);
                    self.require(key, fits, format!("must be from 1 to 2^20, not {number}"))?;
                }
                self.order(order).and(Ok(cga))?
            }
            &Self::Nvmma {
                swizzle_bytes,
                element_bits,
                is_transposed,
                is_fp4_padded,
                ref cga,
                ..
            } => {
                self.one_of("swizzlingByteWidth", swizzle_bytes, &[0, 32, 64, 128])?;
                self.one_of("elementBitWidth", element_bits, &[8, 16, 32, 64])?;
                self.has_rank("rank", 1, 5)?;
                let most = if swizzle_bytes > 0 { 3 } else { 2 };
                let reason = "is read up to rank 2, and with a swizzle up to rank 3";
                self.require("transposed", !is_transposed || rank <= most, reason)?;
                let fits = !is_fp4_padded || element_bits == 8 && swizzle_bytes > 0;
                self.require("fp4Padded", fits, "needs 8-bit elements and a swizzle")
                    .and(Ok(cga))?
            }
            Self::Padded { bases, .. } => {
                return self.intervals().and(self.stated("offset", bases, Input::Offset));
            }
            Self::PaddedInOrder { order, cga, .. } => {
                self.intervals().and(self.order(order)).and(Ok(cga))?
            }
            Self::SharedLinear { bases, alignment } => {
                self.count("alignment", *alignment)?;
                return self.stated("offset", bases, Input::Offset);
            }
            Self::TensorMemory { block, col_stride, cga, .. } => {
                self.one_of("blockM", block[0], &[64, 128])?;
                self.count("blockN", block[1])?;
                self.one_of("colStride", col_stride.unwrap_or(1), &[1, 2, 4]).and(Ok(cga))?
            }
            Self::Scales { cga } => cga,
        };
        self.steps("CGALayout", cga)
    }

    fn dot_operand(&self, index: i64, parent: &Self, k_width: i64) -> Result<(), Error> {
        self.one_of("opIdx", index, &[0, 1])?;
        match parent {
            Self::Blocked { .. } => self.has_rank("parent", 2, 3),
            Self::NvidiaMma { version: [3, _], .. } if index == 1 => {
                Err(self.fault("opIdx", "must be 0, since wgmma takes only A from registers"))
            }
            Self::NvidiaMma { .. } | Self::Mfma { .. } | Self::Wmma { .. } => {
                self.require("kWidth", k_width != 0, "is needed under an MMA parent")?;
                self.count("kWidth", k_width)
            }
            _ => Err(self.fault("parent", "must be blocked, nvidia_mma, amd_mfma or amd_wmma")),
        }?;
        parent.check()
    }

    /// Refuses bases that only `generic_linear` may have.
    pub(crate) fn check_single_bits(&self) -> Result<(), Error> {
        let Self::Linear(bases) = self else { return Ok(()) };
        let problem =
            "must have bases of one bit each, and no two alike; #ttg.generic_linear allows others";
        mixed_input(bases).map_or(Ok(()), |input| Err(self.fault(input.name(), problem)))
    }

    /// An MFMA's result of 64 × 4 has a layout only if it is transposed, though its operands always do.
    pub(super) fn check_result(&self) -> Result<(), Error> {
        let is_tall = matches!(self, Self::Mfma { instr_shape, is_transposed: false, .. } if instr_shape[0] == 64);
        self.require("isTransposed", !is_tall, "must be true for an instruction of 64 × 4")
    }

    fn require(
        &self,
        key: &'static str,
        holds: bool,
        problem: impl Into<String>,
    ) -> Result<(), Error> {
        if holds { Ok(()) } else { Err(self.fault(key, problem)) }
    }

    fn one_of(&self, key: &'static str, number: i64, allowed: &[i64]) -> Result<(), Error> {
        self.require(
            key,
            allowed.contains(&number),
            format!("must be one of {allowed:?}, not {number}"),
        )
    }

    fn has_rank(&self, key: &'static str, least: usize, most: usize) -> Result<(), Error> {
        let (rank, or_more) =
            (self.rank(), if most > least { format!(" to {most}") } else { String::new() });
        let problem = format!("must be of rank {least}{or_more}, not {rank}");
        self.require(key, (least..=most).contains(&rank), problem)
    }

    fn count(&self, key: &'static str, number: i64) -> Result<(), Error> {
        self.require(key, is_count(number), format!("takes powers of two up to 2^20, not {number}"))
    }

    fn counts(&self, key: &'static str, list: &[i64]) -> Result<(), Error> {
        let problem = format!("must have {} numbers, one an axis, not {}", self.rank(), list.len());
        self.require(key, list.len() == self.rank(), problem)?;
        list.iter().try_for_each(|&number| self.count(key, number))
    }

    fn order(&self, order: &[i64]) -> Result<(), Error> {
        self.has_rank("order", 1, MAX_RANK)?;
        let rank = self.rank();
        let fits = order.len() == rank && (0..rank as i64).all(|axis| order.contains(&axis));
        self.require("order", fits, format!("must name each axis from 0 to {} once", rank - 1))
    }

    fn steps(&self, key: &'static str, bases: &[Vec<i64>]) -> Result<(), Error> {
        let fits = |basis: &Vec<i64>| {
            basis.len() == self.rank() && basis.iter().all(|at| (0..MAX_COUNT).contains(at))
        };
        let problem = format!("must be a list of bases, each of {} numbers from 0 up", self.rank());
        self.require(key, bases.iter().all(fits), problem)
    }

    fn stated(&self, key: &'static str, bases: &Bases, input: Input) -> Result<(), Error> {
        self.has_rank(key, 1, MAX_RANK)?;
        let problem =
            format!("and the other bases must reach every element of {:?}", bases.shape());
        self.require(key, bases.has(input) && bases.is_onto(), problem)
    }

    fn intervals(&self) -> Result<(), Error> {
        let all = self.padding();
        all.iter().flatten().try_for_each(|&number| self.count("intervals", number))?;
        let is_new = |(at, pair): (usize, &[i64; 2])| all[..at].iter().all(|it| it[0] != pair[0]);
        let fits = !all.is_empty() && all.iter().enumerate().all(is_new);
        self.require("intervals", fits, "must have at least one interval, and no two alike")
    }
}
