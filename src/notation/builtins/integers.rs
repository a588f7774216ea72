//! Functions of integers and of types.

use super::{Call, Function, constructor, entry, templated};
use crate::layout::{self, IntTuple, Layout};
use crate::notation::parse::syntax::OVERFLOW;
use crate::notation::value::Value;
use crate::notation::{Error, ErrorKind};

pub(super) const FUNCTIONS: &[Function] = &[
    entry(&["min", "const_min"], &["a", "..."], |call| extreme(call, i64::min)),
    entry(&["max", "const_max"], &["a", "..."], |call| extreme(call, i64::max)),
    entry(&["ceil_div"], &["a", "b"], |call| by_mode(call, |a, b| Ok(layout::ceil_div(a, b)))),
    entry(&["round_up"], &["a", "b"], |call| by_mode(call, round_up)),
    entry(&["gcd"], &["a", "b"], |call| {
        Ok(Value::Int(layout::gcd(positive(call.value())?, positive(call.value())?)))
    }),
    entry(&["ceil_log2"], &["a"], |call| {
        Ok(Value::Int((i64::BITS - (positive(call.value())? - 1).leading_zeros()).into()))
    }),
    entry(&["log2", "log_2"], &["a"], |call| {
        Ok(Value::Int(positive(call.value())?.ilog2().into()))
    }),
    entry(&["argmax"], &["tuple"], |call| {
        let numbers = call.value().ints()?;
        let greatest = numbers.iter().max();
        Ok(Value::Int(
            numbers.iter().position(|number| Some(number) == greatest).unwrap_or(0) as i64
        ))
    }),
    entry(&["compact_row_major"], &["shape"], |call| {
        // Unlike a layout's, these strides are kept for sizes of 1 too.
        fn strides(layout: &Layout, after: i64) -> IntTuple {
            let later =
                |next: usize| layout.modes()[next..].iter().map(Layout::size).product::<i64>();
            match layout.as_leaf() {
                Some(_) => after.into(),
                None => layout
                    .modes()
                    .iter()
                    .zip(1..)
                    .map(|(mode, next)| strides(mode, after * later(next)))
                    .collect(),
            }
        }
        Ok((&strides(&Layout::compact(&call.shape()?)?, 1)).into())
    }),
    constructor(&["Int", "C", "Const"], &["value"], |call| call.int().map(Value::Int)),
    constructor(&["constant", "integral_constant"], &["type", "value"], |call| {
        call.rest().swap_remove(1).int().map(Value::Int)
    }),
    templated(&["static_cast"], &["value"], |call| match (call.template.pop(), call.int()?) {
        (Some(Value::Type(dtype)), number) => Ok(Value::Int(dtype.cast(number))),
        _ => Err(call.misuse("needs an integer type")),
    }),
    entry(&["shape_div"], &["a", "b"], |call| {
        by_mode(call, |a, b| match a % b == 0 || b % a.max(1) == 0 {
            true => Ok(layout::ceil_div(a, b)),
            false => Err(Error::expected(
                format!("a number that divides {a}, or that it divides"),
                b.to_string(),
            )),
        })
    }),
    constructor(&["sizeof_bits", "sizeof_bits_v", "width"], &["type"], |call| {
        Ok(Value::Int(call.value().bits()?.into()))
    }),
    constructor(&["complex"], &["type"], |call| match call.value() {
        Value::Type(part) => Ok(Value::Type(part.complex())),
        other => Err(other.is_not("a type")),
    }),
    entry(&["sizeof"], &["type"], |call| Ok(Value::Int(call.value().bits()?.div_ceil(8).into()))),
    constructor(&["conditional_t", "conditional"], &["condition", "yes", "no"], |call| {
        let branch = usize::from(call.int()? == 0);
        Ok(call.rest().swap_remove(branch))
    }),
    entry(
        &[
            "decltype",
            "value",
            "type",
            "const_expr",
            "counting_iter",
            "print",
            "print_layout",
            "print_tensor",
            "print_latex",
        ],
        &["value"],
        |call| Ok(call.value()),
    ),
];

fn positive(value: Value) -> Result<i64, Error> {
    match value.int()? {
        number @ 1.. => Ok(number),
        number => Err(Value::Int(number).is_not("a positive integer")),
    }
}

pub(in crate::notation) fn round_up(number: i64, unit: i64) -> Result<i64, Error> {
    Ok(layout::ceil_div(number, unit).checked_mul(unit).ok_or(ErrorKind::Arithmetic(OVERFLOW))?)
}

fn extreme(call: &mut Call<'_, '_>, pick: fn(i64, i64) -> i64) -> Result<Value, Error> {
    let numbers = call.indices()?.into_iter().reduce(pick);
    numbers.map(Value::Int).ok_or_else(|| call.misuse("needs a number"))
}

/// `operation` on two integers, or on two tuples that nest alike.
fn by_mode(
    call: &mut Call<'_, '_>,
    operation: fn(i64, i64) -> Result<i64, Error>,
) -> Result<Value, Error> {
    fn walk(
        a: &IntTuple,
        b: &IntTuple,
        operation: fn(i64, i64) -> Result<i64, Error>,
    ) -> Result<Value, Error> {
        match (a.items(), b.items()) {
            ([IntTuple::Int(a)], [IntTuple::Int(b)]) => {
                operation(*a, positive(Value::Int(*b))?).map(Value::Int)
            }
            (left, right) if left.len() == right.len() => left
                .iter()
                .zip(right)
                .map(|(a, b)| walk(a, b, operation))
                .collect::<Result<_, _>>()
                .map(Value::Tuple),
            _ => Err(Error::expected(format!("a tuple that nests like {a}"), b.to_string())),
        }
    }
    walk(&call.shape()?, &call.shape()?, operation)
}
