//! The statements that C++, Python and printouts write alike: assignments, prints and labels.

use super::builder::{At, Builder, Mutable, OPEN_END};
use crate::gpu::Direction;
use crate::notation::MAX_DEPTH;
use crate::notation::syntax::{
    BlockKind, Content, Dialect, Initializer, Kind, Operator, Part, Role, Tokens, is_static_integer,
};

/// Calls that show their argument.
const PRINTS: [&str; 7] =
    ["print", "print_layout", "print_tensor", "print_latex", "print_svg", "pretty_str", "pprint"];

/// Calls that have no value, and change no variable.
const ASIDES: [&str; 12] = [
    "assert",
    "static_assert",
    "CUTE_STATIC_ASSERT",
    "CUTE_STATIC_ASSERT_V",
    "printf",
    "puts",
    "compile",
    "launch",
    "initialize_cuda_context",
    "__syncthreads",
    "cudaDeviceSynchronize",
    "synchronize",
];

const LIST_METHODS: [&str; 8] =
    ["append", "extend", "insert", "pop", "remove", "reverse", "sort", "clear"];

const IN_LOOP: &str = "changes in a loop, and loops are not followed";
pub(super) const CHANGED: &str = "may be changed here, in a way that is not followed";

impl Builder<'_> {
    /// A statement that declares nothing.
    pub fn statement(&mut self, mut range: Tokens, at: &At) {
        match (self.text(range.start), self.is(range.start + 1, Kind::Name)) {
            // A log's `[DSL INFO]`, and MLIR's `!name = …`.
            ("[", true) if self.is(range.start + 2, Kind::Name) => {
                range.start = self.after(range.start)
            }
            ("!", true) if self.text(range.start + 2) == "=" => range.start += 1,
            _ => {}
        }
        // A docstring has no value, nor has a `...` that stands for lines left out.
        let first = self.text(range.start);
        let is_docstring = first.starts_with("\"\"\"") || first.starts_with("\'\'\'");
        if range.is_empty() || range.len() == 1 && (is_docstring || matches!(first, "..." | "…"))
        {
            return;
        }
        let (callee, open) = self.path(range.start).unwrap_or_default();
        let callee = callee.rsplit(':').next().unwrap_or_default();
        let is_call = self.text(open) == "(" && self.after(open) == range.end;
        let is_print =
            PRINTS.contains(&callee) || callee == "printf" && self.unit.dialect == Dialect::Python;
        if is_print && is_call && self.text(range.end - 1) == ")" {
            self.printed(self.split(self.inside(open), ","), at);
        } else if matches!(callee, "cout" | "cerr") {
            self.printed(self.split(open..range.end, "<<"), at);
        } else if !(ASIDES.contains(&callee) && is_call || self.assignments(range.clone(), at)) {
            self.changes_by_call(range.clone(), at);
            // In a function, such a call is made for what it does.
            if self.blocks[at.block].kind == BlockKind::Text && self.text(range.end - 1) != "launch"
            {
                self.shown(range, at);
            }
        }
    }

    /// The one thing among the `parts` of a print that is not a text.
    fn printed(&mut self, mut parts: Vec<Tokens>, at: &At) {
        parts.retain(|part| {
            let is_text = self.outermost(part.clone()).any(|index| self.is(index, Kind::Text));
            !(part.is_empty()
                || is_text
                || self.text(part.end - 1) == "endl"
                || self.text(part.start + 1) == "=")
        });
        if let [only] = &parts[..] {
            self.add_value(at, Role::Shown, only.clone());
        }
    }

    /// A value, perhaps after a label such as `sA:` or `smem layout (stage 0):`.
    fn shown(&mut self, range: Tokens, at: &At) {
        let Some(colon) = self.label_end(range.clone()) else {
            self.add_value(at, Role::Shown, range);
            return;
        };
        let name = self.path(range.start).filter(|&(_, end)| end == colon).unwrap_or_default().0;
        if colon + 1 < range.end {
            let item = self.add_value(at, Role::Shown, colon + 1..range.end);
            // A label hides no other meaning of its word.
            (item.name, item.visible) = (name, 0..0);
        }
    }

    /// The colon after a label, unless what is before it could be a shape before its stride.
    fn label_end(&self, range: Tokens) -> Option<usize> {
        let colon = self.find(range.clone(), ":")?;
        let is_word = |index| {
            self.is(index, Kind::Name)
                && !is_static_integer(self.text(index))
                && self.text(index) != "o"
        };
        let is_part = |index| {
            is_word(index)
                || self.is(index, Kind::Number)
                || matches!(self.text(index), "." | "::" | "(" | "[")
        };
        if !is_word(range.start) || !self.outermost(range.start..colon).all(is_part) {
            return None;
        }
        let (path, end) = self.path(range.start)?;
        let stage = colon + 1..self.find(colon..range.end, "o").unwrap_or(range.end);
        let is_layout = self.find(stage.clone(), ":").is_some()
            && self.find(stage.clone(), "?").is_none_or(|at| at == stage.start)
            || matches!(self.text(colon + 2), "[" | "<") && stage.end < range.end;
        let is_stride = self.text(colon + 1) != "("
            && (self.touches(colon + 1) || self.is(colon + 1, Kind::Number))
            && !matches!(self.text(colon + 2), "[" | "<" | "o");
        let is_label = match self.text(end) {
            _ if is_layout || colon + 1 == range.end => true,
            "(" | "[" => false,
            _ => end < colon || !self.is_variable(&path) && !is_stride,
        };
        is_label.then_some(colon)
    }

    /// Whether the `=` at `index` assigns, and if so the operator before it and where that starts.
    pub fn assigner(&self, index: usize) -> Option<(Option<Operator>, usize)> {
        let before = |back: usize| {
            index.checked_sub(back).filter(|at| self.touches(at + 1)).map_or("", |at| self.text(at))
        };
        match (self.text(index), before(2), before(1)) {
            ("=", ">", ">") => Some((Some(Operator::ShiftRight), index - 2)),
            ("=", _, ">") => None,
            ("=", _, "**") => Some((Some(Operator::Power), index - 1)),
            ("=", _, last) => Some(match Operator::spelt(last, self.unit.dialect) {
                Some((_, operator, _)) => (Some(operator), index - 1),
                None => (None, index),
            }),
            _ => None,
        }
    }

    /// Records `a = …`, `a, b = …`, `a = b = …`, `a = …, b = …`, `a += …` or `++a`, if it is one of those.
    fn assignments(&mut self, range: Tokens, at: &At) -> bool {
        let step = [range.start, range.end - 1]
            .into_iter()
            .find(|&index| matches!(self.text(index), "++" | "--"));
        if let Some(step) = step.filter(|_| range.len() == 2) {
            let operator = if self.text(step) == "++" { Operator::Add } else { Operator::Subtract };
            let name = self.text(range.start + usize::from(step == range.start));
            self.assign(name, range, Content::Value(Initializer::Update(operator, 0..0)), at);
            return true;
        }
        let signs: Vec<_> = self
            .outermost(range.clone())
            .filter_map(|index| Some((index, self.assigner(index)?)))
            .collect();
        // `tile[threadIdx.x][k], k=0..3` is an access with its loop.
        let is_access = |&(sign, _): &(usize, _)| {
            self.text(sign.wrapping_sub(2)) == ","
                && (self.unit.dialect == Dialect::Cpp && self.text(sign.wrapping_sub(3)) == "]"
                    || self.unit.words(&(range.start..sign)).any(|word| word == "threadIdx"))
        };
        let is_in_condition = |&(sign, _): &(usize, _)| {
            self.unit.dialect == Dialect::Cpp && self.find(range.start..sign, "?").is_some()
        };
        let first = signs.first().filter(|first| !is_access(first) && !is_in_condition(first));
        let Some(&(sign, (operator, target_end))) = first else {
            self.changes(range, at);
            return false;
        };
        if self.text(target_end.wrapping_sub(1)) == "]" && self.unit.dialect == Dialect::Cpp {
            let target = range.start..target_end;
            self.add_value(at, Role::Moved(Direction::Write), target.clone());
            self.add_value(
                at,
                Role::Moved(Direction::Read),
                if operator.is_some() { target } else { sign + 1..range.end },
            );
        }
        let (mut start, mut targets) = (range.start, Vec::new());
        for (index, &(sign, (operator, target_end))) in signs.iter().enumerate() {
            targets.push((start..target_end, operator));
            start = sign + 1;
            let end = match signs.get(index + 1) {
                None => range.end,
                Some(&(_, (_, next))) if next > start + 2 && self.text(next - 2) == "," => next - 2,
                Some(_) => continue,
            };
            self.changes(start..end, at);
            let whole = targets[0].0.start..end;
            let is_plain =
                targets.len() == 1 || targets.iter().all(|(_, operator)| operator.is_none());
            for (target, operator) in targets.drain(..) {
                // Python's `n: int = 4`.
                let target = target.start..self.find(target.clone(), ":").unwrap_or(target.end);
                let content = |parts: &[Part]| match operator {
                    _ if !is_plain => Content::Unreadable(CHANGED),
                    Some(operator) => Content::Value(Initializer::Update(operator, start..end)),
                    None if parts.is_empty() => Content::Value(Initializer::Plain(start..end)),
                    None => Content::Value(Initializer::Unpacked(start..end, parts.into())),
                };
                self.targets(target, &mut Vec::new(), &whole, &content, at);
            }
            start = end + 1;
        }
        true
    }

    /// Binds each name in `target`, which lies at `parts` of the value.
    pub fn targets(
        &mut self,
        target: Tokens,
        parts: &mut Vec<Part>,
        whole: &Tokens,
        content: &dyn Fn(&[Part]) -> Content,
        at: &At,
    ) {
        let is_bracketed =
            matches!(self.text(target.start), "(" | "[") && self.after(target.start) == target.end;
        let list = if is_bracketed { self.inside(target.start) } else { target.clone() };
        if parts.len() < MAX_DEPTH && (is_bracketed || self.find(list.clone(), ",").is_some()) {
            let items = self.split(list, ",");
            let star = items.iter().position(|item| self.text(item.start) == "*");
            let (count, takes_more) = (items.len(), star.is_some());
            for (index, item) in items.into_iter().enumerate() {
                let index = index as i64
                    - if star.is_some_and(|star| star < index) { count as i64 } else { 0 };
                parts.push(Part { index, len: count - usize::from(takes_more), takes_more });
                self.targets(item, parts, whole, content, at);
                parts.pop();
            }
            return;
        }
        match self.path(target.start + usize::from(self.text(target.start) == "*")) {
            Some((name, end)) if end == target.end && self.text(target.start) != "*" => {
                self.assign(&name, whole.clone(), content(parts), at);
            }
            // A printout such as `sA.layout() = (4,8):(8,1)`.
            _ if parts.is_empty()
                && self.find(target.end..whole.end, ":").is_some()
                && self.find(target.end..whole.end, "?").is_none() =>
            {
                self.add(at, "", Role::Shown, whole.clone(), content(parts));
            }
            // Python's `t[0] = …` changes a list, where C++'s only stores into an array.
            Some((name, _)) if self.unit.dialect != Dialect::Cpp => {
                self.assign(&name, whole.clone(), Content::Unreadable(CHANGED), at)
            }
            Some((name, end))
                if name.ends_with("get") || name.ends_with("tie") || self.is_list(&name, end) =>
            {
                target.for_each(|index| self.change(index, whole, at));
            }
            _ => {}
        }
    }

    /// Whether `name` is an array that was declared with a list of its items.
    fn is_list(&self, name: &str, position: usize) -> bool {
        let item = self.mutable(name, position).map(|it| &self.blocks[it.block].items[it.item]);
        item.is_some_and(|item| {
            matches!(item.content, Content::Value(Initializer::Plain(_)))
                && self.text(item.tokens.start + 1) == "["
        })
    }

    fn mutable(&self, name: &str, position: usize) -> Option<Mutable> {
        self.mutables.get(name)?.iter().rev().take(MAX_DEPTH).find(|it| position < it.end).copied()
    }

    /// Gives a variable a new value from the end of `tokens` on.
    pub fn assign(&mut self, name: &str, tokens: Tokens, mut content: Content, at: &At) {
        let declaration = self
            .mutable(name, tokens.start)
            .map(|it| (it.block, self.blocks[it.block].items[it.item].clone()));
        let (mut at, mut since, mut declared) = (At { end: OPEN_END, ..at.clone() }, 0, 0..0);
        match declaration {
            Some((block, item)) if block == at.block => {
                (at.end, since, declared) = (item.visible.end, item.tokens.end, item.declared)
            }
            // A function could be called at any time.
            Some((block, mut item)) => {
                (item.role, item.content, item.tokens) =
                    (Role::Aside, Content::Unreadable(CHANGED), tokens.clone());
                self.blocks[block].items.push(item);
            }
            None => {}
        }
        for &(start, guard) in at.loops.iter().filter(|(start, _)| *start >= since) {
            let before = At { guard, ..at.clone() };
            self.add(&before, name, Role::Aside, tokens.clone(), Content::Unreadable(IN_LOOP))
                .visible
                .start = start;
            if matches!(content, Content::Value(Initializer::Update(..))) {
                content = Content::Unreadable(IN_LOOP);
            }
        }
        let role =
            if matches!(content, Content::Value(_)) { Role::Assignment } else { Role::Aside };
        self.add(&at, name, role, tokens, content).declared = declared;
    }

    /// Puts the C++ variable at `index`, if it is one, in doubt after `statement`.
    pub fn change(&mut self, index: usize, statement: &Tokens, at: &At) {
        if self.mutable(self.text(index), index).is_some()
            && !matches!(self.text(index.wrapping_sub(1)), "." | "->" | "::")
        {
            self.assign(self.text(index), statement.clone(), Content::Unreadable(CHANGED), at);
        }
    }

    /// Finds the variables that an expression changes as it goes.
    pub fn changes(&mut self, range: Tokens, at: &At) {
        for index in range.clone() {
            let (before, after) = (self.text(index.wrapping_sub(1)), self.text(index + 1));
            let is_walrus = (after, self.text(index + 2)) == (":", "=") && self.touches(index + 2);
            let is_popped =
                (after, self.text(index + 2), self.unit.dialect) == (".", "pop", Dialect::Python);
            if !self.is(index, Kind::Name) {
                continue;
            } else if is_walrus || is_popped {
                self.assign(self.text(index), range.clone(), Content::Unreadable(CHANGED), at);
            } else if self.mutables.contains_key(self.text(index)) {
                let is_assigned = (1..=3).any(|ahead| {
                    self.assigner(index + ahead).is_some_and(|(_, start)| start == index + 1)
                });
                let is_stepped =
                    [before, after].iter().any(|word| matches!(*word, "++" | "--")) && after != "[";
                let is_pointed_at = before == "&"
                    && matches!(self.text(index.wrapping_sub(2)), "(" | "," | "=")
                    && matches!(after, "," | ")" | ";");
                if is_stepped
                    || is_pointed_at
                    || is_assigned && !self.is(index.wrapping_sub(1), Kind::Name)
                {
                    self.change(index, &range, at);
                }
            }
        }
    }

    /// A call that is made for what it does may fill in a C++ number, or change a Python list.
    fn changes_by_call(&mut self, range: Tokens, at: &At) {
        let Some((path, open)) = self.path(range.start) else { return };
        let (owner, method) = path.rsplit_once("::").unwrap_or(("", &path));
        if self.unit.dialect == Dialect::Python
            && LIST_METHODS.contains(&method)
            && !owner.is_empty()
        {
            return self.assign(owner, range, Content::Unreadable(CHANGED), at);
        } else if self.text(range.end) != ";" || self.text(range.end - 1) != ")" && method != "cin"
        {
            return;
        }
        let arguments = self
            .outermost(open..range.end)
            .last()
            .filter(|_| method != "cin")
            .map_or(open..range.end, |last| self.inside(last));
        for index in self.outermost(arguments).collect::<Vec<_>>() {
            let is_bare = matches!(self.text(index - 1), "(" | "," | ">")
                && matches!(self.text(index + 1), "," | ")" | ">" | ";");
            let item = self
                .mutable(self.text(index), index)
                .map(|it| &self.blocks[it.block].items[it.item]);
            // A launch copies its arguments, and what has no plain type is seldom a number.
            let is_number = item.is_some_and(|item| {
                item.role == Role::Variable && self.is_number_type(&item.declared)
            });
            if is_bare && is_number && self.text(open) != "<<" {
                self.change(index, &range, at);
            }
        }
    }

    pub fn is_number_type(&self, declared: &Tokens) -> bool {
        !declared.is_empty() && crate::gpu::Dtype::named(self.text(declared.end - 1)).is_some()
    }
}
