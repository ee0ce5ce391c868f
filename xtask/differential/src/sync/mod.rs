//! Channels and locks. Their futures are polled outside any runtime.

mod broadcast;
mod cells;
mod locks;
mod mpsc;
mod notify;
mod oneshot;
mod semaphore;
mod watch;

pub(crate) use broadcast::Broadcast;
pub(crate) use cells::Cells;
pub(crate) use locks::Locks;
pub(crate) use mpsc::{Bounded, Unbounded};
pub(crate) use notify::Notifications;
pub(crate) use oneshot::Oneshot;
pub(crate) use semaphore::Permits;
pub(crate) use watch::Watch;
