//! Basis strides, identity tensors, and what the other functions do with those.

use super::{Call, Function, constructor, entry};
use crate::layout::basis::places;
use crate::layout::{Coordinates, IntTuple, Layout};
use crate::notation::Error;
use crate::notation::eval::{Body, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    constructor(&["E"], &["..."], |call| Value::Int(1).at_path(&call.indices()?)),
    constructor(&["ScaledBasis"], &["value", "mode?", "..."], |call| {
        call.value().at_path(&call.indices()?)
    }),
    entry(&["make_basis_like"], &["shape"], |call| bases(&call.shape()?, &[])),
    entry(&["make_identity_layout"], &["shape"], |call| match call.shape()? {
        IntTuple::Int(size) => Ok(Layout::leaf(size, 1)?.into()),
        shape => Ok(Coordinates::identity(&shape)?.into()),
    }),
    entry(&["make_identity_tensor"], &["shape"], |call| {
        let identity = Coordinates::identity(&call.shape()?)?;
        let origin = identity.nested(std::iter::repeat(0));
        Ok(identity.with_origin(&origin)?.into())
    }),
    constructor(&["ArithTuple", "ArithmeticTuple", "make_arithmetic_tuple"], &["..."], |call| {
        Ok(Value::Point(call.rest().iter().map(Value::point).collect::<Result<_, _>>()?))
    }),
    constructor(&["make_inttuple_iter", "ArithmeticTupleIterator"], &["coord", "..."], |call| {
        Ok(Value::Point(match &call.rest()[..] {
            [only] => only.point()?,
            several => several.iter().map(Value::point).collect::<Result<_, _>>()?,
        }))
    }),
    constructor(&["coord_tensor", "counting_tensor"], &["origin", "layout"], |call| {
        let stages = vec![Value::Point(call.value().point()?), call.value()];
        call.evaluator.chain(stages, call.scope)
    }),
    entry(&["coshape"], &["layout"], |call| match call.value() {
        Value::Coordinates(coordinates) => Ok((&coordinates.coshape()?).into()),
        other => Ok(Value::Int(call.evaluator.plain(other, call.name, call.scope)?.cosize())),
    }),
    entry(&["domain_offset"], &["coord", "tensor"], |call| {
        let (coordinate, mut tensor) = (call.value().point()?, call.reading()?);
        let whole = tensor.chain.uncropped()?;
        let offset = crate::layout::in_range(displacement(whole.inner(), &coordinate)?)?;
        tensor.is_tensor = true;
        Ok(tensor.map(|_| whole.over_slice((Some(whole.inner().clone()), offset)))?.into())
    }),
    entry(&["elem_less"], &["a|lhs", "b|rhs"], |call| {
        let [a, b] = [places(&call.value().point()?), places(&call.value().point()?)];
        if !a.keys().eq(b.keys()) {
            return Err(call.misuse("needs two coordinates whose brackets nest alike"));
        }
        Ok(Value::Int(a.values().zip(b.values()).all(|(a, b)| a < b).into()))
    }),
];

/// The offset of `coordinate`, which may lie before the start of a mode, as that of a halo does.
fn displacement(layout: &Layout, coordinate: &IntTuple) -> Result<i128, Error> {
    match (coordinate, layout.as_leaf()) {
        (&IntTuple::Int(steps), Some(mode)) => {
            Ok(crate::layout::in_range(i128::from(steps) * i128::from(mode.stride))?.into())
        }
        (IntTuple::Tuple(parts), _) if parts.len() == layout.rank() => {
            layout.modes().iter().zip(parts).map(|(mode, part)| displacement(mode, part)).sum()
        }
        _ => Ok(layout.slice(&Value::from(coordinate).coordinate()?)?.1.into()),
    }
}

fn bases(shape: &IntTuple, path: &[i64]) -> Result<Value, Error> {
    let IntTuple::Tuple(items) = shape else { return Value::Int(1).at_path(path) };
    let items = items.iter().zip(0..).map(|(item, index)| bases(item, &[path, &[index]].concat()));
    items.collect::<Result<_, _>>().map(Value::Tuple)
}

/// The functions that only pick or regroup the elements of a tensor, whatever those are.
const REGROUPING: [&str; 25] = [
    "coalesce",
    "flatten",
    "with_shape",
    "logical_divide",
    "zipped_divide",
    "tiled_divide",
    "flat_divide",
    "get",
    "select",
    "take",
    "group",
    "append",
    "prepend",
    "slice",
    "slice_",
    "crd2idx",
    "domain_offset",
    "transpose",
    "local_tile",
    "local_partition",
    "partition_A",
    "partition_B",
    "partition_C",
    "partition_S",
    "partition_D",
];

/// What `body` gives, with any coordinates among its arguments taken axis by axis.
pub(super) fn with_coordinates(call: &mut Call<'_, '_>, body: Body) -> Result<Value, Error> {
    let mut found =
        call.arguments.iter().enumerate().filter_map(|(place, argument)| match argument {
            Some(Value::Coordinates(whole)) => Some((place, (**whole).clone())),
            _ => None,
        });
    let (Some((place, whole)), other) = (found.next(), found.next()) else {
        return super::run_time::with_strides(call, body);
    };
    let Call { name, scope, .. } = *call;
    // A second layout would be added to every axis.
    let is_alone = other.is_none()
        && (!matches!(name, "append" | "prepend") || place == 0 && call.arguments[1].is_none());
    let (template, arguments) = (call.template.clone(), call.arguments.clone());
    let on = |evaluator: &mut super::Evaluator<'_>, tensor: Value| {
        let mut arguments = arguments.clone();
        arguments[place] = Some(tensor);
        body(&mut Call { name, evaluator, scope, template: template.clone(), arguments })
    };
    match name {
        "size" | "size_v" | "shape" | "rank" | "depth" => {
            on(call.evaluator, whole.outline()?.into())
        }
        "layout" => call.evaluator.by_axis(&whole.without_origin(), on),
        "filter_zeros" => Ok(whole.filter_zeros()?.into()),
        "filter" => call.evaluator.by_axis(&whole.filter_zeros()?, |this, axis| {
            Ok(this.cute(axis, scope)?.map(|chain| chain.map_inner(Layout::coalesce))?.into())
        }),
        // In a chain, a tuple before coordinates would be their origin.
        "composition" | "compose"
            if place == 1
                && crate::notation::eval::is_shape(
                    &call.arguments[0].clone().unwrap_or(Value::Underscore),
                ) =>
        {
            let outer = call.reading()?.into();
            call.arguments.push_front(Some(outer));
            body(call)
        }
        _ if is_alone && REGROUPING.contains(&name) => call.evaluator.by_axis(&whole, on),
        _ => body(call),
    }
}
