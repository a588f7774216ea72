//! What the front ends share: moving over tokens, and recording items.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::IsKnown;
use crate::gpu::Dtype;
use crate::notation::MAX_DEPTH;
use crate::notation::syntax::{
    Block, BlockKind, Content, Guard, Initializer, Item, Kind, Role, Tokens, Unit, is_constant,
};

/// The end of what is visible to the end of its block, and from outside it.
pub(super) const OPEN_END: usize = usize::MAX;

/// Where a statement stands.
#[derive(Clone)]
pub(super) struct At {
    pub block: usize,
    pub guard: Guard,
    /// As in [`Item::namespaces`]. The first is the one that it is in.
    pub namespaces: Arc<[String]>,
    /// Where the names that it declares go out of scope.
    pub end: usize,
    /// The start of each loop around it, and what that stands under.
    pub loops: Vec<(usize, Guard)>,
    pub depth: usize,
}

impl At {
    pub fn top() -> Self {
        Self {
            block: 0,
            guard: None,
            namespaces: [String::new()].into(),
            end: OPEN_END,
            loops: Vec::new(),
            depth: 0,
        }
    }

    pub fn inside(&self) -> Self {
        Self { depth: self.depth + 1, ..self.clone() }
    }
}

/// A C++ variable that a later statement could change.
#[derive(Clone, Copy)]
pub(super) struct Mutable {
    pub block: usize,
    pub item: usize,
    /// The token at which it goes out of scope.
    pub end: usize,
}

pub(super) struct Builder<'a> {
    pub unit: &'a Unit,
    pub blocks: Vec<Block>,
    /// For each opening bracket, its partner, or else the last token that it could enclose.
    partners: Vec<usize>,
    /// The names so far that stand for values, and not for types or templates.
    variables: HashSet<String>,
    is_known: IsKnown<'a>,
    pub mutables: HashMap<String, Vec<Mutable>>,
    /// The block of C++'s `main`.
    pub main: Option<usize>,
}

impl<'a> Builder<'a> {
    pub fn new(unit: &'a Unit, is_known: IsKnown<'a>) -> Self {
        let (mut partners, mut open, mut braces) = (vec![0; unit.tokens.len()], Vec::new(), 0);
        for (index, word) in unit.words(&(0..unit.tokens.len())).enumerate() {
            if matches!(word, "(" | "[" | "{") {
                braces += usize::from(word == "{");
                open.push((index, word));
                partners[index] = unit.tokens.len() - 1;
            } else if word == "}" && braces > 0 {
                while let Some((start, _)) = open.pop_if(|(_, bracket)| *bracket != "{") {
                    partners[start] = index - 1;
                }
                braces -= 1;
                open.pop().inspect(|&(start, _)| partners[start] = index);
            } else if matches!(word, ")" | "]") {
                open.pop_if(|(_, bracket)| *bracket != "{")
                    .inspect(|&(start, _)| partners[start] = index);
            }
        }
        let blocks = vec![Block::default()];
        Self {
            unit,
            blocks,
            partners,
            variables: HashSet::new(),
            is_known,
            mutables: HashMap::new(),
            main: None,
        }
    }

    pub fn finish(mut self) -> Vec<Block> {
        for Block { items, named, .. } in &mut self.blocks {
            for (index, item) in items.iter().enumerate().filter(|(_, item)| !item.name.is_empty())
            {
                named.entry(item.own_name().into()).or_default().push(index);
            }
            named.values_mut().for_each(|all| all.sort_by_key(|&index| items[index].visible.start));
        }
        self.blocks
    }

    pub fn text(&self, index: usize) -> &'a str {
        self.unit.tokens.get(index).map_or("", |token| self.unit.source.slice(token.text))
    }

    pub fn is(&self, index: usize, kind: Kind) -> bool {
        self.unit.tokens.get(index).is_some_and(|token| token.kind == kind)
    }

    pub fn starts_line(&self, index: usize) -> bool {
        self.unit.tokens.get(index).is_none_or(|token| token.starts_line)
    }

    pub fn touches(&self, index: usize) -> bool {
        self.unit.tokens.get(index).is_some_and(|token| token.touches)
    }

    pub fn is_variable(&self, name: &str) -> bool {
        self.variables.contains(name) || (self.is_known)(name)
    }

    /// The token after this one, or after all that it encloses.
    pub fn after(&self, index: usize) -> usize {
        self.partners.get(index).map_or(index, |&partner| partner.max(index)) + 1
    }

    /// What the bracket at `open` encloses.
    pub fn inside(&self, open: usize) -> Tokens {
        let last = self.after(open) - 1;
        let is_closed = last > open
            && matches!((self.text(open), self.text(last)), ("(" | "[", ")" | "]") | ("{", "}"));
        open + 1..last + usize::from(!is_closed)
    }

    /// The tokens of `range` that no bracket in it encloses.
    pub fn outermost(&self, range: Tokens) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |&index| Some(self.after(index)))
            .take_while(move |&index| index < range.end)
    }

    pub fn find(&self, range: Tokens, word: &str) -> Option<usize> {
        self.outermost(range).find(|&index| self.text(index) == word)
    }

    /// The token after the template arguments that open at `open`, if some do.
    pub fn after_template(&self, open: usize) -> Option<usize> {
        const LONGEST: usize = 1 << 12;
        let opens = |index: usize| {
            let before = self.text(index.wrapping_sub(1));
            self.text(index) == "<"
                && self.is(index.wrapping_sub(1), Kind::Name)
                && !is_constant(before)
                && (!self.is_variable(before) || self.touches(index) && before.len() > 4)
        };
        let mut depth = 0;
        for index in self.outermost(open..open + LONGEST).take_while(|_| opens(open)) {
            match self.text(index) {
                "<" if depth > MAX_DEPTH => break,
                "<" if opens(index) => depth += 1,
                ">" if self.text(index + 1) == "=" && self.touches(index + 1) => {}
                ">" if depth == 1 => return Some(index + 1),
                ">" => depth -= 1,
                ";" | ")" | "]" | "}" | "" => break,
                _ => {}
            }
        }
        None
    }

    /// The same after `template`, where a number among the parameters is a variable at once.
    pub fn after_template_parameters(&mut self, open: usize) -> usize {
        let mut depth = 0;
        let rest = self.outermost(open..open + 256).take_while(|&index| {
            depth += i32::from(self.text(index) == "<") - i32::from(self.text(index) == ">");
            depth > 0 && !matches!(self.text(index), ";" | "{" | "struct")
        });
        let numbers = rest.filter(|&index| {
            Dtype::named(self.text(index - 1)).is_some() && self.is(index, Kind::Name)
        });
        let names: Vec<_> = numbers.map(|index| self.text(index).to_owned()).collect();
        self.variables.extend(names);
        self.after_template(open).unwrap_or(open + 1)
    }

    /// `range` cut at each `separator` that is outside brackets and template arguments.
    pub fn split(&self, range: Tokens, separator: &str) -> Vec<Tokens> {
        let (mut parts, mut start, mut index) = (Vec::new(), range.start, range.start);
        while index < range.end {
            if self.text(index) == separator {
                parts.push(std::mem::replace(&mut start, index + 1)..index);
            }
            index = self
                .after_template(index)
                .filter(|&end| end <= range.end)
                .unwrap_or(self.after(index));
        }
        parts.extend((start < range.end).then_some(start..range.end));
        parts
    }

    /// The name `a.b` or `a::b` at `start`, and the token after it.
    pub fn path(&self, start: usize) -> Option<(String, usize)> {
        let (mut path, mut end) =
            (self.is(start, Kind::Name).then(|| self.text(start).to_owned())?, start + 1);
        while matches!(self.text(end), "." | "::") && self.is(end + 1, Kind::Name) {
            path.extend(["::", self.text(end + 1)]);
            end += 2;
        }
        Some((path, end))
    }

    /// Whether a line that begins at `index` carries on from the one before, in any language.
    pub fn continues(&self, index: usize) -> bool {
        let is_open = matches!(self.text(index - 1), "=" | "o" | "∘" | ":" | "<" | ",");
        is_open || matches!(self.text(index), "o" | "∘" | "." | ":") && self.text(index + 1) != "="
    }

    /// Records an item, whose name means it from its end on.
    pub fn add(
        &mut self,
        at: &At,
        name: &str,
        role: Role,
        tokens: Tokens,
        content: Content,
    ) -> &mut Item {
        let name = if name.is_empty() { String::new() } else { at.namespaces[0].clone() + name };
        if matches!(role, Role::Variable | Role::Assignment | Role::Aside | Role::Parameter) {
            self.variables.insert(name.rsplit(':').next().unwrap_or_default().into());
        }
        let (visible, namespaces) = (tokens.end..at.end, at.namespaces.clone());
        let items = &mut self.blocks[at.block].items;
        items.push(Item {
            name,
            role,
            content,
            tokens,
            visible,
            declared: 0..0,
            guard: at.guard,
            namespaces,
        });
        items.last_mut().expect("just added")
    }

    /// Records a value that has no name.
    pub fn add_value(&mut self, at: &At, role: Role, tokens: Tokens) -> &mut Item {
        self.add(at, "", role, tokens.clone(), Content::Value(Initializer::Plain(tokens)))
    }

    /// Records a value for each of `parts`.
    pub fn add_values(&mut self, at: &At, role: Role, parts: Vec<Tokens>) {
        parts.into_iter().for_each(|part| _ = self.add_value(at, role, part));
    }

    /// Records a struct or a function, and gives the place of its members.
    pub fn add_block(&mut self, at: &At, name: &str, kind: BlockKind, tokens: Tokens) -> At {
        let (block, start) = (self.blocks.len(), tokens.start);
        self.blocks.push(Block {
            kind,
            owner: Some((at.block, self.blocks[at.block].items.len())),
            ..Block::default()
        });
        self.add(at, name, Role::Type, tokens, Content::Block(block)).visible.start = start;
        At { block, depth: at.depth + 1, ..At::top() }
    }

    /// Ends a struct or a function. Its names can be used from outside, but not changed.
    pub fn leave(&mut self, inside: &At) {
        for item in &self.blocks[inside.block].items {
            if let Some(all) = self.mutables.get_mut(&item.name) {
                while all.pop_if(|it| it.block == inside.block).is_some() {}
            }
        }
    }

    /// The places of the two arms of an `if`.
    pub fn add_condition(&mut self, at: &At, tokens: Tokens) -> [At; 2] {
        let condition = self.blocks[at.block].items.len();
        self.add_value(at, Role::Condition, tokens);
        [true, false].map(|wanted| At { guard: Some((condition, wanted)), ..at.inside() })
    }

    /// The place of the body of a loop, or of anything else that may run in part.
    pub fn add_loop(&mut self, at: &At, keyword: usize) -> At {
        let [mut inside, _] = self.add_condition(at, keyword..keyword + 1);
        let reason = "may change a value that the answer uses; loops are not followed, only an `if` on constants";
        self.blocks[at.block].items.last_mut().expect("just added").content =
            Content::Unreadable(reason);
        inside.loops.push((keyword, at.guard));
        inside
    }

    /// Whether `range` is nested too deeply to look into. What it may set is then in doubt.
    pub fn is_too_deep(&mut self, range: &Tokens, at: &At) -> bool {
        if at.depth > MAX_DEPTH && !range.is_empty() {
            let content = Content::Unreadable("is nested deeper than the limit of 64");
            self.add(at, "", Role::Shown, range.clone(), content.clone());
            let is_set = |&index: &usize| {
                self.is(index, Kind::Name) && (1..=2).any(|ahead| self.text(index + ahead) == "=")
            };
            for index in range.clone().filter(is_set).collect::<Vec<_>>() {
                self.add(at, self.text(index), Role::Aside, index..index + 1, content.clone())
                    .visible
                    .end = OPEN_END;
            }
        }
        at.depth > MAX_DEPTH
    }
}
