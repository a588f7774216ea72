//! `tilescope compare A B`

use std::process::ExitCode;

use super::input::{self, Names};
use super::{picture, progress, status, tell_notes};
use crate::{CommandLine, Error, query};

const ABOUT: &str = "\
Says whether two layouts give every element the same offset, or where they first
differ. Exits with 1 if they differ. B can use constants defined in A.

Usage:
  tilescope compare A B [OPTIONS]

Example:
  tilescope compare ColumnMajor '((4,2),8):((1,4),8)' --extent=8,8";

pub(super) fn run(cmd: CommandLine) -> Result<ExitCode, Error> {
    let mut cmd = cmd.about(ABOUT);
    let input = Names::read_with_layout(&mut cmd)?;
    let (options, destination, target) = picture::read(&mut cmd)?;
    let [a, b] = input::texts(cmd.finish()?, "two layouts")?;

    let [a, b] = query::Subject::read_all([&a, &b], &input.reader()?)?;
    let report = progress::timed(|| query::compare(a, b, &options))?;
    let output = progress::timed(|| report.prepare(target))?;
    tell_notes(&report.notes);
    destination.write(&output)?;
    Ok(status(report.equal))
}
