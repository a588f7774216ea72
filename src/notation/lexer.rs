//! Text to tokens.

use super::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Number,
    Name,
    /// In double quotes, which the span includes.
    Text,
    /// An operator or a bracket, or any other single character.
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub span: Span,
    pub starts_line: bool,
}

/// `>>` and `>=` are left as two tokens, because their first may close template arguments.
const LONG_SYMBOLS: [&str; 8] = ["...", "::", "==", "!=", "<=", "<<", "&&", "||"];

/// The tokens of `span`, ending with [`Kind::End`]. Nothing is an error until the parser meets it.
pub(super) fn lex(text: &str, span: Span) -> Vec<Token> {
    let (mut tokens, mut start, mut starts_line) = (Vec::new(), span.start, true);
    while let Some(first) = text[start..span.end].chars().next() {
        let rest = &text[start..span.end];
        let until = |ends: fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
        let word = || until(|c| !c.is_alphanumeric() && c != '_');
        let (kind, len) = match first {
            _ if first == '#' || rest.starts_with("//") => (None, until(|c| c == '\n')),
            _ if first.is_whitespace() || is_invisible(first) => (None, first.len_utf8()),
            '0'..='9' => (Some(Kind::Number), word()),
            _ if first.is_alphabetic() || first == '_' => (Some(Kind::Name), word()),
            '"' => match rest[1..].find(['"', '\n']) {
                Some(inside) if rest[1 + inside..].starts_with('"') => {
                    (Some(Kind::Text), inside + 2)
                }
                _ => (Some(Kind::Symbol), 1),
            },
            _ => {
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
