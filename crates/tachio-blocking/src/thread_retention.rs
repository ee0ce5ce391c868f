//! Keeping a thread alive past `Config::keep_alive`.

use std::cell::OnceCell;
use std::sync::Arc;

std::thread_local! {
    /// Has one further strong reference for each of the thread's [`ThreadRetention`]s.
    static RETENTION_COUNT: OnceCell<Arc<()>> = const { OnceCell::new() };
}

/// Prevents the thread that created it from exiting because it is idle. Shutdown still ends the
/// thread. It may be dropped on any thread.
#[derive(Debug)]
#[must_use = "the thread is retained only until this is dropped"]
pub struct ThreadRetention {
    _reference: Option<Arc<()>>,
}

/// Retains the calling thread, if it belongs to a pool.
///
/// A child process holds one, because Linux sends `PR_SET_PDEATHSIG` when the thread that forked
/// exits, not its process.
pub fn retain_current_thread() -> ThreadRetention {
    let clone_reference = |count: &OnceCell<_>| Arc::clone(count.get_or_init(Arc::default));
    ThreadRetention {
        _reference: RETENTION_COUNT.try_with(clone_reference).ok(),
    }
}

pub(crate) fn is_current_thread_retained() -> bool {
    RETENTION_COUNT.with(|count| {
        count
            .get()
            .is_some_and(|count| Arc::strong_count(count) > 1)
    })
}
