//! From `loc(…)` to a line of the kernel's source.

use std::collections::HashMap;

use super::lines::Lines;
use crate::notation::MAX_DEPTH;
use crate::notation::syntax::{Kind, Tokens};

/// A place in the source that a dump was compiled from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct SourceLine {
    /// As the dump names it.
    pub file: String,
    /// Counted from 1.
    pub line: usize,
    /// As the dump counts it.
    pub column: usize,
}

/// The places that a location names. Of an inlined call, the callee's comes before the caller's.
pub(super) fn places(
    lines: &Lines,
    aliases: &HashMap<&str, Tokens>,
    location: &Tokens,
) -> Vec<SourceLine> {
    let (mut found, mut pending) = (Vec::new(), vec![location.clone()]);
    // Aliases could name each other without end.
    for _ in 0..16 * MAX_DEPTH {
        let Some(range) = pending.last_mut() else { break };
        let Some(at) = range.next() else {
            pending.pop();
            continue;
        };
        let number = |ahead: usize| {
            lines.text(at + ahead).parse().ok().filter(|_| lines.text(at + ahead - 1) == ":")
        };
        if let (Kind::Text, Some(line)) = (lines.unit.tokens[at].kind, number(2)) {
            let file = lines.text(at).trim_matches('"').into();
            found.push(SourceLine { file, line, column: number(4).unwrap_or(0) });
        }
        pending.extend(aliases.get(lines.text(at)).cloned());
    }
    found
}
