//! The grammar of statements, and telling C++ from Python.

use super::cursor::Parser;
use super::expression::is_static_integer;
use super::lexer::{Dialect, Kind, lex};
use super::syntax::{Expr, Form, Statement};
use crate::notation::source::Source;
use crate::notation::{Error, ErrorKind};

/// Words before a declaration that change nothing here.
const QUALIFIERS: [&str; 15] = [
    "static",
    "constexpr",
    "const",
    "inline",
    "extern",
    "volatile",
    "using",
    "typedef",
    "return",
    "__shared__",
    "__device__",
    "__constant__",
    "__restrict__",
    "CUTE_INLINE_CONSTANT",
    ">",
];

/// Calls that have no value.
const ASIDES: [&str; 7] = [
    "alignas",
    "__align__",
    "__attribute__",
    "static_assert",
    "CUTE_STATIC_ASSERT",
    "CUTE_STATIC_ASSERT_V",
    "printf",
];

/// The statements of a text, given the names that are bound before it. There is at least one.
pub(in crate::notation) fn program(
    source: &Source,
    bound: &[&str],
) -> Result<Vec<Statement>, Error> {
    let parse = |dialect| {
        let mut parser = Parser::new(source, source.whole(), dialect);
        parser.variables.extend(bound.iter().map(|&name| name.into()));
        parser.statements()
    };
    if let Some(dialect) = dialect(source) {
        return parse(dialect);
    }
    let slashes = lex(&source.text, source.whole(), Dialect::Python)
        .into_iter()
        .find(|token| source.slice(token.span) == "//");
    match (slashes, parse(Dialect::Cpp)) {
        (Some(slashes), Ok(_)) if parse(Dialect::Python).is_ok() => {
            Err(Error::from(ErrorKind::Slashes).at(source, slashes.span))
        }
        (_, Err(error)) => parse(Dialect::Python).map_err(|_| error),
        (_, parsed) => parsed,
    }
}

/// The dialect, if the text shows signs of one and not of the other.
fn dialect(source: &Source) -> Option<Dialect> {
    let tokens = lex(&source.text, source.whole(), Dialect::Cpp);
    let text = |index: usize| tokens.get(index).map_or("", |token| source.slice(token.span));
    let is_python = |index| match (text(index), text(index + 1), text(index + 2)) {
        ("cute" | "cutlass" | "self", ".", _) | ("import" | "else", ..) | ("(" | ",", _, "=") => {
            true
        }
        (_, "=", _) => tokens[index].starts_line,
        _ => false,
    };
    let is_cpp = |index| match (text(index), text(index + 1)) {
        ("::" | "#define" | "constexpr" | "using" | "auto", _)
        | ("{", "}")
        | ("Shape" | "Layout" | "Int" | "Sw", "<") => true,
        (";", _) => tokens[index + 1].starts_line,
        (word, _) => is_static_integer(word),
    };
    match ((0..tokens.len()).any(is_python), (0..tokens.len()).any(is_cpp)) {
        (true, false) => Some(Dialect::Python),
        (false, true) => Some(Dialect::Cpp),
        _ => None,
    }
}

impl Parser<'_> {
    fn statements(mut self) -> Result<Vec<Statement>, Error> {
        let mut statements: Vec<Statement> = Vec::new();
        while self.skip_to_statement()? {
            if statements.last().is_some_and(|last| last.names.is_empty()) {
                return Err(
                    self.unexpected("the end, since the text already has a layout with no name")
                );
            }
            let statement = self.statement()?;
            self.variables.extend(statement.names.iter().cloned());
            statements.push(statement);
            if !(self.eat(";") || self.eat(",") || self.peek(0).starts_line) {
                return Err(self.unexpected("the end of the layout"));
            }
        }
        if statements.is_empty() { Err(self.unexpected("a layout")) } else { Ok(statements) }
    }

    /// Whether there is another statement.
    fn skip_to_statement(&mut self) -> Result<bool, Error> {
        loop {
            if matches!((self.text(0), self.text(1)), ("using", "namespace"))
                || (matches!(self.text(0), "import" | "from" | "assert") && self.text(1) != "=")
            {
                self.skip(1);
                while !self.peek(0).starts_line && !self.eat(";") {
                    self.skip(1);
                }
            } else if !self.eat(";") && !self.skip_qualifier()? {
                return Ok(self.peek(0).kind != Kind::End);
            }
        }
    }

    fn skip_qualifier(&mut self) -> Result<bool, Error> {
        if ASIDES.iter().any(|aside| self.eat(aside)) {
            return self.enclosed("(", ")").map(|_| true);
        }
        Ok(QUALIFIERS.iter().any(|word| self.eat(word)))
    }

    fn statement(&mut self) -> Result<Statement, Error> {
        if self.eat("#define") {
            return Ok(Statement { names: vec![self.path()?], value: self.expression()? });
        }
        let label = self.label();
        if let Some(count) = self.targets() {
            let mut names = Vec::new();
            for _ in 0..count {
                names.push(self.path()?);
                self.skip(1);
            }
            // In Python's `n: int = 4`, the name is what looked like a label.
            return Ok(Statement {
                names: label.map_or(names, |label| vec![label]),
                value: self.right_side()?,
            });
        }
        let value = self.expression()?;
        let mut name = None;
        while !self.peek(0).starts_line
            && (self.skip_qualifier()? || self.peek(0).kind == Kind::Name)
        {
            if self.peek(0).kind == Kind::Name
                && !QUALIFIERS.contains(&self.text(0))
                && !ASIDES.contains(&self.text(0))
            {
                name = Some(self.path()?);
            }
        }
        match name {
            Some(name) => Ok(Statement { names: vec![name], value: self.declarator(value)? }),
            None => Ok(Statement { names: Vec::new(), value }),
        }
    }

    /// What follows `TYPE name`.
    fn declarator(&mut self, declared: Expr) -> Result<Expr, Error> {
        let (start, mut sizes) = (self.peek(0), Vec::new());
        while self.eat("[") {
            sizes.push(self.expression()?);
            self.expect("]")?;
        }
        if !sizes.is_empty() {
            return Ok(Expr {
                span: declared.span.to(self.since(start)),
                form: Form::Array(declared.into(), sizes),
            });
        } else if self.eat("=") {
            return self.expression();
        } else if self.eat("{") {
            let items = self.list("}", Self::expression)?;
            return Ok(self.node(start, Form::Construct(declared.into(), items)));
        }
        if self.text(0) == ";" {
            Ok(declared)
        } else {
            Err(self.unexpected("`=`, `[` or `;` after a declared name"))
        }
    }

    /// An expression, or Python's tuple without brackets.
    fn right_side(&mut self) -> Result<Expr, Error> {
        let (start, mut items) = (self.peek(0), vec![self.expression()?]);
        while self.text(0) == "," && !self.peek(1).starts_line && self.text(2) != "=" {
            self.skip(1);
            items.push(self.expression()?);
        }
        Ok(if items.len() == 1 { items.remove(0) } else { self.node(start, Form::Tuple(items)) })
    }

    /// How many tokens the dotted name at `ahead` takes.
    fn path_len(&self, ahead: usize) -> usize {
        let is_part = |k: &usize| match k % 2 {
            0 => {
                self.peek(ahead + k).kind == Kind::Name && !is_static_integer(self.text(ahead + k))
            }
            _ => matches!(self.text(ahead + k), "." | "::"),
        };
        (0..).take_while(is_part).count()
    }

    /// How many names stand before an `=`, as in `a = …` and `a, b = …`.
    fn targets(&self) -> Option<usize> {
        let (mut ahead, mut count) = (0, 1);
        loop {
            ahead += Some(self.path_len(ahead)).filter(|len| len % 2 == 1)?;
            match self.text(ahead) {
                "=" => return Some(count),
                "," => (ahead, count) = (ahead + 1, count + 1),
                _ => return None,
            }
        }
    }

    /// Takes `sA:` or `smem layout:` off the front, unless it could be a shape before its stride.
    fn label(&mut self) -> Option<String> {
        let mut len = self.path_len(0);
        while len > 0
            && self.text(len) != "o"
            && self.path_len(len) > 0
            && !self.peek(len).starts_line
        {
            len += self.path_len(len);
        }
        let label: String = (0..len).map(|ahead| self.text(ahead).replace('.', "::")).collect();
        let is_stride = self.text(len + 1) != "("
            && (self.touches(len + 1) || self.peek(len + 1).kind == Kind::Number)
            && !matches!(self.text(len + 2), ":" | "[" | "<" | "=" | "o");
        let is_label =
            len > 0 && self.text(len) == ":" && !self.variables.contains(&label) && !is_stride;
        self.skip(if is_label { len + 1 } else { 0 });
        is_label.then_some(label)
    }
}
