//! Text to items: one small front end a language. Each finds names and scopes, and leaves every
//! value unparsed, so none can fail on a statement that nobody uses.

mod builder;
mod cpp;
mod declaration;
pub(super) mod definition;
mod diagnostic;
mod language;
mod linear_layout;
mod paste;
pub(super) mod pattern;
mod preprocess;
mod printout;
mod python;
mod statement;
mod ttgir;

pub use language::Language;
pub use ttgir::{Dump, Kernel, Operation, SourceLine};

pub(super) use paste::without_marks;
pub(super) use preprocess::Macros;

use super::source::Source;
use super::syntax::{Content, Dialect, Unit, lex};
use super::{Error, ErrorKind};
use crate::text::MAX_BYTES;
use builder::Builder;

/// Says whether a name that an earlier text bound is a variable.
pub(super) type IsKnown<'a> = &'a dyn Fn(&str) -> bool;

/// The items of a source file, or with no `file`, of a paste. Without a language, the text's own
/// signs decide.
pub(super) fn read(
    file: Option<&str>,
    text: &str,
    language: Option<Language>,
    macros: &mut Macros,
    is_known: IsKnown<'_>,
) -> Result<Unit, Error> {
    if text.len() > MAX_BYTES {
        return Err(ErrorKind::Limit("the text is over the limit of 1 MiB").into());
    }
    let is_ttgir =
        language.map_or_else(|| ttgir::is_ttgir(text, is_known), |it| it == Language::Ttgir);
    let text = match file {
        Some(_) => paste::without_colors(text),
        // Each alias starts with `#`, which is no mark there.
        None if is_ttgir => paste::without(text, &['>', '/']),
        None => paste::tidy(text),
    };
    if is_ttgir {
        return Ok(ttgir::items(Source::new(file, text), is_known));
    }
    let source = || Source::new(file, text.clone());
    let dialect = language.map_or_else(|| language::of(&source()), |it| Ok(it.dialect()))?;
    if dialect != Dialect::Mixed || !text.contains("//") {
        return items(source(), dialect, macros, is_known);
    }
    // Only what parses can tell a C++ comment from Python's division.
    let parses = |dialect| {
        items(source(), dialect, &mut macros.clone(), is_known).is_ok_and(|it| parses(&it))
    };
    let tokens = lex(&text, source().whole(), Dialect::Python);
    let slashes = tokens.iter().find(|token| &text[token.span.start..token.span.end] == "//");
    let dialect = match (slashes, parses(Dialect::Mixed), parses(Dialect::Python)) {
        (Some(slashes), true, true) => {
            return Err(Error::from(ErrorKind::Slashes).at(&source(), slashes.span));
        }
        (Some(_), false, true) => Dialect::Python,
        // Some line reads in neither language, so the others must tell.
        (Some(_), false, false) => {
            return language::check_slashes(&source())
                .and_then(|()| items(source(), dialect, macros, is_known));
        }
        _ => dialect,
    };
    items(source(), dialect, macros, is_known)
}

fn items(
    source: Source,
    dialect: Dialect,
    macros: &mut Macros,
    is_known: IsKnown<'_>,
) -> Result<Unit, Error> {
    let mut unit = preprocess::run(source, dialect, macros)?;
    let mut builder = Builder::new(&unit, is_known);
    let (all, top) = (0..unit.tokens.len(), builder::At::top());
    if dialect == Dialect::Python {
        builder.python(all, &top);
    } else {
        builder.cpp(all, &top);
    }
    unit.blocks = builder.finish();
    Ok(unit)
}

fn parses(unit: &Unit) -> bool {
    unit.blocks.iter().flat_map(|block| &block.items).all(|item| match &item.content {
        Content::Value(initializer) => {
            unit.expression(item, initializer, &|_| false).is_ok_and(|it| !it.has_gaps())
        }
        _ => true,
    })
}
