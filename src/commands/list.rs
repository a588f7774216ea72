//! `tilescope list [TEXT]`

use std::process::ExitCode;

use super::Error;
use super::input::Definitions;
use super::output::Output;
use crate::CommandLine;
use crate::notation::Entry;
use crate::spelling::nearest;
use crate::text::{self, printable};

const ABOUT: &str = "\
Lists the named layouts and atoms by family, or those whose name holds TEXT.
PTX spellings such as m16n8k16 or ldmatrix work too.
In a name, {N} is a number and {A|B} is either.

Usage:
  tilescope list [TEXT] [OPTIONS]";

/// A definition with more names than this is shown as one row, with their count.
const MAX_NAMES: usize = 32;

pub(super) fn run(cmd: CommandLine) -> Result<ExitCode, Error> {
    let mut cmd = cmd.about(ABOUT);
    let definitions = Definitions::read(&mut cmd)?;
    let text =
        cmd.finish()?.iter().map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    let words: Vec<_> =
        text.split([' ', '.']).filter(|word| !word.is_empty()).map(str::to_lowercase).collect();
    let catalogue = definitions.catalogue()?;

    // Families and descriptions are searched only if names are not enough.
    let search = |in_descriptions| {
        let found =
            catalogue.entries().map(|entry| (entry, matching(entry, &words, in_descriptions)));
        Some(found.filter(|(_, names)| !names.is_empty()).collect::<Vec<_>>())
            .filter(|found| !found.is_empty())
    };
    let Some(found) = search(false).or_else(|| search(true)) else {
        let near = nearest(&text, catalogue.entries().flat_map(Entry::names).map(String::as_str));
        let advice = near.map(|name| format!("; did you mean {name}?")).unwrap_or_default();
        return Err(Error::Usage(format!("no layout's name holds `{text}`{advice}")));
    };
    let families = found.chunk_by(|(a, _), (b, _)| a.file() == b.file());
    let tables: Vec<_> = families
        .map(|family| table(family, if words.is_empty() { 8 } else { MAX_NAMES }))
        .collect();
    Output::default().write(|out| writeln!(out, "{}", tables.join("\n\n")))?;
    Ok(ExitCode::SUCCESS)
}

/// The names of `entry` that hold every word.
fn matching<'a>(entry: &'a Entry, words: &[String], in_descriptions: bool) -> Vec<&'a String> {
    let description = if in_descriptions {
        format!("{} {}", entry.file(), entry.description()).to_lowercase()
    } else {
        String::new()
    };
    let holds_all = |name: &&String| {
        let name = name.to_lowercase();
        let has_shape = |shape: String| {
            name.split_once(&shape)
                .is_some_and(|(_, rest)| !rest.starts_with(|c: char| c.is_ascii_digit()))
        };
        words.iter().all(|word| {
            name.contains(word)
                || description.contains(word)
                || ptx_shape(word).is_some_and(has_shape)
        })
    };
    entry.names().iter().filter(holds_all).collect()
}

/// `m16n8k16` as it stands in a name: `_16x8x16`.
fn ptx_shape(word: &str) -> Option<String> {
    let (m, rest) = word.strip_prefix('m')?.split_once('n')?;
    let (n, k) = rest.split_once('k')?;
    Some(format!("_{m}x{n}x{k}"))
}

/// Names beside their descriptions or, if that leaves those too little room, above them.
fn table(family: &[(&Entry, Vec<&String>)], most_names: usize) -> String {
    let row = |(entry, names): &(&Entry, Vec<&String>)| {
        let (parameters, description) =
            (&entry.signature()[entry.name().len()..], printable(&entry.description()));
        if names.len() > most_names {
            let count = format!("{description} {} names, such as {}.", names.len(), names[0]);
            (vec![printable(entry.signature())], count)
        } else {
            (
                names.iter().map(|name| printable(&format!("{name}{parameters}"))).collect(),
                description,
            )
        }
    };
    let rows: Vec<(Vec<_>, _)> = family.iter().map(row).collect();
    let widest = rows.iter().flat_map(|(names, _)| names).map(String::len).max().unwrap_or(0);
    let is_beside = widest <= text::columns() / 2;
    let mut lines = vec![printable(family[0].0.file().trim_end_matches(".layouts"))];
    for (names, description) in rows {
        let above = if is_beside { 0 } else { names.len() };
        let mut names = names.iter();
        lines.extend(names.by_ref().take(above).map(|name| text::wrapped(name, "  ", 4)));
        let start = names.next().map_or(" ".repeat(6), |name| format!("  {name:widest$}  "));
        let described = text::wrapped(&description, &start, start.len()).trim_end().to_owned();
        lines.extend(Some(described).filter(|line| !line.is_empty()));
        lines.extend(names.map(|name| format!("  {name}")));
    }
    lines.join("\n")
}
