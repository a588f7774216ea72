//! What the numbered examples share: verifying, timing and reporting.
//!
//! ```no_run
//! use tilescope::harness::{self, Fill, Report, Tensor, Tolerance};
//!
//! fn main() -> std::process::ExitCode {
//!     harness::run("Doubles a tensor.", |mut cmd| {
//!         let layout: String = cmd.get_or_parse("layout", "(4,8):(1,5)")?;
//!         harness::finish(cmd)?;
//!         let x = Tensor::<i32>::filled(layout.parse()?, Fill::Integers(-9, 9), harness::seed("x"))?;
//!         let mut y = x.clone();
//!         y.slots.iter_mut().for_each(|slot| *slot += *slot);
//!         let check = harness::verify(&y.to_array()?, &(x.to_array()? * 2), Tolerance::EXACT);
//!         let mut report = Report::new(["layout"]);
//!         report.checked_row([layout], check);
//!         Ok(report)
//!     })
//! }
//! ```

mod fill;
mod printer;
mod report;
mod session;
mod sums;
mod tensor;
mod verify;

use std::io::{self, Write};
use std::num::NonZeroU32;
use std::process::ExitCode;
use std::time::{Duration, Instant};

pub use fill::Fill;
pub use report::Report;
pub use sums::Sums;
pub use tensor::Tensor;
pub use verify::{Element, Mismatch, Tolerance, verify};

use crate::{CommandLine, command_line};
use session::session;

/// Whatever stops an example from running.
pub type Error = Box<dyn std::error::Error>;

/// A usual number of timed runs.
pub const ITERATIONS: NonZeroU32 = NonZeroU32::new(5).unwrap();

/// Runs an example and prints its report. The status is 0 if it passed, 1 if any check failed, and 2 for
/// bad input.
pub fn run(about: &str, example: impl FnOnce(CommandLine) -> Result<Report, Error>) -> ExitCode {
    let run = || {
        session().is_running = true;
        let report = example(CommandLine::from_env()?.about(about));
        report.iter().for_each(Report::print_if_empty);
        let mut session = session();
        let verdict = session.verdict.take().filter(|_| report.is_ok());
        let printed = session.end(verdict);
        let has_passed = report?.has_passed() && verdict != Some(false);
        for name in session.idle.drain(..) {
            let _ = writeln!(io::stderr(), "note: --{name} changes nothing in this example");
        }
        // A failure must show in the status even if nobody reads the report.
        if has_passed { Ok(printed.map(|()| ExitCode::SUCCESS)?) } else { Ok(ExitCode::FAILURE) }
    };
    status(run())
}

/// The exit status for a program's result, after telling of any error. Help and a closed pipe are
/// not errors, and anything else has status 2.
pub fn status(result: Result<ExitCode, Error>) -> ExitCode {
    result.unwrap_or_else(|error| {
        error.downcast_ref().map(command_line::Error::exit);
        if error
            .downcast_ref::<io::Error>()
            .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        // If standard error is closed there is nobody to tell.
        let _ = writeln!(io::stderr(), "error: {error}");
        ExitCode::from(2)
    })
}

/// Reads `--seed`, `--warmup` and `--format`, and closes with [`CommandLine::finish_strict`].
pub fn finish(mut cmd: CommandLine) -> Result<(), Error> {
    session().read(&mut cmd)?;
    Ok(cmd.finish_strict()?)
}

/// The seed for the tensor of this name. It depends on `--seed` and the name alone.
pub fn seed(name: &str) -> u64 {
    let mix = |seed: u64, byte: u8| fastrand::Rng::with_seed(seed).u64(..) ^ u64::from(byte);
    name.bytes().chain([0]).fold(session().seed(), mix)
}

/// The median time of `work` over `iterations`, after `--warmup` more runs to warm the caches.
pub fn time<E>(
    iterations: NonZeroU32,
    mut work: impl FnMut() -> Result<(), E>,
) -> Result<Duration, E> {
    let warmup = session().warmup();
    (0..warmup).try_for_each(|_| work())?;
    let mut once = || {
        let start = Instant::now();
        work().map(|()| start.elapsed())
    };
    let mut times = (0..iterations.get()).map(|_| once()).collect::<Result<Vec<_>, _>>()?;
    times.sort();
    Ok(times[times.len() / 2])
}
