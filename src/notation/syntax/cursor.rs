//! A place in a list of tokens, and the moves that every rule of the grammar makes.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::{Dialect, Expr, Form, Kind, Token};
use crate::notation::source::{Source, Span};
use crate::notation::{Error, ErrorKind, MAX_DEPTH, MAX_PARTS};

/// What encloses the expression being read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Within {
    Nothing,
    Brackets,
    /// `<…>`, so `>` ends it.
    Template,
}

pub(in crate::notation) struct Parser<'a> {
    pub(super) source: &'a Source,
    pub(super) dialect: Dialect,
    pub(super) within: Within,
    /// Whether the text is surely a program's own, and so has none of tilescope's short forms.
    pub is_code: bool,
    /// After these, `<` is less-than.
    pub variables: HashSet<String>,
    /// The same for the names that are bound outside these tokens.
    pub is_bound: &'a dyn Fn(&str) -> bool,
    pub(super) tokens: &'a [Token],
    pub(super) next: usize,
    pub(super) depth: usize,
    pub(super) has_strides: OnceCell<bool>,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a Source, tokens: &'a [Token], dialect: Dialect) -> Self {
        Self {
            source,
            dialect,
            within: Within::Nothing,
            is_code: dialect == Dialect::Python,
            variables: HashSet::new(),
            is_bound: &|_| false,
            tokens,
            next: 0,
            depth: 0,
            has_strides: OnceCell::new(),
        }
    }

    pub(super) fn is_variable(&self, name: &str) -> bool {
        self.variables.contains(name) || (self.is_bound)(name)
    }

    pub fn peek(&self, ahead: usize) -> Token {
        self.tokens.get(self.next + ahead).copied().unwrap_or_else(|| {
            let end = self.tokens.last().map_or(0, |last| last.span.end);
            Token { starts_line: true, ..Token::new(Kind::End, Span { start: end, end }) }
        })
    }

    pub fn text(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.next + ahead).map_or("", |token| self.source.slice(token.text))
    }

    pub fn skip(&mut self, count: usize) {
        self.next = (self.next + count).min(self.tokens.len());
    }

    /// From `start` through the last token taken.
    pub fn since(&self, start: Token) -> Span {
        start.span.to(self.tokens[..self.next].last().unwrap_or(&start).span)
    }

    pub fn node(&self, start: Token, form: Form) -> Expr {
        Expr { form, span: self.since(start) }
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.text(0) == text;
        self.skip(usize::from(is_next));
        is_next
    }

    pub fn expect(&mut self, text: &str) -> Result<(), Error> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(format!("`{text}`"))) }
    }

    /// The next token's text, if it is of this kind.
    pub fn take(&mut self, kind: Kind, what: &str) -> Result<&'a str, Error> {
        if self.peek(0).kind != kind {
            return Err(self.unexpected(what));
        }
        let text = self.text(0);
        self.skip(1);
        Ok(text)
    }

    /// The tokens from `open` through its `close`, as text that is not parsed.
    pub fn enclosed(&mut self, open: &str, close: &str) -> Result<Vec<&'a str>, Error> {
        self.expect(open)?;
        let (mut inside, mut depth) = (Vec::new(), 0_usize);
        while depth > 0 || !self.eat(close) {
            if self.peek(0).kind == Kind::End {
                return Err(self.unexpected(format!("`{close}`")));
            }
            depth = depth + usize::from(self.text(0) == open) - usize::from(self.text(0) == close);
            inside.push(self.text(0));
            self.skip(1);
        }
        Ok(inside)
    }

    /// An error at the next token.
    pub fn fault(&self, kind: impl Into<Error>) -> Error {
        kind.into().at(self.source, self.peek(0).span)
    }

    pub fn unexpected(&self, expected: impl Into<String>) -> Error {
        let found = match self.peek(0).kind {
            Kind::End => "the end".into(),
            _ if self.text(0) == "\u{fffd}" => {
                "a byte that is not UTF-8; save the text as UTF-8".into()
            }
            _ if matches!(self.text(0), "++" | "--") => {
                format!(
                    "`{}`, which changes a variable in the middle of an expression",
                    self.text(0)
                )
            }
            _ if self.text(0) == "..." => "`...`, so a part has been left out".into(),
            _ => format!("`{:.40}`", self.text(0)),
        };
        self.fault(Error::expected(expected, found))
    }

    pub fn is_mentioned_after(&self, name: &str, position: usize) -> bool {
        self.tokens
            .iter()
            .any(|token| token.span.start >= position && self.source.slice(token.text) == name)
    }

    /// Items between commas, up to and including `close`. A last comma is allowed.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let inside = if close == ">" { Within::Template } else { Within::Brackets };
        let outside = std::mem::replace(&mut self.within, inside);
        let mut items = Vec::new();
        while !self.eat(close) {
            self.check_length(items.len())?;
            items.push(self.deeper(&mut item)?);
            // MLIR writes a tile as `[4:1;8:1]`.
            if !(self.eat(",") || (close == "]" && self.eat(";")) || self.text(0) == close) {
                return Err(self.unexpected(format!("`,` or `{close}`")));
            }
        }
        self.within = outside;
        Ok(items)
    }

    /// What `parse` gives, which must take every token that is left.
    pub fn whole<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let result = parse(self)?;
        self.take(Kind::End, "the end of the expression").and(Ok(result))
    }

    /// No value could hold a longer list, so it is refused before the rest is read.
    pub fn check_length(&self, items: usize) -> Result<(), Error> {
        if items > MAX_PARTS {
            return Err(self.fault(ErrorKind::Limit(
                "a list or a chain has more parts than the limit of 4096",
            )));
        }
        Ok(())
    }

    /// Every recursion passes through here, which bounds the stack.
    pub fn deeper<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.depth == MAX_DEPTH {
            return Err(self.fault(ErrorKind::Limit("the text nests deeper than the limit of 64")));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }
}
