//! The DSL's dense MMA operations. Those of a warp, a warp group and tcgen05 share their names, and
//! are told apart by the kinds of their arguments.

use super::member_of;
use crate::gpu::{Major, Space};
use crate::layout::{IntTuple, Layout};
use crate::notation::builtins::selectors::{built_in, major, major_word, spelled, wgmma};
use crate::notation::builtins::{Call, Function, entry};
use crate::notation::eval::Value;
use crate::notation::{Dtype, Error};
use crate::thread::Arrangement;
use crate::thread::{MmaAtom, TiledMma};

// Each form of a function takes some of these parameters, and always in this order.
const OP: &[&str] = &[
    "a_dtype|ab_dtype?",
    "b_dtype?",
    "acc_dtype?",
    "shape_mnk|instruction_shape?",
    "cta_group?",
    "a_src?",
    "a_major_mode?",
    "b_major_mode?",
];
const TRIVIAL: &[&str] = &[
    "a_dtype|ab_dtype",
    "b_dtype?",
    "a_leading_mode?",
    "b_leading_mode?",
    "acc_dtype?",
    "cta_group|atom_layout_mnk?",
    "tiler_mn|mma_tiler_mn?",
    "a_source?",
];

pub(in crate::notation::builtins) const FUNCTIONS: &[Function] = &[
    entry(&["MmaUniversalOp"], &["abacc_dtype"], |call| {
        let dtype = call.value();
        built_in(call, "UniversalFMA", vec![dtype])
    }),
    entry(&["MmaF16BF16Op"], OP, |call| op(call, "F16BF16")),
    entry(&["MmaTF32Op"], OP, |call| op(call, "TF32")),
    entry(&["MmaFP8Op"], OP, |call| op(call, "F8F6F4")),
    entry(&["MmaF8Op"], OP, |call| op(call, "F8F6F4")),
    entry(&["MmaF8F6F4Op"], OP, |call| op(call, "F8F6F4")),
    entry(&["MmaI8Op"], OP, |call| op(call, "S8")),
    entry(&["make_trivial_tiled_mma"], TRIVIAL, make_trivial_tiled_mma),
];

/// A call's arguments, by kind.
#[derive(Default)]
pub(super) struct Arguments {
    pub types: Vec<Dtype>,
    pub majors: Vec<Major>,
    pub a_in: Option<Space>,
    pub ctas: Option<i64>,
    pub shapes: Vec<Value>,
}

impl Arguments {
    pub fn of(call: &mut Call<'_, '_>) -> Result<Self, Error> {
        let mut all = Self::default();
        for value in call.rest() {
            match (&value, member_of("CtaGroup", &value)) {
                (_, Some(group)) => all.ctas = Some(if group == "TWO" { 2 } else { 1 }),
                _ if member_of("SparseMetadataFormat", &value).is_some() => {}
                (Value::Type(dtype), _) => all.types.push(dtype.clone()),
                (Value::Word(word), _) if Space::named(word).is_some() => {
                    all.a_in = Space::named(word)
                }
                (Value::Word(_), _) => all.majors.push(major(&value)?),
                _ => all.shapes.push(value),
            }
        }
        Ok(all)
    }
}

/// The family of instructions that takes this type, under tcgen05's name for it.
pub(super) fn kind_of(input: &Dtype) -> Option<&'static str> {
    match &*input.format()? {
        "f16" | "bf16" => Some("F16BF16"),
        "tf32" | "f32" => Some("TF32"),
        "s8" | "u8" => Some("S8"),
        "e4m3" | "e5m2" | "e3m2" | "e2m3" | "e2m1" => Some("F8F6F4"),
        _ => None,
    }
}

fn op(call: &mut Call<'_, '_>, kind: &str) -> Result<Value, Error> {
    let mut arguments = Arguments::of(call)?;
    // The only accumulator of a kind, and the only input, go without saying.
    let implied: &[_] = match (kind, arguments.types.len()) {
        ("TF32", 0) => &["tf32", "f32"],
        ("S8", 1) => &["s32"],
        _ => &[],
    };
    arguments.types.extend(implied.iter().filter_map(|name| Dtype::named(name)));
    if let Some(odd) = arguments.types.first().filter(|input| kind_of(input) != Some(kind)) {
        return Err(call.misuse(format!("does not multiply elements of {odd}")));
    }
    let [shape] = &arguments.shapes[..] else {
        return Err(call.misuse("needs one shape, (M,N,K)"));
    };
    Ok(Arrangement::Mma(atom(call, &arguments, &shape.clone().ints()?)?).into())
}

fn make_trivial_tiled_mma(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let arguments = Arguments::of(call)?;
    let (atoms, tile) = match (arguments.ctas, &arguments.shapes[..], arguments.majors.len()) {
        (Some(_), [tile], 2) => (Layout::leaf(1, 0)?, tile),
        (None, [atoms, tile], 2) => (call.evaluator.plain(atoms.clone(), call.name, call.scope)?, tile),
        _ => return Err(call.misuse("needs the types and major modes of A and B, the accumulator's type, then Hopper's atom_layout_mnk or Blackwell's cta_group, and (M,N)")),
    };
    let atom = atom(call, &arguments, &tile.clone().ints()?)?;
    Ok(Arrangement::TiledMma(TiledMma::new(atom, &atoms, [None, None, None])?).into())
}

/// The instruction of `shape`. With major modes, the types decide K, so it may be left out.
fn atom(call: &mut Call<'_, '_>, arguments: &Arguments, shape: &[i64]) -> Result<MmaAtom, Error> {
    let (kind, types) = types(call, &arguments.types)?;
    let a_in = arguments.a_in.unwrap_or(Space::Shared);
    let value = match (shape, &arguments.majors[..], arguments.ctas, a_in) {
        (&[m, n, k], [], None, Space::Shared) => warp(call, &types, [m, n, k])?,
        (&[_, n, ..], &[a, b], None, Space::Shared | Space::Registers) => {
            wgmma(call, &types, n, a_in == Space::Registers, [a, b])?
        }
        (_, [Major::Mn, _], Some(_), Space::Tensor) => {
            return Err(call.misuse("needs an A in tensor memory to be K-major"));
        }
        (&[m, n, ..], &[a, b], Some(ctas), Space::Shared | Space::Tensor) => {
            let pair = if ctas == 2 { "_2x1SM" } else { "" };
            let from = if a_in == Space::Tensor { "TS" } else { "SS" };
            let rest = [Value::Int(m), Value::Int(n), major_word(a), major_word(b)];
            let all = types.map(Value::Type).into_iter().chain(rest).collect();
            built_in(call, &format!("SM100_MMA_{kind}{pair}_{from}"), all)?
        }
        _ => return Err(call.misuse("needs a shape alone for a warp; or also where A lies (SMEM or RMEM) and two major modes for a warp group; or a CtaGroup, where A lies (SMEM or TMEM) and two major modes for tcgen05")),
    };
    of_shape(call, as_atom(value), shape)
}

fn as_atom(value: Value) -> MmaAtom {
    let Value::Threads(threads) = value else { unreachable!("these names are all MMA atoms") };
    let Arrangement::Mma(atom) = &*threads else { unreachable!("these names are all MMA atoms") };
    atom.clone()
}

pub(super) fn built_in_atom(
    call: &mut Call<'_, '_>,
    name: &str,
    arguments: Vec<Value>,
) -> Result<MmaAtom, Error> {
    built_in(call, name, arguments).map(as_atom)
}

/// `atom`, if its shape starts with the one that was asked for.
pub(super) fn of_shape(
    call: &Call<'_, '_>,
    atom: MmaAtom,
    shape: &[i64],
) -> Result<MmaAtom, Error> {
    if !atom.shape.starts_with(shape) {
        let [given, own] = [shape, &atom.shape].map(IntTuple::from);
        return Err(call.misuse(format!("has no instruction of shape {given}; there is {own}")));
    }
    Ok(atom)
}

/// The kind of instruction, and the types of A, B and C. One type may stand for both A and B.
fn types(call: &Call<'_, '_>, given: &[Dtype]) -> Result<(&'static str, [Dtype; 3]), Error> {
    let ([a @ b, c] | [a, b, c]) = given else {
        return Err(call.misuse("needs the type of A and B, and that of the accumulator"));
    };
    let types = [a.clone(), b.clone(), c.clone()];
    let [a_name, b_name, c_name] = spelled(&types);
    let is_legal = |kind: &&str| match (*kind, &*c_name) {
        ("F16BF16" | "TF32", _) if a_name != b_name => false,
        ("S8", sum) => sum == "S32",
        ("TF32", sum) => sum == "F32",
        (_, sum) => sum == "F32" || (sum == "F16" && a_name != "BF16"),
    };
    match kind_of(a).filter(|kind| kind_of(b) == Some(kind)).filter(is_legal) {
        Some(kind) => Ok((kind, types)),
        None => Err(call.misuse(format!("has no instruction that adds {a} times {b} to {c}"))),
    }
}

fn warp(call: &mut Call<'_, '_>, types: &[Dtype; 3], shape: [i64; 3]) -> Result<Value, Error> {
    let ([a, b, c], [m, n, k]) = (spelled(types), shape);
    let is_fp8 = ["E4M3", "E5M2"].contains(&&*a);
    // The DSL has this instruction, for which C++ has no name.
    if is_fp8 && shape == [16, 8, 16] {
        let [input, _, output] = types.clone().map(Value::Type);
        let (since, shape) = (Value::Word("sm_89".into()), Value::from(&IntTuple::from(shape)));
        return built_in(call, "warp_mma", vec![since, shape, input, output]);
    }
    let arch = if is_fp8 { "SM89" } else { "SM80" };
    built_in(call, &format!("{arch}_{m}x{n}x{k}_{c}{a}{b}{c}_TN"), Vec::new())
}
