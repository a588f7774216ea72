//! The DSL's helpers for layouts in shared memory. Hopper's and Blackwell's share their names.

use super::{layout_major, member_of, width};
use crate::gpu::Major;
use crate::layout::{Grouping, IntTuple, Layout, Tiler};
use crate::notation::builtins::selectors::{ANY_LINE, SW128_32B, atom_kind, smem_atom};
use crate::notation::builtins::threads::tiled_mma;
use crate::notation::builtins::{Call, Function, entry};
use crate::notation::eval::Value;
use crate::notation::{Error, Reading};
use crate::thread::Role;

const KIND: &str = "SmemLayoutAtomKind";
const OPERAND: &[&str] = &[
    "tiled_mma|a_layout|b_layout",
    "mma_tiler_mnk",
    "a_dtype|b_dtype",
    "num_stages",
    "is_k_major?",
];

pub(in crate::notation::builtins) const FUNCTIONS: &[Function] = &[
    entry(&["make_smem_layout_atom"], &["kind", "element_type"], |call| {
        let (kind, bits) = (call.value(), width(call)?);
        let name = member_of(KIND, &kind).ok_or_else(|| kind.is_not(&format!("a {KIND}")))?;
        atom(call, name, bits).map(Value::from)
    }),
    entry(&["get_smem_layout_atom"], &["layout", "element_type", "major_mode_size"], |call| {
        let (major, bits, count) = (layout_major(&call.value())?, width(call)?, call.int()?);
        let kind = atom_kind(call, major, count, bits, ANY_LINE)?;
        Ok(Value::Word(format!("{KIND}.{kind}").into()))
    }),
    entry(&["make_smem_layout_a"], OPERAND, |call| operand(call, Role::A)),
    entry(&["make_smem_layout_b"], OPERAND, |call| operand(call, Role::B)),
    entry(
        &["make_smem_layout_epi"],
        &["epi_dtype", "epi_layout", "epi_tile", "epi_stage", "smem_trg_shape?", "smem_order?"],
        epilogue,
    ),
    entry(
        &["compute_tile_shape_or_override"],
        &["tile_shape_mnk", "element_type", "is_cooperative?", "epi_tile_override?"],
        |call| {
            let (tile, bits) = (Layout::compact(&call.shape()?)?, width(call)?);
            let largest = match call.optional().map_or(Ok(0), Value::int)? {
                0 => [64, if bits == 8 { 64 } else { 32 }],
                _ => [128, 32],
            };
            let sizes = tile.modes().iter().zip(largest).map(|(mode, most)| mode.size().min(most));
            Ok(call.optional().unwrap_or(Value::Tuple(sizes.map(Value::Int).collect())))
        },
    ),
];

pub(super) fn is_kind(name: &str) -> bool {
    match name.split_once('_') {
        Some(("MN", line)) if line == SW128_32B.0 => true,
        Some(("K" | "MN", line)) => ANY_LINE.iter().any(|(known, _)| *known == line),
        _ => false,
    }
}

/// Every atom of the DSL has 8 lines, even the one that has 4 in C++.
fn atom(call: &mut Call<'_, '_>, kind: &str, bits: u32) -> Result<Reading, Error> {
    let atom = smem_atom(call, kind, bits)?;
    let atom = call.evaluator.cute(atom, call.scope)?;
    if !kind.ends_with(SW128_32B.0) {
        return Ok(atom);
    }
    let line = atom.chain.extent()[0];
    atom.map(|chain| chain.map_inner(|_| Layout::compact(&[line, 8].into())))
}

/// The widest atom for `sizes`, which are along M or N and along K.
fn widest_kind(
    call: &Call<'_, '_>,
    major: Major,
    sizes: [i64; 2],
    bits: u32,
    is_blackwell: bool,
) -> Result<String, Error> {
    let special = (is_blackwell && major == Major::Mn && bits == 32).then_some(SW128_32B);
    let lines: Vec<_> = special.into_iter().chain(ANY_LINE.iter().copied()).collect();
    atom_kind(call, major, sizes[usize::from(major == Major::K)], bits, &lines)
}

/// An atom repeated over `shape`. Unless `order` says otherwise, its lines are stacked first.
fn tiled(
    call: &mut Call<'_, '_>,
    (kind, bits): (&str, u32),
    shape: IntTuple,
    order: Option<IntTuple>,
) -> Result<Reading, Error> {
    let order = order.unwrap_or(if kind.starts_with('K') { [0, 1, 2] } else { [1, 0, 2] }.into());
    let atom = atom(call, kind, bits)?;
    let extent = IntTuple::from(atom.chain.extent());
    let tiled = atom.map(|chain| chain.map_inner(|it| it.tile_to_shape(&shape, Some(&order))))?;
    if tiled.chain.size() != Layout::compact(&shape)?.size() {
        return Err(
            call.misuse(format!("cannot fill the shape {shape} with whole atoms of {extent}"))
        );
    }
    Ok(tiled)
}

/// Hopper's takes a `LayoutEnum` first, and Blackwell's an MMA.
fn operand(call: &mut Call<'_, '_>, role: Role) -> Result<Value, Error> {
    let (first, tile, bits, stages) =
        (call.value(), call.value().ints()?, width(call)?, call.int()?);
    let [m, n, k] = tile[..] else { return Err(call.misuse("needs a tile of M, N and K")) };
    let sizes = [if role == Role::A { m } else { n }, k];
    let Value::Threads(mma) = first else {
        let kind = widest_kind(call, layout_major(&first)?, sizes, bits, false)?;
        return tiled(call, (&kind, bits), [sizes[0], k, stages].into(), None).map(Value::from);
    };
    let mma = tiled_mma(&mma)?;
    let major = match call.optional().map(Value::int).transpose()? {
        Some(is_k_major) => if is_k_major != 0 { Major::K } else { Major::Mn },
        None => mma.atom().facts.majors[role as usize].ok_or_else(|| {
            call.misuse("was given an MMA that does not state its major modes; add is_k_major=True or is_k_major=False")
        })?,
    };
    // One CTA's share is ((rows, K) of one instruction, repeats down, repeats along K).
    let share = Layout::compact(&mma.flat_partition_shape(role, &sizes.into())?)?;
    let (instruction, repeats) = (share.modes()[0].modes(), &share.modes()[1..]);
    let ([rows, depth], [down, along]) = (instruction, repeats) else {
        return Err(call.misuse("needs a tcgen05 MMA, or a LayoutEnum for Hopper"));
    };
    let sizes = [rows.size() * down.size(), depth.size() * along.size()];
    let kind = widest_kind(call, major, sizes, bits, true)?;
    let whole = tiled(call, (&kind, bits), [sizes[0], sizes[1], stages].into(), None)?;
    let tiler = Tiler::of_shape(&[rows.size(), depth.size()].into())?;
    let profile = IntTuple::Tuple(vec![[1, 1].into(), 1.into(), 1.into(), 1.into()]);
    let divided = |layout: &Layout| layout.divide(&tiler, Grouping::Tiled)?.coalesce_by(&profile);
    Ok(whole.map(|chain| chain.map_inner(divided))?.into())
}

/// Only Blackwell's takes layouts in its tile, and only Hopper's a shape and an order.
fn epilogue(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let (bits, major) = (width(call)?, layout_major(&call.value())?);
    let (tile, stages) = (call.value(), call.int()?);
    let [shape, order] = [(); 2].map(|()| call.optional().map(|it| it.int_tuple()).transpose());
    let (shape, order) = (shape?, order?);
    let is_blackwell = tile.int_tuple().is_err();
    let axes = match &tile {
        Value::Tuple(axes) if axes.len() == 2 => [axes[0].clone(), axes[1].clone()],
        _ => return Err(tile.is_not("a tile of M and N")),
    };
    let [m, n] = axes.map(|axis| call.evaluator.plain(axis, call.name, call.scope));
    let (m, n) = (m?, n?);
    // A line of an atom must not cross a gap in the tile.
    let runs = [m.right_inverse()?.size(), n.right_inverse()?.size()];
    let kind = widest_kind(call, major, runs, bits, is_blackwell)?;
    if shape.is_none() && order.is_none() && kind != widest_kind(call, major, runs, bits, true)? {
        return Err(call.misuse("gives an M-major tile of 32-bit elements one swizzle on Hopper and another on Blackwell, and these arguments fit both; add smem_order=(1,0,2) for Hopper, or write the tile as (make_layout(M), make_layout(N)) for Blackwell"));
    }
    let shape = shape.unwrap_or([m.size(), n.size(), stages].into());
    tiled(call, (&kind, bits), shape, order).map(Value::from)
}
