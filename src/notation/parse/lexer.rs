//! Text to tokens.

use crate::notation::source::Span;

/// The few things that the dialects read differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::notation) enum Dialect {
    /// C++ and printouts: `//` starts a comment, and division truncates.
    Cpp,
    /// `//` divides, rounding down, and a line break ends a statement.
    Python,
    /// As C++, but with messages in double quotes and no `/* */`.
    Definitions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::notation) enum Kind {
    Number,
    Name,
    /// In double quotes, which the span includes.
    Text,
    /// An operator or a bracket, or any other single character.
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::notation) struct Token {
    pub kind: Kind,
    pub span: Span,
    pub starts_line: bool,
}

/// `>>` and `>=` are left as two tokens, because their first may close template arguments.
const LONG_SYMBOLS: [&str; 11] =
    ["...", "..", "::", "==", "!=", "<=", "<<", "&&", "||", "//", "**"];

/// The tokens of `span`, ending with [`Kind::End`]. Nothing is an error until the parser meets it.
pub(super) fn lex(text: &str, span: Span, dialect: Dialect) -> Vec<Token> {
    let (mut tokens, mut start, mut starts_line, mut brackets) =
        (Vec::new(), span.start, true, 0_i64);
    let is_pasted = dialect != Dialect::Definitions;
    while let Some(first) = text[start..span.end].chars().next() {
        let rest = &text[start..span.end];
        let until = |ends: fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
        let is_comment = match first {
            '#' => !is_pasted || directive(rest).is_none(),
            _ => {
                rest.starts_with("//")
                    && (dialect != Dialect::Python || (starts_line && brackets == 0))
            }
        };
        let (kind, len) = match first {
            _ if is_comment => (None, until(|c| c == '\n')),
            '#' => (Some(Kind::Symbol), directive(rest).unwrap_or(1)),
            '/' if is_pasted && rest.starts_with("/*") => match rest[2..].find("*/") {
                Some(inside) => (None, inside + 4),
                None => (Some(Kind::Symbol), rest.len()),
            },
            '\\' if rest.starts_with("\\\n") => (None, 2),
            _ if first.is_whitespace() || is_invisible(first) || (is_pasted && is_quote(first)) => {
                (None, first.len_utf8())
            }
            '0'..='9' => {
                (Some(Kind::Number), until(|c| !c.is_alphanumeric() && c != '_' && c != '\''))
            }
            _ if first.is_alphabetic() || first == '_' => {
                (Some(Kind::Name), until(|c| !c.is_alphanumeric() && c != '_'))
            }
            '"' => match rest[1..].find(['"', '\n']) {
                Some(inside) if rest[1 + inside..].starts_with('"') => {
                    (Some(Kind::Text), inside + 2)
                }
                _ => (Some(Kind::Symbol), 1),
            },
            _ => {
                brackets +=
                    i64::from(matches!(first, '(' | '[')) - i64::from(matches!(first, ')' | ']'));
                let long = LONG_SYMBOLS.iter().find(|&symbol| rest.starts_with(symbol));
                (Some(Kind::Symbol), long.map_or(first.len_utf8(), |symbol| symbol.len()))
            }
        };
        if let Some(kind) = kind {
            tokens.push(Token { kind, span: Span { start, end: start + len }, starts_line });
        }
        starts_line = kind.is_none() && (starts_line || first == '\n');
        start += len;
    }
    let end = tokens.last().map_or(span.start, |last| last.span.end);
    tokens.push(Token { kind: Kind::End, span: Span { start: end, end }, starts_line: true });
    tokens
}

/// Zero-width characters, which come along when text is copied from a web page.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

/// Compilers, MLIR and Markdown all quote layouts, and the quotes mean nothing.
fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '`' | '‘' | '’' | '“' | '”')
}

/// The length of the preprocessor directive that `text` starts with, if it is one that matters.
pub(super) fn directive(text: &str) -> Option<usize> {
    let word = text.strip_prefix('#')?.split(|c: char| !c.is_ascii_alphabetic()).next()?;
    ["define", "if", "ifdef", "ifndef", "elif", "else"].contains(&word).then_some(1 + word.len())
}
