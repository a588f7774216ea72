//! The leaves of the grammar: numbers, names, brackets and printed pointers.

use std::num::IntErrorKind;

use super::cursor::Parser;
use super::{Dialect, Expr, Form, IntType, Integer, Kind, Name, OVERFLOW, is_static_integer, lex};
use crate::gpu::Space;
use crate::notation::source::Span;
use crate::notation::{Error, ErrorKind};

/// How far to look for the `>` that would make `name <` a template.
const MAX_LOOKAHEAD: usize = 256;

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Result<Expr, Error> {
        let start = self.peek(0);
        if self.text(0) == "cute" && self.text(1) == "::" && is_static_integer(self.text(2)) {
            self.skip(2);
        }
        let form = match (self.peek(0).kind, self.text(0)) {
            (Kind::Text, _) => return self.quoted(),
            (Kind::Number, _) => Form::Int(self.literal()?),
            (Kind::Name, "_") if self.text(1) == "-" && self.peek(1).touches => {
                self.skip(2);
                Form::Static(-self.number()?)
            }
            (Kind::Name, text) if is_static_integer(text) => Form::Static(self.number()?),
            (Kind::Name, _) if self.is_pointer() => self.pointer()?,
            (Kind::Name, _) | (_, "::") => self.name()?,
            // tensor-layouts prints an offset as `{4}`, and C++ lists an array's items so.
            (_, "{") if self.dialect != Dialect::Definitions && self.eat("{") => {
                match &self.list("}", Self::conditional)?[..] {
                    [only] => return Ok(only.clone()),
                    items => Form::Tuple(items.into()),
                }
            }
            (_, "?") => self.unknown()?,
            (_, "(" | "[") => return self.brackets(),
            _ => return Err(self.unexpected("a name, a number or `(`")),
        };
        Ok(self.node(start, form))
    }

    /// A word in quotes stands for itself. MLIR and compilers also quote whole layouts.
    fn quoted(&mut self) -> Result<Expr, Error> {
        let start = self.peek(0);
        let inside = Span { start: start.text.start + 1, end: start.text.end - 1 };
        let word = self.source.text.get(inside.start..inside.end).unwrap_or_default();
        self.skip(1);
        let is_word =
            !word.starts_with(|c: char| c.is_ascii_digit()) && !word.contains(['(', '<', '[', '?']);
        if self.dialect == Dialect::Definitions || is_word {
            return Ok(self.node(start, Form::Word(word.into())));
        }
        let tokens = lex(&self.source.text, inside, self.dialect);
        let mut parser = Parser::new(self.source, &tokens, self.dialect);
        (parser.depth, parser.is_code) = (self.depth, false);
        parser.whole(|parser| parser.deeper(Parser::expression))
    }

    fn brackets(&mut self) -> Result<Expr, Error> {
        let (start, from, close) =
            (self.peek(0), self.next, if self.text(0) == "(" { ")" } else { "]" });
        self.skip(1);
        let mut has_comma = false;
        let mut items = self.list(close, |parser| {
            parser.element().inspect(|_| has_comma |= parser.text(0) == ",")
        })?;
        let inside = || {
            self.tokens[from..self.next]
                .iter()
                .map(|token| (token.kind, self.source.slice(token.text)))
        };
        let has = |symbol: &str| inside().any(|(_, text)| text == symbol);
        let has_names = || {
            inside().any(|(kind, text)| {
                kind == Kind::Name && !matches!(text, "_" | "None") && !is_static_integer(text)
            })
        };
        let form = match &items[..] {
            _ if close == "]" => Form::Tuple(items),
            [Expr { form: Form::Arithmetic(..) | Form::Conditional(_), .. }] if !has_comma => {
                return Ok(items.remove(0));
            }
            [_] if !has_comma => {
                let is_code = has("{") && !has("?") || has_names() || self.is_code && !has(":");
                let is_tuple = self.dialect == Dialect::Definitions || !is_code;
                Form::Group { item: items.remove(0).into(), is_tuple }
            }
            // Pasted C++ is often finished by hand with a tuple of numbers, or with `shape:stride`.
            [_, _, ..] if self.dialect == Dialect::Cpp && !self.has_strides() => {
                let is_whole = from == 0 && self.peek(0).kind == Kind::End;
                let is_file = !self.source.files.is_empty();
                if is_file || has("{") && !has("?") || self.is_code && (is_whole || has_names()) {
                    return Err(self.comma_operator(self.since(start)));
                }
                Form::Tuple(items)
            }
            _ => Form::Tuple(items),
        };
        Ok(self.node(start, form))
    }

    /// Whether some colon among the tokens is that of a `shape:stride`, which C++ cannot write.
    fn has_strides(&self) -> bool {
        let count = |symbol| {
            self.tokens.iter().filter(|token| self.source.slice(token.text) == symbol).count()
        };
        *self.has_strides.get_or_init(|| count(":") > count("?"))
    }

    pub(super) fn comma_operator(&self, span: Span) -> Error {
        let reason = "in C++ this is the comma operator, which keeps only its last value; for a tuple write make_shape(…) or make_tile(…)";
        Error::from(ErrorKind::Unsupported(reason)).at(self.source, span)
    }

    /// A number with the type that C++ gives it. Outside a program's own text, it is not held to 32 bits.
    fn literal(&mut self) -> Result<Integer, Error> {
        let text = self.text(0).to_ascii_lowercase();
        let suffix = &text[text.trim_end_matches(['u', 'l']).len()..];
        let bits = self.number()?;
        let fits_unsigned = u32::try_from(bits).is_ok() && !suffix.contains('l');
        let of = match i32::try_from(bits) {
            _ if self.dialect == Dialect::Definitions => None,
            _ if suffix.contains('u') && fits_unsigned => Some(IntType::Unsigned),
            _ if suffix.contains('u') => Some(IntType::UnsignedLong),
            _ if self.dialect != Dialect::Cpp => None,
            Ok(_) if suffix.is_empty() => {
                Some(if self.is_code { IntType::Int } else { IntType::Loose })
            }
            Err(_) if self.is_code && fits_unsigned && text.starts_with('0') => {
                Some(IntType::Unsigned)
            }
            _ => Some(IntType::Long),
        };
        Ok(Integer { bits, of })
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
        let is_fraction = self.text(1) == "."
            && self.peek(1).touches
            && (self.peek(2).kind != Kind::Name || self.text(2) == "f");
        match i64::from_str_radix(digits, radix).as_ref().copied().map_err(|error| error.kind()) {
            Ok(number) if !is_fraction => {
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
        let bits = self.text(2).trim_end_matches('b').parse().unwrap_or(0);
        let element = Expr { form: Form::Static(bits), span: self.peek(2).span }.into();
        self.skip(3);
        self.expect("]")?;
        let address = address(&self.enclosed("(", ")")?).filter(|_| space != Some(Space::Tensor));
        Ok(Form::Pointer { element, address, space })
    }

    /// `name {:: name}`, in which `.` is the same as `::`.
    fn path(&mut self) -> Result<String, Error> {
        let mut path = if self.eat("::") { "::".to_owned() } else { String::new() };
        path += self.take(Kind::Name, "a name")?;
        while self.peek(1).kind == Kind::Name
            && self.text(1) != "template"
            && (self.eat("::") || self.eat("."))
        {
            path += "::";
            path += self.take(Kind::Name, "a name")?;
        }
        // `unsigned long long int` is one name.
        while path.rsplit(' ').next().is_some_and(is_type_word) && is_type_word(self.text(0)) {
            path = path + " " + self.take(Kind::Name, "a name")?;
        }
        Ok(path)
    }

    fn name(&mut self) -> Result<Form, Error> {
        let (start, path) = (self.peek(0), self.path()?);
        let last = path.rsplit("::").next().unwrap_or_default();
        if last == "OpResult" && self.text(0) == "(" {
            // The DSL prints the descriptor of an MMA's operand as the operation that made it.
            let is_descriptor = self.enclosed("(", ")")?.contains(&"smem_desc");
            return Ok(Form::name(if is_descriptor { "DescriptorIterator" } else { &path }));
        } else if last == "raw_ptr" && self.text(0) == "(" {
            // The DSL's `raw_ptr(0x7f00: f32, gmem, align<4>)`.
            let address = address(&[self.text(1)]);
            self.skip(2);
            self.expect(":")?;
            let template = Some(self.list(")", Self::expression)?);
            let element =
                self.node(start, Form::Name(Name { path: "ptr".into(), template })).into();
            return Ok(Form::Pointer { element, address, space: None });
        }
        self.with_template(path).map(Form::Name)
    }

    pub(super) fn with_template(&mut self, path: String) -> Result<Name, Error> {
        let is_template = self.text(0) == "<"
            && !self.is_variable(&path)
            && !["::x", "::y", "::z"].iter().any(|axis| path.ends_with(axis))
            && (self.peek(0).touches || self.closes_soon() && !is_constant(&path))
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

/// Whether it is spelt as only a number is: `Traits::kBlockM`, `T::value`, `threadIdx.x`.
pub(in crate::notation) fn is_constant(path: &str) -> bool {
    let last = path.rsplit("::").next().unwrap_or_default();
    matches!(last.as_bytes(), [b'k', b'A'..=b'Z', ..] | b"value" | b"x" | b"y" | b"z")
}

/// One of the words that C joins into the name of an integer type.
pub(in crate::notation) fn is_type_word(word: &str) -> bool {
    matches!(word, "unsigned" | "signed" | "long" | "short" | "int" | "char")
}

/// The address in a pointer's brackets, if it is one. Only its low bits matter.
fn address(tokens: &[&str]) -> Option<i64> {
    let address = u64::from_str_radix(tokens.first()?.strip_prefix("0x")?, 16).ok()?;
    Some((address % (1 << 56)) as i64)
}
