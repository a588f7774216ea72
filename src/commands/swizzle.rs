//! `tilescope swizzle LAYOUT --read=ACCESS --write=ACCESS`

use std::process::ExitCode;

use serde_json::json;

use super::kernel::{self, table};
use super::output::Output;
use super::{Error, tell_notes};
use crate::CommandLine;
use crate::analysis::{Candidate, search};
use crate::notation::code;
use crate::view::Window;

const ABOUT: &str = "\
Finds the simplest swizzle or padding that frees every access of bank conflicts. Exits with 1 if none does.

Usage:
  tilescope swizzle LAYOUT --read=ACCESS --write=ACCESS [OPTIONS]

`tilescope banks --help` lists the accesses.

Example:
  tilescope swizzle '(128,64):(64,1)' --dtype=f16 --write='rows(16)' --read=ldmatrix";

pub(super) fn run(cmd: CommandLine) -> Result<ExitCode, Error> {
    let mut cmd = cmd.about(ABOUT);
    let options = kernel::Options::read(&mut cmd)?;
    let window: Option<Window> = cmd.get_argument((
        "window",
        "the accesses cover only these rows and columns, ends included",
    ))?;
    let hardware_only =
        cmd.check_flag(("hardware-only", "only layouts that TMA and wgmma can use"))?;
    let output = Output::read_report(&mut cmd)?;
    let kernel = options.kernel(cmd.finish()?, &window.unwrap_or_default())?;
    if !kernel.has_layout {
        return Err(Error::Usage("expected the layout to improve".into()));
    }
    let given = kernel.measure()?;
    tell_notes(&kernel.caveats(&given));
    let candidates = search(&kernel.buffer, &kernel.accesses, hardware_only)
        .map_err(|error| Error::Usage(error.to_string()))?;

    let (arch, excess) = (kernel.buffer.arch, given.iter().map(|it| it.cost.excess).sum::<i64>());
    let is_solved = candidates.first().is_some_and(|best| best.excess() == 0);
    let text = match candidates.first() {
        None => {
            format!("No tiling of a hardware atom fits this extent and these accesses on {arch}.")
        }
        Some(best) => {
            let verdict = if is_solved {
                "Conflict-free"
            } else {
                "Nothing found is conflict-free. The best"
            };
            let header = ["change", "excess", "bytes", "TMA, wgmma", "layout"];
            let c = code::c(&best.chain).unwrap_or("too long to write as one expression".into());
            format!(
                "{verdict} on {arch}: {}\nThe layout as given has an excess of {excess}.\n\n{}\n\nC++     {}\nPython  {}\nC       {c}",
                best.chain,
                table(&header, candidates.iter().map(row).collect(), 1..3),
                code::cpp(&best.chain),
                code::python(&best.chain),
            )
        }
    };
    let candidates: Vec<_> = candidates.iter().map(data).collect();
    output.report(
        &text,
        json!({ "arch": arch.to_string(), "excess": excess, "candidates": candidates }),
    )?;
    Ok(ExitCode::from(u8::from(!is_solved)))
}

fn row(it: &Candidate) -> Vec<String> {
    let mode = it.hardware.map_or("no", |mode| mode.name);
    vec![
        it.change.to_string(),
        it.excess().to_string(),
        it.bytes.to_string(),
        mode.into(),
        it.chain.to_string(),
    ]
}

fn data(it: &Candidate) -> serde_json::Value {
    json!({
        "layout": it.chain.to_string(), "change": it.change.to_string(), "excess": it.excess(),
        "bytes": it.bytes, "hardware": it.hardware.map(|mode| mode.name),
        "cpp": code::cpp(&it.chain), "python": code::python(&it.chain), "c": code::c(&it.chain),
    })
}
