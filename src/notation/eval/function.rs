//! How a builtin is declared and called. The builtins themselves come in as a [`Library`].

use std::collections::VecDeque;

use super::{Evaluator, Reading, Scope, Value};
use crate::layout::{IntTuple, Layout, Tiler};
use crate::notation::Error;
use crate::notation::syntax::{Argument, Expr};
use crate::thread::Access;

/// Values, each with its keyword if it has one.
pub(in crate::notation) type Arguments<'a> = Vec<(Option<&'a str>, Value)>;

pub(in crate::notation) type Body = fn(&mut Call<'_, '_>) -> Result<Value, Error>;

/// A body that evaluates its own template arguments and arguments, as far as it needs them.
type LazyBody = fn(&mut Evaluator<'_>, &[Expr], &[Argument], &Scope<'_>) -> Result<Value, Error>;

/// All that the notation has built in.
pub(in crate::notation) struct Library {
    pub functions: &'static [&'static [Function]],
    /// The constant of this name, given whether a definition asks.
    pub constant: fn(&str, bool) -> Option<Result<Value, Error>>,
    /// A member that is no function, such as an MMA's `.A`.
    pub member: fn(&mut Evaluator<'_>, &Value, &str) -> Option<Result<Value, Error>>,
    /// Runs a body. Basis strides and run-time strides are dealt with here, for all functions.
    pub run: fn(&mut Call<'_, '_>, Body) -> Result<Value, Error>,
    /// `ldmatrix(ACCESS)`
    pub under: fn(&Access, Value) -> Result<Value, Error>,
}

impl Library {
    pub fn function(&self, name: &str) -> Option<&'static Function> {
        self.functions.iter().copied().flatten().find(|function| function.names.contains(&name))
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.functions.iter().copied().flatten().flat_map(|function| function.names).copied()
    }
}

#[derive(Clone, Copy)]
enum Kind {
    Plain(Body),
    /// It takes template arguments as well as the others, as in `size<0>(L)`.
    Templated(Body),
    /// `Name<arguments>` is the same as `Name(arguments)`.
    Type(Body),
    Lazy(LazyBody),
}

pub(in crate::notation) struct Function {
    /// Its name, then its other spellings.
    names: &'static [&'static str],
    /// `name?` is optional, `a|b` has two keywords, and a last `...` takes any number more.
    parameters: &'static [&'static str],
    kind: Kind,
    keeps_types: bool,
}

type Words = &'static [&'static str];

pub(in crate::notation) const fn entry(names: Words, parameters: Words, body: Body) -> Function {
    Function { names, parameters, kind: Kind::Plain(body), keeps_types: false }
}

pub(in crate::notation) const fn templated(
    names: Words,
    parameters: Words,
    body: Body,
) -> Function {
    Function { kind: Kind::Templated(body), ..entry(names, parameters, body) }
}

pub(in crate::notation) const fn constructor(
    names: Words,
    parameters: Words,
    body: Body,
) -> Function {
    Function { kind: Kind::Type(body), ..entry(names, parameters, body) }
}

pub(in crate::notation) const fn lazy(names: Words, body: LazyBody) -> Function {
    Function { names, parameters: &[], kind: Kind::Lazy(body), keeps_types: false }
}

impl Function {
    /// The same, for a body that tells C++'s run-time integers from static ones.
    pub const fn typed(self) -> Self {
        Self { keeps_types: true, ..self }
    }

    pub fn parameters(&self) -> Words {
        self.parameters
    }

    pub fn is_method(&self) -> bool {
        matches!(self.kind, Kind::Plain(_) | Kind::Templated(_)) || self.names.contains(&"width")
    }

    pub(super) fn evaluate(
        &self,
        evaluator: &mut Evaluator<'_>,
        template: Option<&[Expr]>,
        arguments: Option<&[Argument]>,
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        if let Kind::Lazy(body) = self.kind {
            return body(
                evaluator,
                template.unwrap_or_default(),
                arguments.unwrap_or_default(),
                scope,
            );
        }
        let values = evaluator.each(template.unwrap_or_default(), scope)?;
        if matches!(self.kind, Kind::Type(_)) && template.is_some() {
            let value = self.call(
                evaluator,
                Vec::new(),
                values.into_iter().map(|value| (None, value)).collect(),
                scope,
            )?;
            return evaluator.apply(value, arguments, scope);
        }
        let arguments =
            evaluator.arguments(arguments.unwrap_or_default(), self.keeps_types, scope)?;
        self.call(evaluator, values, arguments, scope)
    }

    pub fn call(
        &self,
        evaluator: &mut Evaluator<'_>,
        template: Vec<Value>,
        arguments: Arguments<'_>,
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        let name = self.names[0];
        let body = match self.kind {
            Kind::Templated(body) => body,
            Kind::Plain(body) | Kind::Type(body) if template.is_empty() => body,
            _ => return Err(Error::arguments(name, "takes no template arguments")),
        };
        let arguments = by_keyword(name, self.parameters, arguments)?.into();
        let run = evaluator.library.run;
        run(&mut Call { name, evaluator, scope, template, arguments }, body)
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
pub(in crate::notation) struct Call<'a, 'b> {
    pub name: &'static str,
    pub evaluator: &'a mut Evaluator<'b>,
    pub scope: &'a Scope<'a>,
    pub template: Vec<Value>,
    pub arguments: VecDeque<Option<Value>>,
}

impl Call<'_, '_> {
    pub fn misuse(&self, problem: impl Into<String>) -> Error {
        Error::arguments(self.name, problem)
    }

    /// Python passes `None` for an argument that is left out.
    pub fn optional(&mut self) -> Option<Value> {
        self.arguments.pop_front().flatten().filter(|value| !matches!(value, Value::Underscore))
    }

    pub fn value(&mut self) -> Value {
        self.arguments.pop_front().flatten().expect("a required parameter has an argument")
    }

    pub fn rest(&mut self) -> Vec<Value> {
        self.arguments.drain(..).flatten().collect()
    }

    /// The integers in `<…>`, or else in the remaining arguments, where Python puts them.
    pub fn indices(&mut self) -> Result<Vec<i64>, Error> {
        let (template, rest) = (std::mem::take(&mut self.template), self.rest());
        if !template.is_empty() && !rest.is_empty() {
            return Err(self.misuse("was given its numbers twice"));
        }
        Ok(Value::Tuple(template.into_iter().chain(rest).collect()).int_tuple()?.leaves())
    }

    pub fn int(&mut self) -> Result<i64, Error> {
        self.value().int()
    }

    pub fn shape(&mut self) -> Result<IntTuple, Error> {
        let value = self.value();
        self.evaluator.shape(&value)
    }

    pub fn reading(&mut self) -> Result<Reading, Error> {
        let value = self.value();
        self.evaluator.cute(value, self.scope)
    }

    pub fn plain(&mut self) -> Result<Layout, Error> {
        let value = self.value();
        self.evaluator.plain(value, self.name, self.scope)
    }

    pub fn tiler(&mut self) -> Result<Tiler, Error> {
        let value = self.value();
        self.evaluator.tiler(value, self.scope)
    }
}
