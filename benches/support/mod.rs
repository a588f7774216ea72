//! Timing whole processes, and holding the figures against their targets.
#![allow(dead_code, unused_imports, reason = "each benchmark uses its own part")]

#[path = "../../tests/support/peers.rs"]
mod peers;

use std::ffi::OsStr;
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use comfy_table::{Table, presets};
pub use peers::peer;
use wait4::Wait4;

pub const TILESCOPE: &str = env!("CARGO_BIN_EXE_tilescope");

/// What a whole process takes: the median time, and the most memory.
#[derive(Clone, Copy)]
pub struct Cost {
    pub ms: f64,
    pub mib: f64,
}

pub fn command(program: impl AsRef<OsStr>, line: &str) -> Command {
    let mut command = Command::new(program);
    command.args(shlex::split(line).expect("balanced quotes")).stdout(Stdio::null());
    // Cargo's search path for libraries would slow every start.
    command.env_remove("LD_LIBRARY_PATH");
    command
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Runs each command its number of times in each of `rounds`, so that all meet the same noise.
pub fn side_by_side<const N: usize>(
    rounds: usize,
    mut commands: [(Command, usize); N],
) -> [Cost; N] {
    let mut samples = [const { (Vec::new(), 0) }; N];
    for _ in 0..rounds {
        for ((command, runs), (times, peak)) in commands.iter_mut().zip(&mut samples) {
            for _ in 0..*runs {
                let start = Instant::now();
                let ended =
                    command.spawn().and_then(|mut child| child.wait4()).expect("the program runs");
                times.push(start.elapsed().as_secs_f64() * 1e3);
                // A status of 1 is a finding.
                assert!(matches!(ended.status.code(), Some(0 | 1)), "{command:?} failed");
                *peak = ended.rusage.maxrss.max(*peak);
            }
        }
    }
    samples.map(|(times, peak)| Cost { ms: median(times), mib: peak as f64 / f64::from(1 << 20) })
}

/// A table of figures, in Markdown, whose last column says whether each met its target.
pub struct Report {
    table: Table,
    is_met: bool,
}

impl Report {
    pub fn new(header: &[&str]) -> Self {
        let mut table = Table::new();
        table.load_style(presets::ASCII_MARKDOWN).set_header(header.iter().chain(&["target"]));
        Self { table, is_met: true }
    }

    pub fn row(&mut self, cells: &[String], target: &str, is_met: bool) {
        let verdict = format!("{target}{}", if is_met { "" } else { ": MISSED" });
        self.table.add_row(cells.iter().chain([&verdict]));
        self.is_met &= is_met;
    }

    pub fn finish(self) -> ExitCode {
        println!("{}", self.table);
        if self.is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}
