//! The owner of a scheduler, which starts its workers and shuts them down.

use std::io;
use std::sync::Arc;

use tachio_context::BlockingPolicy;
use tachio_park::{Park, ThreadPark};

use crate::shared::Shared;
use crate::{Config, Handle, OsThreads, Threads, worker};

/// A multi-thread scheduler. Dropping it drops every unfinished task where it is suspended, and waits
/// for the workers' threads unless it is dropped in asynchronous code.
#[derive(Debug)]
pub struct Scheduler {
    handle: Handle,
}

impl Scheduler {
    /// Starts a scheduler with no driver, on threads of its own.
    ///
    /// # Errors
    ///
    /// If the operating system cannot start a thread. Those that did start have ended by then.
    pub fn start(config: Config) -> io::Result<Self> {
        let scheduler = Self::new(config, ThreadPark::default());
        scheduler.start_on(OsThreads::default())?;
        Ok(scheduler)
    }

    /// Creates a scheduler whose workers share `driver`: one at a time polls it or parks in it. It runs
    /// nothing until [`start_on`](Self::start_on).
    pub fn new(config: Config, driver: impl Park) -> Self {
        let handle = Handle(Arc::new(Shared::new(config, Box::new(driver))));
        Self { handle }
    }

    /// Starts the workers.
    ///
    /// # Errors
    ///
    /// If `threads` fails to start one. Drop the scheduler to stop the rest.
    ///
    /// # Panics
    ///
    /// If it is called twice.
    #[track_caller]
    pub fn start_on(&self, threads: impl Threads) -> io::Result<()> {
        let shared = &self.handle.0;
        assert!(
            shared.threads.get().is_none(),
            "the scheduler has already been started"
        );
        let threads = shared.threads.get_or_init(|| Box::new(threads));
        for (index, remote) in shared.workers.iter().enumerate() {
            remote.handoff_slot.request_thread(None);
            threads.start(index, worker::create_thread_request(shared, index))?;
        }
        Ok(())
    }

    /// The handle that spawns tasks. Clone it to spawn from a task or from another thread.
    #[inline]
    pub fn handle(&self) -> &Handle {
        &self.handle
    }

    /// Signals the workers to stop, without waiting for them. Each finishes its current poll and cancels
    /// the tasks, and the last one shuts the driver down.
    pub fn shutdown(&self) {
        self.handle.0.begin_shutdown();
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        self.shutdown();
        if let Some(threads) = self.handle.0.threads.get()
            && tachio_context::blocking_policy() == BlockingPolicy::Allowed
        {
            threads.join();
        }
    }
}
