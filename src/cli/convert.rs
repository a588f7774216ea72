//! `tilescope convert A B`

use std::process::ExitCode;

use super::input::{self, Names};
use super::values::sizes;
use super::{picture, progress, status, tell_notes};
use crate::analysis::convert::{Moves, Spec};
use crate::query::{self, ConvertView, Subject};
use crate::{CommandLine, Error};

const ABOUT: &str = "\
Says the least that must move for threads that hold a tile as A to hold it as B,
and who gives what to whom:
  nothing    each thread has what it needs, in the same order
  registers  each thread has what it needs, in another order
  lanes      elements move between the lanes of a warp
  warps      elements move between warps

Usage:
  tilescope convert A B [OPTIONS]

A and B are operands of an MMA or a copy, or tv(LAYOUT, (M,N)). The smaller tile
repeats to cover the larger. B can use constants defined in A. For two Triton
layouts of one shape, it also says what Triton emits for a convert_layout.

Example:
  tilescope convert SM75_16x8x8_F32F16F16F32_TN.C SM75_16x8x8_F32F16F16F32_TN.A";

pub(super) fn run(cmd: CommandLine) -> Result<ExitCode, Error> {
    let mut cmd = cmd.about(ABOUT);
    let spec = Spec {
        transpose: cmd.check_flag((
            "transpose",
            "element (r,c) of the second is element (c,r) of the first",
        ))?,
        extent: sizes(cmd.get_list((
            "extent",
            "the tile that both repeat over, in the second's axes (default: the smallest)",
        ))?),
        arch: cmd.get_argument((
            "arch",
            "the GPU, for the size of a warp (default: what the atoms say, or else 32 lanes)",
        ))?,
    };
    let checks = cmd.check_flag(("check", "exit with 1 if an element must leave its thread"))?;
    let allowed =
        cmd.get_choice(("allow", "exit with 1 if more than this must move"), &Moves::ALL)?;
    let operands: Option<Vec<String>> = cmd.get_list((
        "operand",
        "the operand of each, such as C,A, if whole MMAs or copies are given",
    ))?;
    let dtype = cmd.get_argument((
        "dtype",
        "the element type of a side that does not state one, such as f16",
    ))?;
    let names = Names::read(&mut cmd)?;
    let view = cmd.get_choice(
        ("view", "report gives the pattern; threads draws who holds each element before and after"),
        &[("report", ConvertView::Report), ("threads", ConvertView::Threads)],
    )?;
    let (mut options, destination, target) = picture::read(&mut cmd)?;
    options.thread = cmd.get_argument(("thread", "show what this thread takes and gives"))?;
    let [a, b] = input::texts(cmd.finish()?, "two operands")?;

    let reader = names.reader()?.dtype(dtype).shape(spec.extent.clone());
    let [a, b] = Subject::read_all([&a, &b], &reader)?;
    let [a, b] = match operands.as_deref() {
        None | Some([]) => [a, b],
        Some([first, second]) => [a.operand(first)?, b.operand(second)?],
        Some(_) => {
            return Err(Error::request("--operand takes one name for each side, such as C,A"));
        }
    };
    let report = progress::timed(|| query::convert(a, b, &spec, &options))?;
    let output = progress::timed(|| report.prepare(target, view))?;
    tell_notes(&report.notes);
    destination.write(&output)?;
    let most = allowed.or(checks.then_some(Moves::Registers));
    Ok(status(most.is_none_or(|most| report.moves <= most)))
}
