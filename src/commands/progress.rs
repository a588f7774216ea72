//! A line on the terminal while slow work goes on.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use crossterm::terminal::{Clear, ClearType};

/// Quicker work shows nothing.
const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(200);

/// Does `work`, which must not write to the terminal, and shows how long it has taken.
pub(super) fn timed<T>(work: impl FnOnce() -> T) -> T {
    watch(|| None, work)
}

/// The same with the share that is `done`, if that is known.
pub(super) fn watch<T>(done: impl Fn() -> Option<f64> + Send, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (start, (running, stopped)) = (Instant::now(), mpsc::channel::<()>());
    std::thread::scope(move |scope| {
        // Dropping this, however the work ends, stops the watcher.
        let _running = running;
        scope.spawn(move || {
            let (mut wait, clear) = (DELAY, Clear(ClearType::CurrentLine));
            while stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                let share = done().map(|share| format!(", {:.0}%", 100.0 * share));
                let seconds = start.elapsed().as_secs();
                let _ = write!(
                    io::stderr(),
                    "\r{clear}working: {seconds} s{}",
                    share.unwrap_or_default()
                );
                wait = TICK;
            }
            if wait == TICK {
                let _ = write!(io::stderr(), "\r{clear}");
            }
        });
        work()
    })
}
