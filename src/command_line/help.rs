//! The help text, made from the options that were read.

use super::key::{Asked, dashed};

fn synopsis(option: &Asked) -> String {
    let is_on = option.is_switch() && option.default.as_deref() == Some("true");
    let name = |name: &String| if is_on { format!("--[no-]{name}") } else { dashed(name) };
    let names = option.names.iter().map(name).collect::<Vec<_>>().join(", ");
    match &option.placeholder {
        Some(placeholder) => format!("{names}={placeholder}"),
        None => names,
    }
}

fn description(option: &Asked) -> String {
    match option.default.as_deref() {
        Some(default) if !default.is_empty() => {
            format!("{} (default: {default})", option.help).trim_start().into()
        }
        _ => option.help.clone(),
    }
}

pub(super) fn text(about: &str, options: &[Asked], reads_files: bool) -> String {
    let files = reads_files
        .then(|| ("@FILE, --flagfile=FILE".into(), "read more options from a file".into()));
    let rows: Vec<(String, String)> =
        options.iter().map(|option| (synopsis(option), description(option))).chain(files).collect();
    let width = rows.iter().map(|(synopsis, _)| synopsis.chars().count()).max().unwrap_or(0);
    let mut text = if about.is_empty() { String::new() } else { format!("{about}\n\n") };
    text += "Options:";
    for (synopsis, description) in rows {
        text += format!("\n  {synopsis:width$}  {description}").trim_end();
    }
    text
}
