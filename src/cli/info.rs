//! `tilescope info LAYOUT`

use std::process::ExitCode;

use super::destination::Destination;
use super::input::{self, Names};
use super::progress;
use crate::{CommandLine, Error, query};

const ABOUT: &str = "\
Describes a layout: its size, its unused and shared offsets, the widest vector
that it allows, its swizzle, whether TMA and wgmma can use it, and its code.

Usage:
  tilescope info LAYOUT [OPTIONS]

Example:
  tilescope info 'TensorOpMultiplicand<16,64>' --extent=64,64";

pub(super) fn run(cmd: CommandLine) -> Result<ExitCode, Error> {
    let mut cmd = cmd.about(ABOUT);
    let input = Names::read_with_layout(&mut cmd)?;
    let destination = Destination::read_for_report(&mut cmd)?;
    let [text] = input::texts(cmd.finish()?, "one layout")?;

    let layout = query::Subject::read(&text, &input.reader()?)?;
    if layout.reading.coordinates.is_some() {
        let report = query::reach(layout)?;
        destination.write_report(&report, &report.notes)?;
    } else {
        let report = progress::timed(|| query::info(layout))?;
        destination.write_report(&report, &report.notes)?;
    }
    Ok(ExitCode::SUCCESS)
}
