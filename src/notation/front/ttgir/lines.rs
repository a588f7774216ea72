//! The statements of TTGIR, and the type of each value that they define. MLIR prints one operation
//! a line, each in a form of its own, so only what those forms share is read.

use crate::notation::source::{Source, Span};
use crate::notation::syntax::{Branch, Dialect, Kind, Token, Tokens, Unit, lex_ttgir};

pub(super) enum Statement {
    /// `#name = value`
    Alias(usize, Tokens),
    /// A type, an attribute or a name on its own.
    Shown(Tokens),
    Operation(Operation),
}

/// Values by name, each with its type if the line shows that.
type Values = Vec<(String, Option<Tokens>)>;

#[derive(Default)]
pub(super) struct Operation {
    /// Its first line.
    pub tokens: Tokens,
    /// The token of its name.
    pub name: usize,
    pub results: Values,
    /// Those of a function, or the values that a loop carries.
    pub arguments: Values,
    pub types: Vec<Tokens>,
    /// What its `loc(…)` encloses.
    pub location: Tokens,
}

pub(super) struct Lines {
    /// After the text's own tokens come those of the types that it only implies.
    pub unit: Unit,
    /// For each token, the one after it and all that it encloses.
    ends: Vec<usize>,
}

impl Lines {
    pub fn new(source: Source) -> Self {
        let tokens = lex_ttgir(&source.text);
        let (ends, branches) = (Vec::from_iter(1..=tokens.len()), vec![Branch::default()]);
        Self {
            unit: Unit { source, dialect: Dialect::Ttgir, tokens, blocks: Vec::new(), branches },
            ends,
        }
    }

    pub fn text(&self, index: usize) -> &str {
        self.unit.tokens.get(index).map_or("", |token| self.unit.source.slice(token.text))
    }

    /// The text of some tokens, with single spaces where it has any.
    pub fn spelt(&self, tokens: &Tokens) -> String {
        let space = |index: usize| {
            if index == tokens.start || self.unit.tokens[index].touches { "" } else { " " }
        };
        tokens.clone().flat_map(|index| [space(index), self.text(index)]).collect()
    }

    pub fn after(&self, index: usize) -> usize {
        self.ends.get(index).map_or(index + 1, |&end| end)
    }

    /// What the bracket at `open` encloses.
    pub fn inside(&self, open: usize) -> Tokens {
        open + 1..(self.after(open) - 1).max(open + 1)
    }

    pub fn outermost(&self, range: Tokens) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |&index| Some(self.after(index)))
            .take_while(move |&index| index < range.end)
    }

    /// Whether this is a tensor, a memdesc or a descriptor that has an encoding.
    pub fn has_layout(&self, tokens: &Tokens) -> bool {
        tokens.clone().any(|index| self.text(index).starts_with('#'))
    }

    /// The end of the line at `start`, which goes on while a type is open. Pairs its brackets.
    fn line_end(&mut self, start: usize) -> usize {
        let (mut open, len) = (Vec::new(), self.ends.len());
        for index in start..len {
            if index > start && self.unit.tokens[index].starts_line {
                let opens_region = self.text(index - 1) == "{"
                    && !matches!(self.text(index.saturating_sub(2)), "<" | "=" | "]");
                let defines =
                    self.text(index).starts_with(['#', '%']) && self.text(index + 1) == "=";
                if opens_region || defines || open.is_empty() && self.text(index - 1) != "=" {
                    return index;
                }
            }
            match self.text(index) {
                "<" | "(" | "[" | "{" => open.push(index),
                ">" | ")" | "]" | "}" => _ = open.pop().map(|first| self.ends[first] = index + 1),
                _ => {}
            }
        }
        len
    }

    pub fn statements(&mut self) -> Vec<Statement> {
        // The operations whose regions are open. The rest of each follows its last region.
        let (mut all, mut open, mut start) = (Vec::new(), Vec::new(), 0);
        while start < self.ends.len() {
            let line = start..self.line_end(start);
            let (word, opens) = (self.text(start), self.text(line.end - 1) == "{");
            if word == "}" {
                let owner = if opens { None } else { open.pop() };
                if let Some(Statement::Operation(operation)) = owner.and_then(|at| all.get_mut(at))
                {
                    self.read_types(operation, line.clone());
                }
            } else if word.starts_with(['#', '!']) && self.text(start + 1) == "=" {
                all.push(Statement::Alias(start, start + 2..line.end));
            } else if self.is_call(&line) {
                all.push(Statement::Shown(line.clone()));
            } else if let Some(mut operation) = self.operation(line.clone()) {
                self.read_types(&mut operation, line.clone());
                open.extend(opens.then_some(all.len()));
                all.push(Statement::Operation(operation));
            } else if opens {
                open.push(usize::MAX);
            } else if line.len() == 1 && word.starts_with('%') {
                all.push(Statement::Shown(line.clone()));
            } else {
                all.extend(self.types(line.clone()).into_iter().map(Statement::Shown));
            }
            start = line.end;
        }
        all
    }

    /// Whether `line` is the whole text, and a call such as `cp_async(%x)`. TTGIR has none of its own.
    fn is_call(&self, line: &Tokens) -> bool {
        *line == (0..self.ends.len())
            && self.text(0).starts_with(char::is_alphabetic)
            && self.text(1) == "("
            && self.ends[1] == line.end
    }

    /// The results and the name of the operation on `line`, if it has one.
    fn operation(&self, line: Tokens) -> Option<Operation> {
        let (mut name, mut results) = (line.start, Vec::new());
        while name < line.end && self.text(name).starts_with('%') {
            let own = self.text(name);
            if let (":", Ok(count @ ..=1024)) =
                (self.text(name + 1), self.text(name + 2).parse::<usize>())
            {
                results.extend((0..count).map(|number| (format!("{own}#{number}"), None)));
                name += 2;
            } else {
                results.push((own.into(), None));
            }
            name += 2;
        }
        let word = self.text(name).trim_start_matches('"');
        let is_operation = name < line.end
            && (results.is_empty() || self.text(name - 1) == "=")
            && word.starts_with(char::is_alphabetic)
            && (word.contains('.') || word == "module");
        is_operation.then(|| Operation { tokens: line, name, results, ..Operation::default() })
    }

    /// The tensors, memdescs and attributes in `range`, or in round brackets there. One that is not
    /// closed takes all that is left, so that its error says so.
    fn types(&self, range: Tokens) -> Vec<Tokens> {
        let (mut found, mut index) = (Vec::new(), range.start);
        while index < range.end {
            let word = self.text(index);
            let is_named = matches!(word, "tensor" | "memdesc") || word.starts_with(['#', '!']);
            let open = index + usize::from(is_named);
            let is_bare = word == "<" && self.text(index + 2) == "x";
            let end = match self.text(open) {
                "<" if open < range.end && (is_named || is_bare) => {
                    Some(self.after(open)).filter(|&end| end > open + 1).or(Some(range.end))
                }
                _ => word.starts_with('#').then_some(index + 1),
            };
            found.extend(end.map(|end| index..end));
            index = end.unwrap_or(if word == "loc" { self.after(index + 1) } else { index + 1 });
        }
        found
    }

    /// The types of a list such as `A, B`, `A * B` or `(A, i32)`, whatever they are.
    fn listed(&self, mut range: Tokens) -> Vec<Tokens> {
        if !range.is_empty() && self.text(range.start) == "(" {
            range = self.inside(range.start);
        }
        let commas = self.outermost(range.clone()).filter(|&at| matches!(self.text(at), "," | "*"));
        let starts = std::iter::once(range.start).chain(commas.map(|at| at + 1));
        starts
            .filter(|&start| start < range.end)
            .map(|start| self.type_at(start, range.end))
            .collect()
    }

    fn type_at(&self, start: usize, limit: usize) -> Tokens {
        let open = start + usize::from(self.text(start) != "<" && self.text(start + 1) == "<");
        let is_unclosed = self.text(open) == "<" && self.after(open) == open + 1;
        start..if is_unclosed { limit } else { self.after(open).min(limit) }
    }

    /// Takes from `line` the operation's location, its types, and so those of its values.
    fn read_types(&mut self, operation: &mut Operation, mut line: Tokens) {
        line.start = line.start.max(operation.name + 1);
        let name = self.text(operation.name).trim_matches('"').to_owned();
        let last = |words: &[&str], range: Tokens| {
            self.outermost(range).filter(|&at| words.contains(&self.text(at))).last()
        };
        if let Some(at) = last(&["loc"], line.clone()).filter(|&at| at + 1 < line.end) {
            (operation.location, line.end) = (self.inside(at + 1), at);
        }
        if name.ends_with(".func") {
            let names = line.clone().filter(|&at| {
                self.text(at).starts_with('%') && self.text(at + 1) == ":" && at + 2 < line.end
            });
            let argument = |at: usize| (self.text(at).into(), Some(self.type_at(at + 2, line.end)));
            return operation.arguments.extend(names.map(argument));
        }
        let (colon, arrow) = (last(&[":"], line.clone()), last(&["->"], line.clone()));
        let arrow = arrow.or(colon.and_then(|colon| last(&["to"], colon..line.end)));
        let before = colon.filter(|&colon| arrow.is_none_or(|arrow| colon < arrow));
        let inputs = before
            .map(|colon| self.listed(colon + 1..arrow.unwrap_or(line.end)))
            .unwrap_or_default();
        let outputs = arrow.map(|arrow| self.listed(arrow + 1..line.end));
        if inputs.is_empty() && outputs.is_none() {
            return;
        }
        operation.types = inputs.iter().chain(outputs.iter().flatten()).cloned().collect();
        if let (Some(at), Some(outputs)) = (last(&["iter_args"], line.clone()), &outputs) {
            let names = self.inside(at + 1).filter(|&at| self.text(at + 1) == "=");
            let carried =
                names.zip(outputs).map(|(at, own)| (self.text(at).into(), Some(own.clone())));
            operation.arguments.extend(carried);
        }
        for (result, own) in
            operation.results.iter_mut().zip(self.result_types(&name, inputs, outputs))
        {
            result.1 = Some(own);
        }
    }

    /// An operation with no `->` prints the types of its operands, from which those of its results follow.
    fn result_types(
        &mut self,
        name: &str,
        inputs: Vec<Tokens>,
        outputs: Option<Vec<Tokens>>,
    ) -> Vec<Tokens> {
        const ALIKE: [&str; 9] = [
            "arith.",
            "math.",
            "ub.",
            "tt.make_range",
            "tt.clampf",
            "tt.precise_",
            "tt.approx_",
            "tt.mulhiui",
            "tt.addptr",
        ];
        // After the `->` of these stands where they write to, and their result is a token.
        let writes = ["_to_local", "_store", "async_"].iter().any(|part| name.contains(part));
        match (name, outputs, &inputs[..]) {
            _ if writes => Vec::new(),
            ("tt.split", Some(outputs), _) => [outputs.clone(), outputs].concat(),
            (_, Some(outputs), _) => outputs,
            ("arith.cmpi" | "arith.cmpf", _, [own]) => Vec::from_iter(self.with_element(own, true)),
            ("tt.load", _, [own]) => Vec::from_iter(self.with_element(own, false)),
            ("arith.select", _, [.., own]) => vec![own.clone()],
            _ if name.ends_with("dot_wait") || name.ends_with(".buffer_load") => inputs,
            (_, _, [own, ..]) if ALIKE.iter().any(|start| name.starts_with(start)) => {
                vec![own.clone()]
            }
            _ => Vec::new(),
        }
    }

    /// A tensor's type with `i1` for its element, or else with what its element points to.
    fn with_element(&mut self, own: &Tokens, is_truth: bool) -> Option<Tokens> {
        let at = own.clone().skip(1).find(|&at| self.unit.tokens[at].kind == Kind::Name)?;
        let (text, rest): (Span, _) = match self.text(at) {
            _ if is_truth => (self.unit.source.append("i1"), at + 1),
            "!tt.ptr" if self.text(own.start) == "tensor" => {
                (self.unit.tokens.get(at + 2)?.text, self.after(at + 1))
            }
            _ => return None,
        };
        let (start, tokens) = (self.unit.tokens.len(), &mut self.unit.tokens);
        tokens.extend_from_within(own.start..at);
        tokens.push(Token { text, ..tokens[at] });
        tokens.extend_from_within(rest.min(own.end)..own.end);
        Some(start..tokens.len())
    }
}
