//! From a name and its arguments to a definition, and from that to a value.

use super::definition::Run;
use super::{Class, Dimensions, Evaluator, Reading, Scope, Value};
use crate::notation::catalogue::Match;
use crate::notation::front::definition::{Definition, Parameter};
use crate::notation::{Error, ErrorKind, MAX_DEPTH};
use crate::thread::Arrangement;

impl Evaluator<'_> {
    /// The value of `NAME<arguments>`. If the name is in several namespaces, they must agree.
    pub fn instantiate(
        &mut self,
        matches: &[Match<'_>],
        arguments: Vec<Value>,
        caller: &Scope<'_>,
    ) -> Result<Value, Error> {
        let namespace = |(entry, _): &Match<'_>| {
            entry.name().rsplit_once("::").map(|(namespace, _)| namespace.to_owned())
        };
        let groups: Vec<_> = matches.chunk_by(|a, b| namespace(a) == namespace(b)).collect();
        let mut values = groups
            .iter()
            .map(|group| self.instantiate_best(group, arguments.clone(), caller))
            .collect::<Result<Vec<_>, _>>()?;
        share_architectures(&mut values);
        if values.windows(2).any(|pair| pair[0].to_string() != pair[1].to_string()) {
            let prefixes: Vec<_> = groups
                .iter()
                .filter_map(|group| namespace(&group[0]))
                .map(|name| name + "::")
                .collect();
            return Err(Error::arguments(
                "this name",
                format!(
                    "means different things under {}; write one of them in front",
                    prefixes.join(" and ")
                ),
            ));
        }
        values.pop().ok_or_else(|| Error::expected("a named layout", "none"))
    }

    /// From the first of `matches` with the most literals matching.
    fn instantiate_best(
        &mut self,
        matches: &[Match<'_>],
        arguments: Vec<Value>,
        caller: &Scope<'_>,
    ) -> Result<Value, Error> {
        let definitions =
            matches.iter().map(|(entry, _)| entry.definition()).collect::<Result<Vec<_>, _>>()?;
        let fitting = definitions
            .iter()
            .zip(matches)
            .filter(|(definition, _)| accepts(definition, &arguments));
        // A user's general definition hides a built-in special case, as it hides the general one.
        let rank = |definition: &Definition| {
            let named =
                definition.parameters.iter().filter(|parameter| parameter.literal().is_none());
            (definition.source.is_built_in, named.count())
        };
        let Some((&definition, (_, from_name))) =
            fitting.min_by_key(|(definition, _)| rank(definition))
        else {
            let signatures: Vec<_> =
                definitions.iter().map(|definition| definition.signature()).collect();
            let problem =
                match definitions.iter().all(|definition| definition.parameters.is_empty()) {
                    true => "takes no template arguments".into(),
                    false => format!("needs template arguments: write {}", signatures.join(" or ")),
                };
            return Err(Error::arguments(&definitions[0].name, problem));
        };
        let class = Class {
            definition: definition.clone(),
            arguments,
            from_name: from_name.iter().map(|(name, text)| (name.clone(), in_name(text))).collect(),
            is_transposed: false,
            alias: None,
        };
        // A built-in definition is shown to users under the name that they typed.
        let renamed = |error: Error| match error.kind() {
            ErrorKind::Requirement { reason, .. } if definition.source.is_built_in => {
                ErrorKind::Requirement {
                    definition: definition.signature().into(),
                    reason: reason.clone(),
                }
                .into()
            }
            _ => error,
        };
        Ok(match self.run(&class, &caller.dimensions, definition.is_class()).map_err(renamed)? {
            Value::Class(other) if !definition.is_class() => {
                Value::Class(Class { alias: Some(class.definition), ..other })
            }
            value => value,
        })
    }

    /// The layout of `class`, with the scope's dimensions in place of those that `own` lacks.
    pub fn complete(
        &mut self,
        class: Class,
        own: Dimensions,
        scope: &Scope<'_>,
    ) -> Result<Reading, Error> {
        self.unknowns.extent.are_taken |= own.extent.is_none();
        self.unknowns.stride.are_taken |= own.stride.is_none();
        let Dimensions { extent, stride } = scope.dimensions.clone();
        self.build(
            class,
            &Dimensions { extent: own.extent.or(extent), stride: own.stride.or(stride) },
        )
    }

    /// The layout of `class` at these dimensions.
    pub fn build(&mut self, class: Class, dimensions: &Dimensions) -> Result<Reading, Error> {
        // A class inside the definition takes the definition's extent, not the caller's.
        let taken = (self.unknowns.extent.are_taken, self.unknowns.stride.are_taken);
        let Value::Layout(reading) = self.run(&class, dimensions, false)? else {
            unreachable!("a definition with an extent gives a layout")
        };
        (self.unknowns.extent.are_taken, self.unknowns.stride.are_taken) = taken;
        Ok(*reading)
    }

    /// If `only_checks`, stops before the extent, so that a wrong argument is caught where it stands.
    fn run(
        &mut self,
        class: &Class,
        dimensions: &Dimensions,
        only_checks: bool,
    ) -> Result<Value, Error> {
        if self.definition_depth == MAX_DEPTH {
            return Err(ErrorKind::Limit(
                "definitions use each other deeper than the limit of 64; does one use itself?",
            )
            .into());
        }
        // Finding and entering a definition is far more work than the size of its result shows.
        self.spend(1 << 8)?;
        let definition = &class.definition;
        let names =
            definition.parameters.iter().zip(&class.arguments).filter_map(|pair| match pair {
                (Parameter::Named(name, _), argument) => Some((name.clone(), argument.clone())),
                (Parameter::Literal(_), _) => None,
            });
        let scope = Scope {
            source: &definition.source,
            names: names.chain(class.from_name.clone()).collect(),
            site: None,
            dimensions: dimensions.clone(),
        };
        self.definition_depth += 1;
        let value = Run::new(self, class, scope).finish(only_checks);
        self.definition_depth -= 1;
        value
    }
}

/// An MMA that several namespaces have exists on the GPUs of them all.
fn share_architectures(values: &mut [Value]) {
    let atom = |value: &Value| match value {
        Value::Threads(threads) => match &**threads {
            Arrangement::Mma(atom) => Some(atom.clone()),
            _ => None,
        },
        _ => None,
    };
    if values.len() > 1
        && let Some(atoms) = values.iter().map(atom).collect::<Option<Vec<_>>>()
    {
        let archs = atoms.iter().fold(atoms[0].facts.archs, |all, atom| all.or(atom.facts.archs));
        for (value, mut atom) in values.iter_mut().zip(atoms) {
            atom.facts.archs = archs;
            *value = Arrangement::Mma(atom).into();
        }
    }
}

fn accepts(definition: &Definition, arguments: &[Value]) -> bool {
    let fits = |(parameter, argument): (&Parameter, &Value)| {
        parameter.literal().is_none_or(|literal| argument.clone().int() == Ok(literal))
    };
    let left_out = definition.parameters.get(arguments.len()..);
    left_out.map_or(definition.takes_more, |rest| {
        rest.iter().all(|parameter| matches!(parameter, Parameter::Named(_, Some(_))))
    }) && definition.parameters.iter().zip(arguments).all(fits)
}

/// A parameter within a name: `16` is a number, `16x8x16` a tuple, and anything else a word.
fn in_name(text: &str) -> Value {
    match text.split('x').map(|number| number.parse().map(Value::Int)).collect() {
        Ok(numbers) => Value::Tuple(numbers).unwrapped(),
        Err(_) => Value::Word(text.to_owned().into()),
    }
}
