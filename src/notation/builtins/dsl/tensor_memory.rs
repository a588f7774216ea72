//! The DSL's operations on tensor memory, and its choice of them for an epilogue.

use super::copy::of_elements;
use super::{layout_major, member_of, width};
use crate::gpu::Major;
use crate::gpu::tensor_memory::{LANES, WARP_LANES};
use crate::layout::Layout;
use crate::notation::Error;
use crate::notation::builtins::selectors::built_in;
use crate::notation::builtins::threads::copy_atom;
use crate::notation::builtins::{Call, Function, entry, templated};
use crate::notation::eval::Value;
use crate::thread::{Arrangement, CopyAtom, Side};

/// The shape of `tcgen05.ld` or `tcgen05.st`: CuTe's name for it, its lanes, and the bits of a lane.
type Shape = (&'static str, i64, i64);

const S16X256: Shape = ("16dp256b", 16, 256);
const S16X128: Shape = ("16dp128b", 16, 128);
const S16X64: Shape = ("16dp64b", 16, 64);
const S16X32X2: Shape = ("16dp32b", 16, 64);
const S32X32: Shape = ("32dp32b", 32, 32);
const SHAPES: [Shape; 5] = [S32X32, S16X256, S16X128, S16X64, S16X32X2];

/// The most bits that one instruction moves: 128 registers of each of 32 threads.
const MAX_BITS: i64 = 128 * 32 * 32;

const LOAD: &[&str] = &["repeat?", "pack?"];
const STORE: &[&str] = &["repeat", "unpack?"];
const GROUP: &[&str] = &["cta_group"];

pub(in crate::notation::builtins) const FUNCTIONS: &[Function] = &[
    entry(&["Repetition"], &["count"], |call| call.int().map(Value::Int)),
    entry(&["Ld16x256bOp"], LOAD, |call| op(call, true, S16X256)),
    entry(&["Ld16x128bOp"], LOAD, |call| op(call, true, S16X128)),
    entry(&["Ld16x64bOp"], LOAD, |call| op(call, true, S16X64)),
    entry(&["Ld16x32bx2Op"], LOAD, |call| op(call, true, S16X32X2)),
    entry(&["Ld32x32bOp"], LOAD, |call| op(call, true, S32X32)),
    entry(&["St16x256bOp"], STORE, |call| op(call, false, S16X256)),
    entry(&["St16x128bOp"], STORE, |call| op(call, false, S16X128)),
    entry(&["St16x64bOp"], STORE, |call| op(call, false, S16X64)),
    entry(&["St16x32bx2Op"], STORE, |call| op(call, false, S16X32X2)),
    entry(&["St32x32bOp"], STORE, |call| op(call, false, S32X32)),
    entry(&["Cp128x256bOp"], GROUP, |call| from_shared(call, "128dp256bit")),
    entry(&["Cp128x128bOp"], GROUP, |call| from_shared(call, "128dp128bit")),
    entry(&["Cp4x256bOp"], GROUP, |call| from_shared(call, "4dp256bit")),
    entry(&["Cp4x32x128bOp"], GROUP, |call| from_shared(call, "4x32dp128bit")),
    entry(&["Cp2x64x128b0213Op"], GROUP, |call| from_shared(call, "2x64dp128bitlw0213")),
    entry(&["Cp2x64x128b0123Op"], GROUP, |call| from_shared(call, "2x64dp128bitlw0123")),
    templated(&["op_repeater"], &[], |call| {
        call.arguments = std::mem::take(&mut call.template).into_iter().map(Some).collect();
        if call.arguments.len() != 2 {
            return Err(
                call.misuse("needs <ATOM, BITS>, such as <SM100_TMEM_LOAD_32dp32b1x, 1024>")
            );
        }
        let (atom, bits) = (copy_atom(call)?, call.int()?);
        match Transfer::of(call, &atom).filter(|it| it.repeats == 1) {
            Some(once) => once.filling(call, bits)?.atom(call),
            None => Err(call.misuse("needs a tcgen05.ld or tcgen05.st atom that ends in 1x")),
        }
    }),
    entry(&["tmem_load_to_store"], &["atom"], |call| {
        let atom = copy_atom(call)?;
        match Transfer::of(call, &atom).filter(|it| it.is_load) {
            Some(load) => Transfer { is_load: false, ..load }.atom(call),
            None => Err(call.misuse("needs a tcgen05.ld atom")),
        }
    }),
    entry(
        &["get_tmem_load_op"],
        &[
            "cta_tile_shape",
            "layout_d",
            "elem_ty_d",
            "elem_ty_acc",
            "epi_tile",
            "use_2cta_instrs",
            "tmem_warp_shape_mn?",
        ],
        load_for_epilogue,
    ),
    entry(
        &["compute_epilogue_tile_shape"],
        &[
            "cta_tile_shape",
            "use_2cta_instrs",
            "layout_d",
            "elem_ty_d",
            "layout_c?",
            "elem_ty_c?",
            "tmem_warp_shape_mn?",
        ],
        epilogue_tile,
    ),
];

/// `Repetition.x4` is its number.
pub(super) fn word(owner: &str, name: &str) -> Option<Value> {
    match (owner, name) {
        ("Repetition", _) => name.strip_prefix('x')?.parse().ok().map(Value::Int),
        ("Pack", "NONE" | "PACK_16b_IN_32b") | ("Unpack", "NONE" | "UNPACK_32b_IN_16b") => {
            Some(Value::Word(format!("{owner}.{name}").into()))
        }
        _ => None,
    }
}

/// One `tcgen05.ld` or `tcgen05.st`.
#[derive(Clone, Copy)]
struct Transfer {
    is_load: bool,
    shape: Shape,
    repeats: i64,
    /// Whether a register holds the low halves of two columns.
    is_packed: bool,
}

impl Transfer {
    fn name(self) -> String {
        let way = if self.is_load { "LOAD" } else { "STORE" };
        let packed = if self.is_packed { "_16b" } else { "" };
        format!("SM100_TMEM_{way}_{}{}x{packed}", self.shape.0, self.repeats)
    }

    fn atom(self, call: &mut Call<'_, '_>) -> Result<Value, Error> {
        built_in(call, &self.name(), Vec::new())
    }

    /// The one whose layouts and addresses are those of `atom`.
    fn of(call: &mut Call<'_, '_>, atom: &CopyAtom) -> Option<Self> {
        let is_load = atom.register_side()? == Side::Destination;
        let [line, lanes] = atom.addresses.as_ref()?.modes() else { return None };
        let is_packed = line.size() < line.cosize();
        SHAPES
            .into_iter()
            .filter(|shape| shape.1 == lanes.size() && line.size() % shape.2 == 0)
            .map(|shape| Self { is_load, shape, repeats: line.size() / shape.2, is_packed })
            .find(|candidate| {
                let Ok(Value::Threads(threads)) = candidate.atom(call) else { return false };
                let Arrangement::Copy(own) = &*threads else { return false };
                let own = atom.element_bits.map_or(Ok(own.clone()), |bits| own.of_elements(bits));
                own.is_ok_and(|own| own.layouts == atom.layouts)
            })
    }

    /// With the most repeats that go evenly into `bits` of a lane.
    fn filling(self, call: &Call<'_, '_>, bits: i64) -> Result<Self, Error> {
        let (name, lanes, unit) = self.shape;
        if bits < 1 || bits % unit != 0 {
            return Err(call.misuse(format!(
                "needs a multiple of {unit} bits in each lane for a {name} instruction, not {bits}"
            )));
        }
        let repeats = (1 << (bits / unit).trailing_zeros()).min(MAX_BITS / (lanes * unit));
        Ok(Self { repeats, ..self })
    }
}

/// The loads or stores that move as many bits as a copy with these `sides` of `bits`-wide elements,
/// if a whole warp shares one of those. Trying them first spares a search through all the others.
pub(in crate::notation::builtins) fn likely_names(sides: [&Layout; 2], bits: u32) -> Vec<String> {
    let is_shared = |side: &&Layout| matches!(side.modes(), [threads, _] if threads.size() > 1 && threads.cosize() == 1);
    let Some(end) = sides.iter().position(is_shared) else { return Vec::new() };
    let moved = sides[end].cosize().saturating_mul(bits.into());
    let of_shape = |shape: Shape| Transfer {
        is_load: end == 0,
        shape,
        repeats: moved / (shape.1 * shape.2),
        is_packed: false,
    };
    SHAPES.map(|shape| of_shape(shape).name()).into()
}

fn op(call: &mut Call<'_, '_>, is_load: bool, shape: Shape) -> Result<Value, Error> {
    let repeats = call.optional().map_or(Ok(1), Value::int)?;
    let owner = if is_load { "Pack" } else { "Unpack" };
    let is_packed = call.optional().map_or(Ok(false), |value| {
        let member = member_of(owner, &value).map(|member| member != "NONE");
        member.ok_or_else(|| value.is_not(&format!("a member of {owner}")))
    })?;
    Transfer { is_load, shape, repeats, is_packed }.atom(call)
}

fn from_shared(call: &mut Call<'_, '_>, shape: &str) -> Result<Value, Error> {
    let group = call.value();
    let ctas = match member_of("CtaGroup", &group) {
        Some("ONE") => 1,
        Some(_) => 2,
        None => return Err(group.is_not("CtaGroup.ONE or CtaGroup.TWO")),
    };
    built_in(call, &format!("SM100_UTCCP_{shape}_{ctas}cta"), Vec::new())
}

/// The sizes along M and N of the next argument, whose modes may be layouts.
fn tile(call: &mut Call<'_, '_>) -> Result<[i64; 2], Error> {
    let value = call.value();
    let Value::Tuple(modes) = &value else { return Err(value.is_not("a tile of M and N")) };
    let [m, n, ..] = &modes[..] else { return Err(value.is_not("a tile of M and N")) };
    let [m, n] = [m, n].map(|mode| call.evaluator.plain(mode.clone(), call.name, call.scope));
    Ok([m?.size(), n?.size()])
}

/// How the four warps lie over the accumulator. A pair of CTAs with 64 rows each keeps the right half
/// of it under the left.
fn warps(call: &mut Call<'_, '_>, rows: i64, is_pair: bool) -> Result<[i64; 2], Error> {
    let Some(given) = call.optional() else {
        return Ok(if is_pair && rows == LANES / 2 { [2, 2] } else { [4, 1] });
    };
    match given.clone().ints()?[..] {
        [down @ 1..=4, across @ 1..=4] => Ok([down, across]),
        _ => Err(given.is_not("the warps along M and N")),
    }
}

/// A load that leaves registers as `stmatrix` takes them where that helps, and otherwise one that
/// gives each thread a run of a row.
fn load_for_epilogue(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let ([rows, _], major) = (tile(call)?, layout_major(&call.value())?);
    let (output, sum, epilogue, is_pair) =
        (width(call)?, width(call)?, tile(call)?, call.int()? != 0);
    let warps = warps(call, rows, is_pair)?;
    let [lanes, columns] = [0, 1].map(|axis| epilogue[axis] / warps[axis]);
    if ![16, 32].contains(&lanes) || [lanes * warps[0], columns * warps[1]] != epilogue {
        return Err(call.misuse(format!(
            "needs an epilogue tile that gives each of {} × {} warps 16 or 32 rows and whole columns",
            warps[0], warps[1]
        )));
    }
    let shape = match (sum, output, lanes, major) {
        (32, 32 | 6 | 4, 32, _) | (32, 16 | 8, 32, Major::K) | (16, 16, 32, Major::K) => S32X32,
        (32, 32, _, Major::K) | (16, 16, ..) => S16X128,
        (32, 8, _, Major::K) => S16X32X2,
        (32, 32 | 16 | 8, ..) => S16X256,
        _ => {
            return Err(call.misuse(format!(
                "has no load of {lanes} lanes from {sum}-bit accumulators for a {output}-bit result"
            )));
        }
    };
    let once = Transfer { is_load: true, shape, repeats: 1, is_packed: sum == 16 };
    of_elements(once.filling(call, columns.saturating_mul(sum.into()))?.atom(call)?, sum)
}

/// The name of the `stmatrix` that takes registers as `load` leaves them, if there is one. `bits` are
/// the widths of the accumulator and of the result.
pub(super) fn store_after(
    call: &mut Call<'_, '_>,
    load: &CopyAtom,
    major: Major,
    bits: [u32; 2],
) -> Result<Option<String>, Error> {
    if load.register_side() != Some(Side::Destination) {
        return Ok(None);
    }
    let Some(Transfer { shape, repeats, is_packed, .. }) = Transfer::of(call, load) else {
        return Err(
            call.misuse("cannot tell from a printout which load this is; write the atom's name")
        );
    };
    // One repeat of these loads fills two matrices, or one of bytes.
    let matrices = (2 * repeats).min(4);
    Ok(match (bits, shape, is_packed, major) {
        ([32, 32], S16X128, false, Major::K)
        | ([32, 16], S16X256, false, Major::K)
        | ([16, 16], S16X128, true, Major::K) => Some(format!("SM90_U32x{matrices}_STSM_N")),
        ([32, 16], S16X256, false, Major::Mn) | ([16, 16], S16X128, true, Major::Mn) => {
            Some(format!("SM90_U16x{}_STSM_T", 2 * matrices))
        }
        ([32, 8], S16X256, false, Major::Mn) => {
            Some(format!("SM100_U8x{}_STSM_T", 4 * repeats.min(4)))
        }
        _ => None,
    })
}

/// The part of the accumulator that the epilogue takes at a time, as a layout along M and one along N.
fn epilogue_tile(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let ([m, n], is_pair) = (tile(call)?, call.int()? != 0);
    let result = (layout_major(&call.value())?, width(call)?);
    let major = call.optional().map_or(Ok(Major::Mn), |it| layout_major(&it))?;
    let source = call.optional().map(Value::bits).transpose()?.map(|bits| (major, bits));
    let [down, across] = warps(call, m, is_pair)?;
    let rows = m.min(WARP_LANES * down);
    // The widths that the DSL prefers, by the wider of C and D.
    let preferred = match (source.map(|(_, bits)| bits.max(result.1)), result.1) {
        (None, 4) => 8192 / rows,
        (None, _) => 4096 / rows,
        (Some(32), _) if m > 64 && n <= 128 => 16,
        (Some(32), _) => 32,
        (Some(16), _) if n <= 128 => 32,
        _ => 64,
    };
    // Each warp needs 8 columns, and along a contiguous row whole runs of 16 bytes.
    let needs = |(major, bits): (Major, u32)| match (major, bits) {
        (Major::Mn, _) => 8,
        (_, 6) => 128,
        _ => 128 / i64::from(bits),
    };
    let least = across * needs(result).max(source.map_or(8, needs));
    let halved = (0..).map(|times| preferred >> times).find(|&it| it == 0 || n % it == 0);
    let columns =
        Some(halved.unwrap_or(1).max(least)).filter(|&it| it > 0 && n % it == 0).unwrap_or(n);
    if n < least || columns % across != 0 {
        return Err(call.misuse(format!(
            "needs at least {least} columns, shared evenly by {across} warps, and the tile has {n}"
        )));
    }
    let columns = Layout::new([columns / across, across], [1, n / across])?.coalesce()?;
    Ok(Value::Tuple(vec![Layout::leaf(rows, 1)?.into(), columns.into()]))
}
