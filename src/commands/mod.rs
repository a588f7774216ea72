//! The commands: options in, calls to the library, results out.

mod banks;
mod compare;
mod draw;
mod error;
mod eval;
mod format;
mod info;
mod input;
mod kernel;
mod list;
mod output;
mod owners;
mod picture;
mod progress;
mod swizzle;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use crate::{CommandLine, command_line};
use error::Error;

type Command = fn(CommandLine) -> Result<ExitCode, Error>;

/// Any other first word is a layout to draw.
const COMMANDS: [(&str, Command); 6] = [
    ("list", list::run),
    ("eval", eval::run),
    ("info", info::run),
    ("compare", compare::run),
    ("banks", banks::run),
    ("swizzle", swizzle::run),
];

/// Runs the command that `args` name, and gives its exit status.
pub fn run(mut args: Vec<OsString>) -> ExitCode {
    if args.first().is_none_or(|first| first == "help") {
        args = args.into_iter().skip(1).chain(["--help".into()]).collect();
    }
    let named = COMMANDS.iter().find(|(name, _)| args[0] == *name);
    let command = named.map_or(draw::run as Command, |&(_, command)| command);
    let cmd = CommandLine::from_args(args.into_iter().skip(usize::from(named.is_some())));
    match cmd.map_err(Error::from).and_then(command) {
        Ok(status) => status,
        Err(Error::CommandLine(help @ command_line::Error::Help(_))) => help.exit(),
        Err(Error::Write { cause, .. }) if cause.kind() == io::ErrorKind::BrokenPipe => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            tell("error", error);
            ExitCode::from(2)
        }
    }
}

/// Writes a message on standard error.
fn tell(kind: &str, message: impl std::fmt::Display) {
    // If that is closed there is nobody to tell, and `eprintln!` would panic.
    let _ = writeln!(io::stderr(), "{kind}: {message}");
}

fn tell_notes(notes: &[impl ToString]) {
    notes.iter().for_each(|note| tell("note", crate::text::printable(&note.to_string())));
}

/// Reports options that were given, but that `result` does not depend on.
fn tell_idle(options: &[&str], result: &str) {
    match options {
        [] => {}
        [only] => tell("note", format!("{only} changes nothing in {result}")),
        [first @ .., last] => {
            tell("note", format!("{} and {last} change nothing in {result}", first.join(", ")))
        }
    }
}

/// The names whose condition holds.
fn those<const N: usize>(options: [(bool, &'static str); N]) -> Vec<&'static str> {
    options.into_iter().filter(|&(holds, _)| holds).map(|(_, name)| name).collect()
}
