//! The arguments of an attribute or a Gluon class, by TTGIR's names for them. A mistake is reported
//! under the name that the user wrote.

use std::sync::Arc;

use super::super::{Call, LIBRARY};
use crate::layout::{Bases, Input};
use crate::notation::{Error, Value};
use crate::triton::{self, Cga, Encoding};

pub(super) struct Keys {
    callee: &'static str,
    /// Each parameter's spellings, and its argument.
    all: Vec<(&'static str, Option<Value>)>,
}

/// Gluon's `warps_per_cta` is TTGIR's `warpsPerCTA`.
fn is_spelling(spellings: &str, key: &str) -> bool {
    let letters = |name: &str| name.replace('_', "").to_lowercase();
    spellings.split('|').any(|own| letters(own) == letters(key))
}

/// A kind of argument.
pub(super) trait Argument: Sized {
    const NAME: &'static str;
    fn of(value: &Value) -> Option<Self>;
}

impl Argument for i64 {
    const NAME: &'static str = "an integer";
    fn of(value: &Value) -> Option<Self> {
        if let Value::Int(number) = value { Some(*number) } else { None }
    }
}

impl Argument for bool {
    const NAME: &'static str = "true or false";
    fn of(value: &Value) -> Option<Self> {
        i64::of(value).filter(|number| matches!(number, 0 | 1)).map(|number| number == 1)
    }
}

fn each<T: Argument>(value: &Value) -> Option<Vec<T>> {
    if let Value::Tuple(items) = value { items.iter().map(T::of).collect() } else { None }
}

impl Argument for Vec<i64> {
    const NAME: &'static str = "a list of integers";
    fn of(value: &Value) -> Option<Self> {
        each(value)
    }
}

impl Argument for [i64; 2] {
    const NAME: &'static str = "a pair of integers";
    fn of(value: &Value) -> Option<Self> {
        each(value)?.try_into().ok()
    }
}

impl Argument for Vec<[i64; 2]> {
    const NAME: &'static str = "a list of intervals, each with its padding";
    fn of(value: &Value) -> Option<Self> {
        each(value)
    }
}

impl Argument for Vec<Vec<i64>> {
    const NAME: &'static str = "a list of bases, each a list of integers";
    fn of(value: &Value) -> Option<Self> {
        each(value)
    }
}

impl Argument for Box<Encoding> {
    const NAME: &'static str = "a layout";
    fn of(value: &Value) -> Option<Self> {
        if let Value::Encoding(encoding) = value { Some((**encoding).clone().into()) } else { None }
    }
}

/// The width of an element, given as a type or as a number.
pub(super) struct Bits(pub i64);

impl Argument for Bits {
    const NAME: &'static str = "an element type or its width";
    fn of(value: &Value) -> Option<Self> {
        value.clone().bits().ok().map(|bits| Self(bits.into()))
    }
}

impl Keys {
    pub fn of(call: &mut Call<'_, '_>) -> Self {
        let parameters = LIBRARY.function(call.name).map_or(&[][..], |it| it.parameters());
        let all = parameters.iter().map(|name| (name.trim_end_matches('?'), call.optional()));
        Self { all: all.collect(), callee: call.name }
    }

    pub fn is_gluon(&self) -> bool {
        !self.callee.starts_with('#')
    }

    fn place(&self, key: &str) -> Option<usize> {
        self.all.iter().position(|(own, _)| is_spelling(own, key))
    }

    fn value(&self, key: &str) -> Option<&Value> {
        self.all[self.place(key)?].1.as_ref()
    }

    pub fn has(&self, key: &str) -> bool {
        self.value(key).is_some()
    }

    pub fn fault(&self, key: &'static str, problem: impl Into<String>) -> Error {
        let own = self.place(key).and_then(|place| self.all[place].0.split('|').next());
        let (encoding, key) = (self.callee.into(), own.unwrap_or(key));
        triton::Error::Key { encoding, key, problem: problem.into() }.into()
    }

    pub fn optional<T: Argument>(&self, key: &'static str) -> Result<Option<T>, Error> {
        let misfit = |value: &Value| {
            self.fault(key, format!("must be {}, not `{:.60}`", T::NAME, value.to_string()))
        };
        self.value(key).map(|value| T::of(value).ok_or_else(|| misfit(value))).transpose()
    }

    pub fn get<T: Argument>(&self, key: &'static str) -> Result<T, Error> {
        self.optional(key)?.ok_or_else(|| self.fault(key, "is missing"))
    }

    pub fn or<T: Argument>(&self, key: &'static str, usual: T) -> Result<T, Error> {
        Ok(self.optional(key)?.unwrap_or(usual))
    }

    /// Whether `key` is a list of numbers. An older Gluon has such a list where bases now go.
    pub fn is_flat(&self, key: &str) -> bool {
        self.value(key).and_then(each::<i64>).is_some_and(|list| !list.is_empty())
    }

    /// Gives the argument in the place of `from` to `to`.
    pub fn shift(&mut self, from: &str, to: &str) {
        if let (Some(from), Some(to)) = (self.place(from), self.place(to))
            && self.all[to].1.is_none()
        {
            self.all[to].1 = self.all[from].1.take();
        }
    }

    /// A list of powers of two, one for each of `rank` axes.
    pub fn counts(&self, key: &'static str, rank: usize) -> Result<Vec<i64>, Error> {
        let list = self.or(key, vec![1; rank])?;
        let fits = list.len() == rank
            && list.iter().all(|&n| (1..=1 << 20).contains(&n) && n.count_ones() == 1);
        fits.then_some(list).ok_or_else(|| self.fault(key, format!("must be {rank} powers of two")))
    }

    /// `CGALayout`, or the three lists that stood for it up to Triton 3.5.
    pub fn cga(&mut self) -> Result<Cga, Error> {
        if self.is_gluon() && self.is_flat("CGALayout") {
            self.shift("CGALayout", "CTAsPerCGA");
        }
        let Some(old) =
            ["CTAsPerCGA", "CTASplitNum", "CTAOrder"].into_iter().find(|key| self.has(key))
        else {
            return self.or("CGALayout", Vec::new());
        };
        if self.has("CGALayout") {
            return Err(
                self.fault(old, "is the older way to give a CGA layout, so give only one of them")
            );
        }
        let rank = self.get::<Vec<i64>>(old)?.len().min(16);
        let (ctas, splits) = (self.counts("CTAsPerCGA", rank)?, self.counts("CTASplitNum", rank)?);
        let order = self.or("CTAOrder", Vec::from_iter((0..rank as i64).rev()))?;
        if order.len() != rank || (0..rank as i64).any(|axis| !order.contains(&axis)) {
            return Err(self.fault("CTAOrder", "must name each axis once"));
        } else if splits.iter().zip(&ctas).any(|(split, ctas)| split > ctas) {
            return Err(self.fault("CTASplitNum", "must divide the number of CTAs along each axis"));
        }
        let along = |axis: usize| {
            let split = splits[axis];
            let basis = move |step| {
                (0..rank).map(|own| if own == axis && step < split { step } else { 0 }).collect()
            };
            (0..ctas[axis].ilog2()).map(move |bit| basis(1_i64 << bit))
        };
        Ok(order.into_iter().flat_map(|axis| along(axis as usize)).collect())
    }

    /// The bases of `lists`, over the shape that they cover. Any `shape` must be that one.
    pub fn bases(&self, lists: Vec<(Input, Vec<Vec<i64>>)>) -> Result<Bases, Error> {
        let (shape, all) =
            (self.optional::<Vec<i64>>("shape")?, || lists.iter().flat_map(|it| &it.1));
        let rank = shape.as_ref().or(all().next()).map(Vec::len);
        let rank =
            rank.ok_or_else(|| self.fault(lists[0].0.name(), "has no bases to show the rank"))?;
        let is_wrong =
            |basis: &Vec<i64>| basis.len() != rank || rank == 0 || basis.iter().any(|&at| at < 0);
        if let Some((input, _)) = lists.iter().find(|(_, bases)| bases.iter().any(is_wrong)) {
            return Err(self
                .fault(input.name(), format!("must have {rank} numbers from 0 up in each basis")));
        }
        let cover = Bases::cover(rank, all());
        if shape.is_some_and(|shape| shape != cover) {
            return Err(self.fault("shape", format!("must be what the bases cover, {cover:?}")));
        }
        Ok(Bases::new(cover, lists)?)
    }

    /// The value of `encoding`, once its parameters have been judged.
    pub fn finish(&self, encoding: Result<Encoding, triton::Error>) -> Result<Value, Error> {
        match encoding.and_then(|encoding| encoding.check().and(Ok(encoding))) {
            Ok(encoding) => Ok(Value::Encoding(Arc::new(encoding))),
            Err(triton::Error::Key { key, problem, .. }) => Err(self.fault(key, problem)),
            Err(other) => Err(other.into()),
        }
    }
}
