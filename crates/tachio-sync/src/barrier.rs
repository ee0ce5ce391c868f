//! A barrier for a fixed number of tasks.
#![forbid(unsafe_code)]

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;

use tachio_context::wait::{self, Resource};
use tachio_tracing::ResourceSpan;
use tachio_waker::wait_list::{WaitList, Waiter};

/// Makes tasks wait until a fixed number of them have called [`wait`](Self::wait). It then resets,
/// so it can be reused.
///
/// # Examples
///
/// ```
/// use tachio::sync::Barrier;
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// let barrier = Barrier::new(2);
/// let (first, second) = tachio::join!(barrier.wait(), barrier.wait());
/// assert_ne!(first.is_leader(), second.is_leader());
/// # }
/// ```
#[derive(Debug)]
pub struct Barrier {
    task_count: usize,
    /// The state is the number of tasks that have arrived since the last reset.
    waiters: WaitList<usize>,
    span: ResourceSpan,
}

impl Barrier {
    /// Creates a barrier for `n` tasks. A value of 0 is treated as 1.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::Barrier;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// assert!(Barrier::new(0).wait().await.is_leader());
    /// # }
    /// ```
    #[track_caller]
    pub fn new(n: usize) -> Self {
        Self {
            task_count: n,
            waiters: WaitList::new(0),
            span: ResourceSpan::new(Resource::Barrier, n),
        }
    }

    /// Waits until `n` tasks, including this one, have called `wait`. The last of them is the
    /// [leader](BarrierWaitResult::is_leader).
    ///
    /// # Cancel safety
    ///
    /// This method is not cancel safe: a future that was polled and then dropped still counts as
    /// arrived.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::Barrier;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let barrier = Arc::new(Barrier::new(2));
    /// let task_barrier = Arc::clone(&barrier);
    /// let task = tachio::spawn(async move { task_barrier.wait().await });
    /// let result = barrier.wait().await;
    /// assert_ne!(result.is_leader(), task.await.unwrap().is_leader());
    /// # }
    /// ```
    pub async fn wait(&self) -> BarrierWaitResult {
        let operation = self.span.start_operation();
        let mut waiter = pin!(Waiter::new(&self.waiters, ()));
        let is_leader = poll_fn(|cx| {
            let waker = cx.waker().clone();
            let mut arrived_count = self.waiters.lock();
            *arrived_count += 1;
            let is_last = *arrived_count >= self.task_count;
            if is_last {
                *arrived_count = 0;
                arrived_count.wake_all();
            } else {
                arrived_count.push_back(waiter.as_mut(), Some(waker));
            }
            Poll::Ready(is_last)
        })
        .await;
        poll_fn(|cx| {
            let scope = operation.enter();
            let poll = waiter.as_mut().poll_unqueued(cx.waker());
            scope.finish(wait::record_if_pending(Resource::Barrier, poll))
        })
        .await;
        BarrierWaitResult(is_leader)
    }
}

/// The result of [`Barrier::wait`].
///
/// # Examples
///
/// ```
/// use tachio::sync::Barrier;
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// let barrier = Barrier::new(3);
/// let (first, second, third) = tachio::join!(barrier.wait(), barrier.wait(), barrier.wait());
/// assert_eq!([first, second, third].iter().filter(|result| result.is_leader()).count(), 1);
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct BarrierWaitResult(bool);

impl BarrierWaitResult {
    /// Returns `true` for exactly one of the tasks that the barrier released together.
    pub fn is_leader(&self) -> bool {
        self.0
    }
}
