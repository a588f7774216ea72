//! `tilescope swizzle LAYOUT --read=ACCESS --write=ACCESS`

use std::process::ExitCode;

use super::destination::Destination;
use super::tile_use::UseOptions;
use super::{progress, status};
use crate::{CommandLine, Error, query};

const ABOUT: &str = "\
Finds the simplest swizzle or padding that frees every access of bank conflicts,
and prints it as C++, Python, C, Gluon and TTGIR. Exits with 1 if it finds none.

Usage:
  tilescope swizzle LAYOUT --read=ACCESS --write=ACCESS [OPTIONS]

`tilescope banks --help` says what an ACCESS can be.

Example:
  tilescope swizzle '(64,64):(64,1)' --dtype=f16 --write=tma --read=ldmatrix";

pub(super) fn run(cmd: CommandLine) -> Result<ExitCode, Error> {
    let mut cmd = cmd.about(ABOUT);
    let options = UseOptions::read(&mut cmd)?;
    let hardware_only = cmd.check_flag((
        "hardware-only",
        "try only the layouts that TMA, wgmma and tcgen05 can use",
    ))?;
    let destination = Destination::read_for_report(&mut cmd)?;

    let tile = options.tile_use(cmd.finish()?)?;
    let report = progress::timed(|| query::swizzle(&tile, hardware_only))?;
    destination.write_report(&report, &report.notes)?;
    Ok(status(report.is_solved()))
}
