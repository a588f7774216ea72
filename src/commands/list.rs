//! `tilescope list [TEXT]`

use std::process::ExitCode;

use comfy_table::{ColumnConstraint, ContentArrangement, Table, presets};

use super::Error;
use super::input::Definitions;
use super::output::Output;
use crate::CommandLine;
use crate::spelling::nearest;
use crate::text::printable;

const ABOUT: &str = "\
Lists the named layouts, or those whose name holds TEXT.

Usage:
  tilescope list [TEXT] [OPTIONS]";

pub(super) fn run(cmd: CommandLine) -> Result<ExitCode, Error> {
    let mut cmd = cmd.about(ABOUT);
    let definitions = Definitions::read(&mut cmd)?;
    let words: Vec<_> =
        cmd.finish()?.iter().map(|word| word.to_string_lossy().to_lowercase()).collect();
    let catalogue = definitions.catalogue()?;

    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_content_arrangement(ContentArrangement::Dynamic);
    table.set_header(["LAYOUT", "DESCRIPTION"]);
    table.set_constraints([ColumnConstraint::ContentWidth]);
    for entry in catalogue.entries() {
        if words.iter().all(|word| entry.name().to_lowercase().contains(word)) {
            table.add_row([printable(entry.signature()), printable(&entry.description())]);
        }
    }
    if table.is_empty() {
        let text = words.join(" ");
        let near = nearest(&text, catalogue.entries().map(|entry| entry.name()));
        let advice = near.map(|name| format!("; did you mean {name}?")).unwrap_or_default();
        return Err(Error::Usage(format!("no layout's name holds `{text}`{advice}")));
    }
    Output::default().write(|out| writeln!(out, "{}", table.trim_fmt()))?;
    Ok(ExitCode::SUCCESS)
}
