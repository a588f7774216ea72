//! Text to tokens.

use crate::notation::source::Span;

/// The few things that the languages read differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::notation) enum Dialect {
    /// C++ and printouts: `//` starts a comment, and division truncates.
    Cpp,
    /// `//` divides, rounding down.
    Python,
    /// A text that shows signs of both or of neither. It is read as C++ where Python would agree.
    Mixed,
    /// As C++, but with messages in double quotes and no `/* */`.
    Definitions,
    /// Triton's MLIR, which has a lexer of its own.
    Ttgir,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::notation) enum Kind {
    Number,
    Name,
    /// In quotes, which the token includes.
    Text,
    /// An operator or a bracket, or any other single character.
    Symbol,
    /// A whole line for C's preprocessor.
    Directive,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::notation) struct Token {
    pub kind: Kind,
    /// Its spelling.
    pub text: Span,
    /// Where it stands. For a token from a macro, that is where the macro is used.
    pub span: Span,
    pub starts_line: bool,
    /// Whether nothing stands between it and the token before.
    pub touches: bool,
    /// The innermost `#if` around it that could not be decided, or 0.
    pub branch: u32,
}

impl Token {
    pub fn new(kind: Kind, span: Span) -> Self {
        Self { kind, text: span, span, starts_line: false, touches: false, branch: 0 }
    }
}

/// The tokens of `span`. Nothing is an error until the parser meets it.
pub(in crate::notation) fn lex(text: &str, span: Span, dialect: Dialect) -> Vec<Token> {
    let (mut tokens, mut start) = (Vec::<Token>::new(), span.start);
    let (mut starts_line, mut brackets) = (true, 0_i64);
    while start < span.end {
        let last = tokens.last().filter(|last| last.span.end == start);
        let before = last.map_or("", |last| &text[last.span.start..start]);
        let may_divide = dialect == Dialect::Python && !(starts_line && brackets == 0);
        let (kind, len) = match &text[start..span.end] {
            rest if rest.starts_with("//") && may_divide => (Some(Kind::Symbol), 2),
            rest if starts_line && dialect == Dialect::Cpp && rest.starts_with('#') => {
                (Some(Kind::Directive), logical_line(rest))
            }
            rest => next(rest, before, dialect),
        };
        let first = text.as_bytes()[start];
        if let Some(kind) = kind {
            let (touches, span) = (last.is_some(), Span { start, end: start + len });
            tokens.push(Token { starts_line, touches, ..Token::new(kind, span) });
            brackets +=
                i64::from(matches!(first, b'(' | b'[')) - i64::from(matches!(first, b')' | b']'));
        }
        starts_line = kind.is_none() && (starts_line || first == b'\n');
        start += len;
    }
    tokens
}

/// The kind and length of what `rest` starts with. Space and comments have no kind.
fn next(rest: &str, before: &str, dialect: Dialect) -> (Option<Kind>, usize) {
    let (is_pasted, is_python) = (dialect != Dialect::Definitions, dialect == Dialect::Python);
    let line = || rest.find('\n').unwrap_or(rest.len());
    let symbol = |len| (Some(Kind::Symbol), len);
    match rest.as_bytes() {
        [b' ', ..] => (None, rest.bytes().take_while(|&byte| byte == b' ').count()),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (Some(Kind::Name), word(rest, false)),
        [b'0'..=b'9', ..] => (Some(Kind::Number), word(rest, true)),
        [b'/', b'/', ..] if dialect == Dialect::Cpp => (None, spliced_line(rest)),
        [b'/', b'/', ..] | [b'#', ..] => (None, line()),
        [b'/', b'*', ..] if is_pasted => {
            rest[2..].find("*/").map_or(symbol(rest.len()), |inside| (None, inside + 4))
        }
        [b'\\', b'\n', ..] => (None, 2),
        [b'"', ..] if !is_pasted => {
            rest[1..line()].find('"').map_or(symbol(1), |inside| (Some(Kind::Text), inside + 2))
        }
        // A quote with no partner was cut from a message, and means nothing.
        [b'"' | b'\'', ..] if is_pasted => {
            quoted(rest, before).map_or((None, 1), |len| (Some(Kind::Text), len))
        }
        [b'.', b'.', b'.', ..] => symbol(3),
        // In Python's `t[::2]` the colons stand apart.
        [b':', b':', after, ..]
            if is_python && (before.len() < 2 || !after.is_ascii_alphabetic()) =>
        {
            symbol(1)
        }
        [b'+', b'+', ..] | [b'-', b'-', ..] if is_pasted && !is_python => symbol(2),
        [b'-', b'>', ..] if is_pasted => symbol(2),
        // `>>` and `>=` are left as two tokens, because their first may close template arguments.
        [b'=' | b'!' | b'<', b'=', ..] => symbol(2),
        [first @ (b'.' | b':' | b'<' | b'&' | b'|' | b'*'), second, ..] if first == second => {
            symbol(2)
        }
        _ => match rest.chars().next().unwrap_or_default() {
            c if c.is_whitespace() || is_invisible(c) || (is_pasted && is_quote(c)) => {
                (None, c.len_utf8())
            }
            c if c.is_alphabetic() => (Some(Kind::Name), word(rest, false)),
            c => symbol(c.len_utf8()),
        },
    }
}

/// The length of a name, or of a number such as `1'024u`.
fn word(text: &str, is_number: bool) -> usize {
    let ascii =
        text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
    match text.as_bytes()[ascii..] {
        [b'\'', b'0'..=b'9' | b'a'..=b'f' | b'A'..=b'F', ..] if is_number => {}
        [0x80..=0xff, ..] => {}
        _ => return ascii,
    }
    let is_part = |c: char| c.is_alphanumeric() || c == '_' || (is_number && c == '\'');
    text[..text.find(|c| !is_part(c)).unwrap_or(text.len())].trim_end_matches('\'').len()
}

/// The length of the string or character that `text` starts with, if it has an end.
fn quoted(text: &str, before: &str) -> Option<usize> {
    if let Some(marks) = ["\"\"\"", "\'\'\'"].into_iter().find(|marks| text.starts_with(marks)) {
        return Some(text[3..].find(marks).map_or(text.len(), |inside| inside + 6));
    } else if before == "R"
        && let Some(open) = text.bytes().take(18).position(|byte| byte == b'(')
    {
        let close = format!("){}\"", &text[1..open]);
        return Some(text.find(&close).map_or(text.len(), |at| at + close.len()));
    }
    let (bytes, mut at) = (text.as_bytes(), 1);
    while *bytes.get(at).filter(|&&byte| byte != b'\n')? != bytes[0] {
        at += 1 + usize::from(bytes[at] == b'\\');
    }
    Some(at + 1)
}

/// The length of a line, which goes on after a backslash.
fn spliced_line(text: &str) -> usize {
    let mut ends = text.match_indices('\n').map(|(at, _)| at);
    ends.find(|&end| !text[..end].ends_with('\\')).unwrap_or(text.len())
}

/// The same, which also goes on through a `/* */` comment.
fn logical_line(text: &str) -> usize {
    let end = spliced_line(text);
    let open = text[..end].rfind("/*").filter(|&open| !text[..open].contains("//"));
    match open.and_then(|open| Some(open + text[open..].find("*/")?)) {
        Some(close) if close > end => close + spliced_line(&text[close..]),
        _ => end,
    }
}

/// Zero-width characters, which come along when text is copied from a web page.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

/// Compilers and Markdown quote layouts with these, which mean nothing in any language.
fn is_quote(c: char) -> bool {
    matches!(c, '`' | '‘' | '’' | '“' | '”')
}

/// `_8`, `_m8`
pub(in crate::notation) fn is_static_integer(text: &str) -> bool {
    let digits = text.strip_prefix("_m").or(text.strip_prefix('_'));
    digits.is_some_and(|digits| {
        !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
    })
}
