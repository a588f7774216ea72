//! The structure of Python: classes, functions and branches, by their indentation.

use super::builder::{At, Builder};
use super::statement::CHANGED;
use crate::notation::syntax::{BlockKind, Content, Initializer, Kind, Role, Tokens};

const HEADERS: [&str; 12] = [
    "def", "class", "if", "elif", "else", "for", "while", "try", "except", "finally", "with",
    "match",
];

impl Builder<'_> {
    pub fn python(&mut self, range: Tokens, at: &At) {
        if self.is_too_deep(&range, at) {
            return;
        }
        // Where an `elif` or `else` would stand, after an `if`.
        let (mut start, mut otherwise) = (range.start, None::<At>);
        while start < range.end {
            start += usize::from(self.text(start) == "async");
            let (line, arm) = (start..self.line_end(start..range.end), otherwise.take());
            let Some(colon) = self.header_end(line.clone()) else {
                self.split_line(line.clone(), at);
                start = line.end.max(start + 1);
                continue;
            };
            let (header, body) =
                (start + 1..colon, colon + 1..self.body_end(line, colon, range.end));
            self.changes(header.clone(), at);
            let inside = match (self.text(start), arm) {
                ("def", _) => self.def(start..body.end, at),
                ("class", _) => self.class(start..body.end, at),
                ("else", Some(arm)) => arm,
                (word @ "if", arm) | (word @ "elif", arm @ Some(_)) => {
                    let [yes, no] = self.add_condition(
                        &arm.filter(|_| word == "elif").unwrap_or(at.clone()),
                        header,
                    );
                    otherwise = Some(no);
                    yes
                }
                (word, _) => {
                    let inside =
                        if word == "with" { at.inside() } else { self.add_loop(at, start) };
                    let counters = self
                        .find(header.clone(), "in")
                        .filter(|_| word == "for")
                        .map(|end| header.start..end);
                    let targets =
                        counters.or(self.find(header.clone(), "as").map(|at| at + 1..colon));
                    self.targets(
                        targets.unwrap_or_default(),
                        &mut Vec::new(),
                        &header,
                        &|_| Content::Open,
                        at,
                    );
                    inside
                }
            };
            self.python(body.clone(), &inside);
            start = body.end;
        }
    }

    /// The end of the first logical line of `range`.
    fn line_end(&self, range: Tokens) -> usize {
        let is_header = HEADERS.contains(&self.text(range.start));
        let is_new = |&index: &usize| {
            self.starts_line(index)
                && (is_header || !self.continues(index) || self.text(index - 1) == ",")
        };
        self.outermost(range.clone()).skip(1).find(is_new).unwrap_or(range.end)
    }

    /// The colon that ends a header, if `line` has one.
    fn header_end(&self, line: Tokens) -> Option<usize> {
        let is_header = HEADERS.contains(&self.text(line.start))
            && !matches!(self.text(line.start + 1), "=" | ".");
        self.outermost(line)
            .filter(|_| is_header)
            .find(|&index| self.text(index) == ":" && self.text(index + 1) != "=")
    }

    fn indent(&self, index: usize) -> usize {
        let before = &self.unit.source.text[..self.unit.tokens[index].span.start];
        let spaces = before.chars().rev().take_while(|&c| c != '\n').take(1 << 10);
        spaces.map(|c| if c == '\t' { 8 } else { usize::from(c.is_whitespace()) }).sum()
    }

    /// The end of the lines that are indented under a header.
    fn body_end(&self, header: Tokens, colon: usize, limit: usize) -> usize {
        if colon + 1 < header.end
            || header.end >= limit
            || self.indent(header.end) <= self.indent(header.start)
        {
            return header.end;
        }
        // Measured against its own first line, since a paste often loses the indent of the header's.
        let (indent, mut end) = (self.indent(header.end), header.end);
        while end < limit && self.indent(end) >= indent {
            end = self.line_end(end..limit);
        }
        end
    }

    fn split_line(&mut self, line: Tokens, at: &At) {
        for range in self.split(line, ";").into_iter().filter(|range| !range.is_empty()) {
            let (word, rest) = (self.text(range.start), range.start + 1..range.end);
            match word {
                _ if self.text(rest.start) == "=" => self.statement(range, at),
                "@" | "pass" | "assert" | "raise" | "break" | "continue" | "yield" => {}
                "import" | "from" => self.import(range, at),
                "return" if rest.is_empty() => {}
                "return" => drop(self.add_value(
                    at,
                    if at.block == 0 { Role::Shown } else { Role::Return },
                    rest,
                )),
                "del" | "global" | "nonlocal" => {
                    // A function that may set a module's name puts that in doubt from here on.
                    let owners = if word == "del" {
                        at.block..=at.block
                    } else {
                        0..=at.block.saturating_sub(1)
                    };
                    for block in owners {
                        let at =
                            At { block, guard: at.guard.filter(|_| word == "del"), ..At::top() };
                        self.targets(
                            rest.clone(),
                            &mut Vec::new(),
                            &range,
                            &|_| Content::Unreadable(CHANGED),
                            &at,
                        );
                    }
                }
                // `n: int` alone gives no value.
                _ if at.block > 0
                    && self.text(rest.start) == ":"
                    && self.find(rest.clone(), "=").is_none() => {}
                _ => self.statement(range, at),
            }
        }
    }

    /// An import matters only if it gives something another name.
    fn import(&mut self, range: Tokens, at: &At) {
        let Some(keyword) = self.find(range.clone(), "import") else { return };
        let module = self
            .path(range.start + 1)
            .filter(|_| keyword > range.start)
            .map_or(String::new(), |(path, _)| path + "::");
        let list = if self.text(keyword + 1) == "(" {
            self.inside(keyword + 1)
        } else {
            keyword + 1..range.end
        };
        for part in self.split(list, ",") {
            if let Some((path, end)) =
                self.path(part.start).filter(|&(_, end)| self.text(end) == "as")
            {
                self.add(
                    at,
                    self.text(end + 1),
                    Role::Type,
                    range.clone(),
                    Content::Alias(module.clone() + &path),
                );
            }
        }
    }

    fn def(&mut self, whole: Tokens, at: &At) -> At {
        let (name, open) = (self.text(whole.start + 1), whole.start + 2);
        let inside = self.add_block(at, name, BlockKind::Function, whole);
        let list = if self.text(open) == "(" { self.inside(open) } else { 0..0 };
        for part in self.split(list, ",") {
            let own = part.start + usize::from(matches!(self.text(part.start), "*" | "**"));
            let content = match self.find(part.clone(), "=") {
                _ if !self.is(own, Kind::Name)
                    || own >= part.end
                    || matches!(self.text(own), "self" | "cls") =>
                {
                    continue;
                }
                _ if own > part.start => Content::Pack,
                Some(equals) => Content::Value(Initializer::Plain(equals + 1..part.end)),
                None => Content::Open,
            };
            self.add(&inside, self.text(own), Role::Parameter, part, content);
        }
        inside
    }

    fn class(&mut self, whole: Tokens, at: &At) -> At {
        let (name, open) = (self.text(whole.start + 1), whole.start + 2);
        let inside = self.add_block(at, name, BlockKind::Struct, whole);
        if self.text(open) == "(" {
            self.add_values(&inside, Role::Base, self.split(self.inside(open), ","));
        }
        inside
    }
}
