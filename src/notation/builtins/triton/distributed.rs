//! The layouts that deal a tensor out to threads.

use super::super::{Call, Function, entry};
use super::keys::{Bits, Keys};
use super::with_cga;
use crate::layout::Input;
use crate::notation::{Error, Value};
use crate::triton::Encoding;

const BASES: &[&str] = &["register?", "lane?", "warp?", "block?"];

pub(in crate::notation) const FUNCTIONS: &[Function] = &[
    entry(
        &["#ttg.blocked"],
        with_cga!(ttgir "sizePerThread?" "threadsPerWarp?" "warpsPerCTA?" "order?"),
        blocked,
    ),
    entry(
        &["BlockedLayout"],
        with_cga!(gluon "size_per_thread?" "threads_per_warp?" "warps_per_cta?" "order?"),
        blocked,
    ),
    entry(&["#ttg.slice"], &["dim?", "parent?"], slice),
    entry(&["SliceLayout"], &["dim?", "parent?"], slice),
    entry(&["#ttg.linear"], BASES, linear),
    entry(&["#ttg.generic_linear"], BASES, linear),
    entry(
        &["DistributedLinearLayout"],
        &[
            "reg_bases|register?",
            "lane_bases|lane?",
            "warp_bases|warp?",
            "block_bases|block?",
            "shape?",
        ],
        linear,
    ),
    entry(
        &["#ttg.nvidia_mma"],
        with_cga!(ttgir "versionMajor?" "versionMinor?" "warpsPerCTA?" "instrShape?"),
        nvidia_mma,
    ),
    entry(
        &["NVMMADistributedLayout"],
        with_cga!(gluon "version|versionMajor?" "warps_per_cta?" "instr_shape?"),
        nvidia_mma,
    ),
    entry(&["#ttg.dot_op"], &["opIdx?", "parent?", "kWidth?"], dot_operand),
    entry(&["DotOperandLayout"], &["operand_index|opIdx?", "parent?", "k_width?"], dot_operand),
    entry(
        &["#ttg.amd_mfma"],
        with_cga!(ttgir "version|versionMajor?" "versionMinor?" "warpsPerCTA?" "instrShape?"
            "isTransposed?" "tilesPerWarp?" "elementBitWidth|elementType?"),
        mfma,
    ),
    entry(
        &["AMDMFMALayout"],
        with_cga!(gluon "version?" "instr_shape?" "transposed|isTransposed?" "warps_per_cta?"
            "element_bitwidth|elem_type?" "tiles_per_warp?"),
        mfma,
    ),
    entry(
        &["#ttg.amd_wmma"],
        with_cga!(ttgir "version?" "isTranspose|isTransposed?" "ctaLayout.register?" "ctaLayout.warp?"
            "instrShape?" "rank?" "warpsPerCTA?" "tilesPerWarp?"),
        wmma,
    ),
    entry(
        &["AMDWMMALayout"],
        &[
            "version?",
            "transposed|isTranspose?",
            "warp_bases|ctaLayout.warp?",
            "reg_bases|ctaLayout.register?",
            "instr_shape?",
            "cga_layout?",
            "rank?",
            "warps_per_cta?",
            "tiles_per_warp?",
            "ctas_per_cga?",
            "cta_split_num?",
            "cta_order?",
        ],
        wmma,
    ),
    entry(&["AutoLayout"], &[], undecided),
    entry(&["CoalescedLayout"], &[], undecided),
];

fn undecided(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    Err(call.misuse(
        "leaves the layout to the compiler; take the one that it chose from the kernel's TTGIR",
    ))
}

fn blocked(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let mut keys = Keys::of(call);
    let encoding = Encoding::Blocked {
        size_per_thread: keys.get("sizePerThread")?,
        threads_per_warp: keys.get("threadsPerWarp")?,
        warps_per_cta: keys.get("warpsPerCTA")?,
        order: keys.get("order")?,
        cga: keys.cga()?,
    };
    keys.finish(Ok(encoding))
}

fn slice(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let keys = Keys::of(call);
    keys.finish(Ok(Encoding::Slice { dim: keys.get("dim")?, parent: keys.get("parent")? }))
}

fn linear(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let keys = Keys::of(call);
    let lists = Input::DISTRIBUTED.iter().map(|&input| Ok((input, keys.get(input.name())?)));
    let encoding = Encoding::Linear(keys.bases(lists.collect::<Result<_, Error>>()?)?);
    let is_sound = if call.name == "#ttg.linear" { encoding.check_single_bits() } else { Ok(()) };
    keys.finish(is_sound.and(Ok(encoding)))
}

fn nvidia_mma(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let mut keys = Keys::of(call);
    let encoding = Encoding::NvidiaMma {
        version: match keys.is_gluon() {
            true => keys.get("version")?,
            false => [keys.get("versionMajor")?, keys.or("versionMinor", 0)?],
        },
        warps_per_cta: keys.get("warpsPerCTA")?,
        instr_shape: keys.get("instrShape")?,
        cga: keys.cga()?,
    };
    keys.finish(Ok(encoding))
}

fn dot_operand(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let keys = Keys::of(call);
    let (index, parent, k_width) = (keys.get("opIdx")?, keys.get("parent")?, keys.or("kWidth", 0)?);
    keys.finish(Ok(Encoding::DotOperand { index, parent, k_width }))
}

fn mfma(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let mut keys = Keys::of(call);
    let warps_per_cta: Vec<i64> = keys.get("warpsPerCTA")?;
    let mut tiles_per_warp = keys.or("tilesPerWarp", vec![1; warps_per_cta.len()])?;
    // Triton's own default has a 1 for each number of `instrShape`, whatever the rank.
    if tiles_per_warp.iter().all(|&count| count == 1) {
        tiles_per_warp.resize(warps_per_cta.len(), 1);
    }
    let encoding = Encoding::Mfma {
        version: keys.get("version")?,
        instr_shape: keys.get("instrShape")?,
        is_transposed: keys.get("isTransposed")?,
        element_bits: keys.or("elementBitWidth", Bits(32))?.0,
        cga: keys.cga()?,
        warps_per_cta,
        tiles_per_warp,
    };
    keys.finish(Ok(encoding))
}

fn wmma(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let mut keys = Keys::of(call);
    // Gluon 3.6 took (version, transposed, warps_per_cta, instr_shape, tiles_per_warp).
    if keys.is_gluon() && keys.is_flat("ctaLayout.warp") {
        keys.shift("ctaLayout.warp", "warpsPerCTA");
        if keys.has("ctaLayout.register") {
            keys.shift("instrShape", "tilesPerWarp");
            keys.shift("ctaLayout.register", "instrShape");
        }
    }
    let stated = ["ctaLayout.register", "ctaLayout.warp"];
    let counted = keys.optional::<Vec<i64>>("warpsPerCTA")?.map(|counts| counts.len().clamp(2, 3));
    let [registers, warps] = match counted {
        Some(_) if stated.iter().any(|key| keys.has(key)) => {
            return Err(keys.fault(
                "warpsPerCTA",
                "is the older way to give the warps' bases, so give only one of them",
            ));
        }
        Some(rank) => Encoding::wmma_bases(
            &keys.counts("warpsPerCTA", rank)?,
            &keys.counts("tilesPerWarp", rank)?,
        ),
        None if keys.has("tilesPerWarp") => return Err(keys.fault("warpsPerCTA", "is missing")),
        None => [keys.or(stated[0], Vec::new())?, keys.or(stated[1], Vec::new())?],
    };
    if counted.is_some() && !registers.is_empty() {
        call.evaluator.note("with several tiles a warp, Triton 3.6 may number a thread's registers in another order than this");
    }
    let cga = keys.cga()?;
    let shown = counted.or(warps.iter().chain(&registers).chain(&cga).next().map(Vec::len));
    let encoding = Encoding::Wmma {
        version: keys.or("version", 1)?,
        is_transposed: keys.or("isTranspose", false)?,
        instr_shape: keys.or("instrShape", vec![16; 3])?,
        rank: keys.or("rank", shown.unwrap_or(2) as i64)?.max(0) as usize,
        registers,
        warps,
        cga,
    };
    keys.finish(Ok(encoding))
}
