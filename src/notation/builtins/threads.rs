//! Atoms, tiled MMAs and copies, and partitions.

use std::sync::Arc;

use super::{Call, Function, constructor, entry, templated};
use crate::layout::{Chain, IntTuple, Layout, Tiler};
use crate::notation::Error;
use crate::notation::threads::Threads;
use crate::notation::value::Value;
use crate::thread::{self, CopyAtom, MmaAtom, Operand, Role, Side, TiledCopy, TiledMma};

const PARTITION: &[&str] = &["slice", "layout"];
const COPY_LIKE: &[&str] = &["atom|copy_atom", "mma|tiled_mma"];

pub(super) const FUNCTIONS: &[Function] = &[
    entry(
        &["mma"],
        &["shape", "threads", "A", "B", "C", "bits?", "tiled_threads?", "permutation?"],
        mma,
    ),
    entry(
        &["copy"],
        &[
            "threads",
            "S",
            "D",
            "element?",
            "reference?",
            "usual?",
            "widest?",
            "tiled_layout?",
            "tiler?",
            "is_async?",
        ],
        copy,
    ),
    entry(&["tv"], &["layout", "tile"], |call| {
        let (layout, tile) = (call.plain()?, Layout::compact(&call.shape()?)?);
        let rows = if tile.rank() == 1 { 1 } else { tile.modes()[0].size() };
        Ok(Threads::Operand(Operand::new(layout, [rows, tile.size() / rows])?).into())
    }),
    constructor(
        &["MMA_Atom", "MMA_Traits", "Copy_Traits", "make_mma_atom"],
        &["instruction"],
        |call| threads(call).map(Value::Threads),
    ),
    constructor(&["Copy_Atom"], &["instruction", "type"], |call| {
        let (atom, bits) = (copy_atom(call)?, call.value().bits()?);
        Ok(Threads::Copy(atom.of_elements(bits)?).into())
    }),
    constructor(
        &["make_tiled_mma", "TiledMMA"],
        &["atom|op_or_atom", "atoms|atom_layout_mnk?", "permutation|permutation_mnk?"],
        |call| {
            let Threads::Mma(atom) = &*threads(call)? else {
                return Err(call.misuse("takes an MMA atom first"));
            };
            let atoms = optional_plain(call)?;
            Ok(Threads::TiledMma(TiledMma::new(atom.clone(), &atoms, permutation(call)?)?).into())
        },
    ),
    entry(
        &["make_tiled_copy", "make_tiled_copy_tv"],
        &["atom", "threads|thr_layout", "values|val_layout?"],
        |call| {
            let (atom, threads) = (copy_atom(call)?, call.plain()?);
            Ok(Threads::TiledCopy(TiledCopy::new(atom, &threads, &optional_plain(call)?)?).into())
        },
    ),
    constructor(&["TiledCopy", "make_tiled_copy_impl"], &["atom", "layout_tv", "tiler"], |call| {
        let (atom, reference) = (copy_atom(call)?, call.plain()?);
        Ok(Threads::TiledCopy(TiledCopy::with_layout(atom, reference, axes(call)?)?).into())
    }),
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
        Ok(Value::Slice(threads(call)?, call.int()?))
    }),
    entry(&["partition_A"], PARTITION, |call| partition(call, Ok(Role::A))),
    entry(&["partition_B"], PARTITION, |call| partition(call, Ok(Role::B))),
    entry(&["partition_C"], PARTITION, |call| partition(call, Ok(Role::C))),
    entry(&["partition_S"], PARTITION, |call| partition(call, Err(Side::Source))),
    entry(&["partition_D"], PARTITION, |call| partition(call, Err(Side::Destination))),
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
                (call.reading()?, call.plain()?, call.int()?, call.optional());
            let modes = projected(
                Value::Tuple((0..threads.rank() as i64).map(Value::Int).collect()),
                projection.as_ref(),
            )?;
            let modes: Vec<_> = modes.ints()?.into_iter().map(|mode| mode as usize).collect();
            let own = thread::local_partition(&reading.chain, &threads, thread, &modes)?;
            Ok(reading.map(|_| Ok(own))?.into())
        },
    ),
];

/// `.A`, and CuTe's other ways to say it.
pub(in crate::notation) fn operand(
    threads: &Threads,
    member: &str,
    bits: Option<u32>,
) -> Option<Result<Value, Error>> {
    let name = member
        .strip_prefix("get_layout")
        .and_then(|rest| rest.strip_suffix("_TV"))
        .unwrap_or(member);
    ["A", "B", "C", "S", "D"]
        .contains(&name)
        .then(|| Ok(Threads::Operand(pick(threads, name, bits)?).into()))
}

fn pick(threads: &Threads, name: &str, bits: Option<u32>) -> Result<Operand, Error> {
    let operands = threads.operands(bits)?;
    let names = operands.iter().map(|operand| operand.name).collect::<Vec<_>>().join(", ");
    operands
        .into_iter()
        .find(|operand| operand.name == name)
        .ok_or_else(|| Error::expected(format!("one of {names}"), format!("`{name}`")))
}

fn threads(call: &mut Call<'_, '_>) -> Result<Arc<Threads>, Error> {
    match call.value().unwrapped() {
        Value::Threads(threads) => Ok(threads),
        other => Err(other.is_not("an atom, or a tiled MMA or copy")),
    }
}

fn copy_atom(call: &mut Call<'_, '_>) -> Result<CopyAtom, Error> {
    match &*threads(call)? {
        Threads::Copy(atom) => Ok(atom.clone()),
        _ => Err(call.misuse("takes a copy atom first")),
    }
}

/// An atom alone is a tile of one.
fn tiled_mma(threads: &Threads) -> Result<TiledMma, Error> {
    match threads {
        Threads::TiledMma(tiled) => Ok(tiled.clone()),
        Threads::Mma(atom) => {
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

fn axes(call: &mut Call<'_, '_>) -> Result<Vec<Layout>, Error> {
    by_axis(call)?
        .into_iter()
        .collect::<Option<_>>()
        .ok_or_else(|| call.misuse("needs a size for each axis of its tiler"))
}

fn permutation(call: &mut Call<'_, '_>) -> Result<[Option<Layout>; 3], Error> {
    let mut axes = by_axis(call)?;
    axes.resize(axes.len().max(3), None);
    axes.try_into().map_err(|_| call.misuse("takes a permutation of at most M, N and K"))
}

fn widths<const N: usize>(value: Value) -> Result<[u32; N], Error> {
    let Value::Tuple(items) = value.clone() else {
        return Err(value.is_not(&format!("{N} widths")));
    };
    let widths = items.into_iter().map(Value::bits).collect::<Result<Vec<_>, _>>()?;
    widths.try_into().map_err(|_| value.is_not(&format!("{N} widths")))
}

fn mma(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let sizes: Vec<_> = Layout::compact(&call.shape()?)?.modes().iter().map(Layout::size).collect();
    let shape = sizes.try_into().map_err(|_| call.misuse("needs a shape of M, N and K"))?;
    let (threads, layouts) = (call.plain()?, [call.plain()?, call.plain()?, call.plain()?]);
    let atom = MmaAtom { shape, threads, layouts, bits: call.optional().map(widths).transpose()? };
    Role::ALL.into_iter().try_for_each(|role| atom.operand(role).map(drop))?;
    let Some(threads) = call.optional() else { return Ok(Threads::Mma(atom).into()) };
    let threads = call.evaluator.plain(threads, "mma", call.scope)?;
    Ok(Threads::TiledMma(TiledMma::with_threads(atom, threads, permutation(call)?)?).into())
}

fn copy(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let (threads, source, destination) = (call.plain()?, call.plain()?, call.plain()?);
    let element_bits = call.optional().map(Value::bits).transpose()?;
    let reference = match call.optional() {
        Some(reference) => call.evaluator.plain(reference, "copy", call.scope)?,
        None if source == destination => source.clone(),
        None => known_reference(call, [&source, &destination], element_bits)?,
    };
    let layouts = [source, destination, reference];
    if let Some(odd) = layouts.iter().find(|layout| layout.rank() != 2) {
        return Err(thread::Error::NotThreadsAndValues(odd.clone()).into());
    }
    let usual_bits = call.optional().map_or(Ok([8, 128]), widths)?;
    let mut widest = call.optional().map(Value::bits).transpose()?;
    // Only an auto-vectorizing atom prints this layout, and it does not print its width.
    if widest.is_none() && layouts[0] == Layout::new([1, 1], [0, 0])? {
        call.evaluator
            .note("this atom vectorizes by itself; it is taken to move up to 128 bits".into());
        widest = Some(128);
    }
    let atom = CopyAtom { threads, layouts, element_bits, usual_bits, widest, is_async: false };
    let (reference, tiler) = (call.optional(), axes(call)?);
    let atom = CopyAtom { is_async: call.optional().map_or(Ok(0), Value::int)? != 0, ..atom };
    let Some(reference) = reference else { return Ok(Threads::Copy(atom).into()) };
    let reference = call.evaluator.plain(reference, "copy", call.scope)?;
    Ok(Threads::TiledCopy(TiledCopy::with_layout(atom, reference, tiler)?).into())
}

/// The DSL does not print a copy's reference layout, so it is taken from the instruction that has
/// these two sides.
fn known_reference(
    call: &mut Call<'_, '_>,
    sides: [&Layout; 2],
    bits: Option<u32>,
) -> Result<Layout, Error> {
    let catalogue = &call.evaluator.reader.catalogue;
    let is_same = |a: &Layout, b: &Layout| {
        Chain::from(a.clone()).first_difference(&b.clone().into()) == Ok(None)
    };
    for entry in catalogue.entries().filter(|entry| entry.file() == "nvidia/copy.layouts") {
        for name in entry.names() {
            let Ok(Value::Threads(threads)) =
                call.evaluator.instantiate(&catalogue.named(name, true), Vec::new(), call.scope)
            else {
                continue;
            };
            let Threads::Copy(atom) = &*threads else { continue };
            let Ok(atom) = bits.map_or(Ok(atom.clone()), |bits| atom.of_elements(bits)) else {
                continue;
            };
            if sides.iter().zip(&atom.layouts).all(|(given, own)| is_same(given, own)) {
                return Ok(sides[usize::from(atom.layouts[2] != atom.layouts[0])].clone());
            }
        }
    }
    Err(call.misuse("has sides that match no known instruction; add a line `ValLayoutRef:` with the side that the tiled layout describes"))
}

fn copy_like(call: &mut Call<'_, '_>, name: &str) -> Result<Value, Error> {
    let (atom, other) = (copy_atom(call)?, threads(call)?);
    let operand = match tiled_mma(&other) {
        Ok(tiled) => pick(&Threads::TiledMma(tiled), name, None)?,
        Err(_) => pick(&other, name, None)?,
    };
    Ok(Threads::TiledCopy(TiledCopy::like(atom, &operand)?).into())
}

/// `Ok` is a matrix of an MMA, and `Err` a side of a copy.
fn partition(call: &mut Call<'_, '_>, which: Result<Role, Side>) -> Result<Value, Error> {
    let Value::Slice(threads, thread) = call.value() else {
        return Err(call.misuse("is called on one thread: write X.get_slice(THREAD) before it"));
    };
    let reading = call.reading()?;
    let own = match (which, &*threads) {
        (Ok(role), threads) => tiled_mma(threads)?.partition(role, thread, &reading.chain)?,
        (Err(side), Threads::TiledCopy(tiled)) => tiled.partition(side, thread, &reading.chain)?,
        _ => return Err(call.misuse("needs a tiled copy")),
    };
    Ok(reading.map(|_| Ok(own))?.into())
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
