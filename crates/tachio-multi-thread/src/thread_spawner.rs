//! Where workers get their threads.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::{fmt, io};

/// Runs a worker until it shuts down or moves to another thread.
pub type Work = Box<dyn FnOnce() + Send>;

/// A source of threads. Tachio's runtime uses its blocking pool; [`OsThreads`] needs nothing else.
pub trait Threads: Send + Sync + 'static {
    /// Runs `work`, which becomes worker `worker_index`, on a thread of its own.
    ///
    /// # Errors
    ///
    /// If the operating system cannot start a thread.
    fn start(&self, worker_index: usize, work: Work) -> io::Result<()>;

    /// Runs `work` on another thread, because the caller is about to block. If that cannot be done it
    /// should drop `work`, and the worker's tasks wait or go to the other workers.
    fn hand_off(&self, worker_index: usize, work: Work) {
        let _ = self.start(worker_index, work);
    }

    /// Waits for the threads to end. Dropping a [`Scheduler`](crate::Scheduler) calls it.
    fn join(&self) {}
}

/// Starts a new operating system thread for each request.
pub struct OsThreads {
    wrapper: Arc<dyn Fn(Work) + Send + Sync>,
    started: Mutex<Vec<JoinHandle<()>>>,
}

impl OsThreads {
    /// Each thread calls `wrapper`, which sets the thread up and then calls its argument.
    pub fn new(wrapper: impl Fn(Work) + Send + Sync + 'static) -> Self {
        Self {
            wrapper: Arc::new(wrapper),
            started: Mutex::default(),
        }
    }

    fn with_started<R>(&self, callback: impl FnOnce(&mut Vec<JoinHandle<()>>) -> R) -> R {
        callback(&mut self.started.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Default for OsThreads {
    fn default() -> Self {
        Self::new(|work| work())
    }
}

impl Threads for OsThreads {
    fn start(&self, _worker_index: usize, work: Work) -> io::Result<()> {
        let wrapper = Arc::clone(&self.wrapper);
        let builder =
            thread::Builder::new().name(tachio_context::names::DEFAULT_THREAD_NAME.into());
        self.with_started(|started| {
            started.retain(|thread| !thread.is_finished());
            started.push(builder.spawn(move || wrapper(work))?);
            Ok(())
        })
    }

    fn join(&self) {
        while let Some(thread) = self.with_started(Vec::pop) {
            if thread.thread().id() != thread::current().id() {
                // The panic hook has already reported a panic in `wrapper`.
                let _ = thread.join();
            }
        }
    }
}

impl fmt::Debug for OsThreads {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OsThreads").finish_non_exhaustive()
    }
}
