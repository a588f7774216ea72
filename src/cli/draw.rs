//! `tilescope LAYOUT`

use std::process::ExitCode;

use super::input::{self, Names};
use super::values::{Bracketed, sizes};
use super::{COMMANDS, picture, progress, tell_notes};
use crate::view::View;
use crate::{CommandLine, Error, query};

const ABOUT: &str = "\
Shows how a tensor layout arranges a tile in memory.

Usage:
  tilescope LAYOUT [OPTIONS]  draw a CUTLASS layout class, CuTe layout or atom
  tilescope list [TEXT]       list the layouts and atoms that have names
  tilescope eval EXPR         evaluate an expression in CuTe's layout algebra
  tilescope info LAYOUT       give its size, overlaps, widest vector and swizzle
  tilescope compare A B       say whether two layouts are equal, or where not
  tilescope convert A B       say what must move for operand A to feed B
  tilescope banks LAYOUT …    count the bank conflicts of reads and writes
  tilescope swizzle LAYOUT …  find a swizzle or padding that removes them
  tilescope check FILE.ttgir  check each shared access of a Triton kernel
  tilescope help COMMAND      show the options of a command

Write - in place of a layout to read it from standard input.

Examples:
  tilescope RowMajor --extent=16,16
  tilescope 'TensorOpMultiplicand<16,64>' --extent=64,16 --vectorize=8
  tilescope 'Sw<2,0,2> o (4,4):(4,1)'";

pub(super) fn run(cmd: CommandLine) -> Result<ExitCode, Error> {
    let mut cmd = cmd.about(ABOUT);
    let input = Names::read_with_layout(&mut cmd)?;
    let shape = cmd.get_list((
        "output-shape",
        "W,H: print W elements a row, and a blank line every H rows (default: 16,8)",
    ))?;
    let view = cmd.get_choice(
        (
            "view",
            "memory shows the coordinate stored at each address, logical the offset of each \
             coordinate, and threads which thread holds each element",
        ),
        &View::ALL,
    )?;
    let (mut options, destination, target) = picture::read(&mut cmd)?;
    let operand: Option<String> = cmd.get_argument((
        "operand",
        "draw only this operand: A, B, C, E, SFA or SFB of an MMA, or S (source) or D (destination) of a copy",
    ))?;
    options.thread = cmd.get_argument(("thread", "mark the elements that this thread holds"))?;
    let at: Option<Vec<Bracketed>> = cmd.get_list((
        "at",
        "give the offset of the element at this coordinate, or the threads that hold it",
    ))?;
    options.at = at.map(|at| at.into_iter().map(|Bracketed(place)| place).collect());
    options.bound = sizes(cmd.get_list((
        "bound",
        "for an identity tensor: the extent of the real tensor; coordinates outside it are marked",
    ))?);
    options.output_shape = sizes(shape).unwrap_or_default();
    let wants_version = cmd.check_flag(("version", "print the version"))?;
    let words = cmd.finish()?;
    let is_first = |name: &&str| words.first().is_some_and(|word| word == name);
    if wants_version {
        destination.write_text(&format!("tilescope {}", env!("CARGO_PKG_VERSION")))?;
        return Ok(ExitCode::SUCCESS);
    } else if let Some(name) = COMMANDS.iter().map(|&(name, _)| name).find(is_first) {
        let problem = format!("the command must come first: tilescope {name} [OPTIONS]");
        return Err(Error::request(problem));
    }

    let [text] = input::texts(words, "one layout")?;
    let mut layout = query::Subject::read(&text, &input.reader()?)?;
    if let Some(name) = operand {
        layout = layout.operand(&name)?;
    }
    let picture = query::draw(layout, view, &options)?;
    tell_notes(&picture.notes);
    destination.write(&progress::timed(|| picture.prepare(target))?)?;
    Ok(ExitCode::SUCCESS)
}
