//! The functions, templates and constants that the notation has built in.

mod access;
mod algebra;
mod atoms;
mod construct;
mod dsl;
mod fragments;
mod integers;
mod members;
mod modes;
mod selectors;
mod threads;
mod tuples;

use std::collections::VecDeque;

pub(super) use access::{access, under, without_rule};
pub(super) use integers::round_up;
pub(super) use threads::operand;

use super::eval::{Evaluator, Scope};
use super::value::{Pointer, Value};
use super::{Error, Reading};
use crate::gpu::Space;
use crate::layout::{IntTuple, Layout, Swizzle, Tiler};

/// Values, each with its keyword if it has one.
pub(super) type Arguments<'a> = Vec<(Option<&'a str>, Value)>;

type Body = fn(&mut Call<'_, '_>) -> Result<Value, Error>;

pub(super) struct Function {
    /// Its name, then its other spellings.
    names: &'static [&'static str],
    /// `name?` is optional, `a|b` has two keywords, and a last `...` takes any number more.
    parameters: &'static [&'static str],
    /// Whether `Name<arguments>` is the same as `Name(arguments)`.
    pub is_type: bool,
    /// Whether it takes template arguments as well as the others, as in `size<0>(L)`.
    has_template: bool,
    body: Body,
}

const fn entry(
    names: &'static [&'static str],
    parameters: &'static [&'static str],
    body: Body,
) -> Function {
    Function { names, parameters, is_type: false, has_template: false, body }
}

const fn templated(
    names: &'static [&'static str],
    parameters: &'static [&'static str],
    body: Body,
) -> Function {
    Function { has_template: true, ..entry(names, parameters, body) }
}

const fn constructor(
    names: &'static [&'static str],
    parameters: &'static [&'static str],
    body: Body,
) -> Function {
    Function { is_type: true, ..entry(names, parameters, body) }
}

fn functions() -> impl Iterator<Item = &'static Function> {
    [
        integers::FUNCTIONS,
        construct::FUNCTIONS,
        modes::FUNCTIONS,
        algebra::FUNCTIONS,
        atoms::FUNCTIONS,
        threads::FUNCTIONS,
        access::FUNCTIONS,
        tuples::FUNCTIONS,
        fragments::FUNCTIONS,
        selectors::FUNCTIONS,
        dsl::FUNCTIONS,
        dsl::copy::FUNCTIONS,
        dsl::mma::FUNCTIONS,
        dsl::smem::FUNCTIONS,
    ]
    .into_iter()
    .flatten()
}

pub(super) fn function(name: &str) -> Option<&'static Function> {
    functions().find(|function| function.names.contains(&name))
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    functions().flat_map(|function| function.names).copied()
}

pub(super) fn constant(path: &str) -> Option<Value> {
    let mut parts = path.rsplit("::");
    let name = parts.next()?;
    // Template arguments of wgmma and tcgen05.
    if matches!(
        (parts.next(), name),
        (Some("Major"), "K" | "MN")
            | (Some("ScaleIn"), "One" | "Neg")
            | (Some("Saturate"), "True" | "False")
    ) {
        return Some(Value::Word(name.to_owned().into()));
    }
    if let Some(value) =
        access::named(path).or_else(|| atoms::word(path)).or_else(|| dsl::word(path))
    {
        return Some(value);
    }
    Some(match name {
        "_" | "X" | "None" | "Underscore" => Value::Underscore,
        "true" | "True" | "true_type" => Value::Int(1),
        "false" | "False" | "false_type" => Value::Int(0),
        "LayoutLeft" | "GenColMajor" => Value::Word("LayoutLeft".into()),
        "LayoutRight" | "GenRowMajor" => Value::Word("LayoutRight".into()),
        "DescriptorIterator" => Value::Pointer(Pointer::default()),
        "smem_ptr_flag" => Value::Pointer(Pointer { bits: Some(1), ..Pointer::default() }),
        _ if name == "generic" || Space::named(name).is_some() => {
            Value::Word(name.to_owned().into())
        }
        _ => {
            // pycute prints a swizzle as `SW_2_3_3`.
            let numbers = name.strip_prefix("SW_")?.split('_').map(|number| number.parse().ok());
            let [bits, base, shift] = numbers.collect::<Option<Vec<_>>>()?.try_into().ok()?;
            Value::Swizzle { swizzle: Swizzle::new(bits, base, shift).ok()?, is_dsl: false }
        }
    })
}

impl Function {
    pub fn call(
        &self,
        evaluator: &mut Evaluator<'_>,
        template: Vec<Value>,
        arguments: Arguments<'_>,
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        let name = self.names[0];
        if !template.is_empty() && !self.has_template {
            return Err(Error::arguments(name, "takes no template arguments"));
        }
        let arguments = by_keyword(name, self.parameters, arguments)?.into();
        (self.body)(&mut Call { name, evaluator, scope, template, arguments })
    }
}

/// Gives each argument to its parameter, by keyword or else by position.
pub(super) fn by_keyword(
    callee: &str,
    parameters: &[&str],
    arguments: Arguments<'_>,
) -> Result<Vec<Option<Value>>, Error> {
    let named = parameters.strip_suffix(&["..."]).unwrap_or(parameters);
    let misuse = |problem: String| {
        let shown = |parameter: &&str| {
            parameter.split('|').next().unwrap_or_default().trim_end_matches('?').to_owned()
        };
        Error::arguments(
            callee,
            format!(
                "takes ({}), but {problem}",
                parameters.iter().map(shown).collect::<Vec<_>>().join(", ")
            ),
        )
    };
    let (mut values, count) = (vec![None; named.len()], arguments.len());
    for (position, (keyword, value)) in arguments.into_iter().enumerate() {
        let is_named = |parameter: &&str| {
            parameter.trim_end_matches('?').split('|').any(|name| Some(name) == keyword)
        };
        let position = match keyword {
            Some(keyword) => named
                .iter()
                .position(is_named)
                .ok_or_else(|| misuse(format!("was given `{keyword}`")))?,
            None => position,
        };
        match values.get_mut(position) {
            Some(slot @ None) => *slot = Some(value),
            Some(_) => return Err(misuse("was given one of them twice".into())),
            None if named.len() < parameters.len() => values.push(Some(value)),
            None => return Err(misuse(format!("was given {count} arguments"))),
        }
    }
    match named.iter().zip(&values).find(|(name, value)| value.is_none() && !name.ends_with('?')) {
        Some(_) => Err(misuse(format!("was given {count}"))),
        None => Ok(values),
    }
}

/// A call in progress. Its arguments are taken in order.
struct Call<'a, 'b> {
    name: &'static str,
    evaluator: &'a mut Evaluator<'b>,
    scope: &'a Scope<'a>,
    template: Vec<Value>,
    arguments: VecDeque<Option<Value>>,
}

impl Call<'_, '_> {
    fn misuse(&self, problem: impl Into<String>) -> Error {
        Error::arguments(self.name, problem)
    }

    /// Python passes `None` for an argument that is left out.
    fn optional(&mut self) -> Option<Value> {
        self.arguments.pop_front().flatten().filter(|value| !matches!(value, Value::Underscore))
    }

    fn value(&mut self) -> Value {
        self.arguments.pop_front().flatten().expect("a required parameter has an argument")
    }

    fn rest(&mut self) -> Vec<Value> {
        self.arguments.drain(..).flatten().collect()
    }

    /// The integers in `<…>`, or else in the remaining arguments, where Python puts them.
    fn indices(&mut self) -> Result<Vec<i64>, Error> {
        let (template, rest) = (std::mem::take(&mut self.template), self.rest());
        if !template.is_empty() && !rest.is_empty() {
            return Err(self.misuse("was given its numbers twice"));
        }
        Ok(Value::Tuple(template.into_iter().chain(rest).collect()).int_tuple()?.leaves())
    }

    fn int(&mut self) -> Result<i64, Error> {
        self.value().int()
    }

    fn shape(&mut self) -> Result<IntTuple, Error> {
        let value = self.value();
        self.evaluator.shape(&value)
    }

    fn reading(&mut self) -> Result<Reading, Error> {
        let value = self.value();
        self.evaluator.cute(value, self.scope)
    }

    fn plain(&mut self) -> Result<Layout, Error> {
        let value = self.value();
        self.evaluator.plain(value, self.name, self.scope)
    }

    fn tiler(&mut self) -> Result<Tiler, Error> {
        let value = self.value();
        self.evaluator.tiler(value, self.scope)
    }
}
