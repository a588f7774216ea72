//! `copy(…)`, which makes a copy from its layouts and what it states about itself.

use super::atoms::{archs, instruction, widths};
use super::dsl::tensor_memory::likely_names;
use super::threads::axes;
use super::{Call, Function, entry};
use crate::gpu::Instruction;
use crate::layout::{Chain, Layout};
use crate::notation::Error;
use crate::notation::eval::Value;
use crate::thread::{Arrangement, CopyAtom, CopyFacts, TiledCopy};

const COPY: &[&str] = &[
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
    "instruction?",
    "vendor?",
    "since?",
    "arch?",
    "val_id?",
    "made_for?",
];

pub(super) const FUNCTIONS: &[Function] = &[entry(&["copy"], COPY, copy)];

fn copy(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    use Instruction::{
        AsyncCopy, LoadMatrix, MoveMatrix, Plain, Shuffle, StoreMatrix, TensorCopy, TensorMemory,
    };

    let (threads, source, destination) = (call.plain()?, call.plain()?, call.plain()?);
    let element_bits = call.optional().map(Value::bits).transpose()?;
    let reference =
        call.optional().map(|it| call.evaluator.plain(it, "copy", call.scope)).transpose()?;
    let usual_bits = call.optional().map_or(Ok([8, 128]), widths)?;
    let mut widest = call.optional().map(Value::bits).transpose()?;
    // Only an auto-vectorizing atom prints this layout, and it does not print its width.
    if widest.is_none() && source == Layout::new([1, 1], [0, 0])? {
        call.evaluator.note("this atom vectorizes by itself; it is taken to move up to 128 bits");
        widest = Some(128);
    }
    let (tiled_layout, tiler) = (call.optional(), axes(call)?);
    let is_async = call.optional().map_or(Ok(0), Value::int)? != 0;
    let stated = instruction(
        call,
        &[LoadMatrix, StoreMatrix, AsyncCopy, MoveMatrix, Shuffle, TensorMemory, TensorCopy],
    )?
    .or(is_async.then_some(AsyncCopy));
    let archs = archs(call)?;
    let addresses =
        call.optional().map(|it| call.evaluator.plain(it, "copy", call.scope)).transpose()?;
    let tensor = call.optional().map(|it| it.int_tuple()).transpose()?;

    let sides = [&source, &destination];
    let is_open = (stated.is_none() || reference.is_none()) && source != destination;
    let known = if is_open { known_copy(call, sides, element_bits) } else { None };
    let reference = match (reference, &known) {
        (Some(reference), _) => reference,
        (None, Some(atom)) => sides[usize::from(atom.layouts[2] != atom.layouts[0])].clone(),
        (None, None) if source == destination => source.clone(),
        (None, None) => return Err(call.misuse("has sides that match no known instruction; add a line `ValLayoutRef:` with the side that the tiled layout describes")),
    };
    let instruction = stated.or(known.map(|atom| atom.instruction)).unwrap_or(Plain);
    let facts = CopyFacts { element_bits, usual_bits, widest, instruction, archs };
    let atom = CopyAtom::new(threads, [source, destination, reference], facts)?;
    let atom = addresses.into_iter().try_fold(atom, CopyAtom::with_addresses)?;
    let Some(reference) = tiled_layout else { return Ok(Arrangement::Copy(atom).into()) };
    let reference = call.evaluator.plain(reference, "copy", call.scope)?;
    let tiled = TiledCopy::with_layout(atom, reference, tiler)?;
    Ok(Arrangement::TiledCopy(tensor.into_iter().try_fold(tiled, TiledCopy::made_for)?).into())
}

/// The built-in instruction that has exactly these two sides. A printout does not name its own, and
/// the DSL's leaves out the reference layout too.
fn known_copy(call: &mut Call<'_, '_>, sides: [&Layout; 2], bits: Option<u32>) -> Option<CopyAtom> {
    let catalogue = &call.evaluator.settings.catalogue;
    let is_same = |(a, b): (&&Layout, &Layout)| {
        a.size() == b.size()
            && Chain::from((*a).clone()).first_difference(&b.clone().into()) == Ok(None)
    };
    let likely = likely_names(sides, bits.unwrap_or(1));
    let mut names = likely
        .iter()
        .map(String::as_str)
        .chain(catalogue.built_in_copies().map(|name| name as &str));
    names.find_map(|name| {
        let matches = Some(catalogue.named(name, true)).filter(|all| !all.is_empty())?;
        let Ok(Value::Threads(threads)) =
            call.evaluator.instantiate(&matches, Vec::new(), call.scope)
        else {
            return None;
        };
        let Arrangement::Copy(atom) = &*threads else { return None };
        let atom = bits.map_or(Ok(atom.clone()), |bits| atom.of_elements(bits)).ok()?;
        sides.iter().zip(&atom.layouts).all(is_same).then_some(atom)
    })
}
