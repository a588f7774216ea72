//! CUTLASS's choice of a shared-memory atom or a wgmma instruction for a tile.

use super::{Call, Function, templated};
use crate::Setting;
use crate::gpu::Major;
use crate::layout::Layout;
use crate::message::message;
use crate::notation::eval::Value;
use crate::notation::{Dtype, Error};

pub(super) const FUNCTIONS: &[Function] = &[
    templated(&["ss_smem_selector"], &[], |call| smem_selector(call, |_, _| ANY_LINE)),
    // The flag is for a B that is transposed on its way to the MMA.
    templated(&["rs_smem_selector"], &[], |call| {
        smem_selector(call, |bits, is_transposed| match (bits, is_transposed) {
            (32.., true) => &[SW32],
            (32.., false) => &[SW32, INTER],
            (..=8, true) => &[SW128],
            _ => ANY_LINE,
        })
    }),
    templated(&["sm100_smem_selector"], &[], |call| {
        smem_selector(call, |bits, _| if bits == 32 { &[SW128_32B] } else { ANY_LINE })
    }),
    templated(&["ss_op_selector"], &[], |call| op_selector(call, false)),
    templated(&["rs_op_selector"], &[], |call| op_selector(call, true)),
];

/// Part of the name of a shared-memory atom, and the bytes in each of its lines.
pub(super) type Line = (&'static str, i64);

pub(super) const SW128_32B: Line = ("SW128_32B", 128);
const SW128: Line = ("SW128", 128);
const SW32: Line = ("SW32", 32);
const INTER: Line = ("INTER", 16);
pub(super) const ANY_LINE: &[Line] = &[SW128, ("SW64", 64), SW32, INTER];

/// The built-in definition `name<arguments>`.
pub(super) fn built_in(
    call: &mut Call<'_, '_>,
    name: &str,
    arguments: Vec<Value>,
) -> Result<Value, Error> {
    let matches = call.evaluator.settings.catalogue.named(name, true);
    if matches.is_empty() {
        return Err(call.misuse(format!("asks for {name}, and there is no such instruction")));
    }
    call.evaluator.instantiate(&matches, arguments, call.scope)
}

pub(super) fn dtype(value: Value) -> Result<Dtype, Error> {
    match value.unwrapped() {
        Value::Type(dtype) => Ok(dtype),
        other => Err(other.is_not("an element type")),
    }
}

/// C++ may show the enumerators as numbers.
pub(super) fn major(value: &Value) -> Result<Major, Error> {
    match &*value.to_string() {
        "K" | "0" => Ok(Major::K),
        "MN" | "1" => Ok(Major::Mn),
        _ => Err(value.is_not("Major::K or Major::MN")),
    }
}

pub(super) fn major_word(major: Major) -> Value {
    Value::Word(major.to_string().into())
}

/// The kind of atom, such as `K_SW64`, with the first of `lines` that `count` elements fill evenly.
pub(super) fn atom_kind(
    call: &Call<'_, '_>,
    major: Major,
    count: i64,
    bits: u32,
    lines: &[Line],
) -> Result<String, Error> {
    let length = i128::from(count) * i128::from(bits);
    match lines.iter().find(|(_, bytes)| length % i128::from(8 * bytes) == 0) {
        Some((name, _)) if count > 0 && count % 8 == 0 => Ok(format!("{major}_{name}")),
        _ => Err(call.misuse(format!(
            "needs the tile's contiguous axis to be a multiple of 8 elements and of {} bytes, and it has {count} elements of {bits} bits",
            lines[lines.len() - 1].1
        ))),
    }
}

pub(super) fn smem_atom(call: &mut Call<'_, '_>, kind: &str, bits: u32) -> Result<Value, Error> {
    built_in(call, &format!("Layout_{kind}_Atom"), vec![Value::Int(bits.into())])
}

/// The selectors differ only in the lines that they allow an MN-major tile.
fn smem_selector(
    call: &mut Call<'_, '_>,
    mn_lines: fn(u32, bool) -> &'static [Line],
) -> Result<Value, Error> {
    let template = std::mem::take(&mut call.template);
    let [which, dtype, mn, k, flag @ ..] = &template[..] else {
        return Err(call.misuse(
            "needs <Major, Type, TileMN, TileK>, such as <GMMA::Major::K, half_t, _128, _64>",
        ));
    };
    let (major, bits) = (major(which)?, dtype.clone().bits()?);
    let is_transposed = flag.first().cloned().map_or(Ok(0), Value::int)? != 0;
    let first_size = |shape: &Value| -> Result<i64, Error> {
        Ok(Layout::compact(&shape.int_tuple()?)?.modes()[0].size())
    };
    let (mn, k) = (first_size(mn)?, first_size(k)?);
    if mn % 8 != 0 || k % 8 != 0 {
        return Err(call.misuse(format!("needs sizes that are multiples of 8, not {mn} and {k}")));
    }
    let kind = match major {
        Major::K => atom_kind(call, major, k, bits, ANY_LINE)?,
        Major::Mn => atom_kind(call, major, mn, bits, mn_lines(bits, is_transposed))?,
    };
    smem_atom(call, &kind, bits)
}

fn op_selector(call: &mut Call<'_, '_>, is_a_in_registers: bool) -> Result<Value, Error> {
    let template = std::mem::take(&mut call.template);
    let [a, b, c, tile, rest @ ..] = &template[..] else {
        return Err(call.misuse("needs <TypeA, TypeB, TypeC, Shape<M,N,K>>, and then perhaps the major modes of A and B"));
    };
    let types = [dtype(a.clone())?, dtype(b.clone())?, dtype(c.clone())?];
    let [a_major, b_major] = [0, 1].map(|k| rest.get(k).map_or(Ok(Major::K), major));
    let sizes: Vec<_> =
        Layout::compact(&tile.int_tuple()?)?.modes().iter().map(Layout::size).collect();
    let depth = instruction_k(&types[0]);
    let n = match sizes[..] {
        [m, n, k] if m % 64 == 0 && n % 8 == 0 && k % depth == 0 => n,
        _ => {
            return Err(call.misuse(format!(
                "needs a tile whose M, N and K are multiples of 64, 8 and {depth}, not {tile}"
            )));
        }
    };
    const EXTENDED: &str = "CUTE_SM90_EXTENDED_MMA_SHAPES_ENABLED";
    let widest = |is_extended: bool| {
        let exists = |width: &i64| match is_extended {
            true => !types[0].is_integer() || *width <= 32 || width % 16 == 0,
            false => [16, 32, 64, 96, 128, 192, 256].contains(width),
        };
        (2..=32).rev().map(|k| 8 * k).filter(exists).find(|width| n % width == 0).unwrap_or(8)
    };
    let is_extended = call.evaluator.macros.is_set(EXTENDED);
    if is_extended.is_none() && widest(true) != widest(false) {
        let (usual, extended) = (widest(false), widest(true));
        call.evaluator.note(message!(
            "the instruction has N = {usual}, as in CUTLASS's default build, but {extended} in one like FlashAttention 3's; to say which yours is, add ",
            Setting::Define.to(EXTENDED),
            " or ",
            Setting::Undefine.to(EXTENDED)
        ));
    }
    let widest = widest(is_extended == Some(true));
    wgmma(call, &types, widest, is_a_in_registers, [a_major?, b_major?])
}

/// One wgmma reads 32 bytes along K.
fn instruction_k(input: &Dtype) -> i64 {
    (256 / input.bits()).max(1).into()
}

/// The types of A, B and C as an instruction's name has them.
pub(super) fn spelled(types: &[Dtype; 3]) -> [String; 3] {
    types.each_ref().map(|dtype| dtype.format().unwrap_or(dtype.to_string()).to_uppercase())
}

/// The instruction of `n` columns on these types of A, B and C.
pub(super) fn wgmma(
    call: &mut Call<'_, '_>,
    types: &[Dtype; 3],
    n: i64,
    is_a_in_registers: bool,
    majors: [Major; 2],
) -> Result<Value, Error> {
    let can_transpose = types[0].bits() == 16;
    if !can_transpose && majors != [Major::K; 2] {
        return Err(call.misuse("needs K-major operands, as wgmma transposes only 16-bit types"));
    } else if is_a_in_registers && majors[0] != Major::K {
        return Err(call.misuse("needs an A in registers to be K-major"));
    }
    let ([a, b, c], k) = (spelled(types), instruction_k(&types[0]));
    let name = format!("SM90_64x{n}x{k}_{c}{a}{b}_{}", if is_a_in_registers { "RS" } else { "SS" });
    match can_transpose {
        true => built_in(call, &name, majors.map(major_word).into()),
        false => built_in(call, &(name + "_TN"), Vec::new()),
    }
}
