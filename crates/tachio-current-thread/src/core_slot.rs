//! Which thread runs the scheduler. Several may call `block_on` at once, but only one holds the core.

use std::future::poll_fn;
use std::mem;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Instant;

use tachio_context::BlockingPolicy;
use tachio_park::Parker;
use tachio_waker::wait_list::{WaitList, Waiter};

use crate::event_loop::{Core, MainFuture};
use crate::shared::SchedulerShared;

enum State {
    Available(Box<Core>),
    Taken,
    /// Every task has been cancelled, and the driver has shut down.
    ShutDown,
}

impl State {
    fn take_core(&mut self) -> Option<Box<Core>> {
        match mem::replace(self, Self::Taken) {
            Self::Available(core) => Some(core),
            other => {
                *self = other;
                None
            }
        }
    }
}

/// The core, and the threads that wait for it.
pub(crate) struct CoreSlot {
    state: WaitList<State>,
    pub(crate) shared: Arc<SchedulerShared>,
}

/// Returns the core to its slot when dropped, also during a panic.
struct CoreGuard<'a> {
    slot: &'a CoreSlot,
    core: Option<Box<Core>>,
}

impl CoreSlot {
    pub(crate) fn new(core: Box<Core>) -> Self {
        Self {
            shared: Arc::clone(&core.context.shared),
            state: WaitList::new(State::Available(core)),
        }
    }

    /// Waits for the core and runs the scheduler, polling `main` throughout. It returns `Pending` if
    /// the scheduler closes before `main` is ready.
    pub(crate) fn run(&self, main: MainFuture<'_>) -> Poll<()> {
        let available = self.state.lock().take_core();
        let core = match available.map_or_else(|| self.wait_for_core(main), Ok) {
            Ok(core) => core,
            Err(outcome) => return outcome,
        };
        self.run_with_core(core, |core| core.run(main))
    }

    /// Calls `body` with the core, if it is available.
    pub(crate) fn try_with_core<R>(&self, body: impl FnOnce(&mut Core) -> R) -> Option<R> {
        let core = self.state.lock().take_core()?;
        Some(self.run_with_core(core, body))
    }

    #[inline]
    fn run_with_core<R>(&self, core: Box<Core>, body: impl FnOnce(&mut Core) -> R) -> R {
        let mut guard = CoreGuard {
            slot: self,
            core: None,
        };
        let core = guard.core.insert(core);
        let _thread_context =
            tachio_context::set_thread_context(BlockingPolicy::Forbidden, Some(0));
        body(core)
    }

    /// Returns the core, or else the outcome of `run`.
    #[cold]
    fn wait_for_core(&self, main: MainFuture<'_>) -> Result<Box<Core>, Poll<()>> {
        let mut waiter = pin!(Waiter::new(&self.state, ()));
        tachio_park::block_on(pin!(poll_fn(|cx| {
            let core = waiter.as_mut().poll_until(cx.waker(), |state| match state {
                State::ShutDown => Some(Err(Poll::Pending)),
                _ => state.take_core().map(Ok),
            });
            match core {
                Poll::Pending => main(cx).map(|()| Err(Poll::Ready(()))),
                ready => ready,
            }
        })))
    }

    /// Closes the scheduler. If a thread holds the core, that thread cancels the tasks when its
    /// current poll returns, and this waits for it until `deadline`, unless it is the calling thread.
    pub(crate) fn shut_down(&self, deadline: Option<Instant>) {
        // The host stays unaware of the wakes between the tasks that are dropped, and of later ones.
        self.shared
            .host_signal
            .iter()
            .for_each(|signal| signal.transition_to_running());
        // The lock of `state` publishes the close to `CoreGuard::drop`, and the unpark to the loop.
        self.shared.queue.remote.close();
        let available = self.state.lock().take_core();
        if let Some(core) = available {
            self.shut_down_core(core);
        } else if !self.shared.is_running_on_this_thread() {
            self.shared.parker.unpark();
            self.wait_for_shutdown(deadline);
        }
    }

    fn shut_down_core(&self, core: Box<Core>) {
        core.shut_down();
        let mut state = self.state.lock();
        *state = State::ShutDown;
        state.wake_all();
    }

    fn wait_for_shutdown(&self, deadline: Option<Instant>) {
        let parker = Arc::new(Parker::default());
        let waker = futures_task::waker_ref(&parker);
        let mut waiter = pin!(Waiter::new(&self.state, ()));
        let check = |state: &mut State| matches!(state, State::ShutDown).then_some(());
        while waiter.as_mut().poll_until(&waker, check).is_pending() && parker.park(deadline) {}
    }
}

impl Drop for CoreGuard<'_> {
    fn drop(&mut self) {
        let Some(core) = self.core.take() else { return };
        let mut state = self.slot.state.lock();
        if self.slot.shared.queue.remote.is_closed() {
            drop(state);
            return self.slot.shut_down_core(core);
        }
        *state = State::Available(core);
        if state.has_waiters() {
            state.wake_all();
        }
    }
}
