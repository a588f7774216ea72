//! Fragments in tensor memory, and the copies that are made for them.

use super::selectors::built_in;
use super::threads::{copy_atom, tiled_mma};
use super::{Call, Function, constructor, entry};
use crate::gpu::tensor_memory::{self, COLUMN_BITS, COLUMNS, LANE_BITS, LANES};
use crate::gpu::{Instruction, Space};
use crate::layout::{Chain, IntTuple, Layout, Mode, Stage, ceil_div};
use crate::notation::eval::Value;
use crate::notation::{Error, Reading};
use crate::thread::{Arrangement, MmaAtom, Role, TiledCopy, lane_stride, repeated};

const COPY: &[&str] = &["atom", "tensor|tmem_tensor"];
const SCALES: &[&str] = &["tiled_mma", "mma_tiler_mnk", "sf_vec_size", "smem_layout"];

// Until `::make` is given a shape, a kind of fragment stands as its name and its arguments.
const SCALE_FRAGMENT: &str = "tmem_sf_frg";
const METADATA_FRAGMENT: &str = "tmem_e_frg";
const BY_WARP: &str = "ScaleFactorDuplicated4by1";
const BY_HALF: &str = "ScaleFactorDuplicated2by2";

pub(super) const FUNCTIONS: &[Function] = &[
    entry(&["make_tmem_copy"], COPY, |call| copy(call, Instruction::TensorMemory, false)),
    entry(&["make_utccp_copy"], COPY, |call| copy(call, Instruction::TensorCopy, false)),
    entry(&["make_s2t_copy"], COPY, |call| copy(call, Instruction::TensorCopy, true)),
    constructor(&[SCALE_FRAGMENT], &["type", "vector", "ctas", "is_sfa", "mode?"], kind),
    constructor(&[METADATA_FRAGMENT], &["type"], kind),
    entry(&["make"], &["fragment", "shape"], make),
    entry(&["make_tmem_layout_sfa"], SCALES, |call| scales_like(call, Role::A)),
    entry(&["make_tmem_layout_sfb"], SCALES, |call| scales_like(call, Role::B)),
    entry(&["find_tmem_tensor_col_offset"], &["tmem_tensor"], |call| {
        let tensor = call.value();
        columns_of(call, tensor).map(Value::Int)
    }),
    entry(&["get_num_tmem_alloc_cols"], &["tmem_tensors", "rounding?"], |call| {
        let tensors = match call.value() {
            Value::Tuple(tensors) => tensors,
            tensor => vec![tensor],
        };
        let is_rounded = call.optional().map_or(Ok(1), Value::int)? != 0;
        let sum = tensors.into_iter().map(|it| columns_of(call, it)).sum::<Result<i64, _>>()?;
        match tensor_memory::allocation(sum) {
            Some(columns) if is_rounded => Ok(Value::Int(columns)),
            Some(_) if sum >= 32 => Ok(Value::Int(sum)),
            _ => Err(call.misuse(format!(
                "needs {sum} columns, and an allocation has from 32 to {COLUMNS}"
            ))),
        }
    }),
];

/// The members of `UMMA::TmemAllocMode` that a scale factor's fragment takes.
pub(super) fn word(path: &str) -> Option<Value> {
    let name = path.rsplit("::").next()?;
    [BY_WARP, BY_HALF].into_iter().find(|&mode| mode == name).map(|mode| Value::Word(mode.into()))
}

fn tensor(layout: Layout, bits: u32) -> Reading {
    let (element_bits, space) = (Some(bits), Some(Space::Tensor));
    Reading { element_bits, space, is_tensor: true, ..Chain::from(layout).into() }
}

/// The layout of a tensor in tensor memory, without its start, and the width of its elements if known.
fn layout_of(call: &mut Call<'_, '_>, value: Value) -> Result<(Layout, Option<u32>), Error> {
    let Reading { chain, element_bits, space, .. } = call.evaluator.cute(value, call.scope)?;
    if let Some(space) = space.filter(|&space| space != Space::Tensor) {
        return Err(call.misuse(format!("needs a tensor in tensor memory, not in {space}")));
    } else if chain.is_cropped() || !matches!(chain.outer(), [] | [Stage::Offset(_)]) {
        return Err(call.misuse("needs a single shape:stride, with no swizzle or crop"));
    }
    Ok((chain.inner().clone(), element_bits))
}

fn known_bits(call: &mut Call<'_, '_>, bits: Option<u32>) -> Result<u32, Error> {
    bits.or_else(|| call.evaluator.dtype_bits()).ok_or_else(|| {
        call.misuse("needs the type of the elements; put a pointer such as `tmem_[32b](0) o` before the layout")
    })
}

fn columns_of(call: &mut Call<'_, '_>, value: Value) -> Result<i64, Error> {
    let (layout, bits) = layout_of(call, value)?;
    let bits = known_bits(call, bits)?;
    Ok(columns(&layout, lane_stride(bits)?))
}

/// How many columns `layout` reaches from its start.
fn columns(layout: &Layout, lane_stride: i64) -> i64 {
    let reach = |leaf: Mode| leaf.stride.rem_euclid(lane_stride).saturating_mul(leaf.size - 1);
    let places = layout.leaves().into_iter().map(reach).fold(1, i64::saturating_add).min(1 << 40);
    ceil_div(places, lane_stride / (LANE_BITS / COLUMN_BITS)).max(1)
}

fn copy(call: &mut Call<'_, '_>, wanted: Instruction, drops_zeros: bool) -> Result<Value, Error> {
    let (atom, value) = (copy_atom(call)?, call.value());
    let (layout, own) = layout_of(call, value)?;
    let bits = known_bits(call, own.or(atom.element_bits))?;
    if atom.instruction != wanted {
        let (wanted, given) = (wanted.name(), atom.instruction.name());
        return Err(call.misuse(format!("needs a {wanted} atom, and this is a {given}")));
    } else if let Some(other) = atom.element_bits.filter(|&other| other != bits) {
        return Err(call.misuse(format!(
            "was given an atom of {other}-bit elements, and a tensor of {bits}-bit ones"
        )));
    }
    let layout = if drops_zeros { layout.filter_zeros()? } else { layout };
    Ok(Arrangement::TiledCopy(TiledCopy::of_tensor_memory(atom.of_elements(bits)?, &layout)?)
        .into())
}

/// The built-in block `name<arguments>`, for each coordinate of the later modes of `shape`. Each
/// repeat is `spacing` blocks from the last, and `steps` are as for [`repeated`].
fn blocks(
    call: &mut Call<'_, '_>,
    (name, arguments): (&str, &[i64]),
    shape: &Layout,
    spacing: i64,
    steps: [i64; 2],
) -> Result<Layout, Error> {
    let block = built_in(call, name, arguments.iter().map(|&it| Value::Int(it)).collect())?;
    let block = call.evaluator.plain(block, call.name, call.scope)?;
    let repeats = Layout::compact(&shape.modes()[1..].iter().map(Layout::shape).collect())?;
    let repeats = Layout::leaf(repeats.size(), spacing)?.compose(&repeats)?;
    let layout = repeated(&block, &repeats, steps).map_err(|cause| {
        call.misuse(format!(
            "cannot repeat its block over {}, since blocks that share columns must come in whole sets: {cause}",
            shape.shape()
        ))
    })?;
    match columns(&layout, steps[0]) {
        ..=COLUMNS => Ok(layout),
        needed => Err(call.misuse(format!(
            "needs {needed} columns for {}, and tensor memory has {COLUMNS}",
            shape.shape()
        ))),
    }
}

/// The two parts of mode 0 of a shape that an MMA has partitioned.
fn block_of<'a>(call: &Call<'_, '_>, shape: &'a Layout) -> Result<[&'a Layout; 2], Error> {
    match (shape.modes()[0].modes(), shape.rank()) {
        ([rows, columns], 2..) => Ok([rows, columns]),
        _ => Err(call.misuse(format!(
            "needs a shape that an MMA has partitioned, ((rows, columns), repeats…), and {} is not one",
            shape.shape()
        ))),
    }
}

/// `make_fragment_C` or `_A` of an MMA that keeps that operand in tensor memory.
pub(super) fn fragment(
    call: &mut Call<'_, '_>,
    atom: &MmaAtom,
    role: Role,
    part: &Layout,
) -> Result<Value, Error> {
    let Some(bits) = atom.bits.map(|bits| bits[role as usize]) else {
        return Err(call.misuse("needs the MMA's types to place it in tensor memory, and a printout has none; write the atom's name"));
    };
    let (is_a, ctas) = (role == Role::A, atom.threads.size());
    let own = [atom.block_rows(role), atom.shape[if is_a { 2 } else { 1 }]];
    if block_of(call, part)?.map(Layout::size) != own {
        return Err(call.misuse(format!(
            "needs mode 0 to be one CTA's part of one instruction, {}; use the result of partition_{role:?}",
            IntTuple::from(own)
        )));
    } else if let Some(stored) = atom.stored_bits().filter(|&stored| is_a && stored != bits) {
        return Err(call.misuse(format!(
            "cannot place elements of {bits} bits in tensor memory, where this MMA gives each {stored}; name a type of that width"
        )));
    }
    // A packs its elements, and an element of C has a column to itself.
    let room = if is_a { 1 } else { ceil_div(COLUMN_BITS, bits.into()) };
    // A and C must be in the same lanes, so with A here the lanes that a block leaves free stay free.
    let stays_free = ctas == 1 && own[0] == 64 && atom.facts.space(Role::A) == Space::Tensor;
    let block = ("tmem_matrix", &[own[0], own[1], ctas, is_a.into()][..]);
    let layout = blocks(call, block, part, 1 + i64::from(stays_free), [lane_stride(bits)?, room])?;
    Ok(tensor(layout, bits).into())
}

/// `FrgTypeSFA`, `FrgTypeSFB` and `FrgTypeE` of a tcgen05 MMA that has those operands.
pub(super) fn kind_of(atom: &MmaAtom, member: &str) -> Option<Value> {
    let (word, ctas) = (|word: &'static str| Value::Word(word.into()), atom.threads.size());
    let items = match (atom.facts.instruction, member.strip_prefix("FrgType")?) {
        (Instruction::Tcgen05, "E") if atom.sparsity.is_some() => {
            vec![word(METADATA_FRAGMENT), Value::Int(atom.stored_bits()?.into())]
        }
        (Instruction::Tcgen05, role @ ("SFA" | "SFB")) => {
            let numbers = [8, atom.scaling.as_ref()?.vector, ctas, (role == "SFA").into()];
            let mode = if is_halved(ctas, atom.shape[0]) { BY_HALF } else { BY_WARP };
            [&[word(SCALE_FRAGMENT)][..], &numbers.map(Value::Int), &[word(mode)]].concat()
        }
        _ => return None,
    };
    Some(Value::Tuple(items))
}

/// Whether a pair of CTAs keeps the right half of C under the left, and so needs B's factors so too.
fn is_halved(ctas: i64, m: i64) -> bool {
    ctas == 2 && m == LANES
}

fn kind(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    Ok(Value::Tuple([vec![Value::Word(call.name.into())], call.rest()].concat()))
}

/// `UMMA::tmem_sf_frg<…>::make(shape)` and `UMMA::tmem_e_frg<…>::make(shape)`.
pub(super) fn make(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let (kind, shape) = (call.value(), Layout::compact(&call.shape()?)?);
    let items = if let Value::Tuple(items) = &kind { &items[..] } else { &[] };
    match items {
        [Value::Word(name), dtype, _, ctas, is_a, mode @ ..] if name == SCALE_FRAGMENT => {
            let is_halved = match mode.first().map_or(BY_WARP.into(), Value::to_string) {
                mode if mode == BY_WARP => false,
                mode if mode == BY_HALF && ctas.clone().int()? == 2 => is_a.clone().int()? == 0,
                _ => return Err(mode[0].is_not(&format!("{BY_WARP}, or for two CTAs {BY_HALF}"))),
            };
            if dtype.clone().bits()? != 8 {
                return Err(dtype.is_not("a scale factor of 8 bits"));
            }
            Ok(scales(call, &shape, is_halved)?.into())
        }
        [Value::Word(name), dtype] if name == METADATA_FRAGMENT => {
            let (bits, [rows, depth]) = (dtype.clone().bits()?, block_of(call, &shape)?);
            let block = ("tmem_metadata", &[bits.into(), rows.size(), depth.size()][..]);
            // An element of A has two bits of metadata in tf32, half of one in 4 bits, and otherwise one.
            let halves = match bits {
                32 => 4,
                4 => 1,
                _ => 2,
            };
            let layout = blocks(call, block, &shape, 1, [2 * LANE_BITS / halves, 1])?;
            Ok(if halves == 1 { layout.into() } else { tensor(layout, halves as u32 / 2).into() })
        }
        _ => Err(kind.is_not(&format!("{SCALE_FRAGMENT}<…> or {METADATA_FRAGMENT}<…>"))),
    }
}

/// `shape` is `((rows, (elements a factor, factors)), down, along K, …)`.
fn scales(call: &mut Call<'_, '_>, shape: &Layout, is_halved: bool) -> Result<Reading, Error> {
    let [rows, depth] = block_of(call, shape)?;
    let ([vector, count], 3..) = (depth.modes(), shape.rank()) else {
        return Err(call.misuse(format!(
            "needs the shape ((rows, (elements a factor, factors)), repeats down, repeats along K), and {} is not that",
            shape.shape()
        )));
    };
    let block = [rows.size(), vector.size(), count.size(), is_halved.into()];
    Ok(tensor(blocks(call, ("tmem_scales", &block), shape, 1, [lane_stride(8)?, 1])?, 8))
}

/// The DSL takes the shape from one stage of the same scale factors in shared memory.
fn scales_like(call: &mut Call<'_, '_>, role: Role) -> Result<Value, Error> {
    let ctas = tiled_mma(&*super::threads::threads(call)?)?.atom().threads.size();
    let (tile, vector, shape) = (Layout::compact(&call.shape()?)?, call.int()?, call.plain()?);
    let given = block_of(call, &shape)?[1].modes()[0].size();
    if given != vector {
        return Err(call.misuse(format!(
            "was given a scale factor for every {vector} elements, and a layout with one for every {given}"
        )));
    }
    let is_halved = role == Role::B && is_halved(ctas, tile.modes()[0].size());
    Ok(Reading { is_tensor: false, ..scales(call, &shape, is_halved)? }.into())
}
