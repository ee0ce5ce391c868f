//! What the crates' loom models have in common.

use std::cell::Cell;
use std::sync::{Arc, Once};
use std::task::{Wake, Waker};
use std::time::Instant;
use std::{panic, process};

use super::{NOW, WAITS_TIME_OUT};
use crate::atomic::Ordering::Relaxed;

/// The preemptions in one execution, unless `LOOM_MAX_PREEMPTIONS` says otherwise.
const MAX_PREEMPTIONS: usize = 2;

/// The steps in one execution. A model that needs more is taken to be spinning forever.
const MAX_STEPS: usize = 5_000;

std::thread_local! {
    static EXPLORING: Cell<bool> = const { Cell::new(true) };
    static EXECUTIONS: Cell<u64> = const { Cell::new(0) };
}

/// Runs `model` in every order that loom can find.
///
/// Any panic ends the process. Loom reports a race by panicking, and the runtime would catch that.
pub fn check(model: impl Fn() + Send + Sync + 'static) {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            report(info);
            process::exit(101);
        }));
    });
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(MAX_PREEMPTIONS);
    builder.max_branches = MAX_STEPS;
    builder.check(move || {
        EXECUTIONS.set(EXECUTIONS.get() + 1);
        EXPLORING.set(true);
        WAITS_TIME_OUT.set(false);
        NOW.set(Instant::now());
        model();
    });
    println!("{} executions", EXECUTIONS.take());
}

/// Chooses whether loom tries other orders for the steps that follow, on every thread, and returns
/// the previous choice. A large model turns it off before and after its race.
pub fn explore(enabled: bool) -> bool {
    let was_enabled = EXPLORING.replace(enabled);
    match (was_enabled, enabled) {
        (false, true) => loom::explore(),
        (true, false) => loom::stop_exploring(),
        _ => {}
    }
    was_enabled
}

/// Counts the calls of its wakers, unseen by loom. Read it after joining the threads that wake.
#[derive(Debug, Default)]
pub struct WakeCounter(std::sync::atomic::AtomicUsize);

impl WakeCounter {
    /// Returns a waker that increments the count.
    pub fn waker(self: &Arc<Self>) -> Waker {
        Arc::clone(self).into()
    }

    /// Returns the number of wakes.
    pub fn count(&self) -> usize {
        self.0.load(Relaxed)
    }
}

impl Wake for WakeCounter {
    fn wake(self: Arc<Self>) {
        self.0.fetch_add(1, Relaxed);
    }
}

/// Shows whether the futures and values that were given a [`create_token`](Self::create_token) have been dropped.
#[derive(Clone, Debug, Default)]
pub struct DropTracker(Arc<()>);

impl DropTracker {
    /// Returns a token to store in a value that must be dropped.
    pub fn create_token(&self) -> Self {
        self.clone()
    }

    /// Makes `future` keep a token until it ends or is dropped.
    pub fn track<F: Future>(&self, future: F) -> impl Future<Output = F::Output> + use<F> {
        let token = self.create_token();
        async move {
            let _token = token;
            future.await
        }
    }

    /// Returns whether every token has been dropped.
    pub fn are_all_dropped(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }
}
