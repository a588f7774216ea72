//! The extent and the stride that come with a text, and the `?` that they fill.

use super::{Dimensions, Evaluator, Value};
use crate::Setting;
use crate::layout::IntTuple;
use crate::message::message;
use crate::notation::Error;

/// Where a `?` stands: its text, its statement, the frame, and its turn in that statement.
type Key = [usize; 4];

/// How the numbers of one setting have been used.
#[derive(Clone, Debug, Default)]
pub(in crate::notation) struct Numbers {
    /// Whether a class or a formula has taken them whole.
    pub are_taken: bool,
    /// Each `?` in the order in which evaluation came to it, with what it must be a multiple of.
    reached: Vec<(Key, i64)>,
    /// Their order in the text, if an earlier try has found that to be another.
    order: Vec<Key>,
}

impl Numbers {
    pub fn are_used(&self) -> bool {
        self.are_taken || !self.reached.is_empty()
    }

    fn place(&self, turn: usize) -> usize {
        self.order.iter().position(|key| *key == self.reached[turn].0).unwrap_or(turn)
    }
}

#[derive(Clone, Debug, Default)]
pub(in crate::notation) struct Unknowns {
    pub extent: Numbers,
    pub stride: Numbers,
    /// The statement that is being evaluated.
    pub(super) statement: [usize; 3],
}

impl Unknowns {
    /// Names are evaluated when they are used, but `?` are filled in the order in which they are
    /// written. If `tried` did otherwise, this takes that order for another try.
    pub fn reorder(&mut self, tried: &Self) -> bool {
        let mut is_changed = false;
        for (own, tried) in [(&mut self.extent, &tried.extent), (&mut self.stride, &tried.stride)] {
            let mut order: Vec<_> = tried.reached.iter().map(|&(key, _)| key).collect();
            order.sort_unstable();
            is_changed |= (0..order.len())
                .any(|turn| order.get(tried.place(turn)) != Some(&tried.reached[turn].0));
            own.order = order;
        }
        is_changed
    }
}

impl Evaluator<'_> {
    /// With each `?` filled from the extent.
    pub fn shape(&mut self, value: &Value) -> Result<IntTuple, Error> {
        self.fill(value, Setting::Extent)
    }

    /// With each `?` filled from the stride.
    pub fn stride(&mut self, value: &Value) -> Result<IntTuple, Error> {
        self.fill(value, Setting::Stride)
    }

    fn fill(&mut self, value: &Value, setting: Setting) -> Result<IntTuple, Error> {
        let multiple = match value {
            Value::Tuple(items) => {
                return items.iter().map(|item| self.fill(item, setting)).collect();
            }
            Value::Unknown { multiple } => *multiple,
            // In a C++ type, `int` is a number that is known only at run time.
            Value::Type(dtype) if dtype.is_integer() => 1,
            _ => return value.int_tuple(),
        };
        let (Dimensions { extent, stride }, [text, statement, frame]) =
            (&self.settings.dimensions, self.unknowns.statement);
        let (given, numbers) = match setting {
            Setting::Extent => (extent, &mut self.unknowns.extent),
            _ => (stride, &mut self.unknowns.stride),
        };
        let turn = numbers.reached.len();
        let earlier =
            numbers.reached.iter().filter(|(key, _)| key[..3] == [text, statement, frame]).count();
        if given.as_ref().is_none_or(|given| turn >= given.len()) {
            let count = turn + 1;
            return Err(Error::options(message!(
                "`{value}` is not known until run time; give it as number {count} of ",
                setting,
                ", which fills the unknowns in order"
            )));
        }
        numbers.reached.push(([text, statement, frame, earlier], multiple));
        Ok(given.iter().flatten().nth(numbers.place(turn)).map_or(0, |&number| number).into())
    }

    /// Refuses numbers that were meant for a `?` and found none, or that do not fit theirs.
    pub fn check_filled(&self) -> Result<(), Error> {
        let (Dimensions { extent, stride }, unknowns) = (&self.settings.dimensions, &self.unknowns);
        for (setting, given, numbers) in [
            (Setting::Extent, extent, &unknowns.extent),
            (Setting::Stride, stride, &unknowns.stride),
        ] {
            let (given, filled) = (given.as_deref().unwrap_or_default(), numbers.reached.len());
            if (1..given.len()).contains(&filled) {
                let count = given.len();
                return Err(Error::options(message!(
                    setting,
                    " has {count} numbers, and the text has only {filled} unknown for it to fill"
                )));
            }
            for (turn, &(_, multiple)) in numbers.reached.iter().enumerate() {
                if let Some(number) =
                    given.get(numbers.place(turn)).filter(|&number| number % multiple != 0)
                {
                    return Err(Error::options(message!(
                        setting,
                        " gives {number} for an unknown that the text says is a multiple of {multiple}"
                    )));
                }
            }
        }
        Ok(())
    }
}
