//! Telling C++ from Python.

use std::path::Path;

use crate::notation::source::Source;
use crate::notation::syntax::{Dialect, Kind, is_static_integer, lex};
use crate::notation::{Error, ErrorKind};

/// The language of a source text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    /// C, C++, CUDA or HIP.
    Cpp,
    /// Python, with or without the CuTe DSL or Gluon.
    Python,
    /// Triton's GPU dialect of MLIR.
    Ttgir,
}

impl Language {
    /// The language that a file's extension stands for.
    pub fn of_file(path: &Path) -> Option<Self> {
        match &*path.extension()?.to_string_lossy().to_lowercase() {
            "py" | "pyi" => Some(Self::Python),
            "ttgir" => Some(Self::Ttgir),
            "c" | "cc" | "cpp" | "cxx" | "cu" | "cuh" | "h" | "hh" | "hpp" | "hxx" | "hip"
            | "inl" => Some(Self::Cpp),
            _ => None,
        }
    }

    pub(super) fn dialect(self) -> Dialect {
        match self {
            Self::Cpp => Dialect::Cpp,
            Self::Python => Dialect::Python,
            Self::Ttgir => Dialect::Ttgir,
        }
    }
}

/// How surely a text is in one language.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    None,
    /// A spelling that tilescope's own notation and printouts have too.
    Weak,
    /// A statement that only this language has.
    Strong,
}

/// The dialect with the stronger sign.
pub(super) fn of(source: &Source) -> Result<Dialect, Error> {
    let tokens = lex(&source.text, source.whole(), Dialect::Mixed);
    let text = |index: usize| tokens.get(index).map_or("", |token| source.slice(token.span));
    let starts_line = |index: usize| tokens.get(index).is_none_or(|token| token.starts_line);
    let is_name = |index: usize| tokens.get(index).is_some_and(|token| token.kind == Kind::Name);
    let ends_in_colon =
        |index: usize| text((index + 1..).find(|&next| starts_line(next)).unwrap_or(1) - 1) == ":";
    // `lanes(…)` is tilescope's own: its keywords are no sign of Python, and a `//` in it is.
    let lanes = (0..tokens.len()).find(|&index| (text(index), text(index + 1)) == ("lanes", "("));
    let python = |index| match (text(index), text(index + 1), text(index + 2)) {
        ("def", _, "(") | ("import", ..) | ("from", _, "import" | ".")
            if starts_line(index) && is_name(index + 1) =>
        {
            Sign::Strong
        }
        ("if" | "elif" | "else" | "for" | "while" | "with" | "class", ..)
            if starts_line(index) && ends_in_colon(index) =>
        {
            Sign::Strong
        }
        ("lanes", ..)
            if lanes == Some(index) && source.text[tokens[index].span.start..].contains("//") =>
        {
            Sign::Weak
        }
        ("gl" | "ttgl" | "tl", ".", _) => Sign::Strong,
        ("(" | ",", _, "=") if lanes.is_some() => Sign::None,
        ("cute" | "cutlass" | "self", ".", _)
        | ("else", ..)
        | ("(" | ",", _, "=")
        | ("Layout", "(", _) => Sign::Weak,
        (_, "=", _) if starts_line(index) => Sign::Weak,
        (quoted, ..) if quoted.starts_with("\"\"\"") || quoted.starts_with("\'\'\'") => {
            Sign::Strong
        }
        _ => Sign::None,
    };
    let cpp = |index: usize| match (text(index), text(index + 1)) {
        ("constexpr", _) if text(index.wrapping_sub(1)) == "." => Sign::None,
        ("threadIdx" | "__shared__" | "constexpr" | "typedef" | "decltype", _)
        | ("template", "<")
        | ("auto", "[") => Sign::Strong,
        ("using" | "auto" | "const" | "int" | "unsigned" | "struct" | "namespace" | "void", _)
            if is_name(index + 1)
                && !starts_line(index + 1)
                && !matches!(text(index + 1), "if" | "else" | "or" | "and" | "in" | "is") =>
        {
            Sign::Strong
        }
        // An access with its loop: `tile[x][k], k=0..3`.
        ("]", ",")
            if text(index + 3) == "="
                && (text(index + 5) == ".."
                    || text(index + 4) == "(" && !source.text.contains('.')) =>
        {
            Sign::Strong
        }
        ("::", _) | ("{", "}") | ("Shape" | "Layout" | "Int" | "Sw", "<") => Sign::Weak,
        ("make_shape" | "make_stride", _) if text(index.wrapping_sub(1)) != "." => Sign::Weak,
        (";", _) if starts_line(index + 1) => Sign::Weak,
        (word, _) if is_static_integer(word) => Sign::Weak,
        _ => Sign::None,
    };
    let strongest =
        |sign: &dyn Fn(usize) -> Sign| (0..tokens.len()).map(sign).max().unwrap_or(Sign::None);
    let (python, cpp) = (strongest(&python), strongest(&cpp));
    let cpp = if python < Sign::Strong && source.text.lines().any(is_directive) {
        Sign::Strong
    } else {
        cpp
    };
    match (python, cpp) {
        (Sign::Weak, Sign::Strong) => check_slashes(source).and(Ok(Dialect::Cpp)),
        _ if python == cpp => Ok(Dialect::Mixed),
        _ => Ok(if python > cpp { Dialect::Python } else { Dialect::Cpp }),
    }
}

/// Refuses `n = 64 // 4`, a line of Python in a text that is about to be read as C++.
pub(super) fn check_slashes(source: &Source) -> Result<(), Error> {
    let tokens = lex(&source.text, source.whole(), Dialect::Python);
    for line in tokens.chunk_by(|_, next| !next.starts_line) {
        let words: Vec<_> = line.iter().map(|token| source.slice(token.span)).collect();
        let slashes = words.iter().take_while(|&&word| word != ";").position(|&word| word == "//");
        if let Some(at) = slashes.filter(|&at| words.get(1) == Some(&"=") && words[at - 1] != ",") {
            let is_prose =
                line[at + 1..].iter().take(2).filter(|it| it.kind == Kind::Name).count() == 2;
            if !is_prose {
                return Err(Error::from(ErrorKind::Slashes).at(source, line[at].span));
            }
        }
    }
    Ok(())
}

/// Whether `line` is surely for C's preprocessor, and not a comment such as `# define the tile`.
pub(super) fn is_directive(line: &str) -> bool {
    let Some(rest) = line.trim_start().strip_prefix('#') else { return false };
    let mut words =
        rest.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let is_spaced = rest.starts_with(char::is_whitespace);
    match (words.next(), words.next()) {
        (Some("endif" | "ifdef" | "ifndef" | "undef" | "pragma"), _) => !rest.contains("pragma:"),
        (Some("define"), Some(name)) if is_spaced => {
            name.chars().all(|c| !c.is_lowercase()) && words.count() <= 1
        }
        (Some("define" | "if" | "elif" | "else" | "include"), _) => !is_spaced,
        _ => false,
    }
}
