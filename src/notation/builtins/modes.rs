//! Functions that measure, pick or regroup the modes of a layout or a tuple.

use super::{Call, Function, constructor, entry, templated};
use crate::layout::{Chain, IntTuple, Layout, Stage};
use crate::notation::Error;
use crate::notation::eval::Value;
use crate::notation::eval::is_shape;
use crate::thread::Arrangement;

const PICKED: &[&str] = &["layout|input|a", "mode?"];

pub(super) const FUNCTIONS: &[Function] = &[
    templated(&["get"], PICKED, picked),
    templated(&["layout"], &["layout?", "mode?"], |call| {
        in_mlir_or(call, |call| match picked(call)? {
            // The offset of a slice belongs to its pointer.
            Value::Layout(slice) if matches!(slice.chain.outer(), [Stage::Offset(_)]) => {
                Ok(slice.map(|chain| Ok(chain.without_last()))?.into())
            }
            other => Ok(other),
        })
    }),
    templated(&["shape"], &["layout|input?", "mode?"], |call| {
        in_mlir_or(call, |call| Ok((&shape(call)?).into()))
    }),
    templated(&["stride"], &["layout?", "mode?"], |call| {
        in_mlir_or(call, |call| {
            let layout = picked(call)?;
            Ok((&call.evaluator.plain(layout, "stride", call.scope)?.stride()).into())
        })
    }),
    templated(&["size", "product"], PICKED, size),
    constructor(&["size_v"], PICKED, size),
    templated(&["rank"], PICKED, |call| Ok(Value::Int(shape(call)?.items().len() as i64))),
    templated(&["depth"], PICKED, |call| Ok(Value::Int(depth(&shape(call)?)))),
    templated(&["cosize"], PICKED, cosize),
    constructor(&["cosize_v"], PICKED, cosize),
    entry(&["product_each"], &["shape"], |call| {
        Ok(Value::Tuple(
            Layout::compact(&call.shape()?)?
                .modes()
                .iter()
                .map(|mode| Value::Int(mode.size()))
                .collect(),
        ))
    }),
    entry(&["layout_b", "get_nonswizzle_portion", "outer"], &["layout"], |call| {
        Ok(call.reading()?.chain.uncropped()?.inner().clone().into())
    }),
    entry(&["layout_a", "get_swizzle_portion", "inner"], &["layout"], |call| {
        let reading = call.reading()?;
        match reading.chain.outer() {
            [Stage::Swizzle(swizzle)] => {
                Ok(Value::Swizzle { swizzle: *swizzle, is_dsl: reading.is_unit_open })
            }
            _ => Err(call.misuse("needs a layout with one swizzle")),
        }
    }),
    templated(&["select"], &["layout|a", "mode?", "..."], |call| {
        regroup(call, |call, modes| {
            call.indices()?.into_iter().map(|index| nth(&modes, index)).collect()
        })
    }),
    templated(&["take"], &["layout", "begin?", "end?"], |call| {
        regroup(call, |call, modes| Ok(modes[range(call, modes.len())?].into()))
    }),
    templated(&["group", "group_modes"], &["layout|input", "begin?", "end?"], |call| {
        regroup(call, |call, mut modes| {
            let range = range(call, modes.len())?;
            let group = Value::Tuple(modes[range.clone()].into());
            modes.splice(range, [group]);
            Ok(modes)
        })
    }),
    templated(&["append"], &["layout|input", "mode|elem?", "up_to_rank?"], |call| {
        extend(call, false)
    }),
    templated(&["prepend"], &["layout|input", "mode|elem?", "up_to_rank?"], |call| {
        extend(call, true)
    }),
    entry(&["slice"], &["coordinate", "layout"], |call| {
        let coordinate = call.value();
        let layout = call.value();
        call.evaluator.slice(layout, vec![coordinate], call.scope)
    }),
    entry(&["slice_"], &["src", "coord"], |call| {
        let (layout, coordinate) = (call.value(), call.rest());
        call.evaluator.slice(layout, coordinate, call.scope)
    }),
    entry(&["crd2idx"], &["coordinate|coord", "shape|layout", "stride?"], |call| {
        let (coordinate, shape) = (call.value(), call.value());
        let layout = match call.optional() {
            Some(stride) => Layout::new(shape.int_tuple()?, stride.int_tuple()?)?.into(),
            None => call.evaluator.layout(shape, call.scope)?.into(),
        };
        call.evaluator.slice(layout, vec![coordinate], call.scope)
    }),
    entry(&["idx2crd"], &["index|idx", "shape", "stride?"], idx2crd),
];

fn size(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    Ok(Value::Int(Layout::compact(&shape(call)?)?.size()))
}

fn cosize(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let reading = picked(call).and_then(|layout| call.evaluator.layout(layout, call.scope))?;
    call.evaluator.settle_unit(&reading)?;
    Ok(Value::Int(reading.chain.cosize()?))
}

/// MLIR writes `!cute.layout<"…">` and `!cute.shape<"…">` for the value itself.
fn in_mlir_or(call: &mut Call<'_, '_>, body: super::Body) -> Result<Value, Error> {
    match (&call.arguments[0], call.template.len()) {
        (None, 1) => Ok(call.template.remove(0)),
        (None, _) => Err(call.misuse("needs a layout")),
        _ => body(call),
    }
}

pub(super) fn nth(modes: &[Value], index: i64) -> Result<Value, Error> {
    let mode = usize::try_from(index).ok().and_then(|index| modes.get(index));
    mode.cloned().ok_or_else(|| {
        Value::Int(index).is_not(&format!("a mode from 0 to {}", modes.len() as i64 - 1))
    })
}

/// Takes the first argument apart into its modes, and puts together what `change` makes of them.
/// On a chain, these are the modes of the innermost layout.
fn rebuild(
    call: &mut Call<'_, '_>,
    value: Value,
    change: impl FnOnce(&mut Call<'_, '_>, Vec<Value>) -> Result<Value, Error>,
) -> Result<Value, Error> {
    fn layout(call: &mut Call<'_, '_>, value: Value) -> Result<Layout, Error> {
        match value {
            Value::Tuple(modes) => Ok(Layout::tuple(
                modes.into_iter().map(|mode| layout(call, mode)).collect::<Result<_, _>>()?,
            )?),
            Value::Int(_) => Err(value.is_not("a layout")),
            other => call.evaluator.plain(other, call.name, call.scope),
        }
    }
    let reading = match value {
        Value::Tuple(items) => return change(call, items),
        Value::Int(_) => return change(call, vec![value]),
        other => call.evaluator.cute(other, call.scope)?,
    };
    let modes =
        reading.chain.uncropped()?.inner().modes().iter().cloned().map(Value::from).collect();
    let inner = change(call, modes).and_then(|changed| layout(call, changed))?;
    Ok(reading.map(|chain| chain.map_inner(|_| Ok(inner)))?.into())
}

pub(super) fn regroup(
    call: &mut Call<'_, '_>,
    change: impl FnOnce(&mut Call<'_, '_>, Vec<Value>) -> Result<Vec<Value>, Error>,
) -> Result<Value, Error> {
    let value = call.value();
    rebuild(call, value, |call, modes| change(call, modes).map(Value::Tuple))
}

/// `get<I, J>(x)`: mode J of mode I.
fn picked(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let value = call.value();
    call.indices()?
        .into_iter()
        .try_fold(value, |value, index| rebuild(call, value, |_, modes| nth(&modes, index)))
}

fn shape(call: &mut Call<'_, '_>) -> Result<IntTuple, Error> {
    fn of(call: &mut Call<'_, '_>, value: Value) -> Result<IntTuple, Error> {
        match value {
            // The size of an MMA or a copy is its number of threads.
            Value::Threads(threads) if !matches!(*threads, Arrangement::Operand(_)) => {
                Ok(threads.operands(None)?[0].threads().size().into())
            }
            _ if is_shape(&value) => call.evaluator.shape(&value),
            Value::Tuple(items) => items.into_iter().map(|item| of(call, item)).collect(),
            other => Ok(Chain::uncropped(&call.evaluator.cute(other, call.scope)?.chain)?
                .inner()
                .shape()),
        }
    }
    picked(call).and_then(|value| of(call, value))
}

fn depth(tuple: &IntTuple) -> i64 {
    match tuple {
        IntTuple::Int(_) => 0,
        IntTuple::Tuple(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
    }
}

/// The modes from `begin` up to `end`. As in Python, a negative one counts from the back.
fn range(call: &mut Call<'_, '_>, rank: usize) -> Result<std::ops::Range<usize>, Error> {
    let ends: Vec<_> = call
        .indices()?
        .into_iter()
        .map(|end| if end < 0 { end + rank as i64 } else { end })
        .collect();
    match ends[..] {
        [begin, end] if 0 <= begin && begin < end && end <= rank as i64 => {
            Ok(begin as usize..end as usize)
        }
        _ => Err(call.misuse(format!("needs a begin and a later end, from 0 to the rank, {rank}"))),
    }
}

/// Adds a mode, `1:0` by default, once or up to a rank.
fn extend(call: &mut Call<'_, '_>, at_front: bool) -> Result<Value, Error> {
    let (value, mode) = (call.value(), call.optional().unwrap_or(Layout::leaf(1, 0)?.into()));
    let mut is_unchanged = false;
    let extended = rebuild(call, value.clone(), |call, mut modes| {
        let count = match call.indices()?[..] {
            [] => 1,
            [rank @ ..=64] if rank >= modes.len() as i64 => rank as usize - modes.len(),
            _ => return Err(call.misuse(format!("needs a rank from {} to 64", modes.len()))),
        };
        is_unchanged = count == 0;
        let place = if at_front { 0 } else { modes.len() };
        modes.splice(place..place, std::iter::repeat_n(mode, count));
        Ok(Value::Tuple(modes))
    })?;
    Ok(if is_unchanged { value } else { extended })
}

/// The coordinate of an index, or with a stride, of an offset.
fn idx2crd(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    /// As in CuTe, the last mode takes whatever is left.
    fn split(index: &IntTuple, layout: &Layout) -> Option<IntTuple> {
        match index {
            IntTuple::Int(0..) if layout.as_leaf().is_some() => Some(index.clone()),
            &IntTuple::Int(mut rest @ 0..) => {
                let part = |(k, mode): (usize, &Layout)| {
                    let own = if k + 1 == layout.rank() { rest } else { rest % mode.size() };
                    rest /= mode.size();
                    split(&own.into(), mode)
                };
                layout.modes().iter().enumerate().map(part).collect()
            }
            IntTuple::Tuple(parts) if parts.len() == layout.rank() => {
                parts.iter().zip(layout.modes()).map(|(part, mode)| split(part, mode)).collect()
            }
            _ => None,
        }
    }
    let (mut index, shape) = (call.value().int_tuple()?, call.shape()?);
    if let Some(stride) = call.optional() {
        let (layout, offset) =
            (Layout::new(shape.clone(), stride.int_tuple()?)?, Value::from(&index).int()?);
        let whole = Chain::from(Layout::tuple(vec![layout])?);
        let found = whole.inverse(offset..offset.saturating_add(1))?.coordinate(offset);
        index = found
            .ok_or_else(|| call.misuse(format!("finds no coordinate whose offset is {offset}")))?
            [0]
        .into();
    }
    let coordinate = split(&index, &Layout::compact(&shape)?);
    Ok((&coordinate
        .ok_or_else(|| call.misuse(format!("cannot place {index} in the shape {shape}")))?)
        .into())
}
