//! Expressions to values.

use std::collections::HashMap;

use super::catalogue::{Catalogue, suffixes};
use super::functions;
use super::source::Source;
use super::syntax::{Argument, Expr, Form, Operator};
use super::value::{Reading, Value};
use super::{Error, ErrorKind, MAX_DEPTH};
use crate::layout::{Chain, Layout, Stage};
use crate::spelling::nearest;

/// Definitions can call each other exponentially often, so the work needs a limit too.
const MAX_WORK: usize = 1 << 22;

/// An extent and a stride for a class. Whichever is absent takes its default.
#[derive(Clone, Debug, Default)]
pub(super) struct Dimensions {
    pub extent: Option<Vec<i64>>,
    pub stride: Option<Vec<i64>>,
}

/// The names in force in one text or one definition.
pub(super) struct Scope<'a> {
    pub source: &'a Source,
    pub names: HashMap<String, Value>,
    /// For a class that is used as a layout without being given any.
    pub dimensions: Dimensions,
}

pub(super) struct Evaluator<'a> {
    pub catalogue: &'a Catalogue,
    /// Whether a class has taken the extent given with the text, and the stride.
    pub used: [bool; 2],
    pub definition_depth: usize,
    expression_depth: usize,
    work: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(catalogue: &'a Catalogue) -> Self {
        Self { catalogue, used: [false; 2], definition_depth: 0, expression_depth: 0, work: 0 }
    }

    pub fn eval(&mut self, expr: &Expr, scope: &Scope<'_>) -> Result<Value, Error> {
        self.eval_as(expr, scope, |_, value| Ok(value))
    }

    /// Evaluates and converts, so that a value of the wrong kind is blamed on `expr`.
    pub fn eval_as<T>(
        &mut self,
        expr: &Expr,
        scope: &Scope<'_>,
        convert: impl FnOnce(&mut Self, Value) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let value = self.metered(&expr.form, scope);
        value
            .and_then(|value| convert(self, value))
            .map_err(|error| error.at(scope.source, expr.span))
    }

    pub fn int(&mut self, expr: &Expr, scope: &Scope<'_>) -> Result<i64, Error> {
        self.eval_as(expr, scope, |_, value| value.int())
    }

    fn metered(&mut self, form: &Form, scope: &Scope<'_>) -> Result<Value, Error> {
        if self.expression_depth == 4 * MAX_DEPTH {
            return Err(ErrorKind::Limit(
                "expressions and definitions together nest deeper than the limit of 256",
            )
            .into());
        }
        self.expression_depth += 1;
        let value = self.form(form, scope);
        self.expression_depth -= 1;
        let value = value?.bounded()?;
        self.spend(value.parts(0).unwrap_or(0))?;
        Ok(value)
    }

    pub fn spend(&mut self, work: usize) -> Result<(), Error> {
        self.work += work;
        if self.work > MAX_WORK {
            return Err(
                ErrorKind::Limit("evaluation takes more than the limit of 2^22 steps").into()
            );
        }
        Ok(())
    }

    fn form(&mut self, form: &Form, scope: &Scope<'_>) -> Result<Value, Error> {
        match form {
            Form::Int(number) => Ok(Value::Int(*number)),
            Form::Name(path, arguments) => self.name(path, arguments.as_deref(), scope),
            Form::Tuple(items) => self.each(items, scope).map(Value::Tuple),
            Form::Call(callee, arguments) => self.call(callee, arguments, scope),
            Form::Index(parts) => self.index(&parts[0], &parts[1], scope),
            Form::Prefixed(prefix, operand) => Ok(Value::Int(
                prefix.apply(self.int(operand, scope)?).map_err(ErrorKind::Arithmetic)?,
            )),
            Form::Arithmetic(first, rest) => self.arithmetic(first, rest, scope).map(Value::Int),
            Form::Conditional(parts) => {
                let branch = if self.int(&parts[0], scope)? != 0 { 1 } else { 2 };
                self.eval(&parts[branch], scope)
            }
            Form::Strided(parts) => self.strided(&parts[0], &parts[1], scope),
            Form::Chain(stages) => self.chain(stages, scope),
        }
    }

    fn each(&mut self, items: &[Expr], scope: &Scope<'_>) -> Result<Vec<Value>, Error> {
        items.iter().map(|item| self.eval(item, scope)).collect()
    }

    fn name(
        &mut self,
        path: &str,
        arguments: Option<&[Expr]>,
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        if let (Some(value), None) = (scope.names.get(path), arguments) {
            return Ok(value.clone());
        }
        let arguments = self.each(arguments.unwrap_or_default(), scope)?;
        let entries = self.catalogue.named(path, scope.source.is_built_in);
        if !entries.is_empty() {
            return self.instantiate(&entries, arguments, scope);
        }
        match suffixes(path).find_map(functions::template) {
            Some(template) => template.apply(self, arguments, scope),
            None => Err(self.unknown(path, scope)),
        }
    }

    fn unknown(&self, path: &str, scope: &Scope<'_>) -> Error {
        let name = suffixes(path).last().unwrap_or(path);
        let mut variables: Vec<_> = scope.names.keys().map(String::as_str).collect();
        variables.sort_unstable();
        let entries = || self.catalogue.entries();
        let known = variables.into_iter().chain(entries().map(|entry| entry.name()));
        let advice =
            match nearest(name, known.chain(functions::names().map(|name| -> &str { name }))) {
                Some(near) if near == name => format!("it is a function: write {name}(…)"),
                Some(near) => {
                    let entry = entries().find(|entry| entry.name() == near);
                    format!("did you mean {}?", entry.map_or(near, |entry| entry.signature()))
                }
                None => "`tilescope list` shows the named layouts".into(),
            };
        ErrorKind::UnknownName { name: format!("{path:.80}"), advice }.into()
    }

    fn call(
        &mut self,
        callee: &Expr,
        arguments: &[Argument],
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        let mut values = Vec::new();
        for Argument { keyword, value } in arguments {
            values.push((keyword.as_deref(), self.eval(value, scope)?));
        }
        if let Form::Name(path, None) = &callee.form
            && let Some(function) = suffixes(path).find_map(functions::function)
        {
            return function.call(self, values, scope);
        }
        match self.eval(callee, scope)? {
            Value::Class(class) => {
                let [extent, stride] =
                    functions::by_keyword(&class.definition.name, ["extent", "stride"], values)?;
                let (extent, stride) =
                    (extent.map(Value::ints).transpose()?, stride.map(Value::ints).transpose()?);
                Ok(self.complete(class, Dimensions { extent, stride }, scope)?.into())
            }
            other => {
                Err(other.is_not("a function or a layout class").at(scope.source, callee.span))
            }
        }
    }

    fn index(&mut self, tuple: &Expr, index: &Expr, scope: &Scope<'_>) -> Result<Value, Error> {
        let mut items = match self.eval(tuple, scope)? {
            Value::Tuple(items) => items,
            other => return Err(other.is_not("a tuple")),
        };
        self.eval_as(index, scope, |_, index| match usize::try_from(index.clone().int()?) {
            Ok(index) if index < items.len() => Ok(items.swap_remove(index)),
            _ => Err(index.is_not(&format!("an index below {}", items.len()))),
        })
    }

    fn arithmetic(
        &mut self,
        first: &Expr,
        rest: &[(Operator, Expr)],
        scope: &Scope<'_>,
    ) -> Result<i64, Error> {
        let mut result = self.int(first, scope)?;
        for (operator, operand) in rest {
            result = match operator {
                Operator::And if result == 0 => 0,
                Operator::Or if result != 0 => 1,
                _ => operator
                    .apply(result, self.int(operand, scope)?)
                    .map_err(ErrorKind::Arithmetic)?,
            };
        }
        Ok(result)
    }

    fn strided(&mut self, shape: &Expr, stride: &Expr, scope: &Scope<'_>) -> Result<Value, Error> {
        let shape = self.eval_as(shape, scope, |_, value| value.int_tuple())?;
        let stride = self.eval_as(stride, scope, |_, value| value.int_tuple())?;
        Ok(Layout::new(shape, stride)?.into())
    }

    fn chain(&mut self, stages: &[Expr], scope: &Scope<'_>) -> Result<Value, Error> {
        let Some((inner, outer)) = stages.split_last() else {
            unreachable!("a chain has two stages or more")
        };
        let mut reading = self.eval_as(inner, scope, |this, value| this.layout(value, scope))?;
        for stage in outer.iter().rev() {
            reading =
                self.eval_as(stage, scope, |this, value| match value.clone().unwrapped() {
                    Value::Int(constant) => {
                        reading.map(|chain| chain.then(Stage::Offset(constant)))
                    }
                    Value::Swizzle(swizzle) => {
                        reading.map(|chain| chain.then(Stage::Swizzle(swizzle)))
                    }
                    _ => {
                        let outer = this.layout(value, scope)?;
                        let element_bits = outer.element_bits.or(reading.element_bits);
                        Ok(Reading {
                            element_bits,
                            ..reading.map(|chain| chain.into_indices_of(&outer.chain))?
                        })
                    }
                })?;
        }
        Ok(reading.into())
    }

    /// `value` as a layout: a shape is compact, and a class takes the scope's dimensions.
    pub fn layout(&mut self, value: Value, scope: &Scope<'_>) -> Result<Reading, Error> {
        if let Ok(shape) = value.int_tuple() {
            return Ok(Chain::from(Layout::compact(&shape)?).into());
        }
        match value.unwrapped() {
            Value::Layout(reading) => Ok(*reading),
            Value::Class(class) => self.complete(class, Dimensions::default(), scope),
            other => Err(other.is_not("a layout")),
        }
    }
}
