//! What the numbered examples share: verifying, timing and reporting.
//!
//! ```no_run
//! use ndarray::array;
//! use tilescope::harness::{self, Report, Tolerance};
//!
//! fn main() -> std::process::ExitCode {
//!     harness::run("Adds two numbers.", |mut cmd| {
//!         let x: f32 = cmd.get_or("x", 0.1)?;
//!         harness::finish(cmd)?;
//!         let tolerance = Tolerance::of_sum(2, x.into(), f32::EPSILON.into());
//!         let mut report = Report::new(["x", "sum"]);
//!         report.checked_row([x, x + x], harness::verify(&array![x + x], &array![2.0 * x], tolerance));
//!         Ok(report)
//!     })
//! }
//! ```

mod report;
mod tensor;
mod verify;

use std::io::{self, Write};
use std::num::NonZeroU32;
use std::process::ExitCode;
use std::time::{Duration, Instant};

pub use report::Report;
pub use tensor::Tensor;
pub use verify::{Mismatch, Tolerance, verify};

use crate::text::printable;
use crate::{CommandLine, command_line};

/// Whatever stops an example from running.
pub type Error = Box<dyn std::error::Error>;

/// A usual number of timed runs.
pub const ITERATIONS: NonZeroU32 = NonZeroU32::new(5).unwrap();

/// Runs an example and prints its report. The status is 0 if it passed, 1 if it failed, and 2 for
/// bad input.
pub fn run(about: &str, example: impl FnOnce(CommandLine) -> Result<Report, Error>) -> ExitCode {
    let run = || {
        let report = example(CommandLine::from_env()?.about(about))?;
        let printed = writeln!(io::stdout(), "{report}");
        // A failure must show in the status even if nobody reads the report.
        if report.has_passed() {
            printed.map(|()| ExitCode::SUCCESS).map_err(Error::from)
        } else {
            Ok(ExitCode::FAILURE)
        }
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

/// [`CommandLine::finish`] for an example that takes no positional words.
pub fn finish(cmd: CommandLine) -> Result<(), Error> {
    match cmd.finish()?.first() {
        Some(word) => {
            Err(format!("unexpected word `{}`", printable(&word.to_string_lossy())).into())
        }
        None => Ok(()),
    }
}

/// The median time of `work` over `iterations`, after one more run to warm the caches.
pub fn time<E>(
    iterations: NonZeroU32,
    mut work: impl FnMut() -> Result<(), E>,
) -> Result<Duration, E> {
    work()?;
    let mut once = || {
        let start = Instant::now();
        work().map(|()| start.elapsed())
    };
    let mut times = (0..iterations.get()).map(|_| once()).collect::<Result<Vec<_>, _>>()?;
    times.sort();
    Ok(times[times.len() / 2])
}
