//! The pool's threads and their roles. The pool's one lock guards the table.

use std::collections::VecDeque;
use std::sync::Arc;

use tachio_loom::Mutex;
use tachio_loom::atomic::AtomicBool;
use tachio_loom::atomic::Ordering::Relaxed;
use tachio_loom::thread::{self, JoinHandle};
use tachio_park::Parker;

use crate::search_token::SearchToken;

/// The state that other threads use to reach one thread.
#[derive(Default)]
pub(crate) struct ThreadMailbox {
    /// The search token, on its way to a new or parked thread.
    pub(crate) token: Mutex<Option<SearchToken>>,
    pub(crate) parker: Parker,
    /// Set when shutdown removes the thread from the table, after which the thread must pop no more
    /// work. The table's lock orders the store before the thread's next load.
    pub(crate) is_detached: AtomicBool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Started for a queued job, and has not checked the queues yet. It may be in the start hook.
    Starting,
    /// Runs jobs, or is parked until there is one.
    Jobs,
    /// Runs a scheduler's worker, or is inside that worker's `block_in_place`.
    Worker,
    /// Will not check the queues again. It may be in the stop hook.
    Exiting,
}

/// A thread that shutdown waits for.
struct ThreadEntry {
    handle: JoinHandle<()>,
    mailbox: Arc<ThreadMailbox>,
    role: Role,
    /// The thread is in a call that may never return, so shutdown detaches it.
    is_detachable: bool,
}

#[derive(Default)]
pub(crate) struct ThreadTable {
    entries: Vec<ThreadEntry>,
    /// The number of entries with each `Role`.
    role_counts: [usize; 4],
    /// The limit on threads that run jobs.
    pub(crate) max_job_threads: usize,
    /// The number of successful `start_worker` calls. Each raises the limit on all threads by one.
    pub(crate) worker_count: usize,
    /// Parked threads. The back is reused first, so that those at the front reach `keep_alive`.
    pub(crate) parked: VecDeque<Arc<ThreadMailbox>>,
    /// At the thread limit, the token is stored here for the first thread that runs out of work.
    /// Submitters see it as held, and so do not take the lock.
    pub(crate) unclaimed_token: Option<SearchToken>,
    /// Each exiting thread joins the previous one, and shutdown joins the last.
    pub(crate) last_exited: Option<JoinHandle<()>>,
    /// Shutdown has joined every thread, so none may start.
    pub(crate) is_terminated: bool,
}

impl ThreadTable {
    pub(crate) fn new(max_job_threads: usize) -> Self {
        Self {
            max_job_threads: max_job_threads.max(1),
            ..Self::default()
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(crate) fn count_role(&self, role: Role) -> usize {
        self.role_counts[role as usize]
    }

    /// The number of threads that will check the queues before they park or exit.
    pub(crate) fn job_thread_count(&self) -> usize {
        self.count_role(Role::Starting) + self.count_role(Role::Jobs)
    }

    /// The number of threads that are not exiting.
    pub(crate) fn live_thread_count(&self) -> usize {
        self.job_thread_count() + self.count_role(Role::Worker)
    }

    /// The number of live threads beyond one for each worker. A thread inside `block_in_place` is
    /// among them.
    pub(crate) fn blocking_thread_count(&self) -> usize {
        let excess = self.live_thread_count().saturating_sub(self.worker_count);
        // `excess` is too low once shutdown has ended the workers.
        excess.max(self.job_thread_count())
    }

    /// Returns whether the limit allows another thread to start.
    pub(crate) fn has_capacity(&self) -> bool {
        self.blocking_thread_count() < self.max_job_threads
    }

    pub(crate) fn register_thread(
        &mut self,
        handle: JoinHandle<()>,
        mailbox: Arc<ThreadMailbox>,
        role: Role,
    ) {
        self.role_counts[role as usize] += 1;
        self.entries.push(ThreadEntry {
            handle,
            mailbox,
            role,
            is_detachable: false,
        });
    }

    /// Returns the calling thread's index, unless it was detached or is not of this pool.
    fn find_current(&self) -> Option<usize> {
        let id = thread::current().id();
        let is_current = |entry: &ThreadEntry| entry.handle.thread().id() == id;
        self.entries.iter().rposition(is_current)
    }

    pub(crate) fn set_current_role(&mut self, role: Role) {
        if let Some(index) = self.find_current() {
            let previous = std::mem::replace(&mut self.entries[index].role, role);
            self.role_counts[previous as usize] -= 1;
            self.role_counts[role as usize] += 1;
        }
    }

    pub(crate) fn set_current_detachable(&mut self, is_detachable: bool) {
        if let Some(index) = self.find_current() {
            self.entries[index].is_detachable = is_detachable;
        }
    }

    /// Moves the calling thread's handle to `last_exited`, and returns the previous one to join.
    pub(crate) fn deregister_current(&mut self) -> Option<JoinHandle<()>> {
        let entry = self.entries.swap_remove(self.find_current()?);
        self.role_counts[entry.role as usize] -= 1;
        self.last_exited.replace(entry.handle)
    }

    /// Removes `mailbox` from `parked`. Returns `false` if another thread has done so to unpark it.
    pub(crate) fn try_remove_parked(&mut self, mailbox: &Arc<ThreadMailbox>) -> bool {
        let index = self.parked.iter().position(|it| Arc::ptr_eq(it, mailbox));
        index.and_then(|index| self.parked.remove(index)).is_some()
    }

    /// Removes the threads that shutdown must not wait for: the detachable ones and the calling one.
    /// They no longer count against the limit.
    pub(crate) fn detach_threads(&mut self) {
        let id = thread::current().id();
        let is_current = |handle: &JoinHandle<()>| handle.thread().id() == id;
        let must_detach =
            |entry: &mut ThreadEntry| entry.is_detachable || is_current(&entry.handle);
        for entry in self.entries.extract_if(.., must_detach) {
            self.role_counts[entry.role as usize] -= 1;
            entry.mailbox.is_detached.store(true, Relaxed);
        }
        self.last_exited.take_if(|handle| is_current(handle));
    }
}
