//! The grammar of expressions.

use std::num::IntErrorKind;

use super::cursor::{Parser, Within};
use super::lexer::{Dialect, Kind, Token};
use super::syntax::{Argument, Expr, Form, Name, OVERFLOW, Operator, Prefix};
use crate::gpu::Space;
use crate::notation::{Error, ErrorKind};

/// How far to look for the `>` that would make `name <` a template.
const MAX_LOOKAHEAD: usize = 256;

impl Parser<'_> {
    /// `chain [if chain else expression]`, or a lambda
    pub fn expression(&mut self) -> Result<Expr, Error> {
        if self.text(0) == "lambda" && self.peek(1).kind == Kind::Name && self.text(2) == ":" {
            return self.lambda();
        }
        let (start, yes) = (self.peek(0), self.chain()?);
        if self.ends_statement() || !self.eat("if") {
            return Ok(yes);
        }
        let condition = self.deeper(Self::chain)?;
        self.expect("else")?;
        let form = Form::Conditional(Box::new([condition, yes, self.deeper(Self::expression)?]));
        Ok(self.node(start, form))
    }

    fn ends_statement(&self) -> bool {
        self.within == Within::Statement && self.peek(0).starts_line
    }

    /// `strided {o strided}`
    fn chain(&mut self) -> Result<Expr, Error> {
        let start = self.peek(0);
        let mut stages = vec![self.strided()?];
        // C++ prints a swizzled pointer with no `o`: `Sw<3,4,3>_smem_ptr[16b](…)`.
        while (self.touches(0) && self.is_pointer())
            || (self.text(1) != "=" && (self.eat("o") || self.eat("∘")))
        {
            self.check_length(stages.len())?;
            stages.push(self.strided()?);
        }
        Ok(if stages.len() == 1 { stages.remove(0) } else { self.node(start, Form::Chain(stages)) })
    }

    /// `conditional [: conditional]`
    fn strided(&mut self) -> Result<Expr, Error> {
        let (start, shape) = (self.peek(0), self.conditional()?);
        if !self.eat(":") {
            return Ok(shape);
        }
        let form = Form::Strided(Box::new([shape, self.conditional()?]));
        Ok(self.node(start, form))
    }

    /// `arithmetic [? conditional : conditional]`
    fn conditional(&mut self) -> Result<Expr, Error> {
        let (start, condition) = (self.peek(0), self.arithmetic(0)?);
        if (self.ends_statement() && self.dialect == Dialect::Python) || !self.eat("?") {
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
            self.skip(if spelling.starts_with('>') { spelling.len() } else { 1 });
            rest.push((operator, self.deeper(|parser| parser.arithmetic(precedence + 1))?));
        }
        Ok(if rest.is_empty() {
            first
        } else {
            self.node(start, Form::Arithmetic(first.into(), rest))
        })
    }

    fn operator(&self) -> Option<(&'static str, Operator, u8)> {
        let text = match self.peek(0) {
            _ if self.ends_statement() && self.dialect == Dialect::Python => return None,
            _ if self.text(0) != ">" => self.text(0),
            _ if self.within == Within::Template => return None,
            _ if self.touches(1) && matches!(self.text(1), ">" | "=") => {
                self.source.slice(self.peek(0).span.to(self.peek(1).span))
            }
            _ => ">",
        };
        Operator::spelt(text, self.dialect)
    }

    /// `{prefix} primary {postfix} [** unary]`
    fn unary(&mut self) -> Result<Expr, Error> {
        let start = self.peek(0);
        // MLIR's `!cute.layout<…>`, and C++ words that change nothing here.
        while (self.text(1) == "cute" && self.text(2) == "." && self.eat("!"))
            || ["const", "typename", "::"].iter().any(|word| self.eat(word))
        {}
        let form = if self.dialect == Dialect::Python && self.eat("not") {
            Form::Prefixed(
                Prefix::Not,
                self.deeper(|parser| parser.arithmetic(Operator::ABOVE_AND))?.into(),
            )
        } else if let Some((_, prefix)) =
            Prefix::TABLE.into_iter().find(|(spelling, _)| self.eat(spelling))
        {
            Form::Prefixed(prefix, self.deeper(Self::unary)?.into())
        } else {
            let operand = self.primary().and_then(|operand| self.postfix(start, operand))?;
            if !self.eat("**") {
                return Ok(operand);
            }
            Form::Arithmetic(operand.into(), vec![(Operator::Power, self.deeper(Self::unary)?)])
        };
        Ok(self.node(start, form))
    }

    /// Calls, indices and members after `operand`.
    fn postfix(&mut self, start: Token, operand: Expr) -> Result<Expr, Error> {
        // A pointer or a reference to a type, in a compiler's message.
        let decorations = (0..3)
            .take_while(|&ahead| matches!(self.text(ahead), "&" | "&&" | "*" | "const"))
            .count();
        if matches!(self.text(decorations), "" | "," | ">" | ")" | ";") {
            let before = self.source.text[..start.span.start].trim_end_matches(['(', '<', ' ']);
            let is_measured =
                ["sizeof", "sizeof_bits", "sizeof_bits_v"].iter().any(|it| before.ends_with(it));
            if is_measured && (0..decorations).any(|ahead| self.text(ahead) == "*") {
                return Err(
                    self.fault(ErrorKind::Unsupported("write a pointer's size as a number"))
                );
            }
            self.skip(decorations);
        }
        let form = if self.text(0) == "@" {
            return Err(self.fault(ErrorKind::Basis));
        } else if self.ends_statement() && self.text(0) != "." {
            return Ok(operand);
        } else if self.eat("(") {
            Form::Call(operand.into(), self.list(")", Self::argument)?)
        } else if self.dialect != Dialect::Definitions && self.eat("{") {
            Form::Construct(operand.into(), self.list("}", Self::expression)?)
        } else if self.eat("[") {
            Form::Index(operand.into(), self.list("]", Self::expression)?)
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

    fn argument(&mut self) -> Result<Argument, Error> {
        let keyword =
            (self.peek(0).kind == Kind::Name && self.text(1) == "=").then(|| self.text(0).into());
        self.skip(if keyword.is_some() { 2 } else { 0 });
        let (start, mut value) = (self.peek(0), self.expression()?);
        if self.eat("..") {
            let range = Form::Range([value, self.expression()?].into());
            value = self.node(start, range);
        }
        Ok(Argument { keyword, value })
    }

    fn primary(&mut self) -> Result<Expr, Error> {
        let start = self.peek(0);
        if self.text(0) == "cute" && self.text(1) == "::" && is_static_integer(self.text(2)) {
            self.skip(2);
        }
        let form = match (self.peek(0).kind, self.text(0)) {
            (Kind::Text, _) => {
                Form::Word(self.take(Kind::Text, "a word")?.trim_matches('"').into())
            }
            (Kind::Number, _) => Form::Int(self.number()?),
            (Kind::Name, "_") if self.text(1) == "-" && self.touches(1) => {
                self.skip(2);
                Form::Int(-self.number()?)
            }
            (Kind::Name, text) if is_static_integer(text) => Form::Int(self.number()?),
            (Kind::Name, _) if self.is_pointer() => self.pointer()?,
            (Kind::Name, _) => self.name()?,
            // tensor-layouts prints an offset as `{4}`.
            (_, "{") if self.dialect != Dialect::Definitions && self.eat("{") => {
                return self
                    .deeper(Self::conditional)
                    .and_then(|offset| self.expect("}").map(|()| offset));
            }
            (_, "?") => self.unknown()?,
            (_, "(" | "[") => return self.brackets(),
            _ => return Err(self.unexpected("a name, a number or `(`")),
        };
        Ok(self.node(start, form))
    }

    fn brackets(&mut self) -> Result<Expr, Error> {
        let (start, close) = (self.peek(0), if self.text(0) == "(" { ")" } else { "]" });
        // A cast, as compilers print them: `(int)8`.
        if matches!(self.text(1), "int" | "long" | "unsigned")
            && self.text(2) == ")"
            && self.peek(3).kind == Kind::Number
        {
            self.skip(3);
            return self.primary();
        }
        self.skip(1);
        let mut has_comma = false;
        let mut items = self.list(close, |parser| {
            parser.expression().inspect(|_| has_comma |= parser.text(0) == ",")
        })?;
        Ok(match &items[..] {
            // Brackets round a sum only group it.
            [Expr { form: Form::Arithmetic(..) | Form::Conditional(_), .. }]
                if close == ")" && !has_comma =>
            {
                items.remove(0)
            }
            [_] if close == ")" && !has_comma => {
                self.node(start, Form::Group(items.remove(0).into()))
            }
            _ => self.node(start, Form::Tuple(items)),
        })
    }

    /// `8`, `_8`, `_m8`, `0x80`, `8ul`, `1'024`
    pub fn number(&mut self) -> Result<i64, Error> {
        let text = self.text(0).replace("_m", "-").replace(['_', '\''], "").to_ascii_lowercase();
        let text = text.trim_end_matches(['u', 'l']);
        let (digits, radix) = match (text.strip_prefix("0x"), text.strip_prefix("0b")) {
            (Some(digits), _) => (digits, 16),
            (_, Some(digits)) => (digits, 2),
            _ if text.len() > 1 && text.starts_with('0') => {
                return Err(self
                    .unexpected("a number with no leading zero, which C++ would take for octal"));
            }
            _ => (text, 10),
        };
        match i64::from_str_radix(digits, radix).as_ref().copied().map_err(|error| error.kind()) {
            Ok(number) if self.text(1) != "." || self.peek(2).kind != Kind::Number => {
                self.skip(1);
                Ok(number)
            }
            Err(IntErrorKind::PosOverflow) => Err(self.fault(ErrorKind::Arithmetic(OVERFLOW))),
            _ => Err(self.fault(Error::expected("an integer", "another kind of number"))),
        }
    }

    /// `?`, or with what the DSL knows of it: `?{i64 div=8}`.
    fn unknown(&mut self) -> Result<Form, Error> {
        self.skip(1);
        let facts = if self.text(0) == "{" { self.enclosed("{", "}")? } else { Vec::new() };
        let multiple =
            facts.windows(3).find(|fact| fact[0] == "div").and_then(|fact| fact[2].parse().ok());
        Ok(Form::Unknown { multiple: multiple.unwrap_or(1).max(1) })
    }

    pub(super) fn is_pointer(&self) -> bool {
        let is_width =
            |text: &str| text.strip_suffix('b').is_some_and(|bits| bits.parse::<u32>().is_ok());
        self.peek(0).kind == Kind::Name && self.text(1) == "[" && is_width(self.text(2))
    }

    /// `smem_ptr[16b](0x7f00)`
    fn pointer(&mut self) -> Result<Form, Error> {
        let space = self.text(0).trim_start_matches('_').split('_').next().and_then(Space::named);
        let bits = self.text(2).trim_end_matches('b').parse().ok();
        self.skip(3);
        self.expect("]")?;
        let address = address(&self.enclosed("(", ")")?).filter(|_| space != Some(Space::Tensor));
        Ok(Form::Pointer {
            element: Box::new(Expr { form: Form::Int(bits.unwrap_or(0)), span: self.peek(0).span }),
            address,
            space,
        })
    }

    /// `name {:: name}`, in which `.` is the same as `::`.
    pub fn path(&mut self) -> Result<String, Error> {
        let mut path = self.take(Kind::Name, "a name")?.to_owned();
        while self.peek(1).kind == Kind::Name
            && self.text(1) != "template"
            && (self.eat("::") || self.eat("."))
        {
            path += "::";
            path += self.take(Kind::Name, "a name")?;
        }
        // `unsigned long long int` is one name.
        let is_part =
            |word: &str| matches!(word, "unsigned" | "signed" | "long" | "short" | "int" | "char");
        while path.rsplit(' ').next().is_some_and(is_part) && is_part(self.text(0)) {
            path = path + " " + self.take(Kind::Name, "a name")?;
        }
        Ok(path)
    }

    fn name(&mut self) -> Result<Form, Error> {
        let is_operator = |text: &str| {
            !["<", ">"].contains(&text) && Operator::spelt(text, self.dialect).is_some()
        };
        if self.loose_macros.contains(self.text(0))
            && (is_operator(self.last()) || is_operator(self.text(1)))
        {
            return Err(self.fault(ErrorKind::Unsupported("a macro with no brackets round its text changes meaning beside an operator; add them, or use --define")));
        }
        let (start, path) = (self.peek(0), self.path()?);
        let last = path.rsplit("::").next().unwrap_or_default();
        if ["ArithTuple", "ArithmeticTuple", "ScaledBasis", "make_identity_", "make_inttuple_iter"]
            .iter()
            .any(|name| last.starts_with(name))
        {
            return Err(Error::from(ErrorKind::Basis).at(self.source, start.span));
        } else if last == "raw_ptr" && self.text(0) == "(" {
            // The DSL's `raw_ptr(0x7f00: f32, gmem, align<4>)`.
            let address = address(&[self.text(1)]);
            self.skip(2);
            self.expect(":")?;
            let element = self.list(")", Self::expression)?;
            let ptr = Form::Name(Name { path: "ptr".into(), template: Some(element) });
            return Ok(Form::Pointer {
                element: self.node(start, ptr).into(),
                address,
                space: None,
            });
        }
        let space = last.strip_prefix("make_").and_then(|rest| rest.strip_suffix("_ptr"));
        let space = space.filter(|space| Space::named(space).is_some()).map(String::from);
        let name = self.with_template(path)?;
        if let Some(space) = space.filter(|_| self.eat("(")) {
            let space = self.node(start, Form::Word(space));
            return self.made_pointer([vec![space], name.template.unwrap_or_default()].concat());
        }
        Ok(Form::Name(name))
    }

    /// The rest of `make_smem_ptr(address[, swizzle])`. The address is no part of the layout, and may
    /// be any C++.
    fn made_pointer(&mut self, mut parts: Vec<Expr>) -> Result<Form, Error> {
        while !matches!(self.text(0), "," | ")" | "") {
            let skipped = if self.text(0) == "(" {
                self.enclosed("(", ")")?
            } else {
                vec![(self.text(0), self.skip(1)).0]
            };
            if skipped.iter().any(|word| word.to_lowercase().contains("swizzle")) {
                return Err(self.unexpected("the pointer's swizzle as its second argument"));
            }
        }
        self.eat(",");
        parts.extend(self.list(")", Self::expression)?);
        Ok(Form::Name(Name { path: "ptr".into(), template: Some(parts) }))
    }

    fn with_template(&mut self, path: String) -> Result<Name, Error> {
        // `using Layout = Layout<…>` makes a variable of a template's name.
        let is_variable = self.is_variable(&path)
            && !(self.touches(0)
                && matches!(&path[..], "Layout" | "Shape" | "Stride" | "Tile" | "Swizzle"));
        let is_template = self.text(0) == "<"
            && !is_variable
            && (self.touches(0) || self.closes_soon())
            && self.eat("<");
        Ok(Name {
            path,
            template: is_template.then(|| self.list(">", Self::expression)).transpose()?,
        })
    }

    /// Whether a `>` comes before the statement or its brackets end.
    fn closes_soon(&self) -> bool {
        let mut brackets = 0;
        for ahead in 1..MAX_LOOKAHEAD {
            match self.text(ahead) {
                ">" if brackets == 0 => return true,
                "(" => brackets += 1,
                ")" if brackets > 0 => brackets -= 1,
                ")" | ";" | "" | "&&" | "||" | "else" => return false,
                _ => {}
            }
        }
        true
    }
}

/// `_8`, `_m8`
pub(super) fn is_static_integer(text: &str) -> bool {
    let digits = text.strip_prefix("_m").or(text.strip_prefix('_'));
    digits.is_some_and(|digits| {
        !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
    })
}

/// The address in a pointer's brackets, if it is one. Only its low bits matter.
fn address(tokens: &[&str]) -> Option<i64> {
    let address = u64::from_str_radix(tokens.first()?.strip_prefix("0x")?, 16).ok()?;
    Some((address % (1 << 56)) as i64)
}
