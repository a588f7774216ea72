//! The help text, made from the options that were read.

use super::key::Asked;
use crate::text::{columns, wrapped};

/// A longer synopsis gets a line of its own, so that the descriptions keep room.
const MAX_SYNOPSIS: usize = 24;

fn synopsis(option: &Asked) -> String {
    let is_on = option.is_switch() && option.default.as_deref() == Some("true");
    let is_letter = |name: &str| name.chars().count() == 1;
    let mut names: Vec<_> = option.names.iter().map(String::as_str).collect();
    names.sort_by_key(|name| !is_letter(name));
    let dashed = |(k, name): (usize, &&str)| match () {
        () if is_on => format!("--[no-]{name}"),
        () if is_letter(name) && (option.is_switch() || k + 1 < names.len()) => format!("-{name}"),
        () => format!("--{name}"),
    };
    let names = names.iter().enumerate().map(dashed).collect::<Vec<_>>().join(", ");
    match &option.placeholder {
        Some(placeholder) => format!("{names}={placeholder}"),
        None => names,
    }
}

fn description(option: &Asked) -> String {
    let remark = match option.default.as_deref() {
        _ if option.is_required => "(required)".into(),
        Some(default) if !default.is_empty() => format!("(default: {default})"),
        _ => String::new(),
    };
    format!("{} {remark}", option.help).trim().into()
}

pub(super) fn text(about: &str, options: &[Asked], reads_files: bool) -> String {
    let mut lines = Vec::new();
    for line in about.lines().chain((!about.is_empty()).then_some("")) {
        lines.push(wrapped(line, "", 2 * (line.len() - line.trim_start().len())));
    }
    lines.push("Options:".into());

    let files = reads_files
        .then(|| ("@FILE, --flagfile=FILE".into(), "read more options from a file".into()));
    let rows: Vec<(String, String)> =
        options.iter().map(|option| (synopsis(option), description(option))).chain(files).collect();
    let widths = rows.iter().map(|(synopsis, _)| synopsis.chars().count());
    let width = widths.filter(|&width| width <= MAX_SYNOPSIS.min(columns() / 3)).max().unwrap_or(4);
    for (mut synopsis, description) in rows {
        if synopsis.chars().count() > width || description.is_empty() {
            lines.push(format!("  {}", std::mem::take(&mut synopsis)));
        }
        if !description.is_empty() {
            lines.push(wrapped(&description, &format!("  {synopsis:width$}  "), width + 4));
        }
    }
    lines.join("\n")
}
