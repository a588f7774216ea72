//! Finding a name among the items of the texts that have been read.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Evaluator, Value};
use crate::notation::front::{self, Language};
use crate::notation::syntax::{
    Block, BlockKind, Content, Dialect, Guard, Item, Role, Unit, last_part,
};
use crate::notation::{Error, MAX_DEPTH};

/// A position after all of a block's items.
const END: usize = usize::MAX - 1;

/// One use of a block: a text, a struct with its template arguments, or a call.
#[derive(Clone)]
pub(super) struct Frame {
    pub unit: Arc<Unit>,
    pub block: usize,
    /// The frame of the whole text.
    pub root: usize,
    /// Where the names that it does not have are looked for.
    pub parent: Option<Site>,
    /// For a text, the struct or function whose names come before its parent's.
    pub home: Option<usize>,
    pub is_called: bool,
    /// By the number of the parameter's item.
    pub arguments: HashMap<usize, Result<Value, Error>>,
    /// The items that have been evaluated.
    pub values: HashMap<usize, Result<Value, Error>>,
}

impl Frame {
    pub fn block(&self) -> &Block {
        &self.unit.blocks[self.block]
    }
}

/// A place from which names are looked for.
#[derive(Clone, Copy, Debug)]
pub(in crate::notation) struct Site {
    pub(super) frame: usize,
    /// The item that asks. Whatever it stands under is taken to hold.
    pub(super) item: Option<usize>,
    pub(super) position: usize,
}

impl Site {
    pub fn end_of(frame: usize) -> Self {
        Self { frame, item: None, position: END }
    }
}

/// An item of a frame.
pub(super) type Slot = (usize, usize);

/// Whether the conditions that an item stands under hold.
pub(super) enum Applies {
    Yes,
    No,
    Unknown(Error),
}

/// What a name could mean.
#[derive(Default)]
pub(super) struct Found {
    /// The latest first. There are several if they are overloads, or if a condition is unknown.
    pub slots: Vec<Slot>,
    pub doubt: Option<Error>,
    /// Whether one surely applies, and so hides all that are further out.
    is_settled: bool,
}

impl Evaluator<'_> {
    /// Reads a text, whose names go on from those at `parent`, and gives its frame.
    pub fn load(
        &mut self,
        file: Option<&str>,
        text: &str,
        language: Option<Language>,
        parent: Option<Site>,
    ) -> Result<usize, Error> {
        let mut macros = std::mem::take(&mut self.macros);
        let unit =
            front::read(file, text, language, &mut macros, &|name| self.is_variable(name, parent));
        self.macros = macros;
        let (root, home) = (self.frames.len(), self.home.filter(|_| self.access.is_some()));
        let (arguments, values) = Default::default();
        self.frames.push(Frame {
            unit: unit?.into(),
            block: 0,
            root,
            parent,
            home,
            is_called: false,
            arguments,
            values,
        });
        Ok(root)
    }

    pub(super) fn item(&self, (frame, index): Slot) -> &Item {
        &self.frames[frame].block().items[index]
    }

    pub(super) fn site(&self, slot: Slot) -> Site {
        Site { frame: slot.0, item: Some(slot.1), position: self.item(slot).tokens.start }
    }

    /// Drops what has been evaluated, since a name has been given another value.
    pub(super) fn forget_values(&mut self) {
        self.frames.iter_mut().for_each(|frame| frame.values.clear());
    }

    /// Whether anything in a source file has been used.
    pub fn uses_files(&self) -> bool {
        self.frames.iter().any(|frame| frame.unit.is_file() && !frame.values.is_empty())
    }

    /// `site`, and then each place further out.
    pub(super) fn outwards(&self, site: Option<Site>) -> Vec<Site> {
        let from = |site| std::iter::successors(site, |site: &Site| self.frames[site.frame].parent);
        let with_home = |site: Site| {
            let home = from(self.frames[site.frame].home.map(Site::end_of));
            std::iter::once(site).chain(home.take_while(|site| self.frames[site.frame].block != 0))
        };
        from(site).flat_map(with_home).collect()
    }

    /// The items of this name that have come into force at `site`, the latest first.
    fn earlier<'s>(&'s self, site: Site, name: &str) -> impl Iterator<Item = usize> + use<'s> {
        let block = self.frames[site.frame].block();
        let all = block.named.get(last_part(name)).map_or(&[][..], Vec::as_slice);
        all[..all.partition_point(|&index| block.items[index].visible.start <= site.position)]
            .iter()
            .rev()
            .copied()
    }

    /// Whether `<` after `name` is less-than.
    pub(super) fn is_variable(&self, name: &str, site: Option<Site>) -> bool {
        let nearest = |site: Site| {
            let mut items = self
                .earlier(site, name)
                .take(MAX_DEPTH)
                .map(|index| self.item((site.frame, index)));
            items.find(|item| item.visible.contains(&site.position) && item.name.ends_with(name))
        };
        self.outwards(site)
            .into_iter()
            .find_map(nearest)
            .map_or(self.is_defined(name), Item::is_variable)
    }

    /// What the start of `path` means at `site`, and how long that start is.
    pub(super) fn find(&mut self, path: &str, site: Site) -> Result<Option<(Found, usize)>, Error> {
        let (own, mut found) = (path.trim_start_matches("::"), Found::default());
        let mut heads = heads(own);
        for site in self.outwards(Some(site)) {
            let frame = &self.frames[site.frame];
            let (is_global, unit) = (own.len() < path.len(), frame.unit.clone());
            let namespaces = site
                .item
                .filter(|_| !is_global)
                .map(|index| &unit.blocks[frame.block].items[index].namespaces);
            if is_global && frame.block != 0 {
                continue;
            }
            for head in heads.clone() {
                for namespace in namespaces.map_or(&[String::new()][..], |all| all) {
                    self.search(site, &format!("{namespace}{head}"), &mut found)?;
                }
                self.search_bases(site, head, false, &mut found)?;
                if !found.slots.is_empty() {
                    heads = vec![head];
                    break;
                }
            }
            if found.is_settled {
                break;
            }
        }
        Ok((!found.slots.is_empty()).then(|| (found, path.len() - own.len() + heads[0].len())))
    }

    /// What `name` means as a member of `frame`. A function's locals count, even those in braces.
    pub(super) fn find_member(&mut self, frame: usize, name: &str) -> Result<Option<Found>, Error> {
        let (site, mut found) = (Site::end_of(frame), Found::default());
        self.search(site, name, &mut found)?;
        self.search_bases(site, name, true, &mut found)?;
        if found.slots.is_empty() {
            let mut scopes = Vec::new();
            for index in self.earlier(site, name).take(MAX_DEPTH).collect::<Vec<_>>() {
                let item = self.item((frame, index));
                // A label is in force nowhere, and of several the last counts.
                let scope =
                    Some(item.visible.end).filter(|end| item.name == name && !scopes.contains(end));
                scopes.extend(scope);
                if scope.is_some() && !matches!(self.applies(site, index)?, Applies::No) {
                    found.slots.push((frame, index));
                }
            }
        }
        Ok(Some(found).filter(|found| !found.slots.is_empty()))
    }

    fn search(&mut self, site: Site, name: &str, found: &mut Found) -> Result<(), Error> {
        if found.is_settled {
            return Ok(());
        }
        let (unit, block) = (self.frames[site.frame].unit.clone(), self.frames[site.frame].block);
        let Block { items, named, .. } = &unit.blocks[block];
        let all = named.get(last_part(name)).map_or(&[][..], Vec::as_slice);
        for &index in all
            [..all.partition_point(|&index| items[index].visible.start <= site.position)]
            .iter()
            .rev()
        {
            let item = &items[index];
            self.spend(1)?;
            let is_overload =
                matches!(item.content, Content::Block(_)) && unit.dialect != Dialect::Python;
            // Under one condition, a later value hides an earlier.
            let hides = |&(frame, later): &Slot| {
                frame == site.frame
                    && (items[later].guard, unit.branch(&items[later]))
                        == (item.guard, unit.branch(item))
            };
            if !is_overload && found.is_settled {
                break;
            } else if item.name != name
                || !item.visible.contains(&site.position)
                || !is_overload && found.slots.iter().any(hides)
            {
                continue;
            }
            match self.applies(site, index)? {
                Applies::No => continue,
                Applies::Yes => found.is_settled = true,
                Applies::Unknown(doubt)
                    if unit
                        .arms(unit.branch(item))
                        .any(|arm| unit.branches[arm as usize].hides_others) =>
                {
                    return Err(doubt);
                }
                Applies::Unknown(doubt) => drop(found.doubt.get_or_insert(doubt)),
            }
            found.slots.push((site.frame, index));
            if found.is_settled && !is_overload {
                break;
            }
        }
        Ok(())
    }

    /// C++ looks for a bare name only in those bases that depend on no template parameter.
    fn search_bases(
        &mut self,
        site: Site,
        name: &str,
        is_member: bool,
        found: &mut Found,
    ) -> Result<(), Error> {
        let (unit, block) = (self.frames[site.frame].unit.clone(), self.frames[site.frame].block);
        let Block { items, kind: BlockKind::Struct, .. } = &unit.blocks[block] else {
            return Ok(());
        };
        let heading = items.iter().take_while(|item| {
            matches!(item.role, Role::TemplateParameter | Role::Pattern | Role::Base)
        });
        let is_parameter = |word: &str| heading.clone().any(|item| item.name == word);
        for (index, base) in heading.clone().enumerate().filter(|(_, item)| item.role == Role::Base)
        {
            let is_searched = is_member
                || unit.dialect != Dialect::Python && !unit.words(&base.tokens).any(is_parameter);
            if found.is_settled || !is_searched || site.position <= base.tokens.end {
                continue;
            }
            match self.force((site.frame, index)) {
                Ok(Value::Block(base)) => self.with_room(|this| {
                    this.search(Site::end_of(base.frame), name, found)?;
                    this.search_bases(Site::end_of(base.frame), name, true, found)
                })?,
                Err(error) if is_member || error.is_limit() => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether the item `index` of the frame at `site` is in force, as seen from there.
    pub(super) fn applies(&mut self, site: Site, index: usize) -> Result<Applies, Error> {
        let (unit, block) = (self.frames[site.frame].unit.clone(), self.frames[site.frame].block);
        let Block { items, owner, .. } = &unit.blocks[block];
        let asker = site.item.map(|index| &items[index]);
        let owner = owner.map(|(block, index)| &unit.blocks[block].items[index]);
        let assumed = unit.arms(asker.or(owner).map_or(0, |item| unit.branch(item)));
        let first = |arm: u32| unit.branches[arm as usize].first;
        let mut applies = Applies::Yes;
        for arm in unit.arms(unit.branch(&items[index])) {
            match assumed.clone().find(|&other| first(other) == first(arm)) {
                Some(other) if other == arm => break,
                Some(_) => return Ok(Applies::No),
                None => applies = Applies::Unknown(unit.doubt(arm)),
            }
        }
        let guards =
            |guard: Guard| std::iter::successors(guard, |&(condition, _)| items[condition].guard);
        for (condition, wanted) in guards(items[index].guard).collect::<Vec<_>>().into_iter().rev()
        {
            let known =
                guards(asker.and_then(|item| item.guard)).find(|&(own, _)| own == condition);
            match known.map_or_else(|| self.holds((site.frame, condition)), |(_, holds)| Ok(holds))
            {
                Ok(holds) if holds == wanted => {}
                Ok(_) => return Ok(Applies::No),
                Err(error) if error.is_limit() => return Err(error),
                Err(doubt) => applies = Applies::Unknown(doubt),
            }
        }
        Ok(applies)
    }

    fn holds(&mut self, condition: Slot) -> Result<bool, Error> {
        self.force(condition)?.truth().map_err(|error| self.blame(condition, error))
    }

    /// Places `error` at an item.
    pub(super) fn blame(&self, slot: Slot, error: Error) -> Error {
        let unit = &self.frames[slot.0].unit;
        error.at(&unit.source, unit.span(&self.item(slot).tokens))
    }

    /// Every name that any text binds, in order.
    pub(super) fn all_names(&self) -> Vec<&str> {
        let blocks = self
            .frames
            .iter()
            .filter(|frame| frame.block == 0)
            .flat_map(|frame| &frame.unit.blocks);
        let mut names: Vec<_> =
            blocks.flat_map(|block| block.named.keys()).map(String::as_str).collect();
        names.sort_unstable();
        names
    }
}

/// `a::b::c`, `a::b`, `a`.
pub(super) fn heads(path: &str) -> Vec<&str> {
    std::iter::successors(Some(path), |path| Some(path.rsplit_once("::")?.0))
        .take(MAX_DEPTH)
        .collect()
}
