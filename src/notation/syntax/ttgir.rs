//! TTGIR's tokens, and its types and attributes as the calls that make them.
//!
//! ```text
//! value   = NUMBER [":" "+" NUMBER] | shaped | "[" list(value) "]" | NAME ["<" entries ">"] | "<" entries ">"
//!         | NAME "(" value ")"
//! entries = {("{" entries "}" | NAME "=" "{" entries "}" | [NAME "="] value) [","]}
//! shaped  = NUMBER {"x" NUMBER} ["x" element]
//! ```

use super::cursor::Parser;
use super::{Argument, Expr, Form, Kind, Token};
use crate::notation::Error;
use crate::notation::source::Span;

/// The tokens of `text`. A name includes its `#`, `%`, `!` or `@`, and its dots.
pub(in crate::notation) fn lex_ttgir(text: &str) -> Vec<Token> {
    let (mut tokens, mut start, mut starts_line) = (Vec::<Token>::new(), 0, true);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let last = tokens.last().filter(|last| last.span.end == start);
        let run = |is_part: &dyn Fn(u8) -> bool| {
            1 + rest.bytes().skip(1).take_while(|&byte| is_part(byte)).count()
        };
        let is_word = |byte: u8| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte);
        let line = || rest.split('\n').next().unwrap_or_default();
        let (kind, len) = match rest.as_bytes() {
            [b'/', b'/', ..] => (None, line().len()),
            [b'-', b'>', ..] => (Some(Kind::Symbol), 2),
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => {
                (Some(Kind::Number), run(&|byte| byte.is_ascii_digit()))
            }
            [b'x', ..] if last.is_some_and(|last| last.kind == Kind::Number) => {
                (Some(Kind::Symbol), 1)
            }
            [b'%', ..] => (Some(Kind::Name), run(&|byte| is_word(byte) || b"-#".contains(&byte))),
            [b'#' | b'!' | b'@' | b'^' | b'_' | b'a'..=b'z' | b'A'..=b'Z', ..] => {
                (Some(Kind::Name), run(&is_word))
            }
            [b'"', ..] => match rest[1..].find(['"', '\n']) {
                Some(end) if rest[1 + end..].starts_with('"') => (Some(Kind::Text), end + 2),
                _ => (None, 1),
            },
            _ if first.is_whitespace() || "'`‘’\u{200b}\u{feff}".contains(first) => {
                (None, first.len_utf8())
            }
            _ => (Some(Kind::Symbol), first.len_utf8()),
        };
        if let Some(kind) = kind {
            let (touches, span) = (last.is_some(), Span { start, end: start + len });
            tokens.push(Token { starts_line, touches, ..Token::new(kind, span) });
        }
        starts_line = kind.is_none() && (starts_line || first == '\n');
        start += len;
    }
    tokens
}

/// The builtin for a type or an attribute, under any of the names that its dialect has had.
fn callee(name: &str) -> String {
    match name {
        "tensor" => "!tensor".into(),
        "!tt.memdesc" | "!triton_gpu.memdesc" | "memdesc" | "<" => "!ttg.memdesc".into(),
        _ => name.replace("#triton_gpu.", "#ttg.").replace("#triton_nvidia_gpu.", "#ttng."),
    }
}

impl Parser<'_> {
    pub(super) fn ttgir(&mut self) -> Result<Expr, Error> {
        let (start, word) = (self.peek(0), self.text(0));
        let form = match start.kind {
            Kind::Number if self.text(1) == "x" => return self.shaped(),
            Kind::Number if self.text(1) == ":" && self.text(2) == "+" => {
                let interval = self.ttgir_number()?;
                self.skip(2);
                Form::Tuple(vec![interval, self.ttgir_number()?])
            }
            Kind::Number => return self.ttgir_number(),
            _ if self.eat("[") => Form::Tuple(self.list("]", Self::ttgir)?),
            // An access may be put round a type, as in `cp_async(tensor<…>)`.
            Kind::Name if self.text(1) == "(" && word.starts_with(char::is_alphabetic) => {
                self.skip(2);
                let name = Expr { form: Form::name(word.replace('.', "::")), span: start.span };
                let value = self.deeper(Self::ttgir)?;
                self.expect(")")?;
                Form::Call(name.into(), vec![Argument { keyword: None, value }])
            }
            // Some operations leave out the name of a memdesc.
            _ if word == "<" || start.kind == Kind::Name && self.text(1) == "<" => {
                self.skip(if word == "<" { 1 } else { 2 });
                let (name, mut entries) =
                    (Expr { form: Form::name(callee(word)), span: start.span }, Vec::new());
                self.deeper(|parser| parser.entries(">", "", &mut entries))?;
                // The encoding already says which memory it is for, and a paste seldom has `#smem`.
                if let Some(Argument {
                    value: Expr { form: space @ Form::Name(_), .. },
                    keyword: None,
                }) = entries.get_mut(2)
                {
                    *space = Form::Word("a memory space".into());
                }
                Form::Call(name.into(), entries)
            }
            _ => match self.take(Kind::Name, "a type, an attribute, a number or a list")? {
                "true" => Form::Static(1),
                "false" => Form::Static(0),
                _ if word.starts_with('%') || word.starts_with('#') && !word.contains('.') => {
                    Form::name(word)
                }
                _ => Form::Word(word.into()),
            },
        };
        Ok(self.node(start, form))
    }

    fn ttgir_number(&mut self) -> Result<Expr, Error> {
        let (start, number) = (self.peek(0), self.text(0).parse());
        let number = number.map_err(|_| self.unexpected("a number of up to 63 bits"))?;
        self.skip(1);
        Ok(self.node(start, Form::Static(number)))
    }

    /// `128x64xf16`, as a tuple of the sizes and then the element type.
    fn shaped(&mut self) -> Result<Expr, Error> {
        let (start, mut items) = (self.peek(0), vec![self.ttgir_number()?]);
        while self.eat("x") {
            self.check_length(items.len())?;
            if self.peek(0).kind == Kind::Number {
                items.push(self.ttgir_number()?);
                continue;
            }
            let first = self.peek(0);
            let mut element = self.take(Kind::Name, "a size or an element type")?.to_owned();
            if self.text(0) == "<" {
                element = format!("{element}<{}>", self.enclosed("<", ">")?.concat());
            }
            items.push(self.node(first, Form::Word(element)));
        }
        Ok(self.node(start, Form::Tuple(items)))
    }

    /// All up to `close`. Braces only group, so a key inside `a = {…}` is called `a.key`.
    fn entries(&mut self, close: &str, prefix: &str, all: &mut Vec<Argument>) -> Result<(), Error> {
        while !self.eat(close) {
            self.check_length(all.len())?;
            let key = (self.peek(0).kind == Kind::Name && self.text(1) == "=")
                .then(|| format!("{prefix}{}", self.text(0)));
            if key.is_some() && all.iter().any(|earlier| earlier.keyword == key) {
                return Err(self.unexpected("a key that has not been given yet"));
            } else if key.is_none() && close == "}" {
                return Err(self.unexpected("`key = value` or `}`"));
            }
            self.skip(if key.is_some() { 2 } else { 0 });
            if self.eat("{") {
                let prefix = key.map_or(String::new(), |key| key + ".");
                self.deeper(|parser| parser.entries("}", &prefix, all))?;
            } else {
                let value = self.ttgir().map_err(|error| error.in_key(key.as_deref()))?;
                all.push(Argument { keyword: key, value });
            }
            if !self.eat(",") && self.text(0) != close && self.text(0) != "{" {
                let key = all.last().and_then(|last| last.keyword.as_deref());
                let after = key.map(|key| format!(" after `{key:.40}`")).unwrap_or_default();
                return Err(self.unexpected(format!("`,` or `{close}`{after}")));
            }
        }
        Ok(())
    }
}
