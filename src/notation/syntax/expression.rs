//! The operators of the grammar, from the loosest to the tightest.

use super::cursor::{Parser, Within};
use super::{Argument, Dialect, Expr, Form, Kind, Operator, Prefix, Token};
use crate::notation::Error;

/// CuTe's functions that exist to make tuples, so that brackets in their arguments do not.
const TUPLE_MAKERS: [&str; 5] =
    ["make_shape", "make_stride", "make_coord", "make_tile", "make_step"];

impl Parser<'_> {
    pub fn expression(&mut self) -> Result<Expr, Error> {
        if self.text(0) == "lambda" && self.peek(1).kind == Kind::Name && self.text(2) == ":" {
            return self.lambda();
        }
        let (start, yes) = (self.peek(0), self.chain()?);
        if self.ends_clause() || !self.eat("if") {
            return Ok(yes);
        }
        let condition = self.deeper(Self::chain)?;
        self.expect("else")?;
        let form = Form::Conditional(Box::new([condition, yes, self.deeper(Self::expression)?]));
        Ok(self.node(start, form))
    }

    /// An expression, or Python's tuple without brackets. `ACCESS, k=0..3` is `lanes(ACCESS, k=0..3)`.
    pub fn expressions(&mut self) -> Result<Expr, Error> {
        if self.dialect == Dialect::Ttgir {
            return self.ttgir();
        }
        let (start, first) = (self.peek(0), self.element()?);
        if self.text(0) != "," {
            return Ok(first);
        }
        let mut items = vec![Argument { keyword: None, value: first }];
        while self.eat(",") && self.peek(0).kind != Kind::End {
            self.check_length(items.len())?;
            items.push(self.argument()?);
        }
        let form = match (items.iter().any(|item| item.keyword.is_some()), self.dialect) {
            (true, _) => Form::Call(self.node(start, Form::name("lanes")).into(), items),
            (_, Dialect::Cpp) if self.is_code => return Err(self.comma_operator(self.since(start))),
            _ => Form::Tuple(items.into_iter().map(|item| item.value).collect()),
        };
        Ok(self.node(start, form))
    }

    /// A definition's clauses are not cut apart beforehand, so a line break may end one.
    fn ends_clause(&self) -> bool {
        self.dialect == Dialect::Definitions
            && self.within == Within::Nothing
            && self.peek(0).starts_line
    }

    fn chain(&mut self) -> Result<Expr, Error> {
        let start = self.peek(0);
        let mut stages = vec![self.strided()?];
        // C++ prints a swizzled pointer with no `o`: `Sw<3,4,3>_smem_ptr[16b](…)`.
        while (self.peek(0).touches && self.is_pointer())
            || (self.text(1) != "=" && (self.eat("o") || self.eat("∘")))
        {
            self.check_length(stages.len())?;
            stages.push(self.strided()?);
        }
        Ok(if stages.len() == 1 { stages.remove(0) } else { self.node(start, Form::Chain(stages)) })
    }

    fn strided(&mut self) -> Result<Expr, Error> {
        let (start, shape) = (self.peek(0), self.conditional()?);
        if !self.eat(":") {
            return Ok(shape);
        }
        let form = Form::Strided(Box::new([shape, self.conditional()?]));
        Ok(self.node(start, form))
    }

    pub(super) fn conditional(&mut self) -> Result<Expr, Error> {
        let (start, condition) = (self.peek(0), self.arithmetic(0)?);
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
        let (start, first) = (self.peek(0), self.unary()?);
        let mut rest: Vec<(Operator, Expr)> = Vec::new();
        while let Some((spelling, operator, precedence)) =
            self.operator().filter(|found| found.2 >= lowest)
        {
            if self.dialect == Dialect::Python
                && operator.compares()
                && rest.last().is_some_and(|last| last.0.compares())
            {
                return Err(self.unexpected("`and` between two comparisons"));
            }
            self.skip(1 + usize::from(matches!(spelling, ">>" | ">=" | "is not" | "not in")));
            rest.push((operator, self.deeper(|parser| parser.arithmetic(precedence + 1))?));
        }
        Ok(if rest.is_empty() {
            first
        } else {
            self.node(start, Form::Arithmetic(first.into(), rest))
        })
    }

    fn operator(&self) -> Option<(&'static str, Operator, u8)> {
        let (is_joined, in_template) = (self.peek(1).touches, self.within == Within::Template);
        let text = match (self.text(0), self.text(1)) {
            (">", "=") if is_joined && !(in_template && self.dialect == Dialect::Definitions) => {
                ">="
            }
            (">", _) if in_template => return None,
            (">", ">") if is_joined => ">>",
            ("is", "not") => "is not",
            ("not", "in") => "not in",
            (text, _) => text,
        };
        Operator::spelt(text, self.dialect)
    }

    fn unary(&mut self) -> Result<Expr, Error> {
        let start = self.peek(0);
        // MLIR's `!cute.layout<…>`, and C++ words that change nothing here.
        while (self.text(1) == "cute" && self.text(2) == "." && self.eat("!"))
            || ["const", "typename"].iter().any(|word| self.eat(word))
        {}
        let is_word = |word| self.text(0) == word && self.dialect != Dialect::Definitions;
        let form = if is_word("not") {
            self.skip(1);
            let operand = match self.dialect {
                Dialect::Cpp => self.deeper(Self::unary),
                _ => self.deeper(|parser| parser.arithmetic(Operator::ABOVE_AND)),
            };
            Form::Prefixed(Prefix::Not, operand?.into())
        } else if let Some((_, prefix)) =
            Prefix::TABLE.into_iter().find(|(spelling, _)| self.eat(spelling))
        {
            Form::Prefixed(prefix, self.deeper(Self::unary)?.into())
        } else if self.dialect != Dialect::Definitions && self.eat("&") {
            Form::Address(self.deeper(Self::unary)?.into())
        } else if self.is_cast() && self.eat("(") {
            let to = self.deeper(Self::unary)?;
            self.expect(")")?;
            Form::Cast([to, self.deeper(Self::unary)?].into())
        } else {
            let operand = self.primary().and_then(|operand| self.postfix(start, operand))?;
            if !self.eat("**") {
                return Ok(operand);
            }
            Form::Arithmetic(operand.into(), vec![(Operator::Power, self.deeper(Self::unary)?)])
        };
        Ok(self.node(start, form))
    }

    /// `(int)8`, `(T const*)p`
    fn is_cast(&self) -> bool {
        let is_part = |&ahead: &usize| {
            self.peek(ahead).kind == Kind::Name || matches!(self.text(ahead), "::" | "*")
        };
        if self.text(0) != "(" || self.dialect == Dialect::Python {
            return false;
        }
        let close = 1 + (1..16).take_while(is_part).count();
        let last = self.text(close - 1);
        let is_type = last == "*"
            || last.ends_with("_t") && !self.is_variable(last)
            || super::primary::is_type_word(last);
        close > 1
            && self.text(close) == ")"
            && match (self.peek(close + 1).kind, self.text(close + 1)) {
                (_, "o" | "if" | "else" | "and" | "or") => false,
                (Kind::Name | Kind::Number, _) => !self.peek(close + 1).starts_line,
                (_, next) => is_type && matches!(next, "(" | "-" | "+" | "~" | "!" | "&"),
            }
    }

    /// Calls, indices and members after `operand`.
    fn postfix(&mut self, start: Token, operand: Expr) -> Result<Expr, Error> {
        // A pointer or a reference to a type.
        let marks = (0..3)
            .take_while(|&ahead| matches!(self.text(ahead), "&" | "&&" | "*" | "const"))
            .count();
        if marks > 0 && matches!(self.text(marks), "" | "," | ">" | ")") {
            let is_pointer = (0..marks).any(|ahead| self.text(ahead) == "*");
            if !is_pointer || matches!(operand.form, Form::Name(_) | Form::Member(..)) {
                self.skip(marks);
                let pointer = |element: Expr| Form::Pointer {
                    element: element.into(),
                    address: None,
                    space: None,
                };
                return Ok(if is_pointer { self.node(start, pointer(operand)) } else { operand });
            }
        }
        let form = if self.peek(1).kind == Kind::Number && self.eat("@") {
            Form::Basis(operand.into(), self.number()?)
        } else if self.ends_clause() && self.text(0) != "." {
            return Ok(operand);
        } else if self.eat("(") {
            let arguments = self.list(")", Self::argument_or_unreadable)?;
            self.check_commas(&operand, &arguments)?;
            Form::Call(operand.into(), arguments)
        } else if self.dialect != Dialect::Definitions && self.eat("{") {
            Form::Construct(operand.into(), self.list("}", Self::expression)?)
        } else if self.eat("[") {
            Form::Index(operand.into(), self.list("]", Self::index)?)
        } else if self.peek(1).kind == Kind::Name && (self.eat(".") || self.eat("::")) {
            self.eat("template");
            let path = self.take(Kind::Name, "a name")?.into();
            Form::Member(operand.into(), self.with_template(path)?)
        } else {
            return Ok(operand);
        };
        let longer = self.node(start, form);
        self.deeper(|parser| parser.postfix(start, longer))
    }

    /// `make_shape(2, (3, 5))` compiles, and is `make_shape(2, 5)`.
    fn check_commas(&self, callee: &Expr, arguments: &[Argument]) -> Result<(), Error> {
        let is_maker = |path: &str| TUPLE_MAKERS.contains(&path.trim_start_matches("cute::"));
        let tuple = arguments.iter().find(|argument| matches!(argument.value.form, Form::Tuple(_)));
        match (&callee.form, tuple) {
            (Form::Name(name), Some(tuple))
                if self.dialect == Dialect::Cpp && is_maker(&name.path) =>
            {
                Err(self.comma_operator(tuple.value.span))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn element(&mut self) -> Result<Expr, Error> {
        let start = self.peek(0);
        if self.dialect == Dialect::Cpp || !self.eat("*") {
            return self.expression();
        }
        let items = self.deeper(Self::expression)?;
        Ok(self.node(start, Form::Spread(items.into())))
    }

    fn index(&mut self) -> Result<Expr, Error> {
        let (start, mut parts) = (self.peek(0), [None, None, None]);
        if self.text(0) != ":" {
            let first =
                if self.has_colon_in_index() { self.conditional() } else { self.expression() }?;
            if self.text(0) != ":" {
                return Ok(first);
            }
            parts[0] = Some(first);
        }
        for part in &mut parts[1..] {
            if self.eat(":") && !matches!(self.text(0), ":" | "," | "]") {
                *part = Some(self.conditional()?);
            }
        }
        Ok(self.node(start, Form::Slice(parts.into())))
    }

    fn has_colon_in_index(&self) -> bool {
        self.text(self.ahead_to(&[":", ",", "]"])) == ":"
    }

    /// How far it is to one of `ends` outside any brackets, or else to the end.
    fn ahead_to(&self, ends: &[&str]) -> usize {
        let mut open = Vec::new();
        let is_end = |&ahead: &usize| {
            let text = self.text(ahead);
            if matches!(text, ")" | "]" | "}") {
                while open.pop_if(|last| *last == "<").is_some() {}
            }
            let is_end = text.is_empty() || (open.is_empty() && ends.contains(&text));
            match text {
                "(" | "[" | "{" => open.push(text),
                "<" if self.peek(ahead).touches => open.push(text),
                ")" | "]" | "}" => drop(open.pop()),
                ">" => drop(open.pop_if(|last| *last == "<")),
                _ => {}
            }
            is_end
        };
        (0..).find(is_end).unwrap_or(0)
    }

    fn argument(&mut self) -> Result<Argument, Error> {
        let keyword =
            (self.peek(0).kind == Kind::Name && self.text(1) == "=").then(|| self.text(0).into());
        self.skip(if keyword.is_some() { 2 } else { 0 });
        let (start, mut value) = (self.peek(0), self.element()?);
        if self.eat("..") {
            let range = Form::Range([value, self.expression()?].into());
            value = self.node(start, range);
        }
        Ok(Argument { keyword, value })
    }

    /// An argument may be any C++ or Python, as long as its value is never needed.
    fn argument_or_unreadable(&mut self) -> Result<Argument, Error> {
        let (start, from, within) = (self.peek(0), self.next, self.within);
        let error = match self.argument() {
            Ok(argument) if matches!(self.text(0), "," | ")") => return Ok(argument),
            Ok(_) => self.unexpected("`,` or `)`"),
            Err(error) => error,
        };
        if error.is_limit() || self.dialect == Dialect::Definitions {
            return Err(error);
        }
        (self.next, self.within) = (from, within);
        let keyword = (self.text(1) == "=").then(|| self.text(0).into());
        self.skip(self.ahead_to(&[",", ")"]));
        if self.next == from || self.peek(0).kind == Kind::End {
            return Err(error);
        }
        Ok(Argument { keyword, value: self.node(start, Form::Unreadable(error)) })
    }
}
