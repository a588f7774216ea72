//! The value of an item, found when it is first needed.

use super::frames::{Found, Slot};
use super::{Evaluator, Scope, Site, Value};
use crate::Setting;
use crate::message::message;
use crate::notation::Error;
use crate::notation::syntax::{Content, Dialect, Form, Initializer, Item, Role, Unit};

impl<'a> Evaluator<'a> {
    pub(super) fn force(&mut self, slot @ (frame, index): Slot) -> Result<Value, Error> {
        if let Some(value) = self.frames[frame].values.get(&index) {
            return value.clone();
        }
        let statement = [self.frames[frame].root, self.item(slot).tokens.start, frame];
        let outside = std::mem::replace(&mut self.unknowns.statement, statement);
        let value =
            self.with_room(|this| this.compute(slot)).map_err(|error| self.blame(slot, error));
        self.unknowns.statement = outside;
        if !value.as_ref().is_err_and(Error::is_limit) {
            // Finding the place of an error is far more work than most values are.
            self.spend(if value.is_err() { 1 << 8 } else { 0 })?;
            self.frames[frame].values.insert(index, value.clone());
        }
        value
    }

    /// The value of the one item that a name can mean.
    pub(super) fn force_found(&mut self, found: Found) -> Result<Value, Error> {
        let slot = found.slots[0];
        if found.slots.len() == 1 || self.define_for(slot).is_some() {
            return self.force(slot);
        }
        let reason = || format!("is declared in several places: {}", self.places(&found.slots));
        Err(found.doubt.clone().unwrap_or_else(|| Error::no_value(&self.item(slot).name, reason())))
    }

    /// `line 3, line 9`
    pub(super) fn places(&self, slots: &[Slot]) -> String {
        let place = |&slot: &Slot| {
            let unit = &self.frames[slot.0].unit;
            let place = unit.source.place(unit.span(&self.item(slot).tokens));
            place
                .file
                .map_or(format!("line {}", place.line), |file| format!("{file}:{}", place.line))
        };
        slots.iter().take(8).rev().map(place).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn scope<'s>(&self, unit: &'s Unit, site: Site) -> Scope<'s> {
        Scope {
            source: &unit.source,
            names: Default::default(),
            site: Some(site),
            dimensions: self.settings.dimensions.clone(),
        }
    }

    /// A define takes the place of the text's own value, but `n += 8` then goes on from it.
    fn define_for(&self, slot: Slot) -> Option<String> {
        let (frame, item) = (&self.frames[slot.0], self.item(slot));
        let name = self.defines.serving(&item.name)?;
        let is_own = match &item.content {
            Content::Value(
                Initializer::Update(..) | Initializer::Enumerator(_) | Initializer::After(_),
            ) => true,
            Content::Value(Initializer::Plain(value) | Initializer::Unpacked(value, _))
                if item.role == Role::Assignment =>
            {
                let text =
                    frame.unit.words(value).collect::<Vec<_>>().join(" ").replace(" . ", "::");
                text.split(' ').any(|path| path == item.name)
            }
            Content::Alias(_) | Content::Block(_) => true,
            _ => item.role == Role::Shown,
        };
        // The locals of a helper that is called are its own affair.
        let is_private = frame.is_called && !matches!(item.content, Content::Open);
        (!is_own && !is_private).then(|| name.into())
    }

    fn compute(&mut self, slot @ (frame, index): Slot) -> Result<Value, Error> {
        let (unit, block) = (self.frames[frame].unit.clone(), self.frames[frame].block);
        let (item, mut site) = (&unit.blocks[block].items[index], self.site(slot));
        // Python evaluates a default where the function is defined.
        if let (Role::Parameter, Dialect::Python, Some(parent)) =
            (item.role, unit.dialect, self.frames[frame].parent)
        {
            site = unit.blocks[block]
                .owner
                .filter(|&(outer, _)| outer == self.frames[parent.frame].block)
                .map_or(parent, |(_, own)| self.site((parent.frame, own)));
        }
        let scope = self.scope(&unit, site);
        let given =
            self.frames[frame].arguments.get(&index).cloned().or_else(|| self.replacement(slot));
        let value = match (given, &item.content) {
            (Some(value), _) => value?,
            (_, Content::Value(initializer)) => {
                let expr =
                    unit.expression(item, initializer, &|name| self.is_variable(name, Some(site)))?;
                if item.role == Role::Shown {
                    self.typed(&expr, &scope)?
                } else {
                    self.operand(&expr, &scope)?
                }
            }
            (_, Content::Open) => self.open(&unit, item, &scope)?,
            (_, Content::Unreadable(reason)) if item.name.is_empty() => {
                let word = unit.words(&item.tokens).next().unwrap_or_default();
                return Err(Error::no_value(word, *reason));
            }
            (_, Content::Unreadable(reason)) => return Err(lacking(item, reason)),
            (_, Content::Pack) => {
                return Err(Error::no_value(
                    &item.name,
                    "takes any number of arguments, and those are not followed",
                ));
            }
            (_, Content::Alias(_) | Content::Block(_)) => {
                unreachable!("a name is resolved past these")
            }
        };
        if value.formula().is_err() {
            return Ok(value);
        }
        match self.declared(&unit, item, &scope) {
            Some(Value::Type(dtype)) => value.stored_as(&dtype),
            _ => Ok(value),
        }
    }

    fn replacement(&mut self, slot: Slot) -> Option<Result<Value, Error>> {
        let (name, block) = (self.define_for(slot)?, self.frames[slot.0].block());
        let item = self.item(slot);
        let is_rival = |&index: &usize| {
            let other = &block.items[index];
            index < slot.1
                && other.name == item.name
                && other.guard == item.guard
                && other.role == Role::Assignment
        };
        if item.role == Role::Assignment && block.named[item.own_name()].iter().any(is_rival) {
            self.note(message!(
                "the text sets `{name}` more than once, and ",
                Setting::Define,
                " takes the place of each"
            ));
        }
        self.defined(&name)
    }

    /// The type that `item` is declared with, if that is known.
    fn declared(&mut self, unit: &Unit, item: &Item, scope: &Scope<'_>) -> Option<Value> {
        let is_variable = |name: &str| self.is_variable(name, scope.site);
        let tokens = Some(&item.declared).filter(|tokens| !tokens.is_empty())?;
        let expr = unit.parse(item, tokens, &is_variable, |parser| parser.expression()).ok()?;
        match &expr.form {
            Form::Name(name)
                if name.template.is_none()
                    && item.role != Role::Parameter
                    && !matches!(item.content, Content::Open) =>
            {
                self.if_bound(&expr, scope)
            }
            _ => self.eval(&expr, scope).ok(),
        }
    }

    /// What has no value of its own is whatever its type says, as an object of a static layout is.
    fn open(&mut self, unit: &Unit, item: &Item, scope: &Scope<'_>) -> Result<Value, Error> {
        if let Some(axis) = self.axis(&item.name) {
            return Ok(axis);
        }
        let reason = match (item.role, self.declared(unit, item, scope)) {
            (Role::TemplateParameter, _) => "is a template parameter that has not been given",
            (_, Some(value)) if !matches!(value, Value::Type(_)) => return Ok(value),
            (Role::Aside, _) if self.access.is_some() => {
                let name = &item.name;
                return Err(Error::no_value(
                    name,
                    format!(
                        "counts a loop; write its values after the access, as in `…, {name}=0..31`"
                    ),
                ));
            }
            _ => "has no value until run time",
        };
        Err(lacking(item, reason))
    }
}

pub(super) fn lacking(item: &Item, reason: &str) -> Error {
    let name = item.name.replace("self::", "self.");
    Error::no_value(
        &name,
        message!("{reason}; add ", Setting::Define.to(format!("{name:.80}=VALUE"))),
    )
}
