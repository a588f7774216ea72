//! `tilescope banks [LAYOUT] --read=ACCESS --write=ACCESS`

use std::process::ExitCode;

use super::tile_use::UseOptions;
use super::{picture, status, tell_notes};
use crate::query::{self, BankView};
use crate::{CommandLine, Error};

const ABOUT: &str = "\
Counts the bank conflicts of each access, and says which lanes collide.

Usage:
  tilescope banks [LAYOUT] --read=ACCESS --write=ACCESS [OPTIONS]

An ACCESS says which elements each lane loads or stores, BYTES at a time:
  rows(BYTES[, LANES])  lanes go along a row; LANES of them share each row
  columns(BYTES)        lanes go down a column, one row each
  ldmatrix, stmatrix    the warp moves matrices of 8 rows of 16 bytes
  tma, wgmma, tcgen05   check that the hardware's descriptor fits the layout
  lanes(COORD, BYTES[, (LANES…)][, j=0..3])
                        lane l accesses COORD, or a byte address if there is no
                        layout; you can list the active lanes, and add a loop
  tv(LAYOUT, (M,N))     a thread-value layout over an M × N tile
  a tiled copy, or an MMA's operand such as SM80_16x8x16_F32F16F16F32_TN.A
  a Triton tensor type, or a Gluon layout such as gl.BlockedLayout(…)
  transposed(ACCESS)    the same, with rows and columns swapped
  cp_async(ACCESS)      the same, done by cp.async

Examples:
  tilescope banks '(64,64):(64,1)' --dtype=f16 --read=ldmatrix
  tilescope banks --read='lanes(128 * l, 4)'";

pub(super) fn run(cmd: CommandLine) -> Result<ExitCode, Error> {
    let mut cmd = cmd.about(ABOUT);
    let options = UseOptions::read(&mut cmd)?;
    let (destination, target) = picture::read_target(&mut cmd)?;
    let view = cmd.get_choice(
        ("view", "report lists the costs; banks draws the lanes of each worst instruction"),
        &[("report", BankView::Report), ("banks", BankView::Banks)],
    )?;
    let checks = cmd.check_flag((
        "check",
        "exit with 1 if an access conflicts, or a descriptor is not legal",
    ))?;

    let report = query::banks(&options.tile_use(cmd.finish()?)?)?;
    tell_notes(&report.notes);
    destination.write(&report.prepare(target, view)?)?;
    Ok(status(!checks || report.is_clean()))
}
