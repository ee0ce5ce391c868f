//! A future that is polled by its own waker, and so needs no scheduler.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::AcqRel;
use std::task::{Context, Wake, Waker};

use tachio_context::wait::{self, ResourceSet};
use tachio_loom::Mutex;

/// Polls `future` now, and again inside each wake, on the waking thread. The future is dropped when
/// it completes, or with the last clone of its waker.
///
/// It is for short internal work that must not appear in a runtime's metrics or hooks as a task.
pub fn spawn_inline(future: impl Future<Output = ()> + Send + 'static) {
    let future = Box::pin(tachio_coop::unconstrained(future));
    let task = InlineTask {
        future: Mutex::new(Some(future)),
        pending_wake_count: AtomicUsize::new(0),
    };
    Arc::new(task).wake();
}

struct InlineTask {
    /// Never contended: `pending_wake_count` admits one polling thread at a time.
    future: Mutex<Option<Pin<Box<dyn Future<Output = ()> + Send>>>>,
    /// The wakes that no poll has followed yet. The thread that increments it from zero polls until it
    /// is zero again, so a wake from inside a poll does not recurse. Each `AcqRel` operation pairs with
    /// the previous one, and publishes the waking thread's writes to the polling thread.
    pending_wake_count: AtomicUsize,
}

impl Wake for InlineTask {
    fn wake(self: Arc<Self>) {
        if self.pending_wake_count.fetch_add(1, AcqRel) > 0 {
            return;
        }
        let waker = Waker::from(Arc::clone(&self));
        let mut cx = Context::from_waker(&waker);
        // What the future waits for is not a wait of the task that is running on this thread.
        let awaited_resources = wait::replace_resources(ResourceSet::default());
        let mut wake_count = 1;
        while wake_count > 0 {
            let mut future = self.future.lock();
            future.take_if(|future| future.as_mut().poll(&mut cx).is_ready());
            drop(future);
            wake_count = self.pending_wake_count.fetch_sub(wake_count, AcqRel) - wake_count;
        }
        wait::replace_resources(awaited_resources);
    }
}
