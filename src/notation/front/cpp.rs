//! The structure of C++: namespaces, structs, functions and branches. A paste may leave out its
//! semicolons.

use super::builder::{At, Builder};
use super::declaration::is_specifier;
use crate::notation::syntax::{
    BlockKind, Content, Initializer, Kind, Operator, Role, Tokens, is_type_word,
};

impl Builder<'_> {
    pub fn cpp(&mut self, range: Tokens, at: &At) {
        if self.is_too_deep(&range, at) {
            return;
        }
        let (mut start, mut at) = (range.start, at.clone());
        while start < range.end {
            start = self.cpp_statement(start..range.end, &mut at).max(start + 1);
        }
    }

    /// Records the first statement of `range`, and gives its end.
    fn cpp_statement(&mut self, range: Tokens, at: &mut At) -> usize {
        let (mut start, limit, mut template) = (range.start, range.end, None);
        loop {
            start = match (self.text(start), self.text(start + 1)) {
                _ if start >= limit => return limit,
                ("template", "<") => {
                    let end = self.after_template_parameters(start + 1);
                    template = Some(start + 2..(end - 1).max(start + 2));
                    end
                }
                ("public" | "private" | "protected" | "default", ":") => start + 2,
                ("case", _) if !at.loops.is_empty() => {
                    self.find(start..limit, ":").map_or(limit, |colon| colon + 1)
                }
                ("inline", "namespace") => start + 1,
                ("..." | "…", _) if self.starts_line(start + 1) => start + 1,
                ("extern", _) if self.is(start + 1, Kind::Text) => start + 2,
                _ => match self.after_bare_macro(start) {
                    Some(end) => end,
                    None => break,
                },
            };
        }
        let (word, next) = (self.text(start), self.text(start + 1));
        match word {
            ";" | "}" => start + 1,
            "{" if self.text(self.after(start)) != "o" => {
                // The braces of `extern "C"` make no scope.
                let end = if self.is(start.wrapping_sub(1), Kind::Text) {
                    at.end
                } else {
                    self.after(start)
                };
                self.cpp(self.inside(start), &At { end, ..at.inside() });
                self.after(start)
            }
            "namespace" if next == "{" || self.is(start + 1, Kind::Name) => {
                self.namespace(start..limit, at)
            }
            "if" if next == "(" || next == "constexpr" => self.branches(start..limit, at),
            "for" | "while" | "switch" | "catch" if next == "(" => self.repeated(start..limit, at),
            "do" | "try" | "else" if next != "=" && next != ":" => {
                let inside = self.add_loop(at, start);
                self.body(start + 1..limit, &inside)
            }
            _ => match self.composite(start..limit, template.clone(), at) {
                Some(end) => end,
                None => self.simple(start..limit, template, at),
            },
        }
    }

    /// Steps over a macro that stands for an attribute or a pragma, such as `CUTE_UNROLL`.
    fn after_bare_macro(&self, start: usize) -> Option<usize> {
        let word = self.text(start);
        let end = if self.text(start + 1) == "(" { self.after(start + 1) } else { start + 1 };
        let is_macro = word.contains('_') && word.len() > 3 && !word.contains(char::is_lowercase)
            || word == "_Pragma";
        let is_keyword = matches!(
            self.text(end),
            "for" | "while" | "if" | "template" | "struct" | "namespace" | "using"
        );
        let stands_alone = self.unit.is_file() && self.starts_line(end) && self.is(end, Kind::Name);
        (is_macro && self.is(start, Kind::Name) && (is_keyword || stands_alone)).then_some(end)
    }

    fn namespace(&mut self, range: Tokens, at: &At) -> usize {
        let (name, open) = self.path(range.start + 1).unwrap_or((String::new(), range.start + 1));
        if self.text(open) != "{" {
            let target = self.path(open + 1).filter(|_| self.text(open) == "=");
            let end = self.find(range.clone(), ";").unwrap_or(open);
            if let Some((path, _)) = target {
                self.add(at, &name, Role::Type, range.start..end, Content::Alias(path));
            }
            return end;
        }
        let mut namespaces = at.namespaces.to_vec();
        let is_inline = self.text(range.start.wrapping_sub(1)) == "inline";
        for part in name.split("::").filter(|part| !part.is_empty() && !is_inline).take(8) {
            namespaces.insert(0, format!("{}{part}::", namespaces[0]));
        }
        self.cpp(self.inside(open), &At { namespaces: namespaces.into(), ..at.inside() });
        self.after(open)
    }

    /// The one statement, or the braces, that an `if` or a loop governs.
    fn body(&mut self, range: Tokens, at: &At) -> usize {
        if self.is_too_deep(&range, at) {
            range.end
        } else {
            self.cpp_statement(range, &mut at.clone())
        }
    }

    fn branches(&mut self, range: Tokens, at: &At) -> usize {
        let open = range.start + 1 + usize::from(self.text(range.start + 1) == "constexpr");
        if self.text(open) != "(" {
            return open;
        }
        let (condition, first) = (self.inside(open), self.blocks[at.block].items.len());
        self.changes(condition.clone(), at);
        // `if (int n = 4; n > 2)`
        let semicolon = self.find(condition.clone(), ";");
        if let Some(semicolon) = semicolon {
            self.cpp(condition.start..semicolon + 1, &at.inside());
        }
        let declared = first..self.blocks[at.block].items.len();
        let [yes, no] =
            self.add_condition(at, semicolon.map_or(condition.start, |at| at + 1)..condition.end);
        let mut end = self.body(self.after(open)..range.end, &yes);
        if self.text(end) == "else" && end < range.end {
            end = self.body(end + 1..range.end, &no);
        }
        self.close_scope(at, declared, end);
        end
    }

    fn repeated(&mut self, range: Tokens, at: &At) -> usize {
        let (header, first) = (self.inside(range.start + 1), self.blocks[at.block].items.len());
        let setup = [";", ":"]
            .iter()
            .find_map(|mark| self.find(header.clone(), mark))
            .unwrap_or(header.start);
        if setup > header.start && !self.declaration(header.start..setup, None, at) {
            self.changes(header.start..setup, at);
        }
        let declared = first..self.blocks[at.block].items.len();
        for item in self.blocks[at.block].items[declared.clone()]
            .iter_mut()
            .filter(|item| item.role == Role::Variable)
        {
            (item.role, item.content, item.declared) = (Role::Aside, Content::Open, 0..0);
        }
        let counters: Vec<_> = self.blocks[at.block].items[declared.clone()]
            .iter()
            .map(|item| item.name.clone())
            .collect();
        let inside = self.add_loop(at, range.start);
        for step in self
            .split(setup..header.end, ";")
            .into_iter()
            .flat_map(|part| self.split(part, ","))
            .collect::<Vec<_>>()
        {
            if !self
                .unit
                .words(&step)
                .take(2)
                .any(|word| counters.iter().any(|counter| counter == word))
            {
                self.changes(step, &inside);
            }
        }
        let end = self.body(self.after(range.start + 1)..range.end, &inside);
        self.close_scope(at, declared, end);
        end
    }

    /// Ends the scope of the variables that the header of an `if` or a loop declared.
    fn close_scope(&mut self, at: &At, declared: std::ops::Range<usize>, end: usize) {
        for index in declared {
            let name = self.blocks[at.block].items[index].name.clone();
            let mut all = self.mutables.get_mut(&name[..]).into_iter().flatten().rev();
            let is_new = all
                .find(|it| (it.block, it.item) == (at.block, index))
                .map(|it| it.end = end)
                .is_some();
            let items = &mut self.blocks[at.block].items[index..];
            if is_new
                || items[0].role == Role::Variable
                || matches!(items[0].content, Content::Open)
            {
                items
                    .iter_mut()
                    .filter(|item| item.name == name)
                    .for_each(|item| item.visible.end = item.visible.end.min(end));
            }
        }
    }

    /// A struct, a union or an enum that has a body.
    fn composite(&mut self, range: Tokens, template: Option<Tokens>, at: &At) -> Option<usize> {
        let keyword = self.after_specifiers(range.start);
        let is_enum = self.text(keyword) == "enum";
        if !is_enum && !matches!(self.text(keyword), "struct" | "class" | "union") {
            return None;
        }
        let is_scoped = is_enum && matches!(self.text(keyword + 1), "class" | "struct");
        let mut start = self.after_specifiers(keyword + 1 + usize::from(is_scoped));
        // `struct EXPORTED Name`
        start += usize::from(
            self.is(start + 1, Kind::Name)
                && self.text(start + 1) != "final"
                && matches!(self.text(start + 2), "{" | ":"),
        );
        let (own, mut next) = self.path(start).unwrap_or((String::new(), start));
        let arguments =
            self.after_template(next).map(|end| std::mem::replace(&mut next, end) + 1..end - 1);
        next += usize::from(self.text(next) == "final");
        let mut open = next;
        while self.text(next) == ":" && !matches!(self.text(open), "{" | ";" | "") {
            open = self.after_template(open).unwrap_or(self.after(open));
        }
        if self.text(open) != "{" {
            return (self.text(open) == ";").then_some(open + 1);
        }
        let (members, close) = (self.inside(open), self.after(open));
        let instance =
            (self.is(close, Kind::Name) && self.text(close + 1) == ";").then(|| self.text(close));
        let name = if own.is_empty() { instance.unwrap_or_default() } else { &own };
        if is_enum {
            self.enumerators(members, name, is_scoped, at);
        } else if name.is_empty() {
            self.cpp(members, &at.inside());
        } else {
            let inside = self.add_block(at, name, BlockKind::Struct, range.start..close);
            let is_access = |index: usize| {
                matches!(self.text(index), "public" | "private" | "protected" | "virtual")
            };
            let bases = self.split(next + 1..open, ",").into_iter();
            let bases = bases
                .map(|base| (base.start..).find(|&index| !is_access(index)).unwrap_or(0)..base.end)
                .collect();
            self.parameters(template.unwrap_or_default(), Role::TemplateParameter, &inside);
            self.add_values(&inside, Role::Pattern, self.split(arguments.unwrap_or_default(), ","));
            self.add_values(&inside, Role::Base, bases);
            self.cpp(members, &inside);
            self.leave(&inside);
        }
        if let Some(instance) = instance.filter(|&instance| instance != name) {
            self.add(at, instance, Role::Aside, close..close + 1, Content::Alias(name.into()));
        }
        Some(close + usize::from(instance.is_some()))
    }

    fn enumerators(&mut self, list: Tokens, name: &str, is_scoped: bool, at: &At) {
        let own = format!("{}{name}::", at.namespaces[0]);
        let within = At {
            namespaces: [own].into_iter().chain(at.namespaces.iter().cloned()).collect(),
            ..at.clone()
        };
        let mut last: Option<&str> = None;
        for part in self.split(list, ",").into_iter().filter(|part| !part.is_empty()) {
            let value =
                if self.text(part.start + 1) == "=" { part.start + 2..part.end } else { 0..0 };
            let content = Content::Value(match last.replace(self.text(part.start)) {
                Some(before) if value.is_empty() => Initializer::After(before.into()),
                _ => Initializer::Enumerator(value),
            });
            for at in [(!name.is_empty()).then_some(&within), (!is_scoped).then_some(at)]
                .into_iter()
                .flatten()
            {
                self.add(at, self.text(part.start), Role::Aside, part.clone(), content.clone());
            }
        }
    }

    /// A function, a declaration, or a statement that declares nothing.
    fn simple(&mut self, range: Tokens, template: Option<Tokens>, at: &mut At) -> usize {
        let (start, mut end) = (range.start, range.start);
        let (mut name, mut has_value, mut only_words) = (None, false, true);
        while end < range.end && !matches!(self.text(end), ";" | "}") {
            let before = self.text(end.wrapping_sub(1));
            if end > start && self.ends_pasted_statement(end, only_words) {
                break;
            }
            match (self.text(end), name) {
                ("operator", None) => {
                    name = Some((end, self.find(end + 2..range.end, "(").unwrap_or(end)))
                }
                ("=", None) => has_value = true,
                ("(", None)
                    if !has_value
                        && end > start
                        && self.after_specifiers(end - 1) < end
                        && before != "decltype" =>
                {
                    let own = (start..end).rev().find(|&index| {
                        self.is(index, Kind::Name)
                            && (index + 1 == end || self.after_template(index + 1) == Some(end))
                    });
                    name = own.map(|own| (own, end));
                }
                ("{", Some((name, open))) if self.is_body(open, end) => {
                    self.function(start..self.after(end), name, [open, end], template, at);
                    return self.after(end);
                }
                _ => {}
            }
            only_words &= self.is(end, Kind::Name);
            let template_end =
                if has_value || name.is_some() { None } else { self.after_template(end) };
            end = template_end.unwrap_or(self.after(end)).min(range.end);
        }
        match (self.text(start), self.text(start + 1)) {
            ("using", "namespace") => {
                let used = self.path(start + 2).unwrap_or_default().0;
                let known = at.namespaces.iter().take(8).map(|outer| format!("{outer}{used}::"));
                at.namespaces = at.namespaces.iter().cloned().chain(known).take(64).collect();
            }
            ("return", _) if end > start + 1 && !self.is_exit_status(start + 1..end, at) => {
                self.changes(start + 1..end, at);
                let role = if at.block == 0 { Role::Shown } else { Role::Return };
                self.add_value(at, role, start + 1..end);
            }
            ("return" | "break" | "continue" | "goto" | "friend" | "throw" | "delete", _) => {}
            _ if self.declaration(start..end, template.clone(), at) => {}
            _ => {
                self.parameters(template.unwrap_or_default(), Role::TemplateParameter, at);
                self.statement(start..end, at);
            }
        }
        end + usize::from(self.text(end) == ";")
    }

    /// What `main` returns is not what a paste is about, even if the paste is only its last lines.
    fn is_exit_status(&self, value: Tokens, at: &At) -> bool {
        self.main == Some(at.block) || at.block == 0 && self.unit.words(&value).eq(["0"])
    }

    /// Whether the line that begins at `index` is a new statement, though no `;` came before it.
    fn ends_pasted_statement(&self, index: usize, only_words: bool) -> bool {
        if self.unit.is_file() || !self.starts_line(index) {
            return false;
        }
        let (before, word) = (self.text(index - 1), self.text(index));
        let is_operator = |word| Operator::spelt(word, self.unit.dialect).is_some();
        let is_type = is_specifier(before)
            || is_type_word(before)
            || matches!(before, "void" | "auto" | "using" | "return");
        !(self.continues(index)
            || matches!(before, "?" | "::" | "typename" | "." | "!")
            || before != ">" && is_operator(before)
            || matches!(word, "{" | "?" | "," | "=" | "::" | "->")
            || is_operator(word)
            || only_words && is_type)
    }

    /// Whether the `{` at `brace` opens the body of a function whose parameters open at `open`.
    fn is_body(&self, open: usize, brace: usize) -> bool {
        match self.text(self.after(open)) {
            "{" | "const" | "noexcept" | "override" | "final" | "->" | "requires" | "&" | "&&" => {
                true
            }
            // A constructor's members may be set with braces too.
            ":" => matches!(self.text(brace - 1), ")" | "}"),
            _ => false,
        }
    }

    fn function(
        &mut self,
        whole: Tokens,
        name: usize,
        [open, brace]: [usize; 2],
        template: Option<Tokens>,
        at: &At,
    ) {
        // A constructor has its struct's name, and a member that is defined outside cannot see the others.
        let is_member = matches!(self.text(name.wrapping_sub(1)), "::" | "~");
        let is_constructor = self.after_specifiers(whole.start) == name
            && self.blocks[at.block].kind == BlockKind::Struct;
        let own = if is_member || is_constructor { "" } else { self.text(name) };
        let inside = self.add_block(at, own, BlockKind::Function, whole.clone());
        if own == "main" {
            self.main = Some(inside.block);
        }
        let result = self.declared_type(whole.start..name);
        self.parameters(template.unwrap_or_default(), Role::TemplateParameter, &inside);
        self.add_values(&inside, Role::Pattern, self.split(name + 2..open - 1, ","));
        self.parameters(self.inside(open), Role::Parameter, &inside);
        self.cpp(self.inside(brace), &inside);
        self.blocks[inside.block]
            .items
            .iter_mut()
            .filter(|item| item.role == Role::Return)
            .for_each(|item| item.declared = result.clone());
        self.leave(&inside);
    }
}
