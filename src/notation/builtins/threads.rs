//! Tiled MMAs and copies, and partitions.

use std::sync::Arc;

use super::dsl::{Language, language};
use super::{Call, Function, constructor, entry, templated};
use crate::Setting;
use crate::layout::{Chain, IntTuple, Layout, Tiler};
use crate::message::message;
use crate::notation::Error;
use crate::notation::eval::{Evaluator, Reading, Value};
use crate::thread::{
    self, Access, Arrangement, CopyAtom, Direction, MmaAtom, Operand, Role, Side, TiledCopy,
    TiledMma,
};

const PARTITION: &[&str] = &["slice", "layout"];
const COPY_LIKE: &[&str] = &["atom|copy_atom", "mma|tiled_mma"];

pub(super) const FUNCTIONS: &[Function] = &[
    entry(&["tv"], &["layout", "tile"], |call| {
        let (chain, tile) = (call.reading()?.chain, Layout::compact(&call.shape()?)?);
        let sizes = tile.modes().iter().map(Layout::size);
        let shape: Vec<_> = (tile.rank() == 1).then_some(1).into_iter().chain(sizes).collect();
        Ok(Arrangement::Operand(Operand::of_chain(chain, shape)?).into())
    }),
    constructor(
        &["MMA_Atom", "MMA_Traits", "Copy_Traits", "make_mma_atom"],
        &["instruction"],
        |call| threads(call).map(Value::Threads),
    ),
    constructor(&["Copy_Atom"], &["instruction", "type"], |call| {
        let (atom, bits) = (copy_atom(call)?, call.value().bits()?);
        Ok(Arrangement::Copy(atom.of_elements(bits)?).into())
    }),
    constructor(
        &["make_tiled_mma", "TiledMMA"],
        &["atom|op_or_atom", "atoms|atom_layout_mnk?", "permutation|permutation_mnk?"],
        |call| {
            let Arrangement::Mma(atom) = &*threads(call)? else {
                return Err(call.misuse("takes an MMA atom first"));
            };
            let atoms = optional_plain(call)?;
            let tile =
                tile_of_repeats(call, atom, &atoms)?.map_or_else(|| permutation(call), Ok)?;
            Ok(Arrangement::TiledMma(TiledMma::new(atom.clone(), &atoms, tile)?).into())
        },
    ),
    // The DSL's function of this name is C++'s make_tiled_copy_impl.
    entry(
        &["make_tiled_copy"],
        &["atom", "threads|thr_layout|layout_tv", "values|val_layout|tiler_mn?"],
        |call| match language(call) {
            Some(Language::Python) => copy_by_layout(call),
            _ => copy_by_threads(call),
        },
    ),
    entry(
        &["make_tiled_copy_tv"],
        &["atom", "threads|thr_layout", "values|val_layout?"],
        copy_by_threads,
    ),
    constructor(
        &["TiledCopy", "make_tiled_copy_impl"],
        &["atom", "layout_tv", "tiler"],
        copy_by_layout,
    ),
    entry(&["make_tiled_copy_A"], COPY_LIKE, |call| copy_like(call, "A")),
    entry(&["make_tiled_copy_B"], COPY_LIKE, |call| copy_like(call, "B")),
    entry(&["make_tiled_copy_C"], COPY_LIKE, |call| copy_like(call, "C")),
    entry(&["make_tiled_copy_S"], COPY_LIKE, |call| copy_like(call, "S")),
    entry(&["make_tiled_copy_D"], COPY_LIKE, |call| copy_like(call, "D")),
    entry(&["tile_shape"], &["mma"], |call| {
        Ok((&IntTuple::from(tiled_mma(&*threads(call)?)?.shape())).into())
    }),
    templated(&["tile_size"], &["mma", "mode?"], |call| {
        let shape = tiled_mma(&*threads(call)?)?.shape();
        let size = call.indices()?.first().and_then(|&axis| shape.get(usize::try_from(axis).ok()?));
        size.map(|&size| Value::Int(size))
            .ok_or_else(|| call.misuse("needs an axis, as in tile_size<0>(mma)"))
    }),
    entry(&["get_slice", "get_thread_slice"], &["tiled", "thread|thr_idx"], |call| {
        Ok(Value::Slice(threads(call)?, thread(call)?))
    }),
    entry(&["partition_A"], PARTITION, |call| partition(call, Part::Matrix(Role::A))),
    entry(&["partition_B"], PARTITION, |call| partition(call, Part::Matrix(Role::B))),
    entry(&["partition_C"], PARTITION, |call| partition(call, Part::Matrix(Role::C))),
    entry(&["partition_S"], PARTITION, |call| partition(call, Part::Side(Side::Source))),
    entry(&["partition_D"], PARTITION, |call| partition(call, Part::Side(Side::Destination))),
    entry(&["local_tile"], &["layout|input", "tiler", "coord", "proj?"], |call| {
        let (reading, tiler, coordinate, projection) =
            (call.reading()?, call.value(), call.value(), call.optional());
        let [tiler, coordinate] =
            [tiler, coordinate].map(|value| projected(value, projection.as_ref()));
        let tile = thread::local_tile(
            &reading.chain,
            &call.evaluator.tiler(tiler?, call.scope)?,
            coordinate?.coordinate()?,
        )?;
        Ok(reading.map(|_| Ok(tile))?.into())
    }),
    entry(
        &["local_partition"],
        &["layout|target", "threads|tiler", "thread|index", "proj?"],
        |call| {
            let (reading, threads, thread, projection) =
                (call.reading()?, call.plain()?, thread(call)?, call.optional());
            let modes = projected(
                Value::Tuple((0..threads.rank() as i64).map(Value::Int).collect()),
                projection.as_ref(),
            )?;
            let modes: Vec<_> = modes.ints()?.into_iter().map(|mode| mode as usize).collect();
            let own =
                thread::local_partition(&reading.chain, &threads, thread.unwrap_or(0), &modes)?;
            let all = || -> Result<_, Error> {
                Ok(Access::of_operand(
                    Direction::Read,
                    thread::raked(reading.chain.extent(), &threads, &modes)?,
                )?)
            };
            let access = thread.is_none().then(all).transpose()?;
            part(call, reading, own, access)
        },
    ),
];

/// `.A`, CuTe's other ways to say it, and the other members.
pub(super) fn member(
    this: &mut Evaluator<'_>,
    owner: &Value,
    member: &str,
) -> Option<Result<Value, Error>> {
    let (Value::Threads(threads) | Value::Slice(threads, _)) = owner else { return None };
    if let Some(layout) = super::members::in_tiler_order(threads, member) {
        return Some(layout);
    }
    let between = |start, end| member.strip_prefix(start)?.strip_suffix(end);
    let name = match member {
        "layout_src_tv_tiled" => "S",
        "layout_dst_tv_tiled" => "D",
        _ => between("get_layout", "_TV").or(between("tv_layout_", "_tiled")).unwrap_or(member),
    };
    ["A", "B", "C", "E", "SFA", "SFB", "S", "D"]
        .contains(&name)
        .then(|| Ok(Arrangement::Operand(pick(threads, name, this.dtype_bits())?).into()))
        .or_else(|| super::members::member(threads, member).map(Ok))
}

/// A thread's number, or none for `threadIdx.x`.
fn thread(call: &mut Call<'_, '_>) -> Result<Option<i64>, Error> {
    match call.value() {
        Value::Formula(formula) if formula.is_thread() => Ok(None),
        other => other.int().map(Some),
    }
}

/// One thread's part of a tensor. If it is any thread's, it is also the `access` that they all make.
fn part(
    call: &mut Call<'_, '_>,
    whole: Reading,
    own: Chain,
    access: Option<Access>,
) -> Result<Value, Error> {
    let mut part = whole.map(|_| Ok(own))?;
    if access.is_some() && call.evaluator.access.is_none() {
        call.evaluator.note(message!(
            "threadIdx.x is taken to be 0; for another thread, add ",
            Setting::Define.to("threadIdx.x=N")
        ));
    }
    part.access = access.map(Arc::new);
    Ok(part.into())
}

fn pick(threads: &Arrangement, name: &str, bits: Option<u32>) -> Result<Operand, Error> {
    let operands = threads.operands(bits)?;
    let names = operands.iter().map(|operand| operand.name).collect::<Vec<_>>().join(", ");
    operands
        .into_iter()
        .find(|operand| operand.name == name)
        .ok_or_else(|| Error::expected(format!("one of {names}"), format!("`{name}`")))
}

pub(super) fn threads(call: &mut Call<'_, '_>) -> Result<Arc<Arrangement>, Error> {
    match call.value().unwrapped() {
        Value::Threads(threads) | Value::Slice(threads, _) => Ok(threads),
        other => Err(other.is_not("an atom, or a tiled MMA or copy")),
    }
}

pub(super) fn copy_atom(call: &mut Call<'_, '_>) -> Result<CopyAtom, Error> {
    match &*threads(call)? {
        Arrangement::Copy(atom) => Ok(atom.clone()),
        _ => Err(call.misuse("takes a copy atom first")),
    }
}

/// An atom alone is a tile of one.
pub(super) fn tiled_mma(threads: &Arrangement) -> Result<TiledMma, Error> {
    match threads {
        Arrangement::TiledMma(tiled) => Ok(tiled.clone()),
        Arrangement::Mma(atom) => {
            Ok(TiledMma::new(atom.clone(), &Layout::leaf(1, 0)?, [None, None, None])?)
        }
        _ => Err(Error::expected("an MMA", "a copy or a single operand")),
    }
}

fn optional_plain(call: &mut Call<'_, '_>) -> Result<Layout, Error> {
    let value = call.optional().unwrap_or(Value::Int(1));
    call.evaluator.plain(value, call.name, call.scope)
}

/// One layout an axis, or `_`.
fn by_axis(call: &mut Call<'_, '_>) -> Result<Vec<Option<Layout>>, Error> {
    let axes = match call.optional() {
        Some(Value::Tuple(axes)) => axes,
        other => Vec::from_iter(other),
    };
    let axis = |value| match call.evaluator.tiler(value, call.scope)? {
        Tiler::Whole(layout) => Ok(Some(layout)),
        Tiler::Keep => Ok(None),
        nested => Err(Error::expected("a size or a layout for each axis", nested.to_string())),
    };
    axes.into_iter().map(axis).collect()
}

pub(super) fn axes(call: &mut Call<'_, '_>) -> Result<Vec<Layout>, Error> {
    by_axis(call)?
        .into_iter()
        .collect::<Option<_>>()
        .ok_or_else(|| call.misuse("needs a size for each axis of its tiler"))
}

pub(super) fn permutation(call: &mut Call<'_, '_>) -> Result<[Option<Layout>; 3], Error> {
    let mut axes = by_axis(call)?;
    axes.resize(axes.len().max(3), None);
    axes.try_into().map_err(|_| call.misuse("takes a permutation of at most M, N and K"))
}

/// Before CUTLASS 3.4, a tiled MMA's third argument was a layout that counted repeats of all its
/// atoms along M, N and K. Since then it is a tuple.
fn tile_of_repeats(
    call: &mut Call<'_, '_>,
    atom: &MmaAtom,
    atoms: &Layout,
) -> Result<Option<[Option<Layout>; 3]>, Error> {
    if !matches!(call.arguments.front(), Some(Some(Value::Layout(it))) if it.chain.rank() > 1) {
        return Ok(None);
    }
    let repeats = call.plain()?;
    if repeats.rank() > 3 || repeats.coalesce()? != Layout::compact(&repeats.size().into())? {
        return Err(call.misuse(format!(
            "was given the layout {repeats} in place of a Tile. Before CUTLASS 3.4 that counted repeats, which tilescope reads only in their default order; to permute M, write make_tile(LAYOUT, _, _)"
        )));
    }
    let along = |layout: &Layout, axis: usize| layout.modes().get(axis).map_or(1, Layout::size);
    let size = |axis: usize| {
        let factors = [atom.shape[axis], along(atoms, axis), along(&repeats, axis)];
        Layout::compact(&factors.into()).map(|all| all.size())
    };
    let [m, n, k] = [size(0)?, size(1)?, size(2)?];
    call.evaluator.note(format!(
        "the layout {repeats} is read as CUTLASS did before 3.4, as repeats along M, N and K; today that is written Tile<_{m},_{n},_{k}>"
    ));
    Ok(Some([m, n, k].map(|size| Layout::leaf(size, 1).ok())))
}

fn copy_by_threads(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let (atom, threads) = (copy_atom(call)?, call.plain()?);
    Ok(Arrangement::TiledCopy(TiledCopy::new(atom, &threads, &optional_plain(call)?)?).into())
}

fn copy_by_layout(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let (atom, reference) = (copy_atom(call)?, call.plain()?);
    Ok(Arrangement::TiledCopy(TiledCopy::with_layout(atom, reference, axes(call)?)?).into())
}

fn copy_like(call: &mut Call<'_, '_>, name: &str) -> Result<Value, Error> {
    let (atom, other) = (copy_atom(call)?, threads(call)?);
    if let (Arrangement::TiledCopy(tiled), "S" | "D") = (&*other, name) {
        let side = if name == "S" { Side::Source } else { Side::Destination };
        return Ok(Arrangement::TiledCopy(tiled.follow(atom, side)?).into());
    }
    let operand = match tiled_mma(&other) {
        Ok(tiled) => pick(&Arrangement::TiledMma(tiled), name, None)?,
        Err(_) => pick(&other, name, None)?,
    };
    Ok(Arrangement::TiledCopy(TiledCopy::like(atom, &operand)?).into())
}

enum Part {
    Matrix(Role),
    Side(Side),
}

fn partition(call: &mut Call<'_, '_>, which: Part) -> Result<Value, Error> {
    let Value::Slice(threads, thread) = call.value() else {
        return Err(call.misuse("is called on one thread: write X.get_slice(THREAD) before it"));
    };
    let (reading, number) = (call.reading()?, thread.unwrap_or(0));
    let (own, access) = match (which, &*threads) {
        (Part::Matrix(role), threads) => {
            let tiled = tiled_mma(threads)?;
            let all =
                thread.is_none().then(|| Access::of_operand(Direction::Read, tiled.operand(role)?));
            (tiled.partition(role, number, &reading.chain)?, all.and_then(Result::ok))
        }
        (Part::Side(side), Arrangement::TiledCopy(tiled)) => {
            let direction = if side == Side::Source { Direction::Read } else { Direction::Write };
            (
                tiled.partition(side, number, &reading.chain)?,
                thread.is_none().then(|| Access::of_copy(direction, tiled.clone())),
            )
        }
        _ => return Err(call.misuse("needs a tiled copy")),
    };
    part(call, reading, own, access)
}

/// The modes of `value` at which `projection`, such as `Step<_1, X, _1>`, is a number.
fn projected(value: Value, projection: Option<&Value>) -> Result<Value, Error> {
    match (value, projection) {
        (value, None) => Ok(value),
        (Value::Tuple(modes), Some(Value::Tuple(steps))) if modes.len() == steps.len() => {
            let kept =
                modes.into_iter().zip(steps).filter(|(_, step)| !matches!(step, Value::Underscore));
            Ok(Value::Tuple(kept.map(|(mode, _)| mode).collect()))
        }
        (value, Some(projection)) => {
            Err(projection.is_not(&format!("a projection with a part for each mode of {value}")))
        }
    }
}
