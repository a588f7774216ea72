//! `tilescope eval EXPR`

use std::process::ExitCode;

use super::destination::Destination;
use super::input::{self, Names};
use crate::{CommandLine, Error, query};

const ABOUT: &str = "\
Prints the value of an expression in CuTe's layout algebra.
Where CuTe would return a wrong layout, tilescope reports an error.

Usage:
  tilescope eval EXPR [OPTIONS]

Examples:
  tilescope eval 'logical_divide((8,8):(1,8), (2,4))' --explain
  tilescope eval 'tile_to_shape(GMMA::Layout_K_SW128_Atom<half_t>{}, (128,64))'";

pub(super) fn run(cmd: CommandLine) -> Result<ExitCode, Error> {
    let mut cmd = cmd.about(ABOUT);
    let explain = cmd.check_flag(("explain", "show the steps of each divide and product"))?;
    let input = Names::read_with_layout(&mut cmd)?;
    let destination = Destination::read_for_report(&mut cmd)?;
    let [text] = input::texts(cmd.finish()?, "one expression")?;

    let report = query::eval(&text, &input.reader()?, explain)?;
    destination.write_report(&report, &report.notes)?;
    Ok(ExitCode::SUCCESS)
}
