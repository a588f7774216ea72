//! Values made of other values.

use std::ffi::OsStr;
use std::fmt;

use super::Value;
use super::value::{integer, utf8};

/// The most values in a sweep.
const MAX_SWEEP: i128 = 1 << 16;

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

/// The integers of `first:last:step`, ends included. The step is 1 if left out, and one number
/// alone is a sweep too.
///
/// ```
/// use tilescope::{CommandLine, command_line::Sweep};
///
/// let mut cmd = CommandLine::from_args(["--m=64:192:64,1000"])?;
/// let sweeps: Vec<Sweep<u32>> = cmd.get_list("m")?.unwrap_or_default();
/// assert!(sweeps.into_iter().flatten().eq([64, 128, 192, 1000]));
/// # Ok::<(), tilescope::command_line::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sweep<T = i64>(pub Vec<T>);

impl<T: Value> Value for Sweep<T> {
    fn placeholder() -> String {
        "N[:LAST[:STEP]]".into()
    }

    fn parse(text: &OsStr) -> Result<Self, String> {
        let number = |text: &str| integer(text.as_ref(), i64::MIN.into(), u64::MAX.into());
        let numbers = utf8(text)?.split(':').map(number).collect::<Result<Vec<_>, _>>();
        let (first, last, step) = match numbers.as_deref() {
            Ok(&[only]) => (only, only, 1),
            Ok(&[first, last]) => (first, last, 1),
            Ok(&[_, _, 0]) => return Err("expected a step other than 0".into()),
            Ok(&[first, last, step]) => (first, last, step),
            _ => return Err("expected an integer, FIRST:LAST or FIRST:LAST:STEP".into()),
        };
        if (last - first).signum() == -step.signum() {
            return Err(format!("expected a step that leads from {first} to {last}"));
        }
        let count = (last - first) / step + 1;
        if count > MAX_SWEEP {
            return Err(format!("expected at most {MAX_SWEEP} values, and this is {count}"));
        }
        let value = |k: i128| T::parse((first + k * step).to_string().as_ref());
        (0..count).map(value).collect::<Result<_, _>>().map(Self)
    }
}

impl<T> IntoIterator for Sweep<T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
