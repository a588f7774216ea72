//! Printouts as statements: labels come off layouts, and atoms become the calls that make them.

use std::collections::HashSet;

/// Each field as C++ and the DSL print it, without spaces or underscores, and its keyword.
const FIELDS: [(&str, &str); 19] = [
    ("thrlayoutvmnk", "tiled_threads"),
    ("permutationmnk", "permutation"),
    ("thrid", "threads"),
    ("shapemnk", "shape"),
    ("layoutatv", "A"),
    ("layoutbtv", "B"),
    ("layoutctv", "C"),
    ("tvlayouta", "A"),
    ("tvlayoutb", "B"),
    ("tvlayoutc", "C"),
    ("tilermn", "tiler"),
    ("tiledlayouttv", "tiled_layout"),
    ("tvlayouttiled", "tiled_layout"),
    ("vallayoutsrc", "S"),
    ("vallayoutdst", "D"),
    ("vallayoutref", "reference"),
    ("tvlayoutsrc", "S"),
    ("tvlayoutdst", "D"),
    ("valuetype", "element"),
];

const HEADINGS: [(&str, &str); 8] = [
    ("TiledMMA", "printed_mma"),
    ("Tiled MMA", "printed_mma"),
    ("MMA_Atom", "printed_mma"),
    ("MMA Atom", "printed_mma"),
    ("TiledCopy", "copy"),
    ("Tiled Copy", "copy"),
    ("Copy_Atom", "copy"),
    ("Copy Atom", "copy"),
];

fn field(line: &str) -> Option<(&'static str, &str)> {
    let (name, value) = line.split_once(':')?;
    let name = name.replace([' ', '\t', '_', '\u{a0}'], "").to_lowercase();
    FIELDS
        .iter()
        .find(|(spelling, _)| *spelling == name)
        .map(|&(_, keyword)| (keyword, value.trim()))
}

/// What stands before the heading, and the function that it stands for.
fn heading(line: &str) -> Option<(&str, &'static str)> {
    HEADINGS
        .iter()
        .find_map(|&(spelling, function)| Some((line.trim_end().strip_suffix(spelling)?, function)))
}

/// Line for line, so that an error still has its line's number.
pub(super) fn as_statements(lines: &[&str]) -> Vec<String> {
    if let Some(layout) = listed_layout(lines) {
        return vec![layout];
    }
    let mut lines = as_calls(lines);
    let filled: Vec<_> =
        (0..lines.len()).filter(|&index| !lines[index].trim().is_empty()).collect();
    for pair in filled.windows(2) {
        if let (Some(shape), Some(stride)) =
            (named("shape", &lines[pair[0]]), named("stride", &lines[pair[1]]))
        {
            [lines[pair[0]], lines[pair[1]]] = [format!("{shape}:"), stride.into()];
        }
    }
    let is_printed: Vec<_> = filled
        .iter()
        .map(|&index| is_layout(&lines[index]) && !lines[index].contains([';', '{']))
        .collect();
    let mut labels = HashSet::new();
    for (k, &index) in filled.iter().enumerate() {
        let line = lines[index].trim().to_owned();
        let before = k.checked_sub(1).map_or("", |k| lines[filled[k]].trim_end());
        let after = filled.get(k + 1).map_or("", |&next| lines[next].trim_start());
        let is_part = before.ends_with([',', '(', '=', ':'])
            || before.ends_with(" o")
            || after.starts_with("o ");
        let is_beside = is_printed[k.saturating_sub(1)..].iter().take(3).any(|&it| it);
        // After an assignment, a word is far more likely a name than a label.
        let may_be_name = labels.contains(&line)
            || !before.is_empty()
                && !line.contains(' ')
                && after.is_empty()
                && labels.contains("=");
        if is_printed[k] {
            labels.extend(line.split_once(':').map(|(label, _)| label.trim().to_owned()));
            lines[index] = without_words(&lines[index]);
        } else if is_prose(&line) && is_beside && !is_part && !may_be_name {
            lines[index].clear();
        }
        labels.extend(line.contains('=').then(|| "=".to_owned()));
        labels.extend(line.strip_suffix(':').map(String::from));
    }
    lines
}

/// Whether `line` ends in, or holds, a printed `shape:stride`.
pub(super) fn is_layout(line: &str) -> bool {
    let is_number = |word: &str| word.trim_start_matches('_').parse::<i64>().is_ok();
    let last = line.split_whitespace().last().and_then(|word| word.split_once(':'));
    line.contains("):(")
        || line.contains(") : (")
        || last.is_some_and(|(size, stride)| is_number(size) && is_number(stride))
}

/// `shape:stride`, if the text is only labelled numbers, among which are one shape and one stride.
fn listed_layout(lines: &[&str]) -> Option<String> {
    let text = lines.join("\n").replace('=', ":").replace("), s", ")\ns").replace("), S", ")\nS");
    let facts: Vec<_> =
        text.lines().filter(|line| !line.trim().is_empty() && !is_prose(line.trim())).collect();
    let only = |word| {
        let mut found = facts.iter().filter_map(|line| named(word, line));
        found.next().filter(|_| found.next().is_none())
    };
    let is_numbers = |line: &&str| named("", line).is_some();
    let layout = format!("{}:{}", only("shape")?, only("stride")?);
    facts.iter().all(is_numbers).then_some(layout)
}

/// The tuple after `Shape:` or `Stride:`.
fn named<'a>(word: &str, line: &'a str) -> Option<&'a str> {
    let (label, tuple) = line.split_once(':')?;
    let is_tuple = tuple.trim().chars().all(|c| c.is_ascii_digit() || "(),_-? ".contains(c));
    (label.trim().trim_end_matches('s').to_lowercase().ends_with(word)
        && is_tuple
        && !tuple.trim().is_empty())
    .then(|| tuple.trim())
}

/// Words and rules, which no expression is made of.
fn is_prose(text: &str) -> bool {
    let is_ruled = text.starts_with("==") || text.starts_with("--") || text.starts_with("**");
    let is_plain =
        |c: char| c.is_alphanumeric() || " \t_.-!".contains(c) || is_ruled && "=*".contains(c);
    let has_operator = text.split_whitespace().any(|word| matches!(word, "o" | "if" | "else"));
    text.chars().all(is_plain)
        && !has_operator
        && (is_ruled || text.starts_with(char::is_alphabetic))
}

/// A printed layout with a colon after the words before it, and without the words after it.
fn without_words(line: &str) -> String {
    let line = match line.rsplit_once(')') {
        Some((_, tail))
            if tail.starts_with([' ', '\t'])
                && is_prose(tail.trim_start_matches([' ', '\t', '<', '-'])) =>
        {
            &line[..line.len() - tail.len()]
        }
        _ => line,
    };
    // Only CuTe's own marks show that `name (…):(…)` is not a call.
    let starts = [" (_", " ((_", " Sw<", " ptr[", " smem_ptr[", " gmem_ptr[", " rmem_ptr["]
        .iter()
        .filter_map(|mark| line.find(mark));
    match starts.min().map(|at| line.split_at(at)) {
        Some((label, layout)) if is_prose(label.trim()) => format!("{label}:{layout}"),
        _ => line.into(),
    }
}

fn as_calls(lines: &[&str]) -> Vec<String> {
    let (mut rewritten, mut is_open) = (Vec::new(), false);
    for (index, line) in lines.iter().enumerate() {
        let mut later = lines[index + 1..].iter().take(4).filter(|line| !line.trim().is_empty());
        let (next, after) =
            (later.next().copied().unwrap_or(""), later.next().copied().unwrap_or(""));
        rewritten.push(match (heading(line), field(line)) {
            (Some(_), _) if is_open => String::new(),
            (Some((label, function)), _) if field(next).is_some() => {
                is_open = true;
                format!("{label}{function}(")
            }
            (_, Some((keyword, value))) if is_open => {
                // The atom's own heading and fields follow those of its tiling.
                let is_tiling = ["permutation", "tiled_layout"].contains(&keyword);
                is_open = field(next).is_some()
                    || (is_tiling && heading(next).is_some() && field(after).is_some());
                let (value, member) =
                    value.split_at(value.rfind('.').filter(|_| !is_open).unwrap_or(value.len()));
                let value = if keyword == "element" {
                    value.strip_suffix('b').unwrap_or(value)
                } else {
                    value
                };
                format!("  {keyword} = {value}{}{member}", if is_open { "," } else { ")" })
            }
            _ => (*line).to_owned(),
        });
    }
    rewritten
}
