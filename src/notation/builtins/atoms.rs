//! `mma(…)` and `copy(…)`, which make an atom from its layouts and what it states about itself.

use super::threads::{axes, permutation};
use super::{Call, Function, entry};
use crate::gpu::{Arch, Archs, Instruction, Major, Space};
use crate::layout::{Chain, Layout};
use crate::notation::eval::Value;
use crate::notation::{Dtype, Error};
use crate::thread::{Arrangement, Scaling, Sparsity};
use crate::thread::{CopyAtom, CopyFacts, MmaAtom, MmaFacts, Role, TiledCopy, TiledMma};

const MMA: &[&str] = &[
    "shape",
    "threads",
    "A",
    "B",
    "C",
    "bits?",
    "tiled_threads?",
    "permutation?",
    "instruction?",
    "vendor?",
    "since?",
    "arch?",
    "A_in?",
    "major?",
    "sparse?",
    "E?",
    "sf_vector?",
    "SFA?",
    "SFB?",
];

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
];

pub(super) const FUNCTIONS: &[Function] = &[
    entry(&["mma"], MMA, |call| mma(call, false)),
    entry(&["may_be"], &["value", "..."], may_be),
    entry(&["printed_mma"], MMA, |call| mma(call, true)),
    entry(&["copy"], COPY, copy),
];

/// The words that an atom's facts are stated in.
pub(super) fn word(name: &str) -> Option<Value> {
    let is_arch = Arch::ALL.iter().any(|arch| arch.name() == name);
    let is_word = is_arch || ["amd", "movmatrix", "tcgen05_ld_st"].contains(&name);
    is_word.then(|| Value::Word(name.to_owned().into()))
}

fn mma(call: &mut Call<'_, '_>, is_printed: bool) -> Result<Value, Error> {
    let sizes: Vec<_> = Layout::compact(&call.shape()?)?.modes().iter().map(Layout::size).collect();
    let shape = sizes.try_into().map_err(|_| call.misuse("needs a shape of M, N and K"))?;
    let (threads, layouts) = (call.plain()?, [call.plain()?, call.plain()?, call.plain()?]);
    let bits = call.optional().map(widths).transpose()?;
    let (tiled_threads, permutation) = (call.optional(), permutation(call)?);
    let facts = MmaFacts {
        instruction: instruction(call, &[Instruction::Wgmma, Instruction::Tcgen05])?
            .unwrap_or(Instruction::Plain),
        archs: archs(call)?,
        a_in: call.optional().map(space).transpose()?,
        majors: call.optional().map_or(Ok([None; 2]), majors)?,
    };
    let sparsity =
        blocks(call, "sparse and E")?.map(|(group, [layout])| Sparsity { group, layout });
    let scaling = blocks(call, "sf_vector, SFA and SFB")?
        .map(|(vector, layouts)| Scaling { vector, layouts });
    let mut atom = MmaAtom::new(shape, threads, layouts, bits, facts)?.with(sparsity, scaling)?;
    if is_printed {
        atom.facts = facts_of_printout(&atom);
    }
    let Some(threads) = tiled_threads else { return Ok(Arrangement::Mma(atom).into()) };
    let threads = call.evaluator.plain(threads, "mma", call.scope)?;
    Ok(Arrangement::TiledMma(TiledMma::with_threads(atom, threads, permutation)?).into())
}

/// A number of elements along K, and the layouts of the operands that have one value for so many.
fn blocks<const N: usize>(
    call: &mut Call<'_, '_>,
    keywords: &str,
) -> Result<Option<(i64, [Layout; N])>, Error> {
    let (size, given) = (call.optional(), [(); N].map(|()| call.optional()));
    let plain = |value| call.evaluator.plain(value, "mma", call.scope);
    let layouts = given.into_iter().flatten().map(plain).collect::<Result<Vec<_>, _>>()?;
    match (size, layouts.is_empty(), layouts.try_into()) {
        (None, true, _) => Ok(None),
        (Some(size), _, Ok(layouts)) => Ok(Some((size.int()?, layouts))),
        _ => Err(call.misuse(format!("takes {keywords} only together"))),
    }
}

/// Whether a type has one of these formats, or a major mode is one of these. What is left open fits:
/// `_` fits anything, and a bare width fits any format of that width.
fn may_be(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let value = call.value().unwrapped();
    let names: Vec<_> = call.rest().iter().map(Value::to_string).collect();
    let has_width =
        |bits| names.iter().any(|it| Dtype::named(it).is_some_and(|it| it.bits() == bits));
    let fits = match &value {
        Value::Underscore => true,
        _ if names.iter().all(|name| Dtype::named(name).is_none()) => {
            names.contains(&super::selectors::major(&value)?.to_string())
        }
        Value::Type(dtype) => {
            dtype.format().map_or_else(|| has_width(dtype.bits()), |format| names.contains(&format))
        }
        _ => has_width(value.bits()?),
    };
    Ok(Value::Int(fits.into()))
}

/// CuTe prints an atom's layouts and not its name. Among its atoms, only wgmma has 128 threads that
/// all hold the whole of B, and only tcgen05 has 64 rows or more on one or two "threads".
fn facts_of_printout(atom: &MmaAtom) -> MmaFacts {
    let is_shared = |role: Role| atom.layouts[role as usize].modes()[0].cosize() == 1;
    let (instruction, a_in) = match atom.threads.size() {
        128 if is_shared(Role::B) => {
            (Instruction::Wgmma, (!is_shared(Role::A)).then_some(Space::Registers))
        }
        1 | 2 if atom.shape[0] >= 64 => (Instruction::Tcgen05, None),
        _ => (Instruction::Plain, None),
    };
    MmaFacts { instruction, a_in, ..MmaFacts::default() }
}

fn copy(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    use Instruction::{AsyncCopy, LoadMatrix, MoveMatrix, Plain, StoreMatrix, TensorMemory};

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
    let stated =
        instruction(call, &[LoadMatrix, StoreMatrix, AsyncCopy, MoveMatrix, TensorMemory])?
            .or(is_async.then_some(AsyncCopy));
    let archs = archs(call)?;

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
    let Some(reference) = tiled_layout else { return Ok(Arrangement::Copy(atom).into()) };
    let reference = call.evaluator.plain(reference, "copy", call.scope)?;
    Ok(Arrangement::TiledCopy(TiledCopy::with_layout(atom, reference, tiler)?).into())
}

/// The built-in instruction that has exactly these two sides. A printout does not name its own, and
/// the DSL's leaves out the reference layout too.
fn known_copy(call: &mut Call<'_, '_>, sides: [&Layout; 2], bits: Option<u32>) -> Option<CopyAtom> {
    let catalogue = &call.evaluator.settings.catalogue;
    let is_same = |(a, b): (&&Layout, &Layout)| {
        a.size() == b.size()
            && Chain::from((*a).clone()).first_difference(&b.clone().into()) == Ok(None)
    };
    catalogue.built_in_copies().find_map(|name| {
        let matches = catalogue.named(name, true);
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

fn widths<const N: usize>(value: Value) -> Result<[u32; N], Error> {
    let Value::Tuple(items) = value.clone() else {
        return Err(value.is_not(&format!("{N} widths")));
    };
    let widths = items.into_iter().map(Value::bits).collect::<Result<Vec<_>, _>>()?;
    widths.try_into().map_err(|_| value.is_not(&format!("{N} widths")))
}

/// `instruction`: one of `kinds`, or `"plain"`.
fn instruction(
    call: &mut Call<'_, '_>,
    kinds: &[Instruction],
) -> Result<Option<Instruction>, Error> {
    let Some(value) = call.optional() else { return Ok(None) };
    let allowed = || {
        Instruction::ALL
            .into_iter()
            .filter(|(_, it)| *it == Instruction::Plain || kinds.contains(it))
    };
    let is_named = |&(word, kind): &(&str, Instruction)| match &value {
        Value::Access(access) => access.instruction == kind && kind != Instruction::Plain,
        other => [word, kind.name()].contains(&&*other.to_string()),
    };
    let words = || allowed().map(|(word, _)| format!("\"{word}\"")).collect::<Vec<_>>().join(", ");
    let found =
        allowed().find(is_named).ok_or_else(|| value.is_not(&format!("one of {}", words())));
    found.map(|(_, kind)| Some(kind))
}

/// The architectures that `vendor`, `since` and `arch` all allow.
fn archs(call: &mut Call<'_, '_>) -> Result<Archs, Error> {
    let arch = |value: &Value| {
        value
            .to_string()
            .parse::<Arch>()
            .map_err(|_| value.is_not("an architecture, such as sm_80 or gfx942"))
    };
    let vendor = call.optional().map(|value| match &*value.to_string().to_lowercase() {
        name @ ("nvidia" | "amd") => Ok(Archs::such_that(|arch| arch.is_amd() == (name == "amd"))),
        _ => Err(value.is_not("nvidia or amd")),
    });
    let since = call.optional().map(|value| arch(&value).map(Archs::since));
    let listed = call.optional().map(|value| {
        let items = if let Value::Tuple(items) = value { items } else { vec![value] };
        let archs = items.iter().map(arch).collect::<Result<Vec<_>, _>>()?;
        Ok(Archs::such_that(|arch| archs.contains(&arch)))
    });
    [vendor, since, listed]
        .into_iter()
        .flatten()
        .try_fold(Archs::ANY, |all, archs| Ok(all.and(archs?)))
}

fn space(value: Value) -> Result<Space, Error> {
    let found = Space::named(&value.to_string()).filter(|&space| space != Space::Global);
    found.ok_or_else(|| value.is_not("smem, rmem or tmem"))
}

/// Of A and of B. `_` leaves one open.
fn majors(value: Value) -> Result<[Option<Major>; 2], Error> {
    let major = |value: &Value| match value {
        Value::Underscore => Ok(None),
        _ => super::selectors::major(value).map(Some),
    };
    match &value {
        Value::Tuple(items) if items.len() == 2 => Ok([major(&items[0])?, major(&items[1])?]),
        _ => Err(value.is_not("the major modes of A and B")),
    }
}
