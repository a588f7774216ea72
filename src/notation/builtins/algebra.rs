//! The layout algebra, under CuTe's names.

use super::construct::order;
use super::{Call, Function, entry, templated};
use crate::Setting;
use crate::layout::{self, Chain, Grouping, IntTuple, Layout, Tiling, Working};
use crate::message::message;
use crate::notation::Error;
use crate::notation::eval::Value;
use crate::notation::eval::is_shape;

const DIVIDE: &[&str] = &["layout|target", "tiler"];
const PRODUCT: &[&str] = &["layout|block", "tiler"];

pub(super) const FUNCTIONS: &[Function] = &[
    entry(&["composition"], &["lhs", "rhs", "..."], super::tuples::composition),
    // `A.compose(B, C)` composes by mode.
    entry(&["compose"], &["lhs", "rhs", "..."], |call| {
        let (outer, mut inner) = (call.value(), call.rest());
        let inner = if inner.len() == 1 { inner.remove(0) } else { Value::Tuple(inner) };
        call.evaluator.chain(vec![outer, inner], call.scope)
    }),
    entry(&["with_shape"], &["layout", "shape", "..."], |call| {
        let (outer, mut sizes) = (call.value(), call.rest());
        let shape = call.evaluator.shape(&if sizes.len() == 1 {
            sizes.remove(0)
        } else {
            Value::Tuple(sizes)
        })?;
        call.evaluator.chain(vec![outer, Layout::compact(&shape)?.into()], call.scope)
    }),
    entry(&["coalesce"], &["layout|input", "profile|target_profile?"], |call| {
        let (reading, profile) =
            (call.reading()?, call.optional().map_or(Ok(1.into()), |profile| profile.int_tuple())?);
        Ok(reading.map(|chain| chain.map_inner(|layout| layout.coalesce_by(&profile)))?.into())
    }),
    entry(&["flatten"], &["layout|a"], |call| match call.value() {
        number @ Value::Int(_) => Ok(number),
        shape if is_shape(&shape) => {
            Ok((&IntTuple::from(&call.evaluator.shape(&shape)?.leaves()[..])).into())
        }
        other => Ok(call
            .evaluator
            .cute(other, call.scope)?
            .map(|chain| chain.map_inner(Layout::flatten))?
            .into()),
    }),
    entry(&["filter"], &["layout|input"], |call| Ok(call.plain()?.filter()?.into())),
    entry(&["complement"], &["layout|input", "cover|cotarget|max_idx?"], |call| {
        let layout = call.plain()?;
        let cover = match call.optional() {
            Some(cover) => Layout::compact(&call.evaluator.shape(&cover)?)?.size(),
            None => layout.cosize(),
        };
        Ok(layout.complement(cover)?.into())
    }),
    entry(&["right_inverse"], &["layout|input"], |call| invert(call, Chain::right_inverse)),
    entry(&["left_inverse"], &["layout|input"], |call| invert(call, Chain::left_inverse)),
    entry(&["max_common_vector"], &["a", "b"], |call| {
        Ok(Value::Int(call.plain()?.max_common_vector(&call.plain()?)?))
    }),
    entry(&["logical_divide"], DIVIDE, |call| divide(call, Grouping::Logical)),
    entry(&["zipped_divide"], DIVIDE, |call| divide(call, Grouping::Zipped)),
    entry(&["tiled_divide"], DIVIDE, |call| divide(call, Grouping::Tiled)),
    entry(&["flat_divide"], DIVIDE, |call| divide(call, Grouping::Flat)),
    entry(&["logical_product"], PRODUCT, |call| product(call, Grouping::Logical)),
    entry(&["zipped_product"], PRODUCT, |call| product(call, Grouping::Zipped)),
    entry(&["tiled_product"], PRODUCT, |call| product(call, Grouping::Tiled)),
    entry(&["flat_product"], PRODUCT, |call| product(call, Grouping::Flat)),
    entry(&["blocked_product"], PRODUCT, |call| interleave(call, false)),
    entry(&["raked_product"], PRODUCT, |call| interleave(call, true)),
    entry(&["tile_to_shape"], &["layout|atom", "shape|trg_shape", "order?"], tile_to_shape),
    // The shape is ((M, K) of one instruction, repeats along M, repeats along K, further modes).
    entry(&["tile_to_mma_shape"], &["layout|atom", "shape|mma_tile_shape", "order?"], |call| {
        let (atom, shape) = (call.value(), Layout::compact(&call.shape()?)?);
        let (instruction, repeats) = (shape.modes()[0].modes(), &shape.modes()[1..]);
        let size = |(axis, repeats): (usize, &Layout)| {
            repeats.size() * instruction.get(axis).map_or(1, Layout::size)
        };
        let [whole, tile]: [IntTuple; 2] = [
            repeats.iter().enumerate().map(size).collect(),
            instruction.iter().map(Layout::size).collect(),
        ];
        [Value::from(&whole), atom]
            .into_iter()
            .for_each(|value| call.arguments.push_front(Some(value)));
        call.arguments = [Some(tile_to_shape(call)?), Some(Value::from(&tile))].into();
        divide(call, Grouping::Tiled)
    }),
    templated(&["recast"], &["tensor"], recast),
    templated(&["upcast"], &["layout", "n?"], |call| {
        cast(call, |factor| Some([1, *factor.first().filter(|_| factor.len() == 1)?]))
    }),
    templated(&["downcast"], &["layout", "n?"], |call| {
        cast(call, |factor| Some([*factor.first().filter(|_| factor.len() == 1)?, 1]))
    }),
    templated(
        &["recast_layout"],
        &["layout|new_type_bits", "old_type_bits?", "src_layout?"],
        |call| {
            // C++ has `<Old, New>(layout)`, and the DSL `(new, old, layout)`.
            let mut widths = std::mem::take(&mut call.template);
            if widths.is_empty() {
                widths = call.rest();
                call.arguments.push_back(widths.pop());
                widths.reverse();
            }
            call.template = widths
                .into_iter()
                .map(|width| Ok(Value::Int(width.bits()?.into())))
                .collect::<Result<_, Error>>()?;
            cast(call, |widths| widths.try_into().ok())
        },
    ),
];

pub(super) fn recast(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let reading = call.reading()?;
    let old = reading.element_bits.or_else(|| call.evaluator.dtype_bits());
    let (old, new) = old
        .zip(call.template.pop())
        .ok_or_else(|| call.misuse("needs a type, and a tensor whose own type is known"))?;
    call.template = vec![Value::Int(old.into()), Value::Int(new.bits()?.into())];
    call.arguments.push_back(Some(reading.into()));
    cast(call, |widths| widths.try_into().ok())
}

fn invert(
    call: &mut Call<'_, '_>,
    invert: fn(&Chain) -> Result<Chain, layout::Error>,
) -> Result<Value, Error> {
    let reading = call.reading()?;
    call.evaluator.settle_unit(&reading)?;
    let inverse = invert(&reading.chain)?;
    // Searching for the largest inverse is far more work than the size of the result shows.
    call.evaluator.spend(reading.chain.outer().len() << 12)?;
    Ok(Value::Layout(Box::new(
        if inverse.outer().is_empty() { inverse } else { inverse.simplify() }.into(),
    )))
}

/// Records one mode's working, if that is wanted.
fn explain(steps: &mut Option<Vec<String>>, is_divide: bool, working: Working<'_>) {
    let Working { layout: a, tiler: b, cover, complement, result } = working;
    let Some(steps) = steps else { return };
    steps.push(match is_divide {
        true => format!(
            "divide A = {a} by B = {b}\n  where the tiles start:  C = complement(B, {cover}) = {complement}\n  \
             (tile, rest):           A o (B, C) = {result}"
        ),
        false => format!(
            "repeat A = {a} by B = {b}\n  where copies can start: C = complement(A, {cover}) = {complement}\n  \
             (block, repeats):       (A, C o B) = {result}"
        ),
    });
}

fn concluded(call: &mut Call<'_, '_>, result: Value) -> Result<Value, Error> {
    if let Some(steps) = &mut call.evaluator.steps {
        steps.push(format!("grouped as {}: {result}", call.name));
    }
    Ok(result)
}

fn divide(call: &mut Call<'_, '_>, grouping: Grouping) -> Result<Value, Error> {
    let (reading, tiler) = (call.reading()?, call.tiler()?);
    let (before, mut after, steps) = (reading.chain.size(), 1, &mut call.evaluator.steps);
    let divide = |layout: &Layout| {
        layout.divide_showing(&tiler, grouping, |working| explain(steps, true, working))
    };
    let tiling = Tiling::of(reading.chain.uncropped()?.inner(), &tiler, grouping).ok();
    let mut divided =
        reading.map(|chain| chain.map_inner(divide).inspect(|chain| after = chain.size()))?;
    divided.tiling = tiling;
    if after > before {
        call.evaluator.note(format!("{} gives {after} cells for {before} elements, since the tiler {tiler} does not cut them evenly", call.name));
    }
    concluded(call, divided.into())
}

fn product(call: &mut Call<'_, '_>, grouping: Grouping) -> Result<Value, Error> {
    let (layout, tiler) = (call.plain()?, call.tiler()?);
    let product = layout.product_showing(&tiler, grouping, |working| {
        explain(&mut call.evaluator.steps, false, working)
    })?;
    concluded(call, product.into())
}

fn interleave(call: &mut Call<'_, '_>, is_raked: bool) -> Result<Value, Error> {
    let (layout, pattern) = (call.plain()?, call.plain()?);
    let product = layout.interleave(&pattern, is_raked, |working| {
        explain(&mut call.evaluator.steps, false, working)
    })?;
    concluded(call, product.into())
}

fn tile_to_shape(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let value = call.value();
    let (atom, shape) = (call.evaluator.layout(value, call.scope)?, call.shape()?);
    let (is_class, atom) = (atom.is_class(), atom.into_cute());
    if atom.chain.is_cropped() || (is_class && atom.chain.layouts().count() > 1) {
        return Err(call.misuse("cannot repeat a class that has no single CuTe form; give the class a larger extent instead"));
    }
    let axes = shape.items().iter().map(|_| 1).collect();
    let order = call.optional().map(|value| order(value, &axes)).transpose()?;
    let tiled =
        atom.map(|chain| chain.map_inner(|layout| layout.tile_to_shape(&shape, order.as_ref())))?;
    if tiled.chain.size() > Layout::compact(&shape)?.size() {
        let extent = IntTuple::from(tiled.chain.extent());
        call.evaluator
            .note(format!("tile_to_shape rounds {shape} up to {extent}, a whole number of tiles"));
    }
    Ok(tiled.into())
}

/// From elements of one width to another, as `widths` finds them among the call's numbers.
fn cast(call: &mut Call<'_, '_>, widths: fn(&[i64]) -> Option<[i64; 2]>) -> Result<Value, Error> {
    // Python puts the factor first.
    if matches!(call.arguments.front(), Some(Some(Value::Int(_))))
        && matches!(call.arguments.get(1), Some(Some(_)))
    {
        call.arguments.swap(0, 1);
    }
    let reading = call.reading()?;
    let Some([old @ (1..), new @ (1..)]) = widths(&call.indices()?) else {
        return Err(call.misuse("needs a positive factor or width, as in upcast<2>(L)"));
    };
    if reading.is_unit_open {
        return Err(Error::options(message!(
            "a cast moves a swizzle on elements but not one on bytes; say which this is with ",
            Setting::SwizzleUnit
        )));
    }
    let common = layout::gcd(old, new);
    let mut cast = reading.map(|chain| chain.downcast(old / common)?.upcast(new / common))?;
    let scaled = |bits| {
        Some(i128::from(bits) * i128::from(new)).filter(|scaled| scaled % i128::from(old) == 0)
    };
    cast.run_time_stride =
        cast.run_time_stride.map(|stride| (stride.saturating_mul(old) / new).max(1));
    cast.element_bits = cast
        .element_bits
        .and_then(scaled)
        .and_then(|scaled| u32::try_from(scaled / i128::from(old)).ok());
    Ok(cast.into())
}
