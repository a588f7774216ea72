//! The names that are bound from outside a text, and whether it used them.

use std::cell::Cell;
use std::collections::HashMap;

use super::catalogue::suffixes;
use super::value::Value;

#[derive(Default)]
pub(super) struct Defines(HashMap<String, (Value, Cell<bool>)>);

impl Defines {
    pub fn insert(&mut self, name: String, value: Value) {
        self.0.insert(name, (value, Cell::new(false)));
    }

    /// Whether one is exactly `name`.
    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// The value for `path`, or for the same with fewer namespaces in front.
    pub fn peek(&self, path: &str) -> Option<&Value> {
        suffixes(path).find_map(|name| self.0.get(name)).map(|(value, _)| value)
    }

    /// The same, which then counts as used.
    pub fn take(&self, path: &str) -> Option<&Value> {
        let (value, is_used) = suffixes(path).find_map(|name| self.0.get(name))?;
        is_used.set(true);
        Some(value)
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    /// In alphabetical order.
    pub fn unused(&self) -> Vec<&str> {
        let unused = self.0.iter().filter(|(_, (_, is_used))| !is_used.get());
        let mut names: Vec<_> = unused.map(|(name, _)| name.as_str()).collect();
        names.sort_unstable();
        names
    }
}
