//! The grammar of statements, and telling C++ from Python.

use super::cursor::Parser;
use super::expression::is_static_integer;
use super::lexer::{Dialect, Kind, lex};
use super::syntax::{Expr, Form, Name, Operator, Prefix, Statement};
use crate::gpu::Space;
use crate::notation::source::Source;
use crate::notation::{Dtype, Error, ErrorKind};

/// Words before a declaration that change nothing here.
const QUALIFIERS: [&str; 16] = [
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
    "}",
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
    is_bound: &dyn Fn(&str) -> bool,
) -> Result<Vec<Statement>, Error> {
    let parse = |dialect| {
        let mut parser = Parser::new(source, source.whole(), dialect);
        parser.is_bound = is_bound;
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
    // `lanes(…)` is tilescope's own: its keywords are no sign of Python, and a `//` in it is.
    let has_lanes = (0..tokens.len()).any(|index| (text(index), text(index + 1)) == ("lanes", "("));
    let is_python = |index| match (text(index), text(index + 1), text(index + 2)) {
        ("lanes", "(", _) => source.text[tokens[index].span.start..].contains("//"),
        ("(" | ",", _, "=") if has_lanes => false,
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
            if self.eat("template") {
                self.expect("<")?;
                statements.extend(self.list(">", Self::template_parameter)?.into_iter().flatten());
                continue;
            }
            let statement = match statements.last().map(|last| &last.value.form) {
                // `float a[8], b[4];`
                Some(Form::Array(element, ..)) if self.last() == "," => Statement {
                    names: vec![self.path()?],
                    value: self.declarator((**element).clone())?,
                },
                _ => self.statement()?,
            };
            self.variables.extend(statement.names.iter().cloned());
            statements.push(statement);
            if !(self.eat(";") || self.eat(",") || self.peek(0).starts_line) {
                return Err(self.unexpected("the end of the layout"));
            } else if self.last() != "," {
                self.space = None;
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
            } else if [
                "if", "elif", "else", "for", "while", "#if", "#ifdef", "#ifndef", "#elif", "#else",
            ]
            .contains(&self.text(0))
            {
                return Err(self.fault(ErrorKind::Unsupported(
                    "branches and loops are not followed; paste only the lines that apply",
                )));
            } else if matches!(self.text(0), "struct" | "class" | "namespace")
                && self.peek(1).kind == Kind::Name
            {
                while !self.eat("{") && self.peek(0).kind != Kind::End {
                    self.skip(1);
                }
            } else if self.prints_text() {
                self.skip(1);
                self.enclosed("(", ")")?;
            } else if self.text(0) == "["
                && self.peek(1).kind == Kind::Name
                && self.peek(2).kind == Kind::Name
            {
                // A log's `[DSL INFO]`.
                self.enclosed("[", "]")?;
            } else if self.text(0) == "!" && self.text(2) == "=" {
                // MLIR's `!name = …`.
                self.skip(1);
            } else if !self.eat(";") && !self.skip_qualifier()? {
                return Ok(self.peek(0).kind != Kind::End);
            }
        }
    }

    /// `print("…")`, `print(f"…")`
    fn prints_text(&self) -> bool {
        let inside = self.source.text[self.peek(1).span.end..].trim_start_matches('f');
        self.text(0) == "print" && self.text(1) == "(" && inside.starts_with(['"', '\''])
    }

    /// `int k = 64`. One with no default is left for `--define`.
    fn template_parameter(&mut self) -> Result<Option<Statement>, Error> {
        let (kind, mut name) = (self.path()?, None);
        while self.peek(0).kind == Kind::Name {
            name = Some(self.path()?);
        }
        self.variables.extend(name.clone());
        let value = self.eat("=").then(|| self.expression()).transpose()?;
        Ok(name
            .zip(value)
            .map(|(name, value)| Statement { names: vec![name], value: converted(&kind, value) }))
    }

    fn skip_qualifier(&mut self) -> Result<bool, Error> {
        if ASIDES.iter().any(|aside| self.eat(aside)) {
            return self.enclosed("(", ")").map(|_| true);
        }
        self.space = match self.text(0) {
            "__shared__" => Some(Space::Shared),
            "__constant__" => Some(Space::Constant),
            // It may stand beside either of those, and then adds nothing.
            "__device__" => self.space.or(Some(Space::Global)),
            _ => self.space,
        };
        Ok(QUALIFIERS.iter().any(|word| self.eat(word)))
    }

    fn statement(&mut self) -> Result<Statement, Error> {
        if self.eat("#define") {
            let (name, value) = (self.path()?, self.expression()?);
            let is_compound = matches!(value.form, Form::Arithmetic(..) | Form::Conditional(_))
                && self.source.text[..value.span.start].trim_end().ends_with(&name);
            if is_compound || self.loose_macros.contains(self.source.slice(value.span)) {
                self.loose_macros.insert(name.clone());
            }
            return Ok(Statement { names: vec![name], value });
        } else if let Some(statement) = self.update()? {
            return Ok(statement);
        } else if self.text(0) == "auto" && self.text(1) == "[" {
            self.skip(2);
            let names = self.list("]", Self::path)?;
            self.expect("=")?;
            return Ok(Statement { names, value: self.expression()? });
        }
        let label = self.label();
        // Python's `n: Constexpr[int] = 4`.
        if let Some(name) = label.clone().filter(|_| {
            self.text(self.path_len(0)) == "[" && self.text(self.path_len(0) + 3) == "="
        }) {
            self.skip(self.path_len(0) + 4);
            return Ok(Statement { names: vec![name], value: self.right_side()? });
        }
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
        let mut value = self.expression()?;
        let (mut name, mut span_of_name) = (None::<String>, value.span);
        while !self.peek(0).starts_line
            && (self.skip_qualifier()? || self.peek(0).kind == Kind::Name)
        {
            if self.peek(0).kind == Kind::Name
                && !QUALIFIERS.contains(&self.text(0))
                && !ASIDES.contains(&self.text(0))
            {
                let start = self.peek(0);
                // Of `unsigned __int128`, `long double` and `float _Complex`, one word is not the type.
                if let Some(word) = name.replace(self.path()?) {
                    let first = self.source.slice(value.span);
                    if matches!(first, "unsigned" | "signed") {
                        value = Expr {
                            span: span_of_name,
                            form: Form::Name(Name { path: word, template: None }),
                        };
                    } else if word.ends_with("omplex") || Dtype::named(&word).is_some() {
                        return Err(self.fault(ErrorKind::Unsupported(
                            "the width of this type depends on the compiler; name one of a fixed width",
                        )));
                    }
                }
                span_of_name = self.since(start);
            }
        }
        match name {
            Some(name) => Ok(Statement { names: vec![name], value: self.declarator(value)? }),
            None => Ok(Statement { names: Vec::new(), value }),
        }
    }

    /// `n += 4`
    fn update(&mut self) -> Result<Option<Statement>, Error> {
        let (start, len) = (self.peek(0), self.path_len(0));
        let is_update =
            |operator: &Operator| len > 0 && !operator.compares() && self.text(len + 1) == "=";
        let Some(operator) =
            Operator::spelt(self.text(len), self.dialect).map(|found| found.1).filter(is_update)
        else {
            return Ok(None);
        };
        let path = self.path()?;
        let old = self.node(start, Form::Name(Name { path: path.clone(), template: None }));
        self.skip(2);
        let form = Form::Arithmetic(old.into(), vec![(operator, self.expression()?)]);
        Ok(Some(Statement { names: vec![path], value: self.node(start, form) }))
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
                form: Form::Array(declared.into(), sizes, self.space),
            });
        } else if self.eat("=") {
            return self
                .expression()
                .map(|value| converted(self.source.slice(declared.span), value));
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
        // `tCrA[0]:` and `sA.layout():`, unless it starts with something that has a value.
        let has_value = self.is_variable(self.text(0))
            || crate::notation::builtins::function(self.text(0)).is_some()
            || self.text(0) == "cute";
        if len > 0 && !has_value && matches!(self.text(len), "(" | "[") {
            let close = (len + 1..len + 6).find(|&ahead| matches!(self.text(ahead), ")" | "]"));
            len = close
                .filter(|&close| self.text(close + 1) == ":" && !self.touches(close + 2))
                .map_or(len, |close| close + 1);
        }
        let is_stride = self.text(len + 1) != "("
            && (self.touches(len + 1) || self.peek(len + 1).kind == Kind::Number)
            && !matches!(self.text(len + 2), ":" | "[" | "<" | "=" | "o");
        let is_label = len > 0 && self.text(len) == ":" && !self.is_variable(&label) && !is_stride;
        self.skip(if is_label { len + 1 } else { 0 });
        is_label.then_some(label)
    }
}

/// `value` as a variable of the type `declared` holds it.
fn converted(declared: &str, value: Expr) -> Expr {
    let not =
        |value: Expr| Expr { span: value.span, form: Form::Prefixed(Prefix::Not, value.into()) };
    if declared == "bool" { not(not(value)) } else { value }
}
