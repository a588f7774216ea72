//! The value of an expression.

use std::fmt;

use serde::Serialize;

use super::idle::Idle;
use super::subject::Unused;
use crate::notation::Value;
use crate::{Error, Message, Reader, Setting};

/// The value of an expression in CuTe's layout algebra.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evaluated {
    /// The value.
    pub value: Value,
    /// The steps of each divide and product, if they were asked for.
    pub steps: Vec<String>,
    /// What the caller should know about how the text was read.
    #[serde(skip)]
    pub notes: Vec<Message>,
}

/// Evaluates `text`. Where CuTe would return a wrong layout, this returns an error.
pub fn eval(text: &str, reader: &Reader, explain: bool) -> Result<Evaluated, Error> {
    let mut context = reader.context()?;
    let value = context.value(text)?;
    let steps = if explain { context.steps().into() } else { Vec::new() };
    let (unused, mut notes) = (Unused::of(reader, context.consulted()), context.into_notes()?);
    notes.extend(Idle::default().unused(unused, false, false).note("this value"));
    let idle = Idle::default().when(explain && steps.is_empty(), Setting::Explain);
    notes.extend(idle.note("an expression with no divide or product"));
    Ok(Evaluated { value, steps, notes })
}

impl fmt::Display for Evaluated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.steps.iter().try_for_each(|step| writeln!(f, "{step}"))?;
        write!(f, "{}", self.value)
    }
}
