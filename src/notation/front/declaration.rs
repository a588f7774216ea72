//! C++ declarations: variables, arrays, `using`, `typedef` and parameters.

use super::builder::{At, Builder, Mutable};
use crate::gpu::Space;
use crate::notation::syntax::{
    BlockKind, Content, Initializer, Kind, Part, Role, Tokens, is_type_word,
};

/// A word before or after a type that is no part of it.
pub(super) fn is_specifier(word: &str) -> bool {
    const WORDS: [&str; 23] = [
        "static",
        "constexpr",
        "consteval",
        "constinit",
        "const",
        "inline",
        "extern",
        "volatile",
        "typedef",
        "mutable",
        "register",
        "explicit",
        "virtual",
        "__shared__",
        "__device__",
        "__host__",
        "__global__",
        "__constant__",
        "__managed__",
        "__restrict__",
        "__restrict",
        "__forceinline__",
        "__grid_constant__",
    ];
    let is_attribute = ["DEVICE", "HOST", "CONSTANT", "CONSTEXPR", "GLOBAL", "RTC"]
        .iter()
        .any(|it| word.contains(it));
    WORDS.contains(&word) || word.starts_with("CUT") && is_attribute
}

impl Builder<'_> {
    /// The first token from `index` on that is no specifier and no attribute.
    pub fn after_specifiers(&self, mut index: usize) -> usize {
        loop {
            index = match (self.text(index), self.text(index + 1)) {
                (
                    "alignas" | "__align__" | "__attribute__" | "__launch_bounds__"
                    | "__cluster_dims__" | "CUTE_ALIGNAS",
                    "(",
                ) => self.after(index + 1),
                ("[", "[") if self.is(self.after(index), Kind::Name) => self.after(index),
                (word, _) if is_specifier(word) => index + 1,
                _ => return index,
            };
        }
    }

    /// The token after the type that starts at `index`.
    fn after_type(&self, mut index: usize) -> Option<usize> {
        index += usize::from(matches!(self.text(index), "typename" | "struct" | "class" | "enum"));
        if is_type_word(self.text(index)) {
            return (index..).find(|&end| !is_type_word(self.text(end)));
        }
        index += usize::from(self.text(index) == "::");
        loop {
            index += usize::from(self.text(index) == "template");
            index =
                match (self.is(index, Kind::Name).then(|| self.text(index))?, self.text(index + 1))
                {
                    ("decltype", "(") => self.after(index + 1),
                    (_, "<") => self.after_template(index + 1)?,
                    _ => index + 1,
                };
            if self.text(index) != "::" {
                return Some(index);
            }
            index += 1;
        }
    }

    /// The type among the tokens before a declared name. It is empty for `auto`.
    pub fn declared_type(&self, before: Tokens) -> Tokens {
        let mut start = self.after_specifiers(before.start);
        start += usize::from(matches!(self.text(start), "struct" | "enum"));
        // The width of `unsigned __int128` is that of its second word.
        start += usize::from(
            self.text(start) == "unsigned" && self.text(start + 1).starts_with("__int"),
        );
        let Some(end) =
            self.after_type(start).filter(|&end| end <= before.end && self.text(start) != "auto")
        else {
            return 0..0;
        };
        // A macro can finish `unsigned`, but after any other type it is an attribute.
        let is_attribute = |index: usize| {
            self.after_specifiers(index) > index
                || !self.text(index).contains(char::is_lowercase)
                    && !is_type_word(self.text(start))
                    && crate::gpu::Dtype::named(self.text(end - 1)).is_some()
        };
        let is_part = |&index: &usize| {
            self.text(index) == "*" || self.is(index, Kind::Name) && !is_attribute(index)
        };
        start..self.outermost(end..before.end).filter(is_part).last().map_or(end, |last| last + 1)
    }

    /// Records `range` if it is a declaration.
    pub fn declaration(&mut self, range: Tokens, template: Option<Tokens>, at: &At) -> bool {
        if range.is_empty() {
            return true;
        } else if self.text(range.start) == "using" && self.is(range.start + 1, Kind::Name) {
            self.using(range, template, at);
            return true;
        }
        let Some(name) = self.declared_name(range.clone()) else { return false };
        let inside = self.templated(self.text(name), range.clone(), name, template, at);
        let (mut start, mut depth) = (name, 0);
        for index in self.outermost(name..range.end).collect::<Vec<_>>() {
            // Commas also stand between template arguments, where no name has a value after it.
            depth += i64::from(self.text(index) == "<") - i64::from(self.text(index) == ">");
            let next =
                (index + 1..).find(|&next| !matches!(self.text(next), "*" | "&")).unwrap_or(index);
            let follows = self.text(next + 1) == "=" || next + 1 == range.end || depth == 0;
            if self.text(index) == "," && self.is(next, Kind::Name) && follows {
                self.declarator(range.start..name, start..index, None, at);
                (start, depth) = (next, 0);
            }
        }
        self.declarator(range.start..name, start..range.end, inside, at);
        true
    }

    /// The first name that `range` declares, or the `[` of a structured binding.
    fn declared_name(&self, range: Tokens) -> Option<usize> {
        let first = self.after_specifiers(range.start);
        let (mut index, mut has_marks) = (self.after_type(first)?, false);
        loop {
            index = self.after_specifiers(index);
            match self.text(index) {
                "*" | "&" | "&&" => has_marks = true,
                "o" if self.text(index + 1) != "=" => return None,
                "if" | "and" | "or" | "in" | "is" => return None,
                // A macro before the type, or a type of several words.
                _ if index + 1 < range.end
                    && self.is(index, Kind::Name)
                    && self.is(index + 1, Kind::Name)
                    && self.after_specifiers(index + 1) == index + 1
                    && self.text(index + 1) != "o" => {}
                _ => break,
            }
            index += 1;
        }
        if self.text(first) == "auto" && self.text(index) == "[" {
            return Some(index);
        }
        let next = self.after_specifiers(self.after_template(index + 1).unwrap_or(index + 1));
        let is_ended = self.text(range.end) == ";" || self.text(range.end) == ":";
        let is_declared = match self.text(next) {
            _ if !self.is(index, Kind::Name) || index >= range.end => false,
            "=" => next < range.end,
            // Otherwise `i * size(L)` would declare a pointer.
            _ if has_marks && (!is_ended || self.is_variable(self.text(first))) => false,
            "[" | "{" => {
                self.find(next..range.end, ":").is_none()
                    || self.find(next..range.end, "?").is_some()
            }
            "(" | "," => is_ended,
            _ => next == range.end && is_ended,
        };
        is_declared.then_some(index)
    }

    /// The place of the value of a templated `using` or variable.
    fn templated(
        &mut self,
        name: &str,
        whole: Tokens,
        own: usize,
        template: Option<Tokens>,
        at: &At,
    ) -> Option<At> {
        let parameters = template.filter(|_| self.text(own + 1) != "(")?;
        let inside = self.add_block(at, name, BlockKind::Alias, whole);
        self.parameters(parameters, Role::TemplateParameter, &inside);
        let arguments = self.after_template(own + 1).map(|end| self.split(own + 2..end - 1, ","));
        self.add_values(&inside, Role::Pattern, arguments.unwrap_or_default());
        Some(inside)
    }

    fn using(&mut self, range: Tokens, template: Option<Tokens>, at: &At) {
        let own = range.start + 1;
        let equals = self.after_specifiers(own + 1);
        if self.text(equals) == "=" {
            let value = Content::Value(Initializer::Plain((equals + 1).min(range.end)..range.end));
            match self.templated(self.text(own), range.clone(), own, template, at) {
                Some(inside) => self.add(&inside, "", Role::Return, own..range.end, value),
                None => self.add(at, self.text(own), Role::Type, range, value),
            };
            return;
        }
        let start = own + usize::from(self.text(own) == "typename");
        let content = match self.path(start) {
            Some((path, end)) if end == range.end => Content::Alias(path),
            _ => Content::Value(Initializer::Plain(start..range.end)),
        };
        self.add(at, self.text(range.end - 1), Role::Type, range, content);
    }

    /// One name with its value. `before` holds the type.
    fn declarator(&mut self, before: Tokens, tokens: Tokens, templated: Option<At>, at: &At) {
        let (name, end) = (self.text(tokens.start), tokens.end);
        let has = |word: &str| self.unit.words(&before).any(|own| own == word);
        let (is_constant, is_typedef, is_reference) =
            (has("const") && !has("*") || has("constexpr"), has("typedef"), has("&"));
        let space = [
            ("__shared__", Space::Shared),
            ("__constant__", Space::Constant),
            ("__device__", Space::Global),
        ]
        .into_iter()
        .find_map(|(word, space)| has(word).then_some(space));
        let declared = self.declared_type(before.clone());
        let after = self
            .after_specifiers(
                self.after_template(tokens.start + 1).unwrap_or(self.after(tokens.start)),
            )
            .min(end);
        let equals = self.find(after..end, "=");
        let value = equals.map_or(after, |equals| equals + 1)..end;
        self.changes(value.clone(), at);
        if name == "[" {
            let names = self.split(self.inside(tokens.start), ",");
            for (index, own) in names.iter().enumerate() {
                let part = Part { index: index as i64, len: names.len(), takes_more: false };
                let content = Content::Value(Initializer::Unpacked(value.clone(), vec![part]));
                self.variable(self.text(own.start), tokens.clone(), 0..0, content, is_constant, at);
            }
            return;
        } else if is_reference && !is_constant && value.len() == 1 {
            // Either name could change the other's value.
            self.change(value.start, &(before.start..tokens.start), at);
        }
        let is_list = self.text(value.start) == "{"
            && self.is_number_type(&declared)
            && self.inside(value.start).len() > 2;
        let initializer = match self.text(after) {
            _ if after == end && is_typedef => Some(Initializer::Plain(declared.clone())),
            _ if after == end => None,
            "[" if is_list => Some(Initializer::Plain(value)),
            "[" => {
                let mut brackets = self.outermost(after..end);
                Some(Initializer::Array(
                    after..brackets.find(|&index| self.text(index) != "[").unwrap_or(end),
                    space,
                ))
            }
            // What a pointer points at is known only by its type.
            "=" if is_reference && self.text(value.start) == "*" => None,
            "=" => Some(Initializer::Plain(value)),
            // Outside a function, this declares a function that has no body here.
            "(" if self.blocks[at.block].kind != BlockKind::Function
                && (self.unit.is_file() || at.block > 0) =>
            {
                return;
            }
            _ => Some(Initializer::Construct(value)),
        };
        // Each object has its own value for such a member.
        let is_field = self.blocks[at.block].kind == BlockKind::Struct
            && !has("static")
            && !has("constexpr")
            && !is_typedef
            && self.is_number_type(&declared)
            && self.text(after) != "[";
        let content = initializer.filter(|_| !is_field).map_or(Content::Open, Content::Value);
        match templated {
            Some(inside) => {
                self.add(&inside, "", Role::Return, tokens, content).declared = declared
            }
            None if is_typedef => {
                self.add(at, name, Role::Type, before.start..end, content).declared = declared
            }
            None => self.variable(name, tokens, declared, content, is_constant, at),
        }
    }

    fn variable(
        &mut self,
        name: &str,
        tokens: Tokens,
        declared: Tokens,
        content: Content,
        is_constant: bool,
        at: &At,
    ) {
        self.add(at, name, Role::Variable, tokens, content).declared = declared;
        if !is_constant {
            self.allow_changes(name, at);
        }
    }

    /// Lets later statements change the item that was last added.
    fn allow_changes(&mut self, name: &str, at: &At) {
        let item = self.blocks[at.block].items.len() - 1;
        self.mutables.entry(name.into()).or_default().push(Mutable {
            block: at.block,
            item,
            end: at.end,
        });
    }

    /// The parameters of a template or of a function.
    pub fn parameters(&mut self, list: Tokens, role: Role, at: &At) {
        for part in self.split(list, ",") {
            let parts = self.split(part.clone(), "=");
            let Some(head) = parts.first().filter(|head| !self.unit.words(head).eq(["void"]))
            else {
                continue;
            };
            let end = self.find(head.clone(), "[").unwrap_or(head.end);
            let is_named =
                end > head.start + 1 && self.is(end - 1, Kind::Name) && self.text(end - 2) != "::";
            let is_type = matches!(self.text(head.start), "class" | "typename" | "template")
                && self.text(head.start + 2) != "::";
            let content = match parts.get(1) {
                _ if self.find(head.clone(), "...").is_some() => Content::Pack,
                Some(default) => Content::Value(Initializer::Plain(default.start..part.end)),
                None => Content::Open,
            };
            let name = if is_named { self.text(end - 1) } else { "" };
            let declared = if is_type || end < head.end {
                0..0
            } else {
                self.declared_type(head.start..end - usize::from(is_named))
            };
            self.add(at, name, role, part, content).declared = declared;
            if role == Role::Parameter {
                self.allow_changes(name, at);
            }
        }
    }
}
