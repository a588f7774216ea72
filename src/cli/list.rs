//! `tilescope list [TEXT]`

use std::process::ExitCode;

use super::destination::Destination;
use super::input::Definitions;
use crate::{CommandLine, Error, query, text};

const ABOUT: &str = "\
Lists the named layouts, MMA atoms and copy atoms, or those whose name contains
TEXT. You can also search by PTX spelling, such as m16n8k16 or ldmatrix.
In a listed name, {N} stands for a number, and {A|B} for either A or B.

Usage:
  tilescope list [TEXT] [OPTIONS]";

pub(super) fn run(cmd: CommandLine) -> Result<ExitCode, Error> {
    let mut cmd = cmd.about(ABOUT);
    let definitions = Definitions::read(&mut cmd)?;
    let words = cmd.finish()?.join(" ".as_ref());

    let listing = query::list(&definitions.catalogue()?, &words.to_string_lossy())?;
    Destination::default().write_text(&format!("{listing:0$}", text::columns()))?;
    Ok(ExitCode::SUCCESS)
}
