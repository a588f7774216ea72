//! The statement that a paste is about, and the layouts that a file or a struct offers.

use std::collections::{HashMap, HashSet};

use super::blocks::Given;
use super::frames::{Applies, Slot};
use super::{Evaluator, Scope, Site, Value};
use crate::notation::syntax::{BlockKind, Content, Dialect, Form, Initializer, Item, Role, Unit};
use crate::notation::{Error, ErrorKind, MAX_DEPTH};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::notation) enum Wanted {
    /// The last statement.
    Anything,
    /// The last that is a layout, an MMA or a copy, if there is one.
    Layout,
}

/// The statement that was taken.
#[derive(Clone)]
pub(in crate::notation) struct Choice {
    pub value: Value,
    slot: Slot,
    /// The statements that it was chosen from, the last first.
    among: Vec<Slot>,
}

/// A layout, an MMA or a copy that a source file names.
#[derive(Clone, Debug)]
pub struct Member {
    /// As it can be asked for.
    pub name: String,
    /// The line that it is declared on, counted from 1.
    pub line: usize,
    /// Its value, or what it lacks.
    pub value: Result<Value, Error>,
}

impl Evaluator<'_> {
    pub fn result(&mut self, frame: usize, wanted: Wanted) -> Result<Choice, Error> {
        let (among, mut last) = (self.statements(frame)?, None);
        for &slot in &among {
            let Some(value) = self.statement(slot)? else { continue };
            let is_wanted = match &value {
                // A function that is called for what it does stands for its body.
                Ok(Value::Block(body)) if self.frames[body.frame].is_called => {
                    let body = body.frame;
                    return self.with_room(|this| this.result(body, wanted));
                }
                _ if wanted == Wanted::Anything => true,
                Ok(Value::Formula(formula)) => formula.variable(&|it| it.is_axis).is_some(),
                Ok(value) => value.is_layout() || self.is_asked_for(slot),
                Err(error) => {
                    error.is_limit()
                        || self.is_asked_for(slot)
                        || is_about_layouts(&self.frames[slot.0].unit, self.item(slot))
                }
            };
            last.get_or_insert((slot, value.clone()));
            if is_wanted {
                last = Some((slot, value));
                break;
            }
        }
        let unit = &self.frames[frame].unit;
        let end = unit.tokens.last().map(|last| last.span).unwrap_or_default();
        let expected = if self.access.is_some() { "an access" } else { "a layout" };
        let (slot, value) = last
            .ok_or_else(|| Error::expected(expected, "none in the text").at(&unit.source, end))?;
        self.home = Some(slot.0).filter(|&own| own != frame && self.access.is_none()).or(self.home);
        Ok(Choice {
            value: value?.untyped().map_err(|error| self.blame(slot, error))?,
            slot,
            among,
        })
    }

    /// Converts the value that was chosen, so that a mistake is blamed on its statement.
    pub fn convert<T>(
        &mut self,
        choice: &Choice,
        convert: impl FnOnce(&mut Self, Value, &Scope<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let unit = self.frames[choice.slot.0].unit.clone();
        self.unknowns.statement = [self.frames[choice.slot.0].root, usize::MAX, 0];
        let scope = self.scope(&unit, self.site(choice.slot));
        convert(self, choice.value.clone(), &scope).map_err(|error| self.blame(choice.slot, error))
    }

    /// Whether the statement is written as a tuple.
    pub fn is_bare_tuple(&self, choice: &Choice) -> bool {
        let (unit, item) = (&self.frames[choice.slot.0].unit, self.item(choice.slot));
        let Content::Value(initializer) = &item.content else { return false };
        let expr = unit.expression(item, initializer, &|name| {
            self.is_variable(name, Some(self.site(choice.slot)))
        });
        expr.is_ok_and(|expr| {
            matches!(expr.form, Form::Tuple(_) | Form::Group { is_tuple: true, .. })
        })
    }

    /// Whether it stands alone at the top of the text, and is not just printed there.
    fn is_asked_for(&self, slot: Slot) -> bool {
        let (frame, item) = (&self.frames[slot.0], self.item(slot));
        let before = item.tokens.start.saturating_sub(1)..item.tokens.start;
        item.role == Role::Shown
            && frame.block == 0
            && !matches!(frame.unit.words(&before).next(), Some("(" | "," | "<<"))
    }

    /// The statements of `frame` and of the blocks in it, the last first.
    fn statements(&mut self, frame: usize) -> Result<Vec<Slot>, Error> {
        let mut slots = Vec::new();
        for slot in (0..self.frames[frame].block().items.len()).rev().map(|index| (frame, index)) {
            match (self.item(slot).role, &self.item(slot).content) {
                (_, Content::Block(_)) => {
                    let inside = self.enter(slot, HashMap::new(), &Given::default())?;
                    slots.extend(self.statements(inside)?);
                }
                (_, Content::Alias(_)) => {}
                (Role::Moved(direction), _)
                    if self.access.as_ref().is_some_and(|it| it.direction == direction) =>
                {
                    slots.push(slot)
                }
                (
                    Role::Variable | Role::Type | Role::Assignment | Role::Shown | Role::Return,
                    _,
                ) => slots.push(slot),
                _ => {}
            }
        }
        Ok(slots)
    }

    /// The value of a statement, unless it is in a branch that is not taken. A name has its last value.
    fn statement(
        &mut self,
        slot @ (frame, index): Slot,
    ) -> Result<Option<Result<Value, Error>>, Error> {
        let mut around = Some(slot);
        while let Some(slot @ (frame, index)) = around {
            let (unit, item) = (&self.frames[frame].unit, self.item(slot));
            // The first arm is all that a reader of the text would mean, but a later one has a rival.
            let is_later_arm = item.guard.is_some_and(|(_, wanted)| !wanted)
                || unit.arms(unit.branch(item)).any(|arm| unit.branches[arm as usize].first != arm);
            match self.applies(Site::end_of(frame), index)? {
                Applies::No => return Ok(None),
                Applies::Unknown(doubt)
                    if is_later_arm && self.defines.serving(&self.item(slot).name).is_none() =>
                {
                    return Ok(Some(Err(doubt)));
                }
                _ => {}
            }
            let own = &self.frames[frame];
            around = own
                .parent
                .zip(own.block().owner)
                .filter(|(parent, (outer, _))| self.frames[parent.frame].block == *outer)
                .map(|(parent, (_, index))| (parent.frame, index));
        }
        let item = self.item((frame, index));
        Ok(Some(match item.role {
            Role::Return => self.returned(frame),
            _ if item.name.is_empty() || !item.visible.contains(&Site::end_of(frame).position) => {
                self.force(slot)
            }
            _ => return Ok(self.last_value(slot)),
        }))
    }

    /// The last value of the name that `slot` binds, unless that is a struct or an alias by then.
    fn last_value(&mut self, slot: Slot) -> Option<Result<Value, Error>> {
        let found = self.find_member(slot.0, &self.item(slot).name.clone()).transpose()?;
        let last = found.as_ref().map_or(slot, |found| found.slots[0]);
        let is_value = !matches!(self.item(last).content, Content::Alias(_) | Content::Block(_));
        is_value.then(|| self.force_found(found?))
    }

    /// Refuses the text of an access if it holds another that the chosen one does not stand on.
    pub fn check_alone(&mut self, choice: &Choice) -> Result<(), Error> {
        let is_unused = |&slot @ (frame, index): &Slot| {
            !self.frames[frame].values.contains_key(&index)
                && self.frames[frame].unit.words(&self.item(slot).tokens).any(|word| word == "[")
        };
        let others: Vec<_> =
            choice.among.iter().copied().filter(is_unused).take(MAX_DEPTH).collect();
        let mut trial = (!others.is_empty()).then(|| self.clone());
        let is_access = |&slot: &Slot| {
            matches!(
                trial.as_mut().map(|it| it.statement(slot)),
                Some(Ok(Some(Ok(Value::Access(_)))))
            )
        };
        let several =
            ErrorKind::Unsupported("this is a second access in one text; give each on its own");
        others
            .into_iter()
            .find(is_access)
            .map_or(Ok(()), |slot| Err(self.blame(slot, several.into())))
    }

    /// Says which layout was taken, if the paste has others that nothing has used.
    pub fn note_choice(&mut self, choice: &Choice) {
        let is_asked_for = self.is_asked_for(choice.slot);
        let is_rival = |&slot: &Slot| {
            let (frame, item) = (&self.frames[slot.0], self.item(slot));
            let is_used = self.frames.iter().any(|it| {
                (it.root, it.block) == (frame.root, frame.block) && it.values.contains_key(&slot.1)
            });
            (!is_asked_for || item.role == Role::Shown)
                && is_about_layouts(&frame.unit, item)
                && !is_used
        };
        let rivals: Vec<_> = choice
            .among
            .iter()
            .copied()
            .filter(|&slot| slot != choice.slot)
            .take(1 << 10)
            .filter(is_rival)
            .take(MAX_DEPTH)
            .collect();
        let mut trial = (!rivals.is_empty()).then(|| self.clone());
        let differs = |&slot: &Slot| match trial.as_mut().map(|trial| trial.statement(slot)) {
            Some(Ok(Some(Ok(value)))) => {
                value.is_layout() && value.to_string() != choice.value.to_string()
            }
            _ => false,
        };
        let Some(other) = rivals.into_iter().find(differs) else { return };
        let name = |slot: Slot| match &self.item(slot).name[..] {
            "" => format!("the one on {}", self.places(&[slot])),
            name => {
                format!("`{}`", self.frames[slot.0].unit.qualified(self.frames[slot.0].block, name))
            }
        };
        let how = if self.item(other).name.is_empty() {
            "paste it alone"
        } else {
            "add its name as a last line"
        };
        self.note(format!(
            "the text holds several layouts, and this is about {}; for another, such as {}, {how}",
            name(choice.slot),
            name(other)
        ));
    }

    /// The layouts, MMAs and copies that `frame` names in its own file, with `prefix` before each name.
    pub fn members(&mut self, frame: usize, prefix: &str) -> Result<Vec<Member>, Error> {
        let (unit, block) = (self.frames[frame].unit.clone(), self.frames[frame].block);
        let own_file = unit
            .source
            .files
            .get(1)
            .map_or(usize::MAX, |&(start, _)| if block == 0 { start } else { usize::MAX });
        let (mut members, mut seen) = (Vec::new(), HashSet::new());
        for (index, item) in unit.blocks[block].items.iter().enumerate() {
            let (span, name) = (
                unit.span(&item.tokens),
                format!("{prefix}{}", item.name.replace("self::", "self.")),
            );
            let is_named = matches!(item.role, Role::Variable | Role::Type | Role::Assignment)
                && !item.name.is_empty();
            if !is_named
                || span.start >= own_file
                || matches!(self.applies(Site::end_of(frame), index)?, Applies::No)
            {
                continue;
            }
            // Each name is its own question, with its own limit.
            self.work = 0;
            let value = match &item.content {
                Content::Block(inside) if unit.blocks[*inside].kind != BlockKind::Alias => {
                    // Overloads differ in their template parameters.
                    let parameters = unit.blocks[*inside]
                        .items
                        .iter()
                        .filter(|it| it.role == Role::TemplateParameter);
                    let parameters: Vec<_> = parameters.map(|it| &it.name[..]).collect();
                    let prefix = match unit.blocks[block].named[item.own_name()].len() {
                        2.. if !parameters.is_empty() => {
                            format!("{name}<{}>::", parameters.join(","))
                        }
                        _ => format!("{name}::"),
                    };
                    let inside = self.enter((frame, index), HashMap::new(), &Given::default())?;
                    members.extend(self.members(inside, &prefix)?);
                    continue;
                }
                Content::Value(_) | Content::Open if seen.insert(&item.name) => {
                    match self.last_value((frame, index)) {
                        Some(value) => value,
                        None => continue,
                    }
                }
                _ => continue,
            };
            if value.as_ref().map_or_else(|_| is_about_layouts(&unit, item), Value::is_layout) {
                members.push(Member { name, line: unit.source.place(span).line, value });
            }
        }
        Ok(members)
    }
}

/// Whether its words suggest a layout. This only decides whether a statement that has no value is
/// worth a word, and never what a value is.
fn is_about_layouts(unit: &Unit, item: &Item) -> bool {
    const PARTS: [&str; 13] = [
        "ayout",
        "Tiled",
        "_tiled",
        "local_tile",
        "tile_to",
        "Atom",
        "_atom",
        "compos",
        "_divide",
        "_product",
        "make_tensor",
        "partition",
        "identity",
    ];
    let suggests = |word: &str| {
        word == ":" && !unit.is_file() && !unit.words(&item.tokens).any(|it| it == "?")
            || PARTS.iter().any(|part| word.contains(part))
    };
    let is_number = unit
        .words(&item.declared)
        .last()
        .is_some_and(|word| word == "*" || crate::gpu::Dtype::named(word).is_some());
    matches!(item.content, Content::Value(Initializer::Array(..)))
        || unit.dialect == Dialect::Ttgir
        || !is_number && (item.role == Role::Shown || unit.words(&item.tokens).any(suggests))
}
