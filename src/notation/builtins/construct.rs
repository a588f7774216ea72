//! The many spellings of a tuple, a layout, a swizzle and a pointer.

use super::{Call, Function, constructor, entry, lazy, templated};
use crate::gpu::Space;
use crate::layout::{Chain, IntTuple, Layout, Swizzle};
use crate::notation::Error;
use crate::notation::eval::{Class, Evaluator, Pointer, Reading, Scope, Value, is_shape};
use crate::notation::syntax::{Argument, Expr, Form};

pub(super) const FUNCTIONS: &[Function] = &[
    constructor(&["Shape", "Stride", "Step", "Coord", "Tile"], &["..."], tuple),
    // C++'s `tuple<A>` has one item, and Python's `tuple(items)` is a copy.
    lazy(&["tuple", "list"], |this, template, arguments, scope| match arguments {
        [items] if template.is_empty() => {
            this.eval_as(&items.value, scope, |_, items| items.items().map(Value::Tuple))
        }
        [] => this.each(template, scope).map(Value::Tuple),
        _ => Ok(Value::Tuple(
            this.arguments(arguments, false, scope)?.into_iter().map(|(_, item)| item).collect(),
        )),
    }),
    entry(
        &["make_shape", "make_stride", "make_step", "make_coord", "make_tile", "make_tuple"],
        &["..."],
        tuple,
    )
    .typed(),
    constructor(&["make_layout", "Layout"], &["shape", "stride?", "..."], make_layout).typed(),
    lazy(&["make_smem_ptr"], |this, template, arguments, scope| {
        made_pointer(this, Space::Shared, template, arguments, scope)
    }),
    lazy(&["make_gmem_ptr"], |this, template, arguments, scope| {
        made_pointer(this, Space::Global, template, arguments, scope)
    }),
    lazy(&["make_rmem_ptr"], |this, template, arguments, scope| {
        made_pointer(this, Space::Registers, template, arguments, scope)
    }),
    lazy(&["make_tmem_ptr"], |this, template, arguments, scope| {
        made_pointer(this, Space::Tensor, template, arguments, scope)
    }),
    lazy(&["make_tensor"], |this, template, arguments, scope| {
        let (template, mut values) = (this.each(template, scope)?, Vec::new());
        let mut rest = arguments;
        if let ([], [first, others @ ..]) = (&template[..], arguments)
            && !others.is_empty()
        {
            let pointer = any_pointer(this, &first.value, scope)?.unwrap_or_else(|| {
                let text = scope.source.slice(first.value.span);
                this.note(format!(
                    "`{text:.40}` is taken as a plain pointer, with no swizzle of its own"
                ));
                Value::Pointer(Pointer::default())
            });
            values.push((first.keyword.as_deref(), pointer));
            rest = others;
        }
        values.extend(this.arguments(rest, true, scope)?);
        MAKE_TENSOR.call(this, template, values, scope)
    }),
    entry(&["data", "iterator"], &["tensor"], |call| match call.value() {
        Value::Coordinates(tensor) => Ok(Value::Point(tensor.at(&vec![0; tensor.extent().len()])?)),
        other => Ok(Value::Pointer(Pointer::of(&call.evaluator.cute(other, call.scope)?)?)),
    }),
    entry(&["make_ordered_layout"], &["shape", "order"], |call| {
        let shape = call.shape()?;
        Ok(Layout::ordered(&shape, &order(call.value(), &shape)?)?.into())
    }),
    entry(&["make_layout_like"], &["layout|input"], |call| Ok(call.plain()?.like()?.into())),
    constructor(&["Sw", "Swizzle"], &["bits", "base", "shift?"], |call| swizzle(call, false)),
    constructor(&["S", "make_swizzle"], &["b", "m", "s"], |call| swizzle(call, true)),
    constructor(
        &["make_composed_layout", "ComposedLayout"],
        &["inner", "second?", "outer?", "offset|preoffset?"],
        |call| {
            // tensor-layouts puts the offset last, by keyword.
            let offset = call.arguments.pop_back().flatten();
            call.arguments.insert(1, offset);
            chain(call)
        },
    ),
    // MLIR's types, and the DSL's printed tensor, wrap a value that is already whole.
    constructor(
        &["tensor", "composed_layout", "int_tuple", "tile", "swizzle", "coord"],
        &["value"],
        |call| Ok(call.value()),
    ),
    constructor(&["ptr", "swizzle_ptr", "ViewEngine"], &["..."], |call| match &call.rest()[..] {
        [origin @ Value::Point(_)] => Ok(origin.clone()),
        parts => pointer(parts.into()),
    }),
    constructor(&["smem_ptr"], &["..."], |call| pointer_into(Space::Shared, call)),
    constructor(&["gmem_ptr"], &["..."], |call| pointer_into(Space::Global, call)),
    constructor(&["rmem_ptr"], &["..."], |call| pointer_into(Space::Registers, call)),
    constructor(&["tmem_ptr"], &["..."], |call| pointer_into(Space::Tensor, call)),
    constructor(&["ArrayEngine"], &["type", "size"], |call| pointer(vec![call.value()])),
    // C++ has `Tensor<Engine, Layout>`, and tensor-layouts `Tensor(layout, offset=3)`.
    constructor(&["Tensor"], &["engine", "layout|offset?"], |call| {
        let mut stages = call.rest();
        stages.sort_by_key(|stage| matches!(stage, Value::Layout(_) | Value::Coordinates(_)));
        call.evaluator.chain(stages, call.scope)
    }),
    constructor(&["align"], &["bytes"], |_| Ok(Value::Word("align".into()))),
    constructor(&["smem_ptr_flag_bits"], &["bits"], |call| {
        Ok(Value::Pointer(Pointer { bits: Some(call.value().bits()?), ..Pointer::default() }))
    }),
    constructor(&["memref"], &["type", "..."], |call| {
        let mut parts = call.rest();
        let layout = parts.split_off(parts.len() - 1);
        call.evaluator.chain([vec![pointer(parts)?], layout].concat(), call.scope)
    }),
    entry(&["crop"], &["layout", "extent"], |call| {
        let (reading, extent) = (call.reading()?, call.value().ints()?);
        Ok(reading.map(|chain| chain.crop(&extent))?.into())
    }),
    entry(&["transpose"], &["layout"], |call| match call.value().unwrapped() {
        Value::Class(class) => {
            Ok(Value::Class(Class { is_transposed: !class.is_transposed, ..class }))
        }
        other => Ok(call.evaluator.cute(other, call.scope)?.map(Chain::transpose)?.into()),
    }),
];

const MAKE_TENSOR: Function =
    templated(&["make_tensor"], &["iterator", "layout?", "stride?"], |call| match call.value() {
        // `make_tensor<FrgTypeSFA>(shape)`
        shape if matches!(call.template[..], [Value::Tuple(_)]) => {
            call.arguments = [call.template.pop(), Some(shape)].into();
            super::tensor_memory::make(call)
        }
        shape if !call.template.is_empty() => {
            call.arguments.push_front(Some(shape));
            let pointer = pointer(std::mem::take(&mut call.template))?;
            let layout = if matches!(call.arguments[0], Some(Value::Layout(_))) {
                call.value()
            } else {
                make_layout(call)?
            };
            call.evaluator.chain(vec![pointer, layout], call.scope)
        }
        pointer @ (Value::Pointer(_) | Value::Point(_)) if call.arguments[0].is_some() => {
            let is_whole = call.arguments.get(1).is_none_or(Option::is_none);
            let layout = if is_whole { call.value() } else { make_layout(call)? };
            call.evaluator.chain(vec![pointer, layout], call.scope)
        }
        other => Err(other.is_not("a pointer and a layout")),
    });

/// A tensor's pointer is seldom pasted with it, and may be any C++, unless it has a swizzle.
fn any_pointer(
    this: &mut Evaluator<'_>,
    expr: &Expr,
    scope: &Scope<'_>,
) -> Result<Option<Value>, Error> {
    // Elsewhere, where a tensor starts changes only its banks. In these it is the answer itself.
    let is_placed = |value| {
        matches!(
            value,
            Value::Point(_) | Value::Pointer(Pointer { space: Some(Space::Tensor), .. })
        )
    };
    match this.eval(expr, scope) {
        Err(error) if matches!(&expr.form, Form::Arithmetic(first, _) if this.eval(first, scope).is_ok_and(is_placed)) => {
            Err(error)
        }
        Ok(pointer @ (Value::Pointer(_) | Value::Point(_))) => Ok(Some(pointer)),
        // The DSL takes a coordinate for a pointer.
        Ok(origin @ Value::Tuple(_)) => Ok(Some(Value::Point(origin.point()?))),
        Err(error)
            if error.is_limit()
                || scope.source.slice(expr.span).to_lowercase().contains("swizzle") =>
        {
            Err(error)
        }
        _ => Ok(None),
    }
}

/// `make_smem_ptr<T>(address[, swizzle])`
fn made_pointer(
    this: &mut Evaluator<'_>,
    space: Space,
    template: &[Expr],
    arguments: &[Argument],
    scope: &Scope<'_>,
) -> Result<Value, Error> {
    let address =
        arguments.first().map(|address| any_pointer(this, &address.value, scope)).transpose()?;
    let mut own = Pointer { space: Some(space), ..Pointer::default() };
    // An address in tensor memory is a plain number.
    if let (Space::Tensor, Some(None)) = (space, &address) {
        own.address = this.int(&arguments[0].value, scope).ok();
    }
    let mut parts = vec![Value::Pointer(own)];
    parts.extend(address.flatten());
    parts.extend(this.each(template, scope)?);
    parts.extend(
        this.arguments(arguments.get(1..).unwrap_or_default(), false, scope)?
            .into_iter()
            .map(|(_, value)| value),
    );
    pointer(parts)
}

fn tuple(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    Ok(Value::Tuple(call.rest()))
}

fn chain(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let stages = call.rest();
    call.evaluator.chain(stages, call.scope)
}

/// A shape with its stride or order, or layouts side by side.
fn make_layout(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    let mut arguments = call.rest();
    arguments.retain(|value| !matches!(value, Value::Underscore));
    let reading = match &arguments[..] {
        [sizes] if is_shape(sizes) => {
            Reading::packed(Layout::compact(&call.evaluator.shape(sizes)?)?, sizes)
        }
        [sizes, word @ Value::Word(_)] => {
            let shape = call.evaluator.shape(sizes)?;
            Reading::packed(Layout::ordered(&shape, &order(word.clone(), &shape)?)?, sizes)
        }
        [shape, stride] if is_shape(shape) => {
            let shape = call.evaluator.shape(shape)?;
            if let Some(coordinates) = call.evaluator.with_stride(shape.clone(), stride)? {
                return Ok(coordinates);
            }
            Reading::strided(Layout::new(shape, call.evaluator.stride(stride)?)?, stride)
        }
        _ if arguments.iter().any(is_shape) => {
            return Err(call.misuse("takes a shape and its stride, or else layouts only"));
        }
        _ => {
            let modes = arguments
                .into_iter()
                .map(|mode| call.evaluator.plain(mode, "make_layout", call.scope));
            return Ok(Layout::tuple(modes.collect::<Result<_, _>>()?)?.into());
        }
    };
    Ok(reading.into())
}

/// An order of the parts of `shape`, or `LayoutLeft` or `LayoutRight`.
pub(super) fn order(value: Value, shape: &IntTuple) -> Result<IntTuple, Error> {
    fn counting(shape: &IntTuple, next: &mut i64, step: i64) -> IntTuple {
        *next += step;
        match shape {
            IntTuple::Int(_) => IntTuple::Int(*next),
            IntTuple::Tuple(items) => items.iter().map(|item| counting(item, next, step)).collect(),
        }
    }
    match value {
        Value::Word(word) if word == "LayoutLeft" => Ok(counting(shape, &mut 0, 1)),
        Value::Word(word) if word == "LayoutRight" => Ok(counting(shape, &mut 0, -1)),
        other => other.int_tuple(),
    }
}

fn swizzle(call: &mut Call<'_, '_>, is_dsl: bool) -> Result<Value, Error> {
    let (bits, base) = (call.int()?, call.int()?);
    let shift = call.optional().map_or(Ok(bits), Value::int)?;
    Ok(Value::Swizzle { swizzle: Swizzle::new(bits, base, shift)?, is_dsl })
}

fn pointer_into(space: Space, call: &mut Call<'_, '_>) -> Result<Value, Error> {
    pointer(
        [vec![Value::Pointer(Pointer { space: Some(space), ..Pointer::default() })], call.rest()]
            .concat(),
    )
}

/// `ptr<f16, smem, align<1024>, S<3,4,3>>`
fn pointer(parts: Vec<Value>) -> Result<Value, Error> {
    let mut pointer = Pointer::default();
    for part in parts {
        match part {
            Value::Type(dtype) => pointer.bits = Some(dtype.bits()),
            Value::Swizzle { swizzle, .. } => pointer.swizzle = Some(swizzle),
            Value::Pointer(inner) => {
                pointer = Pointer {
                    swizzle: pointer.swizzle.or(inner.swizzle),
                    space: pointer.space.or(inner.space),
                    ..inner
                }
            }
            Value::Word(word) => pointer.space = Space::named(&word).or(pointer.space),
            other => return Err(other.is_not("a pointer's type, space, alignment or swizzle")),
        }
    }
    Ok(Value::Pointer(pointer))
}
