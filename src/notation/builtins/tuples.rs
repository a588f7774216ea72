//! Small functions of tuples and of a layout's modes.

use super::modes::{nth, regroup};
use super::{Call, Function, entry, templated};
use crate::layout::{self, Layout, Stage, Tiler, ceil_div};
use crate::notation::Error;
use crate::notation::eval::Value;

pub(super) const FUNCTIONS: &[Function] = &[
    templated(&["repeat"], &["x", "n?"], |call| {
        let mut items = repeated(call)?;
        Ok(if items.len() == 1 { items.remove(0) } else { Value::Tuple(items) })
    }),
    templated(&["tuple_repeat", "repeat_as_tuple"], &["x", "n?"], |call| {
        repeated(call).map(Value::Tuple)
    }),
    entry(&["tuple_cat", "cat"], &["..."], |call| {
        let items = |value| if let Value::Tuple(items) = value { items } else { vec![value] };
        Ok(Value::Tuple(call.rest().into_iter().flat_map(items).collect()))
    }),
    entry(&["reverse"], &["tuple"], |call| match call.value() {
        Value::Tuple(items) => Ok(Value::Tuple(items.into_iter().rev().collect())),
        other => other.int().map(Value::Int),
    }),
    entry(&["front"], &["tuple|input"], |call| end(&call.value(), <[_]>::first)),
    entry(&["back"], &["tuple"], |call| end(&call.value(), <[_]>::last)),
    templated(&["replace"], &["layout", "mode"], |call| {
        regroup(call, |call, mut modes| {
            let (mode, indices) = (call.value(), call.indices()?);
            let [index] = indices[..] else {
                return Err(call.misuse("needs the number of a mode, as in replace<1>(L, 4:1)"));
            };
            nth(&modes, index)?;
            modes[index as usize] = mode;
            Ok(modes)
        })
    }),
    entry(&["compact_col_major"], &["shape"], |call| {
        Ok((&Layout::compact(&call.shape()?)?.stride()).into())
    }),
    entry(&["filter_zeros"], &["layout|input"], |call| {
        Ok(call.reading()?.map(|chain| chain.map_inner(Layout::filter_zeros))?.into())
    }),
    entry(&["nullspace"], &["layout"], |call| Ok(call.plain()?.nullspace()?.into())),
    entry(&["evenly_divides"], &["shape", "tiler"], |call| {
        let (whole, tiler) = (call.reading()?.chain.uncropped()?, call.tiler()?);
        Ok(Value::Int(evenly_divides(whole.inner(), &tiler)?.into()))
    }),
    entry(&["bits_to_bytes"], &["bits"], |call| Ok(Value::Int(ceil_div(call.int()?, 8)))),
    // As in the DSL, a swizzle and an offset add nothing.
    entry(&["size_in_bytes"], &["dtype", "layout"], |call| {
        let (bits, chain) = (super::dsl::width(call)?, call.reading()?.chain.uncropped()?);
        if chain.outer().iter().any(|stage| matches!(stage, Stage::Layout(_))) {
            return Err(call.misuse("needs one shape:stride, with or without a swizzle"));
        }
        let bits = layout::in_range(i128::from(chain.inner().cosize()) * i128::from(bits))?;
        Ok(Value::Int(ceil_div(bits, 8)))
    }),
];

/// `composition`, which makes one swizzle of two.
pub(super) fn composition(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let stages = call.rest();
    let [Value::Swizzle { swizzle: outer, is_dsl }, Value::Swizzle { swizzle: inner, .. }] =
        stages[..]
    else {
        return call.evaluator.chain(stages, call.scope);
    };
    let joined = outer.compose(inner).map(|swizzle| Value::Swizzle { swizzle, is_dsl });
    joined.ok_or_else(|| {
        call.misuse(format!(
            "finds no single swizzle that does what {inner} and then {outer} do; write {outer} o {inner} o LAYOUT to apply both"
        ))
    })
}

fn repeated(call: &mut Call<'_, '_>) -> Result<Vec<Value>, Error> {
    let item = call.value();
    match call.indices()?[..] {
        [count @ 1..=64] => Ok(vec![item; count as usize]),
        _ => Err(call.misuse("needs a count from 1 to 64")),
    }
}

/// The first or last item, however deep it lies. C++ and the DSL disagree about that of a layout.
fn end(value: &Value, pick: fn(&[Value]) -> Option<&Value>) -> Result<Value, Error> {
    match value {
        Value::Tuple(items) => end(pick(items).ok_or_else(|| value.is_not("an item"))?, pick),
        Value::Layout(_) => Err(value.is_not("an integer or a tuple")),
        _ => Ok(value.clone()),
    }
}

/// Whether dividing by `tiler` rounds up none of the sizes of `layout`.
fn evenly_divides(layout: &Layout, tiler: &Tiler) -> Result<bool, Error> {
    match tiler {
        Tiler::Keep => Ok(true),
        Tiler::ByMode(tilers) => (layout.modes().iter().zip(tilers))
            .try_fold(tilers.len() <= layout.rank(), |all, (mode, tiler)| {
                Ok(all && evenly_divides(mode, tiler)?)
            }),
        Tiler::Whole(tile) => {
            let with_gaps = Layout::tuple(vec![tile.clone(), tile.exact_complement(1)?])?;
            let (mut rest, mut tiles) = (with_gaps.filter()?.size(), 1);
            for mode in layout.leaves() {
                (tiles, rest) = (tiles * ceil_div(mode.size, rest), ceil_div(rest, mode.size));
            }
            Ok(with_gaps.size().checked_mul(tiles) == Some(layout.size()))
        }
    }
}
