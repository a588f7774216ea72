//! The named layouts and atoms.

use std::fmt;

use serde::Serialize;

use crate::Error;
use crate::notation::{Catalogue, Entry};
use crate::spelling::nearest;
use crate::text::{printable, wrapped_to};

/// Some named layouts. It displays in 80 columns, or in the width given, as in `{listing:120}`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Listing {
    /// One for each file of definitions that has any.
    pub families: Vec<Family>,
    /// Whether it is what a search found, rather than the whole catalogue.
    #[serde(skip)]
    pub is_search: bool,
}

/// The definitions of one file.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Family {
    /// Such as `nvidia/mma`.
    pub name: String,
    /// In the file's order.
    pub definitions: Vec<Listed>,
}

/// One definition, which may have many names.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Listed {
    /// Its name as it is defined, in which `{N}` is a number and `{A|B}` is either.
    pub pattern: String,
    /// Such as `<E, X>`, or nothing.
    pub parameters: String,
    /// Those of its names that were found.
    pub names: Vec<String>,
    /// What it is.
    pub description: String,
}

/// The definitions whose names hold every word of `text`, or failing that, whose descriptions do.
/// PTX spellings such as `m16n8k16` are found too.
pub fn list(catalogue: &Catalogue, text: &str) -> Result<Listing, Error> {
    let words: Vec<_> =
        text.split([' ', '.']).filter(|word| !word.is_empty()).map(str::to_lowercase).collect();
    let search = |in_descriptions| {
        let all =
            catalogue.entries().map(|entry| (entry, matching(entry, &words, in_descriptions)));
        Some(all.filter(|(_, names)| !names.is_empty()).collect::<Vec<_>>())
            .filter(|found| !found.is_empty())
    };
    let Some(found) = search(false).or_else(|| search(true)) else {
        let near = nearest(text, catalogue.entries().flat_map(Entry::names).map(String::as_str));
        let advice = near.map(|name| format!("; did you mean {name}?")).unwrap_or_default();
        return Err(Error::request(format!("no layout's name contains `{text}`{advice}")));
    };
    let describe = |(entry, names): &(&Entry, Vec<String>)| Listed {
        pattern: entry.name().into(),
        parameters: entry.signature()[entry.name().len()..].into(),
        names: names.clone(),
        description: entry.description(),
    };
    let families = found.chunk_by(|(a, _), (b, _)| a.file() == b.file()).map(|family| Family {
        name: family[0].0.file().trim_end_matches(".layouts").into(),
        definitions: family.iter().map(describe).collect(),
    });
    Ok(Listing { families: families.collect(), is_search: !words.is_empty() })
}

/// The names of `entry` that hold every word.
fn matching(entry: &Entry, words: &[String], in_descriptions: bool) -> Vec<String> {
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
    entry.names().iter().filter(|name| words.is_empty() || holds_all(name)).cloned().collect()
}

/// `m16n8k16` as it stands in a name: `_16x8x16`.
fn ptx_shape(word: &str) -> Option<String> {
    let (m, rest) = word.strip_prefix('m')?.split_once('n')?;
    let (n, k) = rest.split_once('k')?;
    Some(format!("_{m}x{n}x{k}"))
}

impl Listed {
    /// Its names and its description. More than `most_names` are shown as their pattern and count.
    fn row(&self, most_names: usize) -> (Vec<String>, String) {
        let Self { pattern, names, description, .. } = self;
        let signature = |name: &String| printable(&format!("{name}{}", self.parameters));
        if names.len() > most_names {
            let counted = format!("{description} {} names, such as {}.", names.len(), names[0]);
            (vec![signature(pattern)], printable(&counted))
        } else {
            (names.iter().map(signature).collect(), printable(description))
        }
    }
}

impl Family {
    /// Names beside their descriptions or, if that leaves those too little room, above them.
    fn table(&self, most_names: usize, columns: usize) -> String {
        let rows: Vec<_> = self.definitions.iter().map(|it| it.row(most_names)).collect();
        let widest = rows.iter().flat_map(|(names, _)| names).map(String::len).max().unwrap_or(0);
        let mut lines = vec![printable(&self.name)];
        for (names, description) in rows {
            let above = if widest <= columns / 2 { 0 } else { names.len() };
            let mut names = names.iter();
            lines.extend(names.by_ref().take(above).map(|name| wrapped_to(columns, name, "  ", 4)));
            let start = names.next().map_or(" ".repeat(6), |name| format!("  {name:widest$}  "));
            let described = wrapped_to(columns, &description, &start, start.len());
            lines.extend(Some(described.trim_end().to_owned()).filter(|line| !line.is_empty()));
            lines.extend(names.map(|name| format!("  {name}")));
        }
        lines.join("\n")
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (most_names, columns) = (if self.is_search { 32 } else { 8 }, f.width().unwrap_or(80));
        let tables: Vec<_> = self.families.iter().map(|it| it.table(most_names, columns)).collect();
        f.write_str(&tables.join("\n\n"))
    }
}
