//! Ranges of numbers.

use std::ffi::OsStr;

use super::Value;
use super::value::integer;
use crate::text::with_plain_minus;

/// The most values in a sweep.
const MAX_SWEEP: usize = 1 << 16;

/// The most decimal places in a range, so that its numbers fit in an `i128` as whole ones.
const MAX_PLACES: u32 = 18;

/// The numbers of `first:last:step`, ends included. The step is 1 if left out. One number alone is a
/// sweep too, and commas join sweeps. Steps are taken in decimal, so `0.1:0.3:0.1` does reach 0.3.
///
/// ```
/// use tilescope::{CommandLine, command_line::Sweep};
///
/// let mut cmd = CommandLine::from_args(["--m=64:192:64,1000"])?;
/// let m: Sweep<u32> = cmd.get_or_parse("m", "256")?;
/// assert_eq!(m.0, [64, 128, 192, 1000]);
/// # Ok::<(), tilescope::command_line::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sweep<T = i64>(pub Vec<T>);

impl<T: Value> Value for Sweep<T> {
    fn placeholder() -> String {
        format!("{}[:LAST[:STEP]]", T::placeholder())
    }

    fn parse(text: &OsStr) -> Result<Self, String> {
        let mut values = Vec::new();
        for part in super::value::utf8(text)?.split(',') {
            if part.contains(':') {
                values.extend(range::<T>(part, MAX_SWEEP.saturating_sub(values.len()))?);
            } else {
                values.push(T::parse(part.as_ref())?);
            }
        }
        Ok(Self(values))
    }
}

impl<T> IntoIterator for Sweep<T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

fn range<T: Value>(text: &str, room: usize) -> Result<Vec<T>, String> {
    let expected = "expected a number, FIRST:LAST or FIRST:LAST:STEP";
    let numbers: Vec<_> = text.split(':').map(decimal).collect::<Option<_>>().ok_or(expected)?;
    let places = numbers.iter().map(|&(_, places)| places).max().unwrap_or(0);
    let one = 10_i128.pow(places);
    let scaled: Vec<_> =
        numbers.iter().map(|(digits, own)| digits * 10_i128.pow(places - own)).collect();
    let (first, last, step) = match scaled[..] {
        [first, last] => (first, last, one),
        [_, _, 0] => return Err("expected a step other than 0".into()),
        [first, last, step] => (first, last, step),
        _ => return Err(expected.into()),
    };
    let spell = |number: i128| match places as usize {
        0 => number.to_string(),
        places => {
            let (sign, size) = (if number < 0 { "-" } else { "" }, number.abs());
            format!("{sign}{}.{:0places$}", size / one, size % one)
        }
    };
    if (last - first).signum() == -step.signum() {
        return Err(format!("expected a step that leads from {} to {}", spell(first), spell(last)));
    }
    let count = (last - first) / step + 1;
    if count > room as i128 {
        let count = count + (MAX_SWEEP - room) as i128;
        return Err(format!("expected at most {MAX_SWEEP} values, and this is {count}"));
    }
    (0..count).map(|k| T::parse(spell(first + k * step).as_ref())).collect()
}

/// A number's digits, and how many of them follow the point.
fn decimal(text: &str) -> Option<(i128, u32)> {
    let whole = |text: &str| integer(text.as_ref(), i64::MIN.into(), u64::MAX.into()).ok();
    whole(text).map(|number| (number, 0)).or_else(|| {
        // A float prints with no exponent, and with the fewest digits that give it back.
        let plain = with_plain_minus(text.trim()).parse::<f64>().ok()?.to_string();
        let (before, after) = plain.split_once('.').unwrap_or((&plain, "0"));
        let places = u32::try_from(after.len()).ok().filter(|&places| places <= MAX_PLACES)?;
        Some((whole(&format!("{before}{after}"))?, places))
    })
}
