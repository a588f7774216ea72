//! `tilescope list [TEXT]`

use std::process::ExitCode;

use super::destination::Destination;
use super::input::Names;
use crate::render::Format;
use crate::{CommandLine, Error, query, text};

const ABOUT: &str = "\
Lists the named layouts, MMA atoms and copy atoms, or those whose name contains
TEXT. You can also search by PTX spelling, such as m16n8k16 or ldmatrix.
In a listed name, {N} stands for a number, and {A|B} for either A or B.
With --source, lists the layouts, MMAs and copies of that file instead, or those
of one struct or function, each with its value or with what it lacks.

Usage:
  tilescope list [TEXT] [OPTIONS]
  tilescope list --source=FILE [SCOPE] [OPTIONS]

Example:
  tilescope list --source=kernel_traits.h 'Traits<128,64>'";

pub(super) fn run(cmd: CommandLine) -> Result<ExitCode, Error> {
    let mut cmd = cmd.about(ABOUT);
    let names = Names::read(&mut cmd)?;
    let destination = Destination::read_for_report(&mut cmd)?;
    let words = cmd.finish()?.join(" ".as_ref());
    let words = words.to_string_lossy();

    if names.has_sources {
        let report = query::members(&names.reader()?, Some(&*words).filter(|it| !it.is_empty()))?;
        destination.write_report(&report, &report.notes)?;
    } else if names.has_macros {
        return Err(Error::request("--define and --undefine are for the file that --source names"));
    } else {
        let listing = query::list(&names.catalogue()?, &words)?;
        match destination.format()? {
            Format::Plain | Format::Table => {
                destination.write_text(&format!("{listing:0$}", text::columns()))?
            }
            _ => destination.write_report(&listing, &[])?,
        }
    }
    Ok(ExitCode::SUCCESS)
}
