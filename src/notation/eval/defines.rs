//! The names that are set from outside a text, and whether it used them.

use std::collections::HashMap;

use super::{Evaluator, Value, Wanted};
use crate::Setting;
use crate::message::message;
use crate::notation::Error;
use crate::notation::catalogue::suffixes;
use crate::spelling::nearest;

#[derive(Clone)]
pub(super) enum Define {
    /// It has not been used yet.
    Text(String),
    Value(Result<Value, Error>),
}

#[derive(Clone)]
pub(super) struct Defines(pub HashMap<String, Define>);

impl Defines {
    pub fn new(given: &[(String, Option<String>)]) -> Self {
        Self(
            given
                .iter()
                .filter_map(|(name, text)| Some((name.clone(), Define::Text(text.clone()?))))
                .collect(),
        )
    }

    /// The one that serves `path`: its own, or one with fewer namespaces in front.
    pub fn serving<'p>(&self, path: &'p str) -> Option<&'p str> {
        suffixes(path).find(|name| self.0.contains_key(*name))
    }
}

impl Evaluator<'_> {
    pub fn is_defined(&self, name: &str) -> bool {
        self.defines.0.contains_key(name)
    }

    pub fn bind(&mut self, name: &str, value: Value) {
        self.defines.0.insert(name.into(), Define::Value(Ok(value)));
        self.forget_values();
    }

    /// The value of the define `name`. Its text may use the source files, and other defines.
    pub(super) fn defined(&mut self, name: &str) -> Option<Result<Value, Error>> {
        // While it is being evaluated, its own name means what it would without it.
        let value = match self.defines.0.remove(name)? {
            Define::Value(value) => value,
            Define::Text(text) => {
                let home = self.home;
                let value = self
                    .load(None, &text, None, self.files)
                    .and_then(|frame| self.result(frame, Wanted::Anything));
                self.home = home;
                value
                    .map(|choice| choice.value)
                    .map_err(|error| error.within(Setting::Define.to(name)))
            }
        };
        self.defines.0.insert(name.into(), Define::Value(value.clone()));
        Some(value)
    }

    /// Says which defines nothing has used.
    pub fn note_idle_defines(&mut self) {
        let is_idle = |name: &&str| {
            !self.macros.consulted.contains(*name)
                && !matches!(self.defines.0.get(*name), Some(Define::Value(_)))
        };
        for (setting, is_set) in [(Setting::Define, true), (Setting::Undefine, false)] {
            let given = self.settings.defines.iter().filter(|(_, text)| text.is_some() == is_set);
            let mut idle: Vec<_> = given.map(|(name, _)| name.as_str()).filter(is_idle).collect();
            idle.sort_unstable();
            idle.dedup();
            let [first, others @ ..] = &idle[..] else { continue };
            let known = self.all_names().into_iter().filter(|name| name != first);
            let advice = nearest(first, known)
                .map(|name| format!("; did you mean {name}?"))
                .unwrap_or_default();
            let others = match others {
                [] => String::new(),
                [_, _, _, _, _, ..] => format!(", nor {} other names", others.len()),
                _ => format!(", nor `{}`", others.join("`, `")),
            };
            self.notes.push(message!(
                setting,
                " changes nothing, since the answer never uses `{first}`{others}{advice}"
            ));
        }
    }
}
