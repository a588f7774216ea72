//! One run through a definition's clauses.

use super::value::Instance;
use super::{Class, Dimensions, Evaluator, Scope, Value, round_up};
use crate::layout::{self, IntTuple};
use crate::message::message;
use crate::notation::front::definition::{Clause, Dimension, Member, Parameter};
use crate::notation::syntax::Expr;
use crate::notation::{Error, ErrorKind};
use crate::{Message, Setting};

/// What a definition's clauses have said so far.
#[derive(Default)]
struct Facts {
    element_bits: Option<u32>,
    tile: Option<Vec<i64>>,
    extent: Vec<i64>,
    stride: Option<Vec<i64>>,
    capacity: Option<i64>,
}

impl Facts {
    fn whole(&self, extent: &[i64]) -> Result<Vec<i64>, Error> {
        let Some(tile) = &self.tile else { return Ok(extent.into()) };
        extent.iter().zip(tile).map(|(&extent, &tile)| round_up(extent, tile)).collect()
    }
}

pub(in crate::notation) struct Run<'a, 'b> {
    evaluator: &'a mut Evaluator<'b>,
    class: &'a Class,
    scope: Scope<'a>,
    facts: Facts,
}

impl<'a, 'b> Run<'a, 'b> {
    pub fn new(evaluator: &'a mut Evaluator<'b>, class: &'a Class, scope: Scope<'a>) -> Self {
        Self { evaluator, class, scope, facts: Facts::default() }
    }

    pub fn finish(mut self, only_checks: bool) -> Result<Value, Error> {
        let definition = &*self.class.definition;
        for parameter in definition.parameters.iter().skip(self.class.arguments.len()) {
            if let Parameter::Named(name, Some(default)) = parameter {
                let value = self.evaluator.eval(default, &self.scope)?;
                self.scope.names.insert(name.clone(), value);
            }
        }
        for (clause, span) in &definition.clauses {
            if only_checks && matches!(clause, Clause::Extent(_)) {
                return Ok(Value::Class(self.class.clone()));
            }
            // A refusal is the caller's mistake, so it is left for the caller to place.
            self.clause(clause).map_err(|error| match error.kind() {
                ErrorKind::Requirement { .. } => error,
                _ => error.at(&definition.source, *span),
            })?;
        }
        let Facts { element_bits, capacity, .. } = self.facts;
        if !definition.is_class() && element_bits.is_none() && capacity.is_none() {
            return self.evaluator.eval(&definition.offset, &self.scope);
        }
        if definition.is_class() {
            if self.facts.stride.is_none() && self.scope.dimensions.stride.is_some() {
                return Err(self.refusal("there is no stride to set"));
            }
            self.scope.dimensions =
                Dimensions { extent: Some(self.facts.extent.clone()), stride: None };
        }
        let (class, scope, facts) = (self.class, &self.scope, &self.facts);
        self.evaluator.eval_as(&definition.offset, scope, |evaluator, value| {
            let mut reading = evaluator.layout(value, scope)?;
            if definition.is_class() {
                reading.chain = reading.chain.crop(&facts.extent)?;
                let mut whole_extent = facts.whole(&facts.extent)?;
                if class.is_transposed {
                    reading.chain = reading.chain.transpose()?;
                    whole_extent.reverse();
                }
                let stride = facts.stride.clone().unwrap_or_default();
                reading.instance = Some(Instance { class: class.clone(), stride, whole_extent });
            }
            if let Some(capacity) = capacity {
                reading.chain = reading.chain.reserve(capacity)?;
            }
            reading.element_bits = element_bits.or(reading.element_bits);
            Ok(reading.into())
        })
    }

    fn clause(&mut self, clause: &Clause) -> Result<(), Error> {
        match clause {
            Clause::Local(name, value) => {
                let value = self.evaluator.operand(value, &self.scope)?.untyped()?;
                self.scope.names.insert(name.clone(), value);
            }
            Clause::Member(subject, members) => self.member(subject, members)?,
            Clause::Require(condition, message) => {
                if self.int(condition)? == 0 {
                    return Err(self.refusal(self.interpolate(message)));
                }
            }
            Clause::Element(bits) => {
                self.facts.element_bits =
                    Some(self.evaluator.eval_as(bits, &self.scope, |_, value| value.bits())?);
            }
            Clause::Tile(sizes) => {
                let tile =
                    sizes.iter().map(|size| self.int(size)).collect::<Result<Vec<_>, _>>()?;
                self.facts.tile = Some(positive(tile)?);
            }
            Clause::Extent(names) => self.extent(names)?,
            Clause::Stride(names) => {
                let given = self.scope.dimensions.stride.clone();
                self.facts.stride =
                    Some(self.bind(Setting::Stride, names, given, &[], |_, stride| Ok(stride))?);
            }
            Clause::Capacity(slots) => self.facts.capacity = Some(self.int(slots)?),
        }
        Ok(())
    }

    fn int(&mut self, expr: &Expr) -> Result<i64, Error> {
        self.evaluator.int(expr, &self.scope)
    }

    fn refusal(&self, reason: impl Into<Message>) -> Error {
        let named = self.class.alias.as_ref().unwrap_or(&self.class.definition);
        ErrorKind::Requirement { definition: named.signature().into(), reason: reason.into() }
            .into()
    }

    /// `message` with each `{NAME}` replaced by its value.
    fn interpolate(&self, message: &str) -> String {
        let filled = |part: &str| {
            let (name, rest) = part.split_once('}')?;
            Some(format!("{:.80}{rest}", self.scope.names.get(name)?.to_string()))
        };
        let mut parts = message.split('{');
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, next| text + &filled(next).unwrap_or_else(|| format!("{{{next}")))
    }

    fn member(&mut self, subject: &Expr, members: &[Member]) -> Result<(), Error> {
        let value = self.evaluator.eval(subject, &self.scope)?.unwrapped();
        let number = value.clone().int().ok().map(i128::from);
        let (mut listed, mut shown) = (Vec::<i128>::new(), Vec::new());
        for member in members {
            let (Member::One(expr) | Member::Through(expr)) = member;
            let last = i128::from(self.int(expr)?);
            let is_in = match (member, &listed[..]) {
                (Member::One(_), _) => number == Some(last),
                (Member::Through(_), &[.., a, b]) if a < b => {
                    shown.push("...".to_owned());
                    number.is_some_and(|number| {
                        (b..=last).contains(&number) && (number - b) % (b - a) == 0
                    })
                }
                _ => {
                    return Err(ErrorKind::Definition(
                        "`...` needs two rising members before it".into(),
                    )
                    .into());
                }
            };
            if is_in {
                return Ok(());
            }
            listed.push(last);
            shown.push(last.to_string());
        }
        let name = self.scope.source.slice(subject.span);
        Err(self.refusal(format!("{name} must be one of {}, not {value}", shown.join(", "))))
    }

    fn extent(&mut self, names: &[Dimension]) -> Result<(), Error> {
        let mut rank = 0;
        for name in names {
            rank += self.count(name)?;
        }
        if let Some(tile) = self.facts.tile.as_ref().filter(|tile| tile.len() != rank) {
            return Err(ErrorKind::Definition(format!(
                "the extent has {rank} axes and the tile {}",
                tile.len()
            ))
            .into());
        }
        let mut given = self.scope.dimensions.extent.clone();
        // 32,8 is the original visualizer's default.
        let mut usual = match rank {
            2 => vec![32, 8],
            _ => (1..=rank)
                .map(|axis| {
                    if axis < rank {
                        2
                    } else if rank == 1 {
                        32
                    } else {
                        4
                    }
                })
                .collect(),
        };
        if self.class.is_transposed {
            given.iter_mut().chain([&mut usual]).for_each(|extent| extent.reverse());
        }
        if let Some(extent) = given.as_ref().filter(|extent| extent.iter().any(|&size| size < 1)) {
            return Err(self.refusal(format!(
                "the extent must be positive, not {}",
                IntTuple::from(&extent[..])
            )));
        }
        let tile = self.facts.tile.clone().unwrap_or(vec![1; rank]);
        let extent = self
            .bind(Setting::Extent, names, given, &usual, |axis, size| round_up(size, tile[axis]))?;
        self.facts.extent = positive(extent)?;
        Ok(())
    }

    /// How many numbers `name` stands for.
    fn count(&mut self, name: &Dimension) -> Result<usize, Error> {
        let Some(count) = &name.count else { return Ok(1) };
        match self.int(count)? {
            count @ 1..=64 => Ok(count as usize),
            count => {
                Err(self
                    .refusal(format!("{} must have from 1 to 64 numbers, not {count}", name.name)))
            }
        }
    }

    /// Binds `names` to the numbers given, or else to their defaults, adjusted.
    fn bind(
        &mut self,
        what: Setting,
        names: &[Dimension],
        given: Option<Vec<i64>>,
        usual: &[i64],
        adjust: impl Fn(usize, i64) -> Result<i64, Error>,
    ) -> Result<Vec<i64>, Error> {
        let counts = names.iter().map(|name| self.count(name)).collect::<Result<Vec<_>, _>>()?;
        let total: usize = counts.iter().sum();
        if let Some(given) = given.as_ref().filter(|given| given.len() != total) {
            let mut names: Vec<_> = names.iter().map(|name| name.name.as_str()).collect();
            if what == Setting::Extent && self.class.is_transposed {
                names.reverse();
            }
            // Under an alias, these names would be another definition's.
            let names = if self.class.alias.is_some() {
                String::new()
            } else {
                format!(" ({})", names.join(","))
            };
            let numbers = if total == 1 { "number" } else { "numbers" };
            let count = given.len();
            return Err(self.refusal(message!(
                what,
                " takes {total} {numbers}{names}, but was given {count}"
            )));
        }
        let mut all = Vec::new();
        for (name, count) in names.iter().zip(counts) {
            let axes = all.len()..all.len() + count;
            let own = match (&given, &name.default) {
                (Some(given), _) => given[axes].to_vec(),
                (None, default) => {
                    let numbers = match default {
                        Some(default) => {
                            self.evaluator.eval_as(default, &self.scope, |_, value| match value
                                .clone()
                                .ints()?
                            {
                                numbers if numbers.len() == count => Ok(numbers),
                                _ => Err(value.is_not(&format!("{count} numbers"))),
                            })?
                        }
                        None => usual[axes.clone()].to_vec(),
                    };
                    axes.zip(numbers)
                        .map(|(axis, number)| adjust(axis, number))
                        .collect::<Result<_, _>>()?
                }
            };
            let value = if name.count.is_some() {
                (&IntTuple::from(&own[..])).into()
            } else {
                Value::Int(own[0])
            };
            self.scope.names.insert(name.name.clone(), value);
            all.extend(own);
        }
        Ok(all)
    }
}

fn positive(sizes: Vec<i64>) -> Result<Vec<i64>, Error> {
    match sizes.iter().find(|&&size| size < 1) {
        Some(&size) => Err(layout::Error::NotPositive(size).into()),
        None => Ok(sizes),
    }
}
