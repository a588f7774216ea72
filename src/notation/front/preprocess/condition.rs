//! The condition of an `#if`, in which a macro may be unknown.

use super::{Macro, Preprocessor};
use crate::notation::Error;
use crate::notation::syntax::{Dialect, Expr, Form, IntType, Integer, Operator, Parser, Token};

/// A number, or else the macro that is lacking for one. With no macro, it cannot be evaluated.
pub(super) type Outcome = Result<Integer, Option<String>>;

impl Preprocessor<'_> {
    /// The outcome of `#if`, `#ifdef` or `#ifndef`, as `word` says, with these tokens after it.
    pub(super) fn condition(&mut self, word: &str, tokens: &[Token]) -> Result<Outcome, Error> {
        if self.open.last().is_none_or(|open| open.is_settled) {
            return Ok(Ok(0.into()));
        } else if word != "if" {
            let is_set = tokens.first().map_or(Err(None), |name| self.is_set(name));
            return Ok(is_set.map(|is_set| i64::from(is_set == (word == "ifdef")).into()));
        }
        let (mut replaced, mut rest) = (Vec::new(), tokens);
        while let [token, later @ ..] = rest {
            rest = later;
            if self.text(token) != "defined" {
                replaced.push(*token);
                continue;
            }
            let len = if later.first().is_some_and(|next| self.text(next) == "(") { 3 } else { 1 };
            let Some(operand) = rest.split_off(..len) else { return Ok(Err(None)) };
            match self.is_set(&operand[len / 2]) {
                Ok(is_set) => replaced.extend(self.written(if is_set { "1" } else { "0" })),
                Err(lacks) => replaced.extend(self.written(&lacks.unwrap_or("?".into()))),
            }
        }
        let (mut expanded, mut known) = (Vec::new(), Vec::new());
        self.expand(&replaced, &mut Vec::new(), &mut expanded)?;
        for token in expanded {
            let name = self.text(&token).to_owned();
            let value = match (self.macros.given.get(&name), self.macros.own.get(&name)) {
                (Some(Some(value)), _) => Some(format!("({value})")),
                (Some(None), _) | (_, Some(Macro::Unset)) => Some("0".into()),
                (_, Some(Macro::Doubtful(lacks))) => Some(lacks.clone().unwrap_or("?".into())),
                _ => (name == "__cplusplus").then(|| "201703".into()),
            };
            known.extend(value.map_or(vec![token], |value| self.written(&value)));
            self.macros.consulted.insert(name);
        }
        let mut parser = Parser::new(&self.unit.source, &known, Dialect::Cpp);
        parser.is_bound = &|_| true;
        Ok(parser.whole(Parser::expression).map_or(Err(None), |expr| evaluate(&expr)))
    }

    fn is_set(&mut self, name: &Token) -> Result<bool, Option<String>> {
        let name = self.text(name).to_owned();
        match (self.macros.is_set(&name), self.macros.own.get(&name)) {
            (Some(is_set), _) => Ok(is_set),
            (_, Some(Macro::Doubtful(lacks))) => Err(lacks.clone()),
            _ if name == "__cplusplus" => Ok(true),
            _ => Err(Some(name)),
        }
    }
}

/// The value of `expr`, whose known macros have been replaced.
fn evaluate(expr: &Expr) -> Outcome {
    // The preprocessor's integers are all 64 bits wide.
    let wide = |number: Integer| match number.of {
        Some(IntType::Unsigned | IntType::UnsignedLong) => {
            Integer { of: Some(IntType::UnsignedLong), ..number }
        }
        _ => Integer { of: Some(IntType::Long), ..number },
    };
    let number = match &expr.form {
        Form::Int(number) => Ok(*number),
        Form::Name(name) => match &name.path[..] {
            "true" | "false" => Ok(i64::from(name.path == "true").into()),
            other => Err(Some(other.into())),
        },
        Form::Group { item, .. } => evaluate(item),
        Form::Prefixed(prefix, operand) => prefix.apply(evaluate(operand)?).or(Err(None)),
        Form::Conditional(parts) => {
            evaluate(&parts[if evaluate(&parts[0])?.bits != 0 { 1 } else { 2 }])
        }
        Form::Arithmetic(first, rest) => {
            rest.iter().fold(evaluate(first), |left, (operator, right)| {
                combine(*operator, left, evaluate(right)).map(wide)
            })
        }
        _ => Err(None),
    };
    number.map(wide)
}

/// Either side of `&&` or `||` can decide it alone.
fn combine(operator: Operator, left: Outcome, right: Outcome) -> Outcome {
    let decided = [&left, &right].into_iter().flatten().find_map(|&side| operator.short_cut(side));
    decided.map_or_else(|| operator.apply(left?, right?).or(Err(None)), Ok)
}
