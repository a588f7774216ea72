//! `tilescope eval EXPR`

use std::process::ExitCode;

use super::input::{self, Input};
use super::output::Output;
use super::{Error, tell_idle, tell_notes, those};
use crate::CommandLine;
use crate::notation::Consulted;

const ABOUT: &str = "\
Prints the value of an expression in CuTe's layout algebra.
A result always obeys its law.

Usage:
  tilescope eval EXPR [OPTIONS]

Examples:
  tilescope eval 'logical_divide((8,8):(1,8), (2,4))' --explain
  tilescope eval 'tile_to_shape(GMMA::Layout_K_SW128_Atom<half_t>{}, (128,64))'";

pub(super) fn run(cmd: CommandLine) -> Result<ExitCode, Error> {
    let mut cmd = cmd.about(ABOUT);
    let explains = cmd.check_flag(("explain", "show the steps of each divide and product"))?;
    let input = Input::read(&mut cmd)?;
    let output = Output::read_report(&mut cmd)?;
    let [text] = input::texts(cmd.finish()?, "one expression")?;

    let evaluation = input.reader()?.evaluate(&text)?;
    tell_notes(&evaluation.notes);
    let idle = input.idle(evaluation.consulted, Consulted::default());
    tell_idle(&idle, "this value");
    let has_no_steps = explains && evaluation.steps.is_empty();
    tell_idle(&those([(has_no_steps, "--explain")]), "an expression with no divide or product");
    let steps = if explains { &evaluation.steps[..] } else { &[] };
    let lines = [steps, &[evaluation.value.to_string()]].concat();
    output.report(
        &lines.join("\n"),
        serde_json::json!({ "value": evaluation.value.to_string(), "steps": steps }),
    )?;
    Ok(ExitCode::SUCCESS)
}
