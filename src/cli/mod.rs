//! The command line: it reads options, calls [`query`](crate::query), and prints.

mod banks;
mod check;
mod compare;
mod convert;
mod destination;
mod draw;
mod eval;
mod info;
mod input;
mod list;
mod picture;
mod progress;
mod swizzle;
mod tile_use;
mod values;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use crate::{CommandLine, Error, Message, command_line};

type Command = fn(CommandLine) -> Result<ExitCode, Error>;

/// Any other first word is a layout to draw.
const COMMANDS: [(&str, Command); 8] = [
    ("list", list::run),
    ("eval", eval::run),
    ("info", info::run),
    ("compare", compare::run),
    ("convert", convert::run),
    ("banks", banks::run),
    ("swizzle", swizzle::run),
    ("check", check::run),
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

fn tell_notes(notes: &[Message]) {
    notes.iter().for_each(|note| tell("note", note.clone().printable()));
}

/// 0 if what was asked about holds, and 1 if it does not.
fn status(holds: bool) -> ExitCode {
    ExitCode::from(u8::from(!holds))
}

/// `cause`, saying what could not be done.
fn cannot(action: &str, cause: io::Error) -> Error {
    let action = crate::text::printable(action);
    io::Error::new(cause.kind(), format!("cannot {action}: {cause}")).into()
}
