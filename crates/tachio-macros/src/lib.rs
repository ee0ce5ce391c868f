//! The attributes that run an `async fn` on a new Tachio runtime.
//!
//! The function's types and body stay unparsed tokens. The attributes therefore accept any syntax
//! that the compiler does, and need none of syn's syntax tree.
#![forbid(unsafe_code)]

mod crate_name;
mod expand;
mod function;
#[cfg(doctest)]
mod misuse;
mod options;

use proc_macro::TokenStream;

use crate::crate_name::find_crate_name;
use crate::expand::expand_attribute;
use crate::options::AttributeKind;

/// Turns an `async fn` into a plain one that builds a runtime, blocks on the body and shuts the
/// runtime down. It applies to any function, and each call builds a new runtime.
///
/// The body runs on the calling thread, not on a worker. I/O and timers are enabled.
///
/// ```
/// #[tachio::main(worker_threads = 2)]
/// async fn main() {
///     let sum = tachio::spawn(async { 20 + 22 });
///     assert_eq!(sum.await.unwrap(), 42);
/// }
/// ```
///
/// # Options
///
/// | Option | Effect |
/// |---|---|
/// | `flavor = "multi_thread"` | The work-stealing scheduler, and the default. Needs the `rt-multi-thread` feature. |
/// | `flavor = "current_thread"` | Runs every task on the calling thread. |
/// | `flavor = "local"` | The same on a `LocalRuntime`, where `spawn_local` works. |
/// | `worker_threads = 4` | How many workers `multi_thread` starts. The default is one per CPU. |
/// | `start_paused = true` | Starts with the clock paused. Needs the `test-util` feature. Not for `multi_thread`. |
/// | `unhandled_panic = "shutdown_runtime"` | Stops the runtime when a task panics. The default is `"ignore"`. Not for `multi_thread`. |
/// | `name = "api"` | The runtime's name. |
/// | `crate = "path"` | Where to find Tachio, if it was renamed or is re-exported. |
///
/// For any other setting, use `runtime::Builder`.
///
/// # Panics
///
/// The function panics if the runtime cannot be built, or if it is called from async code.
#[proc_macro_attribute]
pub fn main(options: TokenStream, item: TokenStream) -> TokenStream {
    expand_attribute(AttributeKind::Main, find_crate_name(), options, item)
}

/// Turns an `async fn` into a test with a runtime of its own.
///
/// It takes the options of [`main`](macro@main), but the default flavor is `current_thread`. With
/// that flavor or `local` it calls `Builder::disable_adaptive_scheduling`, so that the order of
/// tasks does not depend on how long their polls take.
///
/// ```no_run
/// use tachio::time::{Duration, Instant, sleep};
///
/// #[tachio::test(start_paused = true)]
/// async fn sleep_takes_no_real_time() {
///     let start = Instant::now();
///     sleep(Duration::from_secs(3600)).await;
///     assert_eq!(start.elapsed().as_secs(), 3600);
/// }
/// ```
///
/// # Finding ordering bugs
///
/// | Option | Effect |
/// |---|---|
/// | `seed = 7` | Shuffles ready tasks and `select!` branches, the same way on every run. |
/// | `seeds = 100` | Runs the test once with each seed in `0..100`. It stops at the first failure and prints that seed. |
///
/// Neither is for `multi_thread`. Add `start_paused = true` if the test uses timers, so that they
/// fire in the same order too. With `seeds`, the test returns `()`, a `Result` or an `ExitCode`.
///
/// ```no_run
/// #[tachio::test(seeds = 100)]
/// async fn both_messages_arrive_in_any_order() {
///     let (sender, mut receiver) = tachio::sync::mpsc::unbounded_channel();
///     for number in [1, 2] {
///         let sender = sender.clone();
///         tachio::spawn(async move { sender.send(number) });
///     }
///     assert_eq!(receiver.recv().await.unwrap() + receiver.recv().await.unwrap(), 3);
/// }
/// ```
#[proc_macro_attribute]
pub fn test(options: TokenStream, item: TokenStream) -> TokenStream {
    expand_attribute(AttributeKind::Test, find_crate_name(), options, item)
}

/// Tachio's [`main`](macro@main), for the `tokio` shim: its expansion names `tokio`.
#[proc_macro_attribute]
pub fn shim_main(options: TokenStream, item: TokenStream) -> TokenStream {
    expand_attribute(AttributeKind::Main, "tokio", options, item)
}

/// Tachio's [`test`](macro@test), for the `tokio` shim: its expansion names `tokio`.
#[proc_macro_attribute]
pub fn shim_test(options: TokenStream, item: TokenStream) -> TokenStream {
    expand_attribute(AttributeKind::Test, "tokio", options, item)
}
