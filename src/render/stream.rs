//! Making text in parallel and writing it in order, in constant memory.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::view::grid::buffer::Text;

/// Fewer jobs than this are done before a thread pool could start.
const MIN_PARALLEL_JOBS: i64 = 8;

/// More workers than this would only wait for the one writer.
const MAX_WORKERS: usize = 8;

/// Writes what `make` gives for each of `0..jobs`, in order. Each thread has its own `Scratch`.
pub(super) fn stream<Scratch: Default>(
    jobs: i64,
    mut out: impl Write,
    make: impl Fn(i64, &mut Scratch, &mut Text) + Sync,
) -> io::Result<()> {
    let workers =
        if jobs < MIN_PARALLEL_JOBS { 1 } else { rayon::current_num_threads().min(MAX_WORKERS) };
    let pipeline = Pipeline {
        jobs,
        lead: 3 * workers as i64,
        state: Mutex::default(),
        changed: Condvar::new(),
    };
    if workers == 1 {
        pipeline.work(0, &make, Some(&mut out))?;
    } else {
        // The caller works too, and alone writes: so `out` need not be `Send`, and a busy pool
        // cannot stall the output.
        rayon::in_place_scope(|scope| {
            let (pipeline, make) = (&pipeline, &make);
            for worker in 1..workers {
                scope.spawn(move |_| drop(pipeline.work(worker, make, None)));
            }
            pipeline.work(0, make, Some(&mut out))
        })?;
    }
    out.flush()
}

struct Pipeline {
    jobs: i64,
    /// How far the workers may run ahead of the writer.
    lead: i64,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    started: i64,
    written: i64,
    /// Each text with its worker, which gets it back because it is in that core's cache.
    finished: BTreeMap<i64, (usize, Text)>,
    spare: [Vec<Text>; MAX_WORKERS],
    waiting: usize,
    is_stopped: bool,
}

/// Stops the pipeline when a worker leaves it, for whatever reason, so that none waits for ever.
struct Leaving<'a>(&'a Pipeline);

impl Drop for Leaving<'_> {
    fn drop(&mut self) {
        self.0.lock().is_stopped = true;
        self.0.changed.notify_all();
    }
}

impl Pipeline {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes jobs until all are written. The worker that has `out` writes whenever it can.
    fn work<Scratch: Default>(
        &self,
        worker: usize,
        make: &impl Fn(i64, &mut Scratch, &mut Text),
        mut out: Option<&mut dyn Write>,
    ) -> io::Result<()> {
        let _leaving = Leaving(self);
        let mut scratch = Scratch::default();
        let mut state = self.lock();
        while state.written < self.jobs && !state.is_stopped {
            let (next, job) = (state.written, state.started);
            if let Some(out) = &mut out
                && let Some((owner, text)) = state.finished.remove(&next)
            {
                drop(state);
                out.write_all(text.as_bytes())?;
                state = self.lock();
                state.written += 1;
                state.spare[owner].push(text);
                // Waking a worker costs the writer time, so it waits until there is much to do.
                if state.started - state.written > self.lead / 2 {
                    continue;
                }
            } else if job < self.jobs.min(next + self.lead) {
                state.started += 1;
                let mut text = state.spare[worker].pop().unwrap_or_default();
                drop(state);
                text.clear();
                make(job, &mut scratch, &mut text);
                state = self.lock();
                state.finished.insert(job, (worker, text));
            } else {
                state.waiting += 1;
                state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
                state.waiting -= 1;
                continue;
            }
            if state.waiting > 0 {
                self.changed.notify_all();
            }
        }
        Ok(())
    }
}
