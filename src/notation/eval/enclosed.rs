//! Names that are used without the struct or the function that they stand in.

use std::collections::HashMap;

use super::blocks::Given;
use super::frames::{Found, heads};
use super::{Evaluator, Site};
use crate::notation::Error;
use crate::notation::syntax::{BlockKind, Item, Role, last_part};

impl Evaluator<'_> {
    /// What the start of `path` means inside the one struct, function or namespace that has it. Only
    /// a paste's outermost statements look so far, and Python's `self.x`.
    pub(super) fn find_enclosed(
        &mut self,
        path: &str,
        site: Site,
    ) -> Result<Option<(Found, usize)>, Error> {
        let (asker, is_attribute) = (&self.frames[site.frame], path.starts_with("self::"));
        if !is_attribute && (asker.block != 0 || asker.unit.is_file()) {
            return Ok(None);
        }
        let roots: Vec<_> = self
            .outwards(Some(site))
            .into_iter()
            .map(|site| site.frame)
            .filter(|&frame| self.frames[frame].block == 0)
            .collect();
        for head in heads(path) {
            let mut holders = Vec::new();
            for &root in &roots {
                let (unit, is_own) = (self.frames[root].unit.clone(), root == site.frame);
                self.spend(unit.blocks.len())?;
                for (number, block) in unit.blocks.iter().enumerate() {
                    let items = block
                        .named
                        .get(last_part(head))
                        .into_iter()
                        .flatten()
                        .map(|&index| &block.items[index]);
                    let is_reachable = |item: &&Item| match (item.role, block.kind) {
                        // `self.x` may be a method, or a constant of the class.
                        (Role::Type | Role::Assignment, BlockKind::Struct)
                            if head.strip_prefix("self::") == Some(&item.name) =>
                        {
                            true
                        }
                        _ if item.name != head
                            && !(item.name.ends_with(&format!("::{head}"))
                                && item.role != Role::Assignment) =>
                        {
                            false
                        }
                        (Role::Aside | Role::Parameter, _) | (_, BlockKind::Alias) => false,
                        (_, BlockKind::Function) => {
                            !is_own && (!is_attribute || self.frames[site.frame].block != number)
                        }
                        _ => !is_own || item.tokens.start < site.position,
                    };
                    holders.extend(
                        items.filter(is_reachable).map(|item| (root, number, item.name.clone())),
                    );
                }
            }
            holders.sort_unstable();
            holders.dedup();
            match &holders[..] {
                [] => {}
                [(root, block, name)] => {
                    let frame = self.enter_all(*root, *block)?;
                    self.home =
                        Some(frame).filter(|_| *block != 0 && self.access.is_none()).or(self.home);
                    return Ok(self.find_member(frame, name)?.map(|found| (found, head.len())));
                }
                _ => {
                    let names = holders
                        .iter()
                        .take(6)
                        .map(|(root, block, name)| self.frames[*root].unit.qualified(*block, name));
                    return Err(Error::no_value(
                        head,
                        format!(
                            "could be any of {}; say which",
                            names.collect::<Vec<_>>().join(", ")
                        ),
                    ));
                }
            }
        }
        Ok(None)
    }

    /// Enters `block` and those round it, with no arguments.
    fn enter_all(&mut self, root: usize, block: usize) -> Result<usize, Error> {
        let Some((outer, index)) = self.frames[root].unit.blocks[block].owner else {
            return Ok(root);
        };
        let outer = self.enter_all(root, outer)?;
        self.enter((outer, index), HashMap::new(), &Given::default())
    }
}
