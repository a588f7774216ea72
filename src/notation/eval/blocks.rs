//! Entering structs, templates and functions.

use std::collections::HashMap;

use super::frames::{Applies, Found, Frame, Slot};
use super::items::lacking;
use super::value::BlockValue;
use super::{Evaluator, Scope, Site, Value};
use crate::notation::Error;
use crate::notation::syntax::{
    Argument, Block, BlockKind, Content, Dialect, Expr, Form, Item, Role, Unit,
};

type Passed = (Option<String>, Result<Value, Error>);

/// Values for a block's parameters. One that is an error matters only if it is used.
#[derive(Clone, Default)]
pub(super) struct Given {
    template: Vec<Result<Value, Error>>,
    /// Each with its keyword, if the block is called.
    call: Option<Vec<Passed>>,
    caller: Option<Site>,
}

impl Evaluator<'_> {
    pub(super) fn block(&self, slot: Slot) -> Option<&Block> {
        let Content::Block(block) = self.item(slot).content else { return None };
        Some(&self.frames[slot.0].unit.blocks[block])
    }

    /// The value of a struct or a function with these arguments, or none if they fit no overload.
    pub(super) fn use_block(
        &mut self,
        found: &Found,
        template: Option<&[Expr]>,
        arguments: Option<&[Argument]>,
        scope: &Scope<'_>,
    ) -> Result<Option<Value>, Error> {
        // Inside a template, its bare name means the instance that is being read.
        let is_inside = |site: &Site| {
            let Frame { unit, block, root, .. } = &self.frames[site.frame];
            unit.blocks[*block].kind == BlockKind::Struct
                && found.slots.iter().any(|&slot| {
                    self.frames[slot.0].root == *root
                        && matches!(self.item(slot).content, Content::Block(own) if own == *block)
                })
        };
        if let Some(site) =
            self.outwards(scope.site).into_iter().find(is_inside).filter(|_| template.is_none())
        {
            return Ok(Some(self.block_value(site.frame)));
        }
        let given = self.given(template.unwrap_or_default(), arguments, scope)?;
        let Some(frame) = self.choose(found, &given)? else { return Ok(None) };
        let has_arguments = arguments.is_some_and(|arguments| !arguments.is_empty());
        match self.frames[frame].block().kind {
            BlockKind::Struct
                if has_arguments
                    || arguments.is_some()
                        && self.frames[frame].unit.dialect == Dialect::Python =>
            {
                Err(Error::no_value(
                    &self.item(found.slots[0]).name,
                    "makes an object, and objects are not followed; paste the layout as it prints",
                ))
            }
            BlockKind::Alias => {
                self.returned(frame).and_then(|value| self.apply(value, arguments, scope))
            }
            BlockKind::Function if arguments.is_some() => self.returned(frame),
            _ => Ok(self.block_value(frame)),
        }
        .map(Some)
    }

    fn given(
        &mut self,
        template: &[Expr],
        arguments: Option<&[Argument]>,
        scope: &Scope<'_>,
    ) -> Result<Given, Error> {
        let mut given =
            Given { call: arguments.map(|_| Vec::new()), caller: scope.site, ..Given::default() };
        let passable = |value: Result<Value, Error>| match value {
            Err(error) if error.is_limit() => Err(error),
            value => Ok(value),
        };
        for argument in template {
            given.template.push(passable(self.eval(argument, scope))?);
        }
        for Argument { keyword, value } in arguments.unwrap_or_default() {
            let values = match value.form {
                Form::Spread(_) => {
                    self.each(std::slice::from_ref(value), scope)?.into_iter().map(Ok).collect()
                }
                _ => vec![passable(self.typed(value, scope))?],
            };
            given
                .call
                .get_or_insert_default()
                .extend(values.into_iter().map(|value| (keyword.clone(), value)));
        }
        Ok(given)
    }

    /// Enters the one block among `found` that takes these arguments.
    fn choose(&mut self, found: &Found, given: &Given) -> Result<Option<usize>, Error> {
        let (mut general, mut special) = (Vec::new(), Vec::new());
        for &slot in &found.slots {
            let Some(block) = self.block(slot) else {
                return Err(self.ambiguity(found, &found.slots));
            };
            if block.items.iter().any(|item| item.role == Role::Pattern) {
                special.push(slot);
            } else if let Some(arguments) = assigned(block, given) {
                general.push((slot, arguments));
            }
        }
        // Of overloads that are only named, the one whose template arguments are all there is meant.
        let is_complete = |&(slot, _): &(Slot, _)| {
            let count = |block: &Block| with_role(&block.items, Role::TemplateParameter).count();
            given.call.is_none()
                && !given.template.is_empty()
                && self.block(slot).map(count) == Some(given.template.len())
        };
        if general.len() > 1 && !self.is_apart(&found.slots) && general.iter().any(is_complete) {
            general.retain(is_complete);
        }
        if general.len() > 1 {
            return Err(
                self.ambiguity(found, &general.iter().map(|(slot, _)| *slot).collect::<Vec<_>>())
            );
        }
        let frame = general
            .pop()
            .map(|(slot, arguments)| self.enter(slot, arguments, given))
            .transpose()?;
        for slot in special {
            if let Some(own) = self.specialized(slot, frame, given)? {
                return match (self.applies(Site::end_of(slot.0), slot.1)?, frame) {
                    (Applies::Unknown(doubt), Some(_)) if self.is_apart(&found.slots) => Err(doubt),
                    _ => Ok(Some(own)),
                };
            }
        }
        Ok(frame)
    }

    fn ambiguity(&self, found: &Found, slots: &[Slot]) -> Error {
        let reason = format!(
            "has several definitions, and tilescope does not choose among overloads: {}. Give all its template arguments, or paste the one that you mean",
            self.places(slots)
        );
        let doubt = found.doubt.clone().filter(|_| self.is_apart(slots));
        doubt.unwrap_or_else(|| Error::no_value(&self.item(slots[0]).name, reason))
    }

    /// Whether some of these items stand under other conditions than the rest.
    fn is_apart(&self, slots: &[Slot]) -> bool {
        let conditions = |&slot: &Slot| {
            (self.frames[slot.0].unit.branch(self.item(slot)), self.item(slot).guard)
        };
        slots.iter().any(|slot| conditions(slot) != conditions(&slots[0]))
    }

    /// Enters the specialization at `slot` if it is for these arguments. `general` has their defaults.
    fn specialized(
        &mut self,
        slot: Slot,
        general: Option<usize>,
        given: &Given,
    ) -> Result<Option<usize>, Error> {
        let call = Given { template: Vec::new(), ..given.clone() };
        let Some(arguments) = self.block(slot).and_then(|block| assigned(block, &call)) else {
            return Ok(None);
        };
        let frame = self.enter(slot, arguments, given)?;
        let (unit, block) = (self.frames[frame].unit.clone(), self.frames[frame].block);
        let items = &unit.blocks[block].items;
        let mut is_partial = false;
        for (place, index) in with_role(items, Role::Pattern).enumerate() {
            if unit.words(&items[index].tokens).any(|word| {
                with_role(items, Role::TemplateParameter).any(|own| items[own].name == word)
            }) {
                is_partial = true;
                continue;
            }
            let default = general.and_then(|frame| {
                Some((
                    frame,
                    with_role(&self.frames[frame].block().items, Role::TemplateParameter)
                        .nth(place)?,
                ))
            });
            let Some(value) =
                default.map(|slot| self.force(slot)).or_else(|| given.template.get(place).cloned())
            else {
                return Ok(None);
            };
            if !value?.untyped()?.is_same(&self.force((frame, index))?.untyped()?)? {
                return Ok(None);
            }
        }
        if is_partial {
            let reason = format!(
                "has a partial specialization that may apply, at {}, and those are not followed. Paste the one that you mean",
                self.places(&[slot])
            );
            return Err(Error::no_value(&self.item(slot).name, reason));
        }
        Ok(Some(frame))
    }

    /// A new frame for the block at `slot`.
    pub(super) fn enter(
        &mut self,
        slot: Slot,
        mut arguments: HashMap<usize, Result<Value, Error>>,
        given: &Given,
    ) -> Result<usize, Error> {
        self.spend(1 << 7)?;
        let (outer, mut parent) = (&self.frames[slot.0], self.site(slot));
        let Content::Block(block) = self.item(slot).content else {
            unreachable!("only blocks are entered")
        };
        let is_function = outer.unit.blocks[block].kind == BlockKind::Function;
        if is_function && outer.unit.dialect == Dialect::Python {
            // It sees its module as that is at the call, and not its class at all.
            let around = outer
                .parent
                .filter(|_| outer.block().kind == BlockKind::Struct)
                .map_or(slot.0, |site| site.frame);
            parent = self
                .outwards(given.caller)
                .into_iter()
                .find(|site| site.frame == around)
                .unwrap_or(Site::end_of(around));
        } else if is_function && outer.block().kind == BlockKind::Struct {
            parent.position = Site::end_of(slot.0).position;
        }
        // `template <class L> f(L layout)`: a layout is its own type.
        let items = &outer.unit.blocks[block].items;
        for parameter in with_role(items, Role::Parameter) {
            let deduced = with_role(items, Role::TemplateParameter)
                .find(|&own| outer.unit.words(&items[parameter].declared).eq([&items[own].name]));
            let value = arguments
                .get(&parameter)
                .filter(|value| !matches!(value, Ok(Value::Typed(_) | Value::Formula(_))))
                .cloned();
            if let Some((own, value)) = deduced.zip(value) {
                arguments.entry(own).or_insert(value);
            }
        }
        // A default says nothing about a block that the paste itself gives arguments to.
        if given.caller.is_none()
            && !outer.unit.is_file()
            && is_given_arguments(&outer.unit, self.item(slot))
        {
            for (index, item) in items.iter().enumerate() {
                if matches!(
                    (item.role, &item.content),
                    (Role::Parameter | Role::TemplateParameter, Content::Value(_))
                ) && !self.is_defined(&item.name)
                {
                    arguments.insert(
                        index,
                        Err(lacking(item, "has a default, but the text may give it another value")),
                    );
                }
            }
        }
        let (unit, root, is_called) =
            (outer.unit.clone(), outer.root, given.call.is_some() && is_function);
        self.frames.push(Frame {
            unit,
            block,
            root,
            parent: Some(parent),
            home: None,
            is_called,
            arguments,
            values: HashMap::new(),
        });
        Ok(self.frames.len() - 1)
    }

    pub(super) fn block_value(&self, frame: usize) -> Value {
        let Frame { unit, block, .. } = &self.frames[frame];
        let owner =
            unit.blocks[*block].owner.map(|(block, index)| &unit.blocks[block].items[index]);
        Value::Block(BlockValue { frame, name: owner.map_or("", |item| &item.name).into() })
    }

    /// The value of the first `return` that is reached. A function with none stands for its body.
    pub(super) fn returned(&mut self, frame: usize) -> Result<Value, Error> {
        for index in with_role(&self.frames[frame].block().items, Role::Return).collect::<Vec<_>>()
        {
            match self.applies(Site::end_of(frame), index)? {
                Applies::Yes => return self.force((frame, index)),
                Applies::Unknown(doubt) => return Err(doubt),
                Applies::No => {}
            }
        }
        Ok(self.block_value(frame))
    }
}

fn with_role(items: &[Item], role: Role) -> impl Iterator<Item = usize> {
    (0..items.len()).filter(move |&index| items[index].role == role)
}

/// The value of each parameter that has been given one, unless the arguments do not fit.
fn assigned(block: &Block, given: &Given) -> Option<HashMap<usize, Result<Value, Error>>> {
    let (items, mut values) = (&block.items, HashMap::new());
    let template: Vec<_> = given.template.iter().map(|value| (None, value.clone())).collect();
    let call = given.call.as_ref().filter(|_| block.kind == BlockKind::Function);
    for (role, arguments) in [
        (Role::TemplateParameter, &template[..]),
        (Role::Parameter, call.map_or(&[][..], Vec::as_slice)),
    ] {
        let parameters: Vec<_> = with_role(items, role).collect();
        let pack =
            parameters.iter().position(|&index| matches!(items[index].content, Content::Pack));
        for (place, (keyword, value)) in arguments.iter().enumerate() {
            let parameter = match keyword {
                Some(keyword) => parameters.iter().find(|&&index| items[index].name == *keyword),
                None => parameters[..pack.unwrap_or(parameters.len())].get(place),
            };
            match parameter {
                Some(&index) => drop(values.insert(index, value.clone())),
                None => drop(pack?),
            }
        }
    }
    let is_missing = |index: usize| {
        matches!(items[index].content, Content::Open) && !values.contains_key(&index)
    };
    (call.is_none() || !with_role(items, Role::Parameter).any(is_missing)).then_some(values)
}

/// Whether the name of a struct or a function stands later in the text, and not as `f()` or `T<>`.
fn is_given_arguments(unit: &Unit, block: &Item) -> bool {
    let later = block.tokens.end..unit.tokens.len();
    let has_defaults = matches!(block.content, Content::Block(own) if unit.blocks[own].items.iter().any(|item| {
        matches!((item.role, &item.content), (Role::Parameter | Role::TemplateParameter, Content::Value(_)))
    }));
    let words: Vec<_> = unit.words(&later).take(if has_defaults { 1 << 12 } else { 0 }).collect();
    words.windows(3).any(|three| {
        three[0] == block.own_name()
            && matches!(three[1], "(" | "<" | ",")
            && !matches!(three[2], ")" | ">")
    })
}
