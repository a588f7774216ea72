//! A place in a list of tokens, and the moves that every rule of the grammar makes.

use std::collections::HashSet;

use super::lexer::{self, Dialect, Kind, Token};
use super::syntax::{Expr, Form};
use crate::gpu::Space;
use crate::notation::source::{Source, Span};
use crate::notation::{Error, ErrorKind, MAX_DEPTH, MAX_PARTS};

/// What encloses the expression being read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Within {
    /// Nothing, so a line break may end it.
    Statement,
    Brackets,
    /// `<…>`, so `>` ends it.
    Template,
}

pub(in crate::notation) struct Parser<'a> {
    pub(super) source: &'a Source,
    pub(super) dialect: Dialect,
    pub(super) within: Within,
    /// After these, `<` is less-than.
    pub(super) variables: HashSet<String>,
    /// The same for the names that were bound before this text.
    pub(super) is_bound: &'a dyn Fn(&str) -> bool,
    /// Macros whose text is a sum or the like, with no brackets round it.
    pub(super) loose_macros: HashSet<String>,
    /// The memory that the qualifiers of this declaration name.
    pub(super) space: Option<Space>,
    tokens: Vec<Token>,
    next: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a Source, span: Span, dialect: Dialect) -> Self {
        let tokens = lexer::lex(&source.text, span, dialect);
        Self {
            source,
            dialect,
            within: Within::Statement,
            variables: HashSet::new(),
            is_bound: &|_| false,
            loose_macros: HashSet::new(),
            space: None,
            tokens,
            next: 0,
            depth: 0,
        }
    }

    pub(super) fn is_variable(&self, name: &str) -> bool {
        self.variables.contains(name) || (self.is_bound)(name)
    }

    pub fn peek(&self, ahead: usize) -> Token {
        self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    pub fn text(&self, ahead: usize) -> &'a str {
        self.source.slice(self.peek(ahead).span)
    }

    /// The text of the last token taken.
    pub fn last(&self) -> &'a str {
        self.next.checked_sub(1).map_or("", |last| self.source.slice(self.tokens[last].span))
    }

    /// Whether nothing stands between this token and the one before it.
    pub fn touches(&self, ahead: usize) -> bool {
        let before = (self.next + ahead).checked_sub(1).and_then(|index| self.tokens.get(index));
        before.is_some_and(|before| before.span.end == self.peek(ahead).span.start)
    }

    pub fn skip(&mut self, count: usize) {
        self.next = (self.next + count).min(self.tokens.len() - 1);
    }

    /// From `start` through the last token taken.
    pub fn since(&self, start: Token) -> Span {
        start.span.to(self.tokens[self.next - 1].span)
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
            _ => format!("`{:.40}`", self.text(0)),
        };
        self.fault(Error::expected(expected, found))
    }

    pub fn is_mentioned_after(&self, name: &str, position: usize) -> bool {
        self.tokens
            .iter()
            .any(|token| token.span.start >= position && self.source.slice(token.span) == name)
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
