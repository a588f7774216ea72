//! Operators on values.

use super::eval::{Evaluator, Scope};
use super::parse::syntax::{Expr, Form, Operator};
use super::value::Value;
use super::{Error, ErrorKind};

impl Evaluator<'_> {
    /// `first operator operand operator operand …`, from left to right.
    pub fn arithmetic(
        &mut self,
        first: &Expr,
        rest: &[(Operator, Expr)],
        scope: &Scope<'_>,
    ) -> Result<Value, Error> {
        let mut result = self.operand(first, scope)?;
        for (operator, operand) in rest {
            result = match (operator, &result) {
                (Operator::And | Operator::AndValue, Value::Int(0)) => result,
                (Operator::Or, &Value::Int(left)) if left != 0 => Value::Int(1),
                (Operator::OrValue, &Value::Int(left)) if left != 0 => result,
                _ => apply(*operator, result, self.operand(operand, scope)?)?.bounded()?,
            };
        }
        Ok(result)
    }

    /// Here `(x)` is x, and only `(x,)` is a tuple.
    pub fn operand(&mut self, expr: &Expr, scope: &Scope<'_>) -> Result<Value, Error> {
        let value = self.eval(expr, scope)?;
        Ok(match (&expr.form, value.clone().unwrapped()) {
            (Form::Group(_), number @ Value::Int(_)) => number,
            _ => value,
        })
    }
}

fn apply(operator: Operator, left: Value, right: Value) -> Result<Value, Error> {
    Ok(match (operator, left, right) {
        (_, Value::Int(a), Value::Int(b)) => {
            Value::Int(operator.apply(a, b).map_err(ErrorKind::Arithmetic)?)
        }
        // Python's tuples.
        (Operator::Add, Value::Tuple(a), Value::Tuple(b)) => Value::Tuple([a, b].concat()),
        (Operator::Multiply, Value::Tuple(items), Value::Int(count @ 0..=64)) => {
            Value::Tuple(vec![items; count as usize].concat())
        }
        (Operator::Equal | Operator::NotEqual, a, Value::Word(b)) => {
            Value::Int(((a.to_string() == b) == (operator == Operator::Equal)).into())
        }
        (_, Value::Int(_), other) | (_, other, _) => return Err(other.is_not("an integer")),
    })
}
