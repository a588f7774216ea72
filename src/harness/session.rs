//! The options that every example has, and the output that they share.
//!
//! Like the arguments and standard output themselves, there is one of these for the process.

use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::printer::{Printer, RowFormat};
use crate::CommandLine;
use crate::command_line::{Origin, Result};

pub(super) struct Session {
    seed: u64,
    warmup: u32,
    format: RowFormat,
    /// The options that were given, and that nothing has used yet.
    pub idle: Vec<&'static str>,
    /// Whether rows are printed as they are added.
    pub is_running: bool,
    /// Whether every check of every report passed, once there has been one.
    pub verdict: Option<bool>,
    printer: Option<Printer>,
    /// The first failure to print. The example goes on, so that its status still tells of its checks.
    printed: io::Result<()>,
}

pub(super) fn session() -> MutexGuard<'static, Session> {
    static SESSION: Mutex<Session> = Mutex::new(Session {
        seed: 1,
        warmup: 1,
        format: RowFormat::Table,
        idle: Vec::new(),
        is_running: false,
        verdict: None,
        printer: None,
        printed: Ok(()),
    });
    SESSION.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Session {
    /// An example that has read one of these names keeps it for itself.
    pub fn read(&mut self, cmd: &mut CommandLine) -> Result<()> {
        let mut ours = ["seed", "warmup", "format"].to_vec();
        ours.retain(|name| !cmd.has_asked(name));
        if ours.contains(&"seed") {
            self.seed = cmd.get_or(("seed", "picks the random fills"), self.seed)?;
        }
        if ours.contains(&"warmup") {
            self.warmup =
                cmd.get_or(("warmup", "untimed runs before the timed ones"), self.warmup)?;
        }
        if ours.contains(&"format") {
            let format = cmd.get_choice(("format", "how to print the results"), &RowFormat::ALL)?;
            self.format = format.unwrap_or(self.format);
        }
        ours.retain(|&name| name != "format" && cmd.origin(name) != Origin::Default);
        self.idle.extend(ours);
        Ok(())
    }

    pub fn seed(&mut self) -> u64 {
        self.idle.retain(|&name| name != "seed");
        self.seed
    }

    pub fn warmup(&mut self) -> u32 {
        self.idle.retain(|&name| name != "warmup");
        self.warmup
    }

    pub fn print(
        &mut self,
        header: &[String],
        is_checked: bool,
        widths: &[usize],
        rows: &[Vec<String>],
    ) {
        if self.is_running && self.printed.is_ok() {
            let printer = self.printer.get_or_insert_with(|| Printer::new(self.format));
            let mut out = io::stdout().lock();
            let begun = printer.columns(header, is_checked, widths, &mut out);
            self.printed = begun.and_then(|()| printer.rows(rows, out));
        }
    }

    /// Closes the output, and tells whether all was printed.
    pub fn end(&mut self, has_passed: Option<bool>) -> io::Result<()> {
        let printer = self.printer.take();
        self.is_running = false;
        std::mem::replace(&mut self.printed, Ok(()))?;
        printer.map_or(Ok(()), |printer| printer.end(has_passed, io::stdout().lock()))
    }
}
