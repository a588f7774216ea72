//! The functions and templates that the notation has built in.

use super::eval::{Evaluator, Scope};
use super::syntax::OVERFLOW;
use super::value::{Class, Reading, Value};
use super::{Error, ErrorKind};
use crate::layout::{self, Layout, Swizzle};

/// A call in progress: its arguments, taken in order.
struct Call<'a, 'b> {
    evaluator: &'a mut Evaluator<'b>,
    scope: &'a Scope<'a>,
    arguments: std::vec::IntoIter<Value>,
}

impl Call<'_, '_> {
    fn value(&mut self) -> Value {
        self.arguments.next().expect("the count was checked against the parameters")
    }

    fn int(&mut self) -> Result<i64, Error> {
        self.value().int()
    }

    fn positive(&mut self) -> Result<i64, Error> {
        match self.int()? {
            number @ 1.. => Ok(number),
            number => Err(Value::Int(number).is_not("a positive integer")),
        }
    }

    fn layout(&mut self) -> Result<Reading, Error> {
        let value = self.value();
        self.evaluator.layout(value, self.scope)
    }
}

pub(super) struct Function {
    name: &'static str,
    parameters: &'static [&'static str],
    body: fn(&mut Call<'_, '_>) -> Result<Value, Error>,
}

const fn entry(
    name: &'static str,
    parameters: &'static [&'static str],
    body: fn(&mut Call<'_, '_>) -> Result<Value, Error>,
) -> Function {
    Function { name, parameters, body }
}

const TEMPLATES: &[Function] =
    &[entry("Sw", &["B", "M", "S"], swizzle), entry("Swizzle", &["B", "M", "S"], swizzle)];

const FUNCTIONS: &[Function] = &[
    entry("min", &["a", "b"], |call| Ok(Value::Int(call.int()?.min(call.int()?)))),
    entry("max", &["a", "b"], |call| Ok(Value::Int(call.int()?.max(call.int()?)))),
    entry("ceil_div", &["a", "b"], |call| {
        Ok(Value::Int(layout::ceil_div(call.int()?, call.positive()?)))
    }),
    entry("round_up", &["a", "b"], |call| round_up(call.int()?, call.positive()?).map(Value::Int)),
    entry("ceil_log2", &["a"], |call| {
        Ok(Value::Int((i64::BITS - (call.positive()? - 1).leading_zeros()).into()))
    }),
    entry("argmax", &["tuple"], |call| {
        let numbers = call.value().ints()?;
        let first_greatest = numbers.iter().position(|number| Some(number) == numbers.iter().max());
        Ok(Value::Int(first_greatest.unwrap_or(0) as i64))
    }),
    entry("compact_row_major", &["shape"], |call| {
        Ok((&Layout::row_major(&call.value().int_tuple()?)?.stride()).into())
    }),
    entry("crop", &["layout", "extent"], |call| {
        let (reading, extent) = (call.layout()?, call.value().ints()?);
        Ok(reading.map(|chain| chain.crop(&extent))?.into())
    }),
    entry("transpose", &["layout"], |call| match call.value().unwrapped() {
        Value::Class(class) => {
            Ok(Value::Class(Class { is_transposed: !class.is_transposed, ..class }))
        }
        other => {
            Ok(call.evaluator.layout(other, call.scope)?.map(layout::Chain::transpose)?.into())
        }
    }),
];

fn swizzle(call: &mut Call<'_, '_>) -> Result<Value, Error> {
    Ok(Value::Swizzle(Swizzle::new(call.int()?, call.int()?, call.int()?)?))
}

pub(super) fn round_up(number: i64, unit: i64) -> Result<i64, Error> {
    Ok(layout::ceil_div(number, unit).checked_mul(unit).ok_or(ErrorKind::Arithmetic(OVERFLOW))?)
}

pub(super) fn function(name: &str) -> Option<&'static Function> {
    FUNCTIONS.iter().find(|function| function.name == name)
}

pub(super) fn template(name: &str) -> Option<&'static Function> {
    TEMPLATES.iter().find(|template| template.name == name)
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().chain(TEMPLATES).map(|function| function.name)
}

impl Function {
    pub fn call(
        &self,
        evaluator: &mut Evaluator<'_>,
        arguments: Vec<(Option<&str>, Value)>,
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        if arguments.iter().any(|(keyword, _)| keyword.is_some()) {
            return Err(Error::arguments(self.name, "takes no keyword arguments"));
        }
        self.apply(evaluator, arguments.into_iter().map(|(_, value)| value).collect(), scope)
    }

    pub fn apply(
        &self,
        evaluator: &mut Evaluator<'_>,
        arguments: Vec<Value>,
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        if arguments.len() != self.parameters.len() {
            let problem =
                format!("takes {}, but was given {}", self.parameters.join(", "), arguments.len());
            return Err(Error::arguments(self.name, problem));
        }
        (self.body)(&mut Call { evaluator, scope, arguments: arguments.into_iter() })
    }
}

/// Gives each argument to its parameter, by keyword or else by position.
pub(super) fn by_keyword<const N: usize>(
    callee: &str,
    parameters: [&str; N],
    arguments: Vec<(Option<&str>, Value)>,
) -> Result<[Option<Value>; N], Error> {
    let mut values = [const { None }; N];
    for (position, (keyword, value)) in arguments.into_iter().enumerate() {
        let position = keyword
            .map_or(Some(position), |keyword| parameters.iter().position(|&name| name == keyword));
        match position.and_then(|position| values.get_mut(position)) {
            Some(slot @ None) => *slot = Some(value),
            _ => {
                return Err(Error::arguments(
                    callee,
                    format!("takes {}, each at most once", parameters.join(" and ")),
                ));
            }
        }
    }
    Ok(values)
}
