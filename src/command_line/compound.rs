//! Values made of other values.

use std::ffi::OsStr;
use std::fmt;

use super::Value;
use super::value::utf8;

/// Items between a separator of your choice: `Separated<u32, 'x'>` reads `128x128x64`, and
/// `Separated<String, ';'>` reads `cpu;gpu`. Empty text has no items.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Separated<T, const SEP: char>(pub Vec<T>);

impl<T: Value, const SEP: char> Value for Separated<T, SEP> {
    fn placeholder() -> String {
        format!("{}{SEP}...", T::placeholder())
    }

    fn parse(text: &OsStr) -> Result<Self, String> {
        let text = utf8(text)?;
        let item = |(index, item): (usize, &str)| {
            T::parse(item.trim().as_ref()).map_err(|reason| match item.trim() {
                _ if item == text => reason,
                "" => format!("item {} is empty: {reason}", index + 1),
                item => format!("item {} is `{item}`: {reason}", index + 1),
            })
        };
        let items = text.split(SEP).filter(|_| !text.is_empty());
        items.enumerate().map(item).collect::<Result<_, _>>().map(Self)
    }
}

impl<T: fmt::Display, const SEP: char> fmt::Display for Separated<T, SEP> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let items: Vec<_> = self.0.iter().map(T::to_string).collect();
        f.write_str(&items.join(&SEP.to_string()))
    }
}

/// `a,b,c`. A repeat appends, and an empty one starts again.
impl<T: Value> Value for Vec<T> {
    fn placeholder() -> String {
        Separated::<T, ','>::placeholder()
    }

    fn parse(text: &OsStr) -> Result<Self, String> {
        Separated::<T, ','>::parse(text).map(|list| list.0)
    }

    fn followed_by(mut self, later: Self) -> Self {
        if later.is_empty() {
            self.clear();
        }
        self.extend(later);
        self
    }
}

/// `a,b,c`, with exactly `N` items.
impl<T: Value, const N: usize> Value for [T; N] {
    fn placeholder() -> String {
        vec![T::placeholder(); N].join(",")
    }

    fn parse(text: &OsStr) -> Result<Self, String> {
        let items = Vec::parse(text)?.try_into();
        items.map_err(|items: Vec<T>| format!("expected {N} items, and this is {}", items.len()))
    }
}

/// `key:value` or `key=value`, split at the first of either.
impl<K: Value, V: Value> Value for (K, V) {
    fn placeholder() -> String {
        format!("{}:{}", K::placeholder(), V::placeholder())
    }

    fn parse(text: &OsStr) -> Result<Self, String> {
        let (key, value) =
            utf8(text)?.split_once([':', '=']).ok_or("expected KEY:VALUE or KEY=VALUE")?;
        let key = K::parse(key.trim().as_ref()).map_err(|reason| format!("{reason} as the key"))?;
        Ok((
            key,
            V::parse(value.trim().as_ref()).map_err(|reason| format!("{reason} as the value"))?,
        ))
    }
}
