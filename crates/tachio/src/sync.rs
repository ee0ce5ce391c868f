//! Channels and locks for asynchronous code. They work on any executor.
//!
//! # Choosing a channel
//!
//! | Channel | Senders | Receivers | Each receiver gets | When it is full |
//! |---|---|---|---|---|
//! | [`oneshot`] | One | One | One value | Never full |
//! | [`mpsc`] | Many | One | Every message | Senders wait |
//! | [`broadcast`] | Many | Many | A clone of every message | The oldest message is overwritten |
//! | [`watch`] | Many | Many | The latest value | The value is replaced |
//!
//! # Choosing a lock
//!
//! | Type | Use it to |
//! |---|---|
//! | [`Mutex`], [`RwLock`] | Protect a value with a guard that is held across an `.await` |
//! | [`Semaphore`] | Limit how many tasks do something concurrently |
//! | [`Notify`] | Wake a task without sending it data |
//! | [`Barrier`] | Make a fixed number of tasks wait for each other |
//! | [`OnceCell`] | Initialize a value asynchronously on first use |
//! | [`SetOnce`] | Wait for a value that another task sets |
//!
//! # Mistakes to avoid
//!
//! - If a guard is never held across an `.await`, [`std::sync::Mutex`] is faster than [`Mutex`].
//! - The `blocking_*` methods are for synchronous threads. They panic in asynchronous code.
//! - `select!` and `timeout` cancel futures. Read a method's "Cancel safety" section first: a
//!   cancelled [`mpsc::Sender::send`] drops its message.

#[doc(inline)]
pub use tachio_sync::*;
