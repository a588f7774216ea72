//! Operators on values.

use super::{Evaluator, Scope, Value, basis};
use crate::notation::formula::Node;
use crate::notation::syntax::{Conversion, Expr, Form, IntType, Integer, Operator, Prefix};
use crate::notation::{Dtype, Error, ErrorKind, Language};

impl Evaluator<'_> {
    /// `first operator operand operator operand …`, from left to right.
    pub(super) fn arithmetic(
        &mut self,
        first: &Expr,
        rest: &[(Operator, Expr)],
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        let mut result = self.operand(first, scope)?;
        let is_cpp = self.language(scope) == Some(Language::Cpp);
        for (operator, operand) in rest {
            let truth =
                || result.integer().or(result.truth().ok().map(|holds| i64::from(holds).into()));
            result = match (operator, truth().and_then(|left| operator.short_cut(left))) {
                (Operator::AndValue | Operator::OrValue, Some(_)) => result,
                (_, Some(decided)) => decided.into(),
                (Operator::AndValue | Operator::OrValue, _) if truth().is_some() => {
                    self.operand(operand, scope)?
                }
                // C++ adds tuples place by place, where Python joins them.
                (Operator::Add, _) if matches!(result, Value::Tuple(_)) && is_cpp => basis::apply(
                    *operator,
                    result.untyped()?,
                    self.operand(operand, scope)?.untyped()?,
                )?,
                _ => apply(*operator, result, self.operand(operand, scope)?)?.bounded()?,
            };
        }
        Ok(result)
    }

    /// Here `(x)` is x, and only `(x,)` is a tuple.
    pub fn operand(&mut self, expr: &Expr, scope: &Scope<'_>) -> Result<Value, Error> {
        if let Form::Group { item, is_tuple: true } = &expr.form {
            let value = self.operand(item, scope)?;
            return Ok(if value.formula().is_ok() { value } else { Value::Tuple(vec![value]) });
        }
        self.typed(expr, scope)
    }

    pub(super) fn prefixed(
        &mut self,
        prefix: Prefix,
        operand: &Expr,
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        let value = self.operand(operand, scope)?;
        let number = match value.integer() {
            _ if matches!(value, Value::Formula(_)) => {
                return Ok(Node::Prefixed(prefix, [value.formula()?]).into());
            }
            Some(number) => number,
            None if prefix == Prefix::Minus && value.is_basis() => {
                return basis::apply(Operator::Multiply, Value::Int(-1), value);
            }
            None if prefix == Prefix::Not => i64::from(value.truth()?).into(),
            None => value.int()?.into(),
        };
        Ok(prefix.apply(number).map_err(ErrorKind::Arithmetic)?.into())
    }

    pub(super) fn conditional(
        &mut self,
        [condition, yes, no]: &[Expr; 3],
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        let decider = self.operand(condition, scope)?;
        if let Value::Formula(condition) = decider {
            let [yes, no] = [yes, no].map(|arm| self.operand(arm, scope)?.formula());
            return Ok(Node::Conditional([condition, yes?, no?]).into());
        }
        let holds = decider.truth().map_err(|error| error.at(scope.source, condition.span))?;
        let [taken, other] = if holds { [yes, no] } else { [no, yes] };
        let value = self.typed(taken, scope)?;
        // In C++ the arm that is not taken can still make the result unsigned.
        let Value::Typed(number) = value else { return Ok(value) };
        let of = number.common(self.type_of(other, scope));
        Ok(Integer::fitted(number.converted(of), of).map_err(ErrorKind::Arithmetic)?.into())
    }

    /// The C++ type of an integer expression, as far as that shows without running it.
    fn type_of(&mut self, expr: &Expr, scope: &Scope<'_>) -> Option<IntType> {
        let named = |this: &mut Self, name: &Expr| match this.if_bound(name, scope)? {
            Value::Type(dtype) => Conversion::to(&dtype).map(Conversion::promoted),
            other => other.integer()?.of,
        };
        match &expr.form {
            Form::Int(number) => number.of,
            Form::Prefixed(Prefix::Not, _) => Some(IntType::Int),
            Form::Group { item, .. } | Form::Prefixed(_, item) => self.type_of(item, scope),
            Form::Conditional(parts) => {
                self.type_of(&parts[1], scope).max(self.type_of(&parts[2], scope))
            }
            Form::Arithmetic(first, rest) => {
                let first = self.type_of(first, scope);
                rest.iter().fold(first, |left, (operator, right)| {
                    operator.result_type(left, left.max(self.type_of(right, scope)))
                })
            }
            Form::Cast(parts) => named(self, &parts[0]),
            Form::Construct(callee, _) | Form::Call(callee, _) => match &callee.form {
                Form::Name(name) if name.path == "sizeof" => Some(IntType::UnsignedLong),
                Form::Name(name) if name.path == "static_cast" => {
                    named(self, name.template.as_ref()?.first()?)
                }
                _ => named(self, callee),
            },
            _ => named(self, expr),
        }
    }
}

fn apply(operator: Operator, left: Value, right: Value) -> Result<Value, Error> {
    if let (Some(a), Some(b)) = (left.integer(), right.integer()) {
        return Ok(operator.apply(a, b).map_err(ErrorKind::Arithmetic)?.into());
    } else if matches!(left, Value::Formula(_)) || matches!(right, Value::Formula(_)) {
        return Ok(Node::Binary(operator, [left.formula()?, right.formula()?]).into());
    } else if left.is_basis() || right.is_basis() {
        return basis::apply(operator, left.untyped()?, right.untyped()?);
    }
    Ok(match (operator, left.untyped()?, right.untyped()?) {
        (Operator::Add, Value::Pointer(pointer), Value::Int(elements)) => {
            Value::Pointer(pointer.advanced(elements)?)
        }
        (Operator::Subtract, Value::Pointer(pointer), Value::Int(elements)) => {
            Value::Pointer(pointer.advanced(elements.saturating_neg())?)
        }
        // Python's tuples.
        (Operator::Add, Value::Tuple(a), Value::Tuple(b)) => Value::Tuple([a, b].concat()),
        (Operator::Multiply, Value::Tuple(items), Value::Int(count @ 0..=64))
        | (Operator::Multiply, Value::Int(count @ 0..=64), Value::Tuple(items)) => {
            Value::Tuple(vec![items; count as usize].concat())
        }
        (Operator::Equal | Operator::NotEqual, a, b) => {
            Value::Int((a.is_same(&b)? == (operator == Operator::Equal)).into())
        }
        (Operator::In | Operator::NotIn, item, Value::Tuple(items)) => {
            let found =
                items.iter().map(|it| item.is_same(it)).find(|is_same| *is_same != Ok(false));
            Value::Int((found.transpose()?.is_some() == (operator == Operator::In)).into())
        }
        (_, Value::Int(_), other) | (_, other, _) => return Err(other.is_not("an integer")),
    })
}

impl Value {
    /// Whether it counts as true in a condition.
    pub(in crate::notation) fn truth(&self) -> Result<bool, Error> {
        match (self, self.integer()) {
            (_, Some(number)) => Ok(number.bits != 0),
            (Value::Underscore, _) => Ok(false),
            (Value::Tuple(items), _) => Ok(!items.is_empty()),
            (other, _) => Ok(other.clone().int()? != 0),
        }
    }

    /// What a C++ variable of this type holds when it is given this value.
    pub(in crate::notation) fn stored_as(self, dtype: &Dtype) -> Result<Value, Error> {
        let Some(conversion) = Conversion::to(dtype) else {
            return Err(Error::expected("an integer", format!("a number of the type {dtype}")));
        };
        Ok(match self.integer() {
            Some(number) => conversion.apply(number).into(),
            None => Node::Converted(conversion, [self.formula()?]).into(),
        })
    }

    /// Python's `==`, and C++'s `is_same_v`. What is not sure is an error.
    pub(in crate::notation) fn is_same(&self, other: &Value) -> Result<bool, Error> {
        let unsure = || {
            Error::options(format!(
                "cannot tell whether `{:.60}` and `{:.60}` are the same; write the answer in place of the test",
                self.to_string(),
                other.to_string()
            ))
        };
        match (self, other) {
            (Value::Type(a), Value::Type(b)) => same_type(a, b).ok_or_else(unsure),
            (Value::Tuple(a), Value::Tuple(b)) if a.len() == b.len() => a
                .iter()
                .zip(b)
                .map(|(a, b)| a.is_same(b))
                .find(|is_same| *is_same != Ok(true))
                .unwrap_or(Ok(true)),
            // Two atoms can differ in nothing that tilescope keeps of them, and an enumerator has a number.
            (Value::Threads(a), Value::Threads(b)) if a == b => Err(unsure()),
            (
                Value::Block(_) | Value::Formula(_) | Value::Pointer(_) | Value::Unknown { .. },
                _,
            )
            | (
                _,
                Value::Block(_) | Value::Formula(_) | Value::Pointer(_) | Value::Unknown { .. },
            ) if !matches!((self, other), (Value::Underscore, _) | (_, Value::Underscore)) => {
                Err(unsure())
            }
            (Value::Int(_), Value::Word(word)) | (Value::Word(word), Value::Int(_))
                if matches!(&**word, "K" | "MN") =>
            {
                Err(unsure())
            }
            _ => Ok(self.to_string() == other.to_string()),
        }
    }
}

/// One format has several names, and in C++ some of those, such as `half` and `half_t`, are distinct types.
fn same_type(a: &Dtype, b: &Dtype) -> Option<bool> {
    let (names, format) = ([a, b].map(Dtype::to_string), a.format());
    let is_plain = |name: &String| {
        Some(name) == format.as_ref()
            || name.starts_with(char::is_uppercase)
            || name.len() <= 3 && name != "int"
    };
    match format.as_ref().zip(b.format()) {
        _ if names[0] == names[1] || a.bits() != b.bits() => Some(a.bits() == b.bits()),
        Some((own, other)) if *own != other => Some(false),
        Some(_)
            if names.iter().any(is_plain) || a.is_integer() && (16..=32).contains(&a.bits()) =>
        {
            Some(true)
        }
        _ => None,
    }
}
