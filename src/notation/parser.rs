//! Tokens to expressions.

use std::collections::HashSet;

use super::lexer::{self, Kind, Token};
use super::source::{Source, Span};
use super::syntax::{Argument, Expr, Form, OVERFLOW, Operator, Prefix};
use super::{Error, ErrorKind, MAX_DEPTH};

/// What encloses the expression being read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    /// Nothing, so a line break ends it unless the next line starts with an operator.
    Statement,
    Brackets,
    /// `<…>`, so `>` ends it.
    Template,
}

pub(super) struct Parser<'a> {
    source: &'a Source,
    tokens: Vec<Token>,
    next: usize,
    depth: usize,
    within: Within,
    /// After these, `<` is less-than. After any other name it opens template arguments.
    variables: HashSet<String>,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a Source, span: Span) -> Self {
        let tokens = lexer::lex(&source.text, span);
        Self {
            source,
            tokens,
            next: 0,
            depth: 0,
            within: Within::Statement,
            variables: HashSet::new(),
        }
    }

    pub fn peek(&self, ahead: usize) -> Token {
        self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    pub fn text(&self, ahead: usize) -> &'a str {
        self.source.slice(self.peek(ahead).span)
    }

    /// From `start` through the last token taken.
    pub fn since(&self, start: Token) -> Span {
        start.span.to(self.tokens[self.next - 1].span)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.text(0) == text;
        self.next += usize::from(is_next);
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
        self.next += 1;
        Ok(text)
    }

    pub fn unexpected(&self, expected: impl Into<String>) -> Error {
        let found = match self.peek(0).kind {
            Kind::End => "the end".into(),
            _ => format!("`{:.40}`", self.text(0)),
        };
        Error::expected(expected, found).at(self.source, self.peek(0).span)
    }

    pub fn declare(&mut self, variable: &str) {
        self.variables.insert(variable.into());
    }

    pub fn is_variable(&self, name: &str) -> bool {
        self.variables.contains(name)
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
            items.push(item(self)?);
            if !self.eat(",") && self.text(0) != close {
                return Err(self.unexpected(format!("`,` or `{close}`")));
            }
        }
        self.within = outside;
        Ok(items)
    }

    /// A text that is one expression and nothing more.
    pub fn whole_expression(mut self) -> Result<Expr, Error> {
        let expression = self.expression()?;
        self.take(Kind::End, "the end of the layout")?;
        Ok(expression)
    }

    /// `strided {o strided}`
    pub fn expression(&mut self) -> Result<Expr, Error> {
        let start = self.peek(0);
        let mut stages = vec![self.strided()?];
        while self.text(1) != "=" && (self.eat("o") || self.eat("∘")) {
            stages.push(self.strided()?);
        }
        Ok(if stages.len() == 1 { stages.remove(0) } else { self.node(start, Form::Chain(stages)) })
    }

    /// `conditional [: conditional]`
    fn strided(&mut self) -> Result<Expr, Error> {
        let start = self.peek(0);
        let shape = self.conditional()?;
        if !self.eat(":") {
            return Ok(shape);
        }
        let form = Form::Strided(Box::new([shape, self.conditional()?]));
        Ok(self.node(start, form))
    }

    /// `arithmetic [? conditional : conditional]`
    fn conditional(&mut self) -> Result<Expr, Error> {
        let start = self.peek(0);
        let condition = self.arithmetic(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let yes = self.deeper(Self::conditional)?;
        self.expect(":")?;
        let form = Form::Conditional(Box::new([condition, yes, self.deeper(Self::conditional)?]));
        Ok(self.node(start, form))
    }

    /// Operands joined by operators of precedence `lowest` or more.
    fn arithmetic(&mut self, lowest: u8) -> Result<Expr, Error> {
        let start = self.peek(0);
        let first = self.unary()?;
        let mut rest = Vec::new();
        while let Some((spelling, operator, precedence)) =
            self.operator().filter(|found| found.2 >= lowest)
        {
            self.next += if spelling.starts_with('>') { spelling.len() } else { 1 };
            rest.push((operator, self.deeper(|parser| parser.arithmetic(precedence + 1))?));
        }
        Ok(if rest.is_empty() {
            first
        } else {
            self.node(start, Form::Arithmetic(first.into(), rest))
        })
    }

    fn operator(&self) -> Option<(&'static str, Operator, u8)> {
        let Token { kind, span, .. } = self.peek(0);
        let text = &self.source.text[span.start..];
        if kind != Kind::Symbol || (self.within == Within::Template && text.starts_with('>')) {
            return None;
        }
        Operator::TABLE.into_iter().find(|(spelling, ..)| text.starts_with(spelling))
    }

    fn unary(&mut self) -> Result<Expr, Error> {
        let start = self.peek(0);
        let Some((_, prefix)) = Prefix::TABLE.into_iter().find(|(spelling, _)| self.eat(spelling))
        else {
            return self.primary().and_then(|operand| self.postfix(start, operand));
        };
        let operand = self.deeper(Self::unary)?;
        Ok(self.node(start, Form::Prefixed(prefix, operand.into())))
    }

    /// Calls and indices after `operand`.
    fn postfix(&mut self, start: Token, operand: Expr) -> Result<Expr, Error> {
        let form = if self.within == Within::Statement && self.peek(0).starts_line {
            return Ok(operand);
        } else if self.eat("(") {
            Form::Call(operand.into(), self.deeper(|parser| parser.list(")", Self::argument))?)
        } else if self.eat("[") {
            let index = self.deeper(Self::expression)?;
            self.expect("]")?;
            Form::Index(Box::new([operand, index]))
        } else {
            return Ok(operand);
        };
        let longer = self.node(start, form);
        self.deeper(|parser| parser.postfix(start, longer))
    }

    fn argument(&mut self) -> Result<Argument, Error> {
        let keyword =
            (self.peek(0).kind == Kind::Name && self.text(1) == "=").then(|| self.text(0).into());
        self.next += if keyword.is_some() { 2 } else { 0 };
        Ok(Argument { keyword, value: self.expression()? })
    }

    fn primary(&mut self) -> Result<Expr, Error> {
        let start = self.peek(0);
        let form = match start.kind {
            Kind::Number => Form::Int(self.number()?),
            Kind::Name => self.name()?,
            _ if self.eat("(") => {
                Form::Tuple(self.deeper(|parser| parser.list(")", Self::expression))?)
            }
            _ => return Err(self.unexpected("a name, a number or `(`")),
        };
        Ok(self.node(start, form))
    }

    pub fn number(&mut self) -> Result<i64, Error> {
        let text = self.text(0);
        let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
        match i64::from_str_radix(digits, radix) {
            Ok(number) => {
                self.next += 1;
                Ok(number)
            }
            Err(error) if *error.kind() == std::num::IntErrorKind::PosOverflow => {
                Err(Error::from(ErrorKind::Arithmetic(OVERFLOW)).at(self.source, self.peek(0).span))
            }
            Err(_) => Err(self.unexpected("an integer")),
        }
    }

    /// `name {:: name}`
    pub fn path(&mut self) -> Result<String, Error> {
        let mut path = self.take(Kind::Name, "a name")?.to_owned();
        while self.eat("::") {
            path += "::";
            path += self.take(Kind::Name, "a name")?;
        }
        Ok(path)
    }

    fn name(&mut self) -> Result<Form, Error> {
        let path = self.path()?;
        let is_template = !self.variables.contains(&path) && self.eat("<");
        let arguments =
            is_template.then(|| self.deeper(|parser| parser.list(">", Self::expression)));
        Ok(Form::Name(path, arguments.transpose()?))
    }

    fn node(&self, start: Token, form: Form) -> Expr {
        Expr { form, span: self.since(start) }
    }

    /// Every recursion passes through here, which bounds the stack.
    fn deeper<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        if self.depth == MAX_DEPTH {
            let limit = ErrorKind::Limit("the text nests deeper than the limit of 64");
            return Err(Error::from(limit).at(self.source, self.peek(0).span));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }
}
