//! Functions of integers and of types.

use super::{Call, Function, constructor, entry, lazy};
use crate::layout::{self, IntTuple, Layout};
use crate::notation::Error;
use crate::notation::eval::{Value, round_up};
use crate::notation::syntax::{Conversion, IntType, Integer};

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
    constructor(&["Int", "C", "Const", "bool_constant"], &["value"], |call| {
        call.int().map(Value::Int)
    }),
    constructor(&["constant", "integral_constant"], &["type", "value"], |call| {
        call.rest().swap_remove(1).int().map(Value::Int)
    }),
    lazy(&["static_cast", "reinterpret_cast", "const_cast"], |this, template, arguments, scope| {
        match (template, arguments) {
            ([to], [value]) => this.cast(to, &value.value, scope),
            _ => Err(Error::arguments("a cast", "takes one type and one value")),
        }
    }),
    // `Int<1>::value` is a plain int, and no longer one of CuTe's static integers.
    entry(&["value"], &["value"], |call| match call.value() {
        Value::Int(number) if i32::try_from(number).is_ok() => {
            Ok(Integer { bits: number, of: Some(IntType::Int) }.into())
        }
        other => Ok(other),
    }),
    constructor(&["uint_bit_t"], &["bits"], |call| unsigned(call.int()?)),
    constructor(&["uint_byte_t"], &["bytes"], |call| unsigned(call.int()?.saturating_mul(8))),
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
    entry(&["sizeof"], &["type"], |call| {
        let bits = match call.value() {
            Value::Pointer(_) => 64,
            Value::Type(dtype) => dtype.bits(),
            other @ Value::Word(_) => other.bits()?,
            other if call.evaluator.definition_depth > 0 => other.bits()?,
            other => return Err(other.is_not("a type")),
        };
        Ok(Conversion::Unsigned(64).apply(Integer::from(i64::from(bits.div_ceil(8)))).into())
    }),
    // The branch that is not taken may be anything.
    lazy(
        &["conditional_t", "conditional", "conditional_return"],
        |this, template, arguments, scope| {
            let all: Vec<_> = template.iter().chain(arguments.iter().map(|it| &it.value)).collect();
            let [condition, yes, no] = all[..] else {
                return Err(Error::arguments(
                    "conditional_t",
                    "takes a condition and two branches",
                ));
            };
            let holds = this.eval_as(condition, scope, |_, value| value.truth())?;
            this.typed(if holds { yes } else { no }, scope)
        },
    ),
    constructor(&["is_same_v", "is_same"], &["a", "b"], |call| {
        Ok(Value::Int(call.value().is_same(&call.value())?.into()))
    }),
    constructor(&["is_any_of_v", "is_any_of"], &["type", "..."], |call| {
        let (own, others) = (call.value(), call.rest());
        let found =
            others.iter().map(|other| own.is_same(other)).find(|is_same| *is_same != Ok(false));
        Ok(Value::Int(found.transpose()?.is_some().into()))
    }),
    constructor(
        &["remove_cv_t", "remove_cvref_t", "remove_const_t", "remove_reference_t", "decay_t"],
        &["type"],
        |call| Ok(call.value()),
    ),
    entry(&["kMinComputeCapability"], &["arch"], |call| {
        let tag = call.value();
        capability(&tag.to_string())
            .map(Value::Int)
            .ok_or_else(|| tag.is_not("a tag such as cutlass::arch::Sm90"))
    }),
    entry(&["len"], &["tuple"], |call| Ok(Value::Int(call.value().items()?.len() as i64))),
    entry(&["prod"], &["tuple"], |call| Ok(Value::Int(Layout::compact(&call.shape()?)?.size()))),
    entry(&["abs"], &["a"], |call| Ok(Value::Int(call.int()?.saturating_abs()))),
    entry(&["thread_idx"], &[], |call| {
        let mut index = |axis| call.evaluator.launch(&format!("threadIdx::{axis}"));
        let signed = crate::gpu::Dtype::named("int").expect("a type");
        ["x", "y", "z"]
            .into_iter()
            .filter_map(&mut index)
            .map(|it| it.stored_as(&signed))
            .collect::<Result<_, _>>()
            .map(Value::Tuple)
    }),
    entry(&["decltype"], &["value"], |call| match call.value() {
        // The type of a run-time integer says nothing of its value.
        Value::Typed(number) => Ok(Value::Type(number.dtype())),
        other => Ok(other),
    })
    .typed(),
    entry(
        &[
            "CUTE_STATIC_V",
            "pretty_str",
            "type",
            "const_expr",
            "make_warp_uniform",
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

/// 90 for CUTLASS's tag `Sm90`.
pub(super) fn capability(tag: &str) -> Option<i64> {
    tag.strip_prefix("Sm")?.parse().ok()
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

fn unsigned(bits: i64) -> Result<Value, Error> {
    let dtype = crate::gpu::Dtype::named(&format!("uint{bits}_t"));
    dtype.map(Value::Type).ok_or_else(|| Value::Int(bits).is_not("the width of an integer type"))
}
