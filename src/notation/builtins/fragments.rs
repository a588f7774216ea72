//! Tensors in registers, and the copies that fill them.

use super::algebra::recast;
use super::dsl::{Language, language};
use super::threads::{copy_atom, threads, tiled_mma};
use super::{Call, Function, entry, templated};
use crate::gpu::Space;
use crate::layout::{Chain, Layout, Mode, Stage, Swizzle};
use crate::notation::eval::Value;
use crate::notation::{Error, Reading};
use crate::thread::Arrangement;
use crate::thread::{MmaAtom, Role, TiledCopy};

const SHAPE: &[&str] = &["mma", "shape|shape_mk|shape_nk|shape_mn"];
const TENSOR: &[&str] = &["mma", "tensor|input"];
const LIKE: &[&str] = &["tensor|src", "dtype?"];

pub(super) const FUNCTIONS: &[Function] = &[
    entry(&["partition_shape_A"], SHAPE, |call| partition_shape(call, Role::A)),
    entry(&["partition_shape_B"], SHAPE, |call| partition_shape(call, Role::B)),
    entry(&["partition_shape_C"], SHAPE, |call| partition_shape(call, Role::C)),
    entry(&["partition_fragment_A"], TENSOR, |call| partition_fragment(call, Role::A)),
    entry(&["partition_fragment_B"], TENSOR, |call| partition_fragment(call, Role::B)),
    entry(&["partition_fragment_C"], TENSOR, |call| partition_fragment(call, Role::C)),
    entry(&["make_fragment_A"], TENSOR, |call| make_fragment(call, Role::A)),
    entry(&["make_fragment_B"], TENSOR, |call| make_fragment(call, Role::B)),
    entry(&["make_fragment_C"], TENSOR, |call| make_fragment(call, Role::C)),
    templated(&["make_fragment_like"], LIKE, make_fragment_like),
    templated(&["make_tensor_like", "make_rmem_tensor_like"], LIKE, |call| {
        let (source, bits) = source_and_width(call)?;
        Ok(in_registers(strides(call, &source)?.like()?, bits))
    }),
    entry(&["make_rmem_tensor", "make_fragment"], &["layout_or_shape", "dtype"], |call| {
        let (layout, bits) = (call.reading()?, call.value().bits()?);
        call.evaluator.settle_unit(&layout)?;
        Ok(in_registers(layout.chain, Some(bits)))
    }),
    entry(&["retile", "retile_S", "retile_D"], &["copy", "tensor|src"], |call| {
        let Arrangement::TiledCopy(copy) = &*threads(call)? else {
            return Err(call.misuse("needs a tiled copy"));
        };
        let fragment = call.reading()?;
        let retiled = copy.retile(fragment.chain.uncropped()?.inner())?;
        Ok(fragment.map(|chain| chain.map_inner(|_| Ok(retiled)))?.into())
    }),
    entry(&["make_tiled_copy_C_atom"], &["atom", "mma"], |call| {
        let (atom, mma) = (copy_atom(call)?, tiled_mma(&*threads(call)?)?);
        Ok(Arrangement::TiledCopy(TiledCopy::of_accumulators(atom, &mma)?).into())
    }),
    entry(&["make_cotiled_copy"], &["atom", "atom_layout_tv", "data_layout"], |call| {
        let (atom, offsets, data) = (copy_atom(call)?, call.plain()?, call.plain()?);
        Ok(Arrangement::TiledCopy(TiledCopy::cotiled(atom, &offsets, &data)?).into())
    }),
    entry(&["recast_tensor"], &["src", "dtype"], |call| {
        let (tensor, dtype) = (call.reading()?, call.value());
        if tensor.is_swizzle_on_pointer {
            return Err(call.misuse("drops the swizzle of this tensor's pointer in the DSL; write recast<TYPE>(tensor) to keep it"));
        }
        (call.template, call.arguments) = (vec![dtype], [Some(tensor.into())].into());
        recast(call)
    }),
    // The offsets are in elements already, so only where the swizzle belongs changes.
    entry(
        &["as_position_independent_swizzle_tensor", "as_position_independent_swizzle_layout"],
        &["tensor"],
        |call| {
            let tensor = call.reading()?;
            if tensor.is_swizzle_on_pointer
                && matches!(tensor.chain.outer().last(), Some(Stage::Offset(_)))
            {
                return Err(call.misuse("needs a tensor that starts where the pattern of its swizzle does, and this one's address is not aligned to that"));
            }
            Ok(Reading { is_swizzle_on_pointer: false, ..tensor }.into())
        },
    ),
];

fn in_registers(chain: impl Into<Chain>, element_bits: Option<u32>) -> Value {
    let layout = Reading::from(chain.into());
    Reading { element_bits, space: Some(Space::Registers), is_tensor: true, ..layout }.into()
}

fn partition_shape(call: &mut Call<'_, '_>, role: Role) -> Result<Value, Error> {
    let (mma, shape) = (tiled_mma(&*threads(call)?)?, call.shape()?);
    let part = match language(call) {
        Some(Language::Python) => mma.flat_partition_shape(role, &shape)?,
        _ => mma.partition_shape(role, &shape)?,
    };
    Ok((&part).into())
}

/// A fragment's layout is the same for every thread.
fn partition_fragment(call: &mut Call<'_, '_>, role: Role) -> Result<Value, Error> {
    let (mma, whole) = (tiled_mma(&*threads(call)?)?, call.reading()?);
    let part = mma.partition(role, 0, &whole.chain)?;
    fragment(call, mma.atom(), role, &whole.map(|_| Ok(part))?)
}

fn make_fragment(call: &mut Call<'_, '_>, role: Role) -> Result<Value, Error> {
    let (mma, part) = (tiled_mma(&*threads(call)?)?, call.reading()?);
    fragment(call, mma.atom(), role, &part)
}

fn fragment(
    call: &Call<'_, '_>,
    atom: &MmaAtom,
    role: Role,
    part: &Reading,
) -> Result<Value, Error> {
    atom.check_has_fragment(role)?;
    let space = atom.facts.space(role);
    let layout = match role == Role::C || space == Space::Tensor {
        true => part.chain.uncropped()?.inner().clone(),
        false => strides(call, part)?,
    };
    if let (Space::Shared, Some(given), Some(read)) = (space, part.element_bits, atom.stored_bits())
        && given != read
    {
        return Err(call.misuse(format!(
            "was given elements of {given} bits, and this MMA reads elements of {read} bits"
        )));
    }
    let fragment = atom.fragment(role, &layout)?;
    Ok(match space {
        Space::Registers => in_registers(fragment, atom.bits.map(|bits| bits[role as usize])),
        _ => Reading { is_tensor: true, ..Chain::from(fragment).into() }.into(),
    })
}

/// A new type is a template argument in C++, and the second argument in the DSL.
fn source_and_width(call: &mut Call<'_, '_>) -> Result<(Reading, Option<u32>), Error> {
    let (source, dtype) = (call.reading()?, call.optional().or(call.template.pop()));
    let bits = dtype.map(Value::bits).transpose()?.or(source.element_bits);
    Ok((source, bits))
}

fn make_fragment_like(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let language = match (call.template.is_empty(), &call.arguments[1]) {
        (false, _) => Some(Language::Cpp),
        (_, Some(_)) => Some(Language::Python),
        _ => language(call),
    };
    let (source, bits) = source_and_width(call)?;
    let layout = strides(call, &source)?;
    // Given a tensor, the DSL's function is C++'s make_tensor_like.
    let fragment = match (source.is_tensor, language) {
        (true, Some(Language::Python)) => layout.like()?,
        (true, None) if layout.like() != layout.fragment_like() => {
            return Err(call.misuse("orders this tensor's registers one way in C++ and another in the DSL; write make_fragment_like<TYPE>(tensor) for C++, or make_fragment_like(tensor, TYPE) for the DSL"));
        }
        _ => layout.fragment_like()?,
    };
    Ok(if source.is_tensor || bits.is_some() {
        in_registers(fragment, bits)
    } else {
        fragment.into()
    })
}

/// The layout under any swizzle, whose strides decide the order of a fragment.
fn strides(call: &Call<'_, '_>, source: &Reading) -> Result<Layout, Error> {
    let chain = source.chain.uncropped()?;
    let may_fold = || !source.is_swizzle_on_pointer && language(call) != Some(Language::Python);
    for stage in chain.outer() {
        match stage {
            Stage::Layout(_) => {
                return Err(call.misuse("needs one shape:stride, with or without a swizzle, and this layout has more stages"));
            }
            Stage::Swizzle(swizzle) if folds_into(*swizzle, chain.inner()) && may_fold() => {
                return Err(call.misuse(format!(
                    "cannot tell the order of these registers: C++ turns {swizzle} into run-time strides here, which changes it. \
                     get_nonswizzle_portion(tensor) gives a fragment of the same sizes, in the DSL's order"
                )));
            }
            _ => {}
        }
    }
    Ok(chain.inner().clone())
}

/// Whether C++ drops `swizzle` from a slice that leaves `layout`, and changes strides in its place.
/// It does if the layout sets some of the swizzle's bits, but never both ends of one XOR.
fn folds_into(swizzle: Swizzle, layout: &Layout) -> bool {
    let bits_of = |Mode { size, stride }| {
        (0..62).take_while(move |bit| 1 << bit < size).map(move |bit| stride << bit)
    };
    let used = layout.leaves().into_iter().flat_map(bits_of).fold(0, |all, bits| all | bits);
    let used = used & (swizzle.source_mask() | swizzle.target_mask());
    used != 0 && used & !swizzle.apply(used) == 0
}
