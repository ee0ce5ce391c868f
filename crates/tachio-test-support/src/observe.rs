//! Recording events and their order, and waiting for them.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

/// How long a test waits before it reports a hang.
pub const TEST_TIMEOUT: Duration = Duration::from_secs(30);

/// Blocks until `condition` holds.
#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(
            start.elapsed() < TEST_TIMEOUT,
            "`condition` was false for {TEST_TIMEOUT:?}"
        );
        thread::sleep(Duration::from_millis(1));
    }
}

/// Returns the message that `body` panics with.
#[track_caller]
pub fn catch_panic_message<T>(body: impl FnOnce() -> T) -> String {
    let outcome = catch_unwind(AssertUnwindSafe(body));
    let payload = outcome.err().expect("`body` did not panic");
    match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => (*payload.downcast::<&str>().unwrap()).to_owned(),
    }
}

/// Asserts that `body` panics with a message that contains `expected`.
#[track_caller]
pub fn assert_panics<T>(expected: &str, body: impl FnOnce() -> T) {
    let message = catch_panic_message(body);
    assert!(
        message.contains(expected),
        "{message:?} does not contain {expected:?}"
    );
}

/// A list that its clones append to, from any thread.
#[derive(Debug)]
pub struct Log<T>(Arc<Mutex<Vec<T>>>);

impl<T> Log<T> {
    /// Creates an empty log.
    #[allow(clippy::new_without_default, reason = "tests name the constructor")]
    pub fn new() -> Self {
        Self(Arc::default())
    }

    /// Appends `entry`.
    pub fn push(&self, entry: T) {
        self.0.lock().unwrap().push(entry);
    }

    /// Returns the number of entries.
    #[allow(clippy::len_without_is_empty, reason = "tests compare the count")]
    pub fn len(&self) -> usize {
        self.0.lock().unwrap().len()
    }

    /// Removes and returns every entry.
    pub fn take(&self) -> Vec<T> {
        std::mem::take(&mut self.0.lock().unwrap())
    }

    /// Blocks until there are `count` entries, and takes them all.
    #[track_caller]
    pub fn wait_for(&self, count: usize) -> Vec<T> {
        wait_until(|| self.len() >= count);
        self.take()
    }

    /// Returns a future that appends `entry` when it is polled.
    pub fn push_when_polled(&self, entry: T) -> impl Future<Output = ()> + use<T> {
        let log = self.clone();
        async move { log.push(entry) }
    }

    /// Returns a guard that appends `entry` when it is dropped.
    pub fn on_drop(&self, entry: T) -> OnDrop<impl FnOnce() + use<T>> {
        let log = self.clone();
        on_drop(move || log.push(entry))
    }

    /// Returns a callback that appends the result of `entry`.
    pub fn hook<F: Fn() -> T>(&self, entry: F) -> impl Fn() + use<T, F> {
        let log = self.clone();
        move || log.push(entry())
    }
}

impl<T> Clone for Log<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

/// The guard that [`on_drop`] returns.
#[derive(Debug)]
pub struct OnDrop<F: FnOnce()>(Option<F>);

/// Returns a guard that calls `action` when it is dropped.
pub fn on_drop<F: FnOnce()>(action: F) -> OnDrop<F> {
    OnDrop(Some(action))
}

impl<F: FnOnce()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        if let Some(action) = self.0.take() {
            action();
        }
    }
}

/// Owns `value` and never completes.
pub async fn hold_forever<T>(value: T) {
    let _value = value;
    std::future::pending().await
}
