//! The value of an expression.

use std::fmt;

use serde::Serialize;

use super::Settings;
use super::idle::Idle;
use crate::{Error, Message, Setting};

/// The value of an expression in CuTe's layout algebra.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evaluated {
    /// The value.
    #[serde(serialize_with = "super::json::text")]
    pub value: String,
    /// The steps of each divide and product, if they were asked for.
    pub steps: Vec<String>,
    /// What the caller should know about how the text was read.
    #[serde(skip)]
    pub notes: Vec<Message>,
}

/// Evaluates `text`. Where CuTe would return a wrong layout, this returns an error.
pub fn eval(text: &str, settings: &Settings, explain: bool) -> Result<Evaluated, Error> {
    let (evaluation, unused) = settings.evaluate(text)?;
    let steps = if explain { evaluation.steps } else { Vec::new() };
    let mut notes = evaluation.notes;
    notes.extend(Idle::default().unused(unused, false, false).note("this value"));
    let idle = Idle::default().when(explain && steps.is_empty(), Setting::Explain);
    notes.extend(idle.note("an expression with no divide or product"));
    Ok(Evaluated { value: evaluation.value, steps, notes })
}

impl fmt::Display for Evaluated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.steps.iter().try_for_each(|step| writeln!(f, "{step}"))?;
        write!(f, "{}", self.value)
    }
}
