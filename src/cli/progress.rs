//! A line on the terminal while slow work goes on.

use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use crossterm::terminal::{Clear, ClearType};

/// Quicker work shows nothing.
const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(200);

/// The stages of one command share a clock, so the line does not vanish between them.
static START: OnceLock<Instant> = OnceLock::new();

/// Does `work`, which must not write to the terminal, and shows how long it has taken.
pub(super) fn timed<T>(work: impl FnOnce() -> T) -> T {
    watch(|| None, work)
}

/// The same with the share that is `done`, if that is known.
pub(super) fn watch<T>(done: impl Fn() -> Option<f64> + Send, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (start, (running, stopped)) = (*START.get_or_init(Instant::now), mpsc::channel::<()>());
    std::thread::scope(move |scope| {
        // Dropping this, however the work ends, stops the watcher.
        let _running = running;
        scope.spawn(move || {
            let (mut wait, clear) =
                (DELAY.saturating_sub(start.elapsed()), Clear(ClearType::CurrentLine));
            let mut is_shown = false;
            while stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                let share = done().map(|share| format!(", {:.0}%", 100.0 * share));
                let seconds = start.elapsed().as_secs();
                let _ = write!(
                    io::stderr(),
                    "\r{clear}working: {seconds} s{}",
                    share.unwrap_or_default()
                );
                (wait, is_shown) = (TICK, true);
            }
            if is_shown {
                let _ = write!(io::stderr(), "\r{clear}");
            }
        });
        work()
    })
}
