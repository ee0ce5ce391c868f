//! Starting a task on the current runtime.

use tachio_task::{JoinHandle, SpawnOptions};

use crate::runtime::spawn::spawn_with_options;

/// Starts a task on the current runtime, and returns a handle to await its output.
///
/// The task runs whether or not the handle is awaited, but never inside this call. If it panics, the
/// handle returns the panic and other tasks are unaffected. It inherits the spawning task's
/// [`Priority`](super::Priority), and is cancelled if the runtime shuts down first.
///
/// ```
/// # #[tachio::main]
/// # async fn main() {
/// let left = tachio::spawn(async { (1..=50).sum::<u32>() });
/// let right = tachio::spawn(async { (51..=100).sum::<u32>() });
/// assert_eq!(left.await.unwrap() + right.await.unwrap(), 5050);
/// # }
/// ```
///
/// # Panics
///
/// Outside a runtime.
#[inline]
#[track_caller]
pub fn spawn<F>(future: F) -> JoinHandle<F::Output>
where
    F: Future + Send + 'static,
    F::Output: Send + 'static,
{
    spawn_with_options(future, SpawnOptions::caller(), None)
}
