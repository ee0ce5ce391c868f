//! Workload helpers that are independent of the runtime.

use std::future::poll_fn;
use std::hint::black_box;
use std::mem;
use std::task::Poll;

/// The number of `u64` words in a message of 8 bytes.
pub const WORD: usize = 1;

/// The number of `u64` words in a message of 1 KiB.
pub const KIB: usize = 128;

/// Returns the sum of `0..count`, the expected result of most workloads.
pub fn sum_below(count: u64) -> u64 {
    count * count.saturating_sub(1) / 2
}

/// Runs `steps` iterations of a hash, each of which takes one to two nanoseconds.
#[inline(never)]
pub fn compute(seed: u64, steps: u64) -> u64 {
    (0..black_box(steps)).fold(seed, |state, _| {
        (state ^ (state >> 29)).wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1
    })
}

/// Wakes the current task and returns `Pending` once, then completes.
///
/// Cases that do not measure yielding use it instead of `yield_now`, which may poll the I/O driver
/// and would then dominate their time.
pub fn suspend() -> impl Future<Output = ()> {
    let mut suspended = false;
    poll_fn(move |cx| {
        if mem::replace(&mut suspended, true) {
            return Poll::Ready(());
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    })
}

/// Awaits join handles in order, and returns the wrapping sum of their outputs.
pub async fn join_sum<E: std::fmt::Debug>(
    handles: impl IntoIterator<Item = impl Future<Output = Result<u64, E>>>,
) -> u64 {
    let mut sum = 0u64;
    for handle in handles {
        sum = sum.wrapping_add(handle.await.expect("a task failed"));
    }
    sum
}
