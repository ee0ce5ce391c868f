//! Polling a future manually, to assert exactly when it is woken.

use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::task::{Context, Poll, Wake, Waker};

/// A waker that counts its wakes.
#[derive(Debug)]
pub struct MockWaker {
    wake_count: Arc<AtomicUsize>,
    waker: Waker,
}

impl Default for MockWaker {
    fn default() -> Self {
        let wake_count = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&wake_count);
        let waker = waker_fn(move || _ = counter.fetch_add(1, SeqCst));
        Self { wake_count, waker }
    }
}

impl MockWaker {
    /// Returns the waker.
    pub fn waker(&self) -> &Waker {
        &self.waker
    }

    /// Resets the wake count, and calls `poll` with a context for this waker.
    pub fn poll_with<R>(&self, poll: impl FnOnce(&mut Context<'_>) -> R) -> R {
        self.wake_count.store(0, SeqCst);
        poll(&mut Context::from_waker(&self.waker))
    }

    /// Returns the number of wakes since the last [`poll_with`](Self::poll_with).
    pub fn wake_count(&self) -> usize {
        self.wake_count.load(SeqCst)
    }

    /// Returns whether [`wake_count`](Self::wake_count) is nonzero.
    pub fn is_woken(&self) -> bool {
        self.wake_count() > 0
    }
}

/// A future and the [`MockWaker`] that it is polled with.
pub struct MockTask<'a, T> {
    future: Pin<Box<dyn Future<Output = T> + 'a>>,
    /// The waker of the next poll. Replace it to test a change of waker.
    pub waker: MockWaker,
}

impl<'a, T> MockTask<'a, T> {
    /// Wraps `future` without polling it.
    pub fn new(future: impl Future<Output = T> + 'a) -> Self {
        Self {
            future: Box::pin(future),
            waker: MockWaker::default(),
        }
    }

    /// Polls `future` once, and asserts that it is pending.
    #[track_caller]
    pub fn start_pending(future: impl Future<Output = T> + 'a) -> Self {
        let mut task = Self::new(future);
        assert!(task.poll().is_pending(), "the first poll was ready");
        task
    }

    /// Polls the future once.
    pub fn poll(&mut self) -> Poll<T> {
        self.waker.poll_with(|cx| self.future.as_mut().poll(cx))
    }

    /// Returns whether the future has been woken since its last poll.
    pub fn is_woken(&self) -> bool {
        self.waker.is_woken()
    }

    /// Asserts that the future has been woken and is ready, and returns its output.
    #[track_caller]
    pub fn expect_ready(mut self) -> T {
        assert!(self.is_woken(), "the future was not woken");
        match self.poll() {
            Poll::Ready(output) => output,
            Poll::Pending => panic!("the future is still pending"),
        }
    }
}

impl<T> fmt::Debug for MockTask<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MockTask").finish_non_exhaustive()
    }
}

/// Returns a waker that calls `callback`.
pub fn waker_fn(callback: impl Fn() + Send + Sync + 'static) -> Waker {
    struct CallbackWaker<F>(F);

    impl<F: Fn()> Wake for CallbackWaker<F> {
        fn wake(self: Arc<Self>) {
            (self.0)();
        }
    }
    Arc::new(CallbackWaker(callback)).into()
}
