//! The memory that channels and waits allocate, counted per thread.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use tachio::sync::{Notify, Semaphore, broadcast, mpsc, oneshot, watch};
use tachio_test_support::MockTask;

thread_local! {
    static LIVE_BYTES: Cell<isize> = const { Cell::new(0) };
    static ALLOCATION_COUNT: Cell<usize> = const { Cell::new(0) };
}

struct CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

// SAFETY: every call is forwarded to the system allocator.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.set(LIVE_BYTES.get() + layout.size().cast_signed());
        ALLOCATION_COUNT.set(ALLOCATION_COUNT.get() + 1);
        // SAFETY: the caller upholds the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.set(LIVE_BYTES.get() - layout.size().cast_signed());
        // SAFETY: the caller upholds the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn capacity_costs_nothing_until_it_is_used() {
    let baseline = LIVE_BYTES.get();
    let _channel = mpsc::channel::<[u8; 1024]>(1 << 28);
    assert!(LIVE_BYTES.get() - baseline < 512);
}

#[test]
fn burst_is_freed_as_it_is_received() {
    const BURST: isize = 1_000_000;
    let baseline = LIVE_BYTES.get();
    let (sender, mut receiver) = mpsc::unbounded_channel();
    (0..BURST).for_each(|number| sender.send(number).unwrap());
    let peak = LIVE_BYTES.get() - baseline;
    (0..BURST / 2).for_each(|number| assert_eq!(receiver.try_recv(), Ok(number)));
    assert!(LIVE_BYTES.get() - baseline < peak * 6 / 10);
    while receiver.try_recv().is_ok() {}
    assert!(LIVE_BYTES.get() - baseline < 16 * 1024);
}

#[test]
fn steady_flow_of_small_batches_allocates_nothing() {
    let (sender, mut receiver) = mpsc::channel(30);
    let mut fill_and_drain = || {
        while sender.try_send([0_u8; 64]).is_ok() {}
        while receiver.try_recv().is_ok() {}
    };
    (0..5).for_each(|_| fill_and_drain());
    let baseline = ALLOCATION_COUNT.get();
    (0..100).for_each(|_| fill_and_drain());
    assert_eq!(ALLOCATION_COUNT.get(), baseline);
}

#[test]
fn idle_channel_retains_at_most_two_blocks() {
    let baseline = LIVE_BYTES.get();
    let (sender, mut receiver) = mpsc::unbounded_channel();
    (0..1000).for_each(|_| sender.send([0_u8; 256]).unwrap());
    while receiver.try_recv().is_ok() {}
    assert!(LIVE_BYTES.get() - baseline <= 10 << 10);
    drop((sender, receiver));
    assert_eq!(LIVE_BYTES.get(), baseline);
}

#[test]
fn cancelled_waits_retain_no_memory() {
    /// Starts 10,000 waits, cancels all but the last, and checks that only that one is retained.
    fn check<F: Future>(mut create_wait: impl FnMut() -> F) {
        let baseline = LIVE_BYTES.get();
        let mut waits: Vec<_> = (0..10_000)
            .map(|_| MockTask::start_pending(create_wait()))
            .collect();
        let _survivor = waits.pop();
        drop(waits);
        assert!(LIVE_BYTES.get() - baseline < 1024);
    }
    let (notify, semaphore) = (Notify::new(), Semaphore::new(0));
    check(|| notify.notified());
    check(|| semaphore.acquire());
    let (sender, _receiver) = mpsc::channel(1);
    sender.try_send(()).unwrap();
    check(|| sender.send(()));
    check(|| sender.closed());
    let sender = broadcast::Sender::<()>::new(1);
    check(|| async { sender.subscribe().recv().await });
    let sender = watch::Sender::new(());
    check(|| async { sender.subscribe().changed().await });
}

#[test]
fn dropped_receiver_releases_its_waker() {
    let (_oneshot_sender, oneshot_receiver) = oneshot::channel::<()>();
    let (_mpsc_sender, mut mpsc_receiver) = mpsc::channel::<()>(1);
    let baseline = LIVE_BYTES.get();
    drop(MockTask::start_pending(oneshot_receiver));
    drop(MockTask::start_pending(async move {
        mpsc_receiver.recv().await
    }));
    assert_eq!(LIVE_BYTES.get(), baseline);
}
