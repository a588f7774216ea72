//! The DSL's sparse and block-scaled MMA operations. A warp's and tcgen05's share their names, and only
//! tcgen05's take a `CtaGroup`.

use super::mma::{Arguments, built_in_atom, kind_of, of_shape};
use crate::gpu::{Major, Space};
use crate::layout::Layout;
use crate::notation::builtins::selectors::major_word;
use crate::notation::builtins::threads::{threads, tiled_mma};
use crate::notation::builtins::{Call, Function, entry, templated};
use crate::notation::eval::Value;
use crate::notation::{Dtype, Error};
use crate::thread::{Arrangement, MmaAtom, Role};

// Each form of a function takes some of these parameters, and always in this order.
const OP: &[&str] = &[
    "a_dtype|ab_dtype?",
    "b_dtype?",
    "acc_dtype?",
    "sf_dtype|sf_type?",
    "instruction_shape|shape_mnk?",
    "cta_group?",
    "a_src?",
    "a_major_mode?",
    "b_major_mode?",
    "sparse_metadata_format?",
    "sf_byte_id?",
];
const TRIVIAL: &[&str] = &[
    "a_dtype|ab_dtype?",
    "b_dtype?",
    "a_leading_mode?",
    "b_leading_mode?",
    "sf_dtype|acc_dtype?",
    "sf_vec_size?",
    "cta_group?",
    "mma_tiler_mn?",
    "sparse_metadata_format?",
    "a_source?",
];

/// What makes or prints a layout over a sparse pointer, in C++ and in the DSL.
const SPARSE_STORAGE: &[&str] = &[
    "sparse_elem",
    "smem_sparse",
    "smem_sparse_ptr_flag_bits",
    "make_sparse_ptr",
    "make_sparse_gmem_layout_a",
    "make_sparse_gmem_layout_e",
    "make_sparse_smem_layout_a",
    "make_sparse_smem_layout_e",
];

pub(in crate::notation::builtins) const FUNCTIONS: &[Function] = &[
    entry(&["MmaMXF8F6F4Op"], OP, |call| scaled_op(call, Kind::Bytes, 32)),
    entry(&["MmaMXF8Op"], OP, |call| scaled_op(call, Kind::Bytes, 32)),
    entry(&["MmaMXF4Op"], OP, |call| scaled_op(call, Kind::Packed, 32)),
    entry(&["MmaMXF4NVF4Op"], OP, |call| scaled_op(call, Kind::Packed, 16)),
    entry(&["SM103MmaMXF4Op"], OP, |call| scaled_op(call, Kind::Ultra, 32)),
    entry(&["SM103MmaMXF4NVF4Op"], OP, |call| scaled_op(call, Kind::Ultra, 16)),
    entry(&["make_blockscaled_trivial_tiled_mma"], TRIVIAL, |call| scaled_tile(call, None)),
    entry(&["sm103_make_blockscaled_trivial_tiled_mma"], TRIVIAL, |call| {
        scaled_tile(call, Some(Kind::Ultra))
    }),
    entry(&["MmaF16BF16SparseOp"], OP, |call| sparse(call, Some("F16BF16")).map(alone)),
    entry(&["MmaFP8SparseOp"], OP, |call| sparse(call, Some("F8F6F4")).map(alone)),
    entry(&["MmaTF32SparseOp"], OP, |call| sparse(call, Some("TF32")).map(alone)),
    entry(&["make_sparse_trivial_tiled_mma"], TRIVIAL, |call| tiled(sparse(call, None)?)),
    templated(SPARSE_STORAGE, &["..."], |_| {
        Err(Error::options(
            "tilescope does not read the layouts of a sparse A or its metadata in memory, whose offsets count elements that are not stored; write the stored half as a dense layout, with half the K",
        ))
    }),
    entry(&["get_layoutSFA_TV"], &["tiled_mma"], |call| operand(call, Role::Sfa)),
    entry(&["get_layoutSFB_TV"], &["tiled_mma"], |call| operand(call, Role::Sfb)),
    entry(
        &["get_permutation_mnk"],
        &["tile_shape_mnk", "sf_vec_size", "use_mxf8f6f4"],
        permutation_for_sm120,
    ),
];

/// How a block-scaled MMA takes its elements.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Each in a byte.
    Bytes,
    /// Two to a byte.
    Packed,
    /// The same with sm_103's K of 96.
    Ultra,
}

fn alone(atom: MmaAtom) -> Value {
    Arrangement::Mma(atom).into()
}

fn tiled(atom: MmaAtom) -> Result<Value, Error> {
    Ok(Arrangement::TiledMma(tiled_mma(&Arrangement::Mma(atom))?).into())
}

fn operand(call: &mut Call<'_, '_>, role: Role) -> Result<Value, Error> {
    Ok(Arrangement::Operand(tiled_mma(&*threads(call)?)?.operand(role)?).into())
}

fn known(name: &str) -> Dtype {
    Dtype::named(name).expect("a type that is built in")
}

fn scaled_op(call: &mut Call<'_, '_>, kind: Kind, vector: i64) -> Result<Value, Error> {
    // Which byte of a register holds the factor changes no layout.
    call.arguments.pop_back();
    let arguments = Arguments::of(call)?;
    let (e2m1, e8m0) = (&known("e2m1"), &known("e8m0"));
    let (a, b, sf) = match (arguments.ctas, kind, &arguments.types[..]) {
        (None, Kind::Bytes | Kind::Packed, [a @ b, c, sf] | [a, b, c, sf])
            if arguments.shapes.is_empty() && arguments.majors.is_empty() =>
        {
            let name = format!("SM120_16x8x{}_TN_VS", if kind == Kind::Bytes { 32 } else { 64 });
            let types = [a, b, c, sf].map(|dtype| Value::Type(dtype.clone()));
            return built_in_atom(call, &name, [&types[..], &[Value::Int(vector)]].concat()).map(alone);
        }
        (Some(_), Kind::Bytes, [a @ b] | [a, b]) => (a, b, e8m0),
        (Some(_), Kind::Packed | Kind::Ultra, []) if vector == 32 => (e2m1, e2m1, e8m0),
        (Some(_), Kind::Packed | Kind::Ultra, [sf]) if vector == 16 => (e2m1, e2m1, sf),
        _ => return Err(call.misuse("needs the types of A and B, the accumulator and the scale factors for a warp; or, for tcgen05, the types that its name leaves open, a shape, a CtaGroup and where A lies")),
    };
    scaled(call, &arguments, kind, [a, b, sf], vector).map(alone)
}

fn scaled_tile(call: &mut Call<'_, '_>, kind: Option<Kind>) -> Result<Value, Error> {
    let mut arguments = Arguments::of(call)?;
    let e2m1 = &known("e2m1");
    let types = match (kind, &arguments.types[..], arguments.shapes.len()) {
        (Some(_), [sf], 2) => [e2m1, e2m1, sf],
        (None, [a @ b, sf] | [a, b, sf], 2) => [a, b, sf],
        (Some(_), ..) => return Err(call.misuse("needs the scale factors' type and vector size, a CtaGroup and (M,N)")),
        _ => return Err(call.misuse("needs the types and major modes of A and B, the scale factors' type and vector size, a CtaGroup and (M,N)")),
    };
    let is_packed = types[..2].iter().all(|dtype| dtype.bits() == 4);
    let kind = kind.unwrap_or(if is_packed { Kind::Packed } else { Kind::Bytes });
    let vector = arguments.shapes.remove(0).int()?;
    if kind == Kind::Bytes && vector != 32 {
        return Err(call.misuse(format!(
            "needs sf_vec_size to be 32 unless A and B are both of 4 bits, not {vector}"
        )));
    }
    tiled(scaled(call, &arguments, kind, types, vector)?)
}

/// tcgen05's, from the types of A, B and the scale factors.
fn scaled(
    call: &mut Call<'_, '_>,
    arguments: &Arguments,
    kind: Kind,
    [a, b, sf]: [&Dtype; 3],
    vector: i64,
) -> Result<MmaAtom, Error> {
    let name = match kind {
        Kind::Bytes => ["SM100_MMA_MXF8F6F4", ""],
        Kind::Packed => ["SM100_MMA_MXF4", ""],
        Kind::Ultra => ["SM103_MXF4_ULTRA", "_VS"],
    };
    let majors = match (kind, &arguments.majors[..]) {
        (Kind::Bytes, &[a, b]) => [a, b],
        (Kind::Bytes, _) => return Err(call.misuse("needs the major modes of A and B")),
        (_, [] | [Major::K, Major::K]) => [Major::K; 2],
        _ => return Err(call.misuse("needs packed 4-bit operands to be K-major")),
    };
    let types = [a, b, &known("f32"), sf];
    tcgen05(call, arguments, name, &types, (kind != Kind::Bytes).then_some(vector), majors)
}

/// The MMA of `kind`, or of whichever kind takes its types.
fn sparse(call: &mut Call<'_, '_>, kind: Option<&str>) -> Result<MmaAtom, Error> {
    let arguments = Arguments::of(call)?;
    let ([input, sum], &[a, b]) = (&arguments.types[..], &arguments.majors[..]) else {
        return Err(call.misuse("needs two types, a shape, a CtaGroup and two major modes; tilescope has tcgen05's sparse operations, and not the one for an Ampere warp"));
    };
    let own = kind_of(input).filter(|&own| kind.is_none_or(|kind| kind == own));
    let own = own.ok_or_else(|| call.misuse(format!("does not multiply elements of {input}")))?;
    let name = [&*format!("SM100_MMA_{own}"), "_SPARSE"];
    tcgen05(call, &arguments, name, &[input, input, sum], None, [a, b])
}

/// The built-in atom whose name has this start and end. C++ has none of these with A in tensor
/// memory, which changes no layout.
fn tcgen05(
    call: &mut Call<'_, '_>,
    arguments: &Arguments,
    [start, end]: [&str; 2],
    types: &[&Dtype],
    vector: Option<i64>,
    majors: [Major; 2],
) -> Result<MmaAtom, Error> {
    let shape = match &arguments.shapes[..] {
        [shape] => shape.clone().ints()?,
        _ => Vec::new(),
    };
    let (&[m, n, ..], Some(ctas)) = (&shape[..], arguments.ctas) else {
        return Err(call.misuse("needs a CtaGroup and one shape, (M,N) or (M,N,K)"));
    };
    let a_in = match (arguments.a_in, majors[0]) {
        (None | Some(Space::Shared), _) => None,
        (Some(Space::Tensor), Major::K) => Some(Space::Tensor),
        _ => return Err(call.misuse("needs A to be in SMEM, or K-major and in TMEM")),
    };
    let name = format!("{start}{}_SS{end}", if ctas == 2 { "_2x1SM" } else { "" });
    let types = types.iter().map(|&dtype| Value::Type(dtype.clone()));
    let numbers = [m, n].into_iter().chain(vector).map(Value::Int);
    let mut atom =
        built_in_atom(call, &name, types.chain(numbers).chain(majors.map(major_word)).collect())?;
    atom.facts.a_in = a_in;
    of_shape(call, atom, &shape)
}

/// Each warp takes two neighbouring atoms along N.
fn permutation_for_sm120(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let m = Layout::compact(&call.shape()?)?.modes()[0].size().min(128);
    if ![16, 32].contains(&call.int()?) {
        return Err(call.misuse("needs sf_vec_size to be 16 or 32"));
    }
    let (n, k) = (Layout::new([8, 2, 2], [1, 16, 8])?, if call.int()? != 0 { 32 } else { 64 });
    Ok(Value::Tuple(vec![Value::Int(m), n.into(), Value::Int(k)]))
}
