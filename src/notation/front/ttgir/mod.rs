//! TTGIR: each alias and each value of a dump is a name, and a type that stands alone is shown.

mod dump;
mod lines;
mod location;

use std::collections::HashMap;

pub use dump::{Dump, Kernel, Operation};
pub use location::SourceLine;

use super::IsKnown;
use super::builder::{At, Builder};
use crate::notation::source::Source;
use crate::notation::syntax::{Content, Initializer, Role, Unit};
use lines::{Lines, Statement};

/// Whether a text that says nothing of its language is TTGIR.
pub(super) fn is_ttgir(text: &str, is_known: IsKnown<'_>) -> bool {
    const SIGNS: [&str; 6] = ["#ttg.", "#ttng.", "#triton_gpu.", "!ttg.", "!tt.", "tt.func "];
    let is_shaped = |rest: &str| {
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        after.len() < rest.len() && after.starts_with('x')
    };
    let word = text.trim();
    // A name may stand in a call, as in `cp_async(%x)`.
    let name = word.trim_end_matches(')').rsplit('(').next().filter(|_| word.ends_with(')'));
    let is_name = !word.contains(char::is_whitespace)
        && [word, name.unwrap_or(word)]
            .iter()
            .any(|name| name.starts_with('%') || name.starts_with('#') && is_known(name));
    let has_type = text.split("tensor<").skip(1).any(is_shaped)
        || word.strip_prefix('<').is_some_and(is_shaped);
    // Gluon's source may quote TTGIR in a comment, and the CuTe DSL's MLIR has tensors too.
    (is_name || has_type || SIGNS.iter().any(|sign| text.contains(sign)))
        && !text.contains("Layout(")
        && !text.contains("!cute.")
}

pub(super) fn items(source: Source, is_known: IsKnown<'_>) -> Unit {
    let mut lines = Lines::new(source);
    let (statements, unit) = (lines.statements(), &lines.unit);
    let (mut builder, top) = (Builder::new(unit, is_known), At::top());
    let plain = |tokens| Content::Value(Initializer::Plain(tokens));
    let mut types = HashMap::new();
    for statement in statements {
        match statement {
            Statement::Alias(name, value) if lines.text(value.start) != "loc" => {
                let item = name..value.end.max(name + 1);
                builder.add(&top, lines.text(name), Role::Assignment, item, plain(value));
            }
            Statement::Alias(..) => {}
            Statement::Shown(value) => _ = builder.add_value(&top, Role::Shown, value),
            Statement::Operation(operation) => {
                let values = operation.results.iter().chain(&operation.arguments);
                for (name, own) in values.filter_map(|(name, own)| Some((name, own.clone()?))) {
                    // Regions and functions each number their values afresh.
                    let text = lines.spelt(&own);
                    let earlier = types.entry(name.clone()).or_insert(text.clone());
                    let (role, content) = if *earlier != text {
                        earlier.clear();
                        (
                            Role::Aside,
                            Content::Unreadable(
                                "names several values of different types, so paste the type that you mean",
                            ),
                        )
                    } else if lines.has_layout(&own) {
                        (Role::Assignment, plain(own))
                    } else {
                        (Role::Aside, plain(own))
                    };
                    builder.add(&top, name, role, operation.tokens.clone(), content);
                }
                let has_layout = |own| lines.has_layout(own);
                let has_value =
                    operation.results.iter().filter_map(|it| it.1.as_ref()).any(has_layout);
                let last = operation.types.iter().rfind(|own| lines.has_layout(own));
                if let Some(last) = last.filter(|_| !has_value && !unit.is_file()) {
                    builder.add_value(&top, Role::Shown, last.clone());
                }
            }
        }
    }
    let blocks = builder.finish();
    Unit { blocks, ..lines.unit }
}
