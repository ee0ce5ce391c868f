//! A burst's memory is released. Each test has a process to itself, so that it can count.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};
use std::time::Duration;

use tachio::runtime::{Handle, Runtime};
use tachio::sync::Semaphore;
use tachio::task::{JoinSet, LocalSet, spawn_local, yield_now};
use tachio::time::sleep;

use tachio_test_support::run_in_subprocess;
use tachio_test_support::{builders, run_task, runtimes};
use tachio_test_support::{hold_forever, wait_until};

const BURST_SIZE: usize = 100_000;

/// Less than a pointer for each task of a burst, and more than the 256 KiB of task memory that each
/// of two workers may keep for next time.
const RETAINED_BYTES: isize = 750_000;

static ALLOCATED_BYTES: AtomicIsize = AtomicIsize::new(0);

struct CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

// SAFETY: every call is passed on to the system allocator.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED_BYTES.fetch_add(layout.size().cast_signed(), Relaxed);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        ALLOCATED_BYTES.fetch_sub(layout.size().cast_signed(), Relaxed);
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Waits until the heap is at most `RETAINED_BYTES` above `before`, calling `idle` meanwhile.
#[track_caller]
fn wait_until_heap_shrinks(before: isize, idle: impl Fn()) {
    wait_until(|| {
        idle();
        ALLOCATED_BYTES.load(Relaxed) - before < RETAINED_BYTES
    });
}

fn short_sleep(runtime: &Runtime) {
    runtime.block_on(async { sleep(Duration::from_millis(1)).await });
}

/// Suspends a burst of tasks, and then lets them all finish.
async fn run_burst(spawn: fn(Arc<Semaphore>)) {
    let semaphore = Arc::new(Semaphore::new(0));
    (0..BURST_SIZE).for_each(|_| spawn(Arc::clone(&semaphore)));
    yield_now().await;
    semaphore.close();
    while Arc::strong_count(&semaphore) > 1 {
        yield_now().await;
    }
}

#[test]
fn the_queues_and_the_registry_shrink_after_a_burst() {
    run_in_subprocess(|| {
        for runtime in runtimes() {
            let before = ALLOCATED_BYTES.load(Relaxed);
            run_task(
                &runtime,
                run_burst(|semaphore| drop(tachio::spawn(semaphore.acquire_owned()))),
            );
            wait_until_heap_shrinks(before, || short_sleep(&runtime));
        }
    });
}

#[test]
fn a_local_set_shrinks_after_a_burst() {
    run_in_subprocess(|| {
        let (runtime, set) = (runtimes().next().unwrap(), LocalSet::new());
        let before = ALLOCATED_BYTES.load(Relaxed);
        set.block_on(
            &runtime,
            run_burst(|semaphore| drop(spawn_local(semaphore.acquire_owned()))),
        );
        let short_sleep = || async { sleep(Duration::from_millis(1)).await };
        wait_until_heap_shrinks(before, || set.block_on(&runtime, short_sleep()));
    });
}

#[test]
fn the_timers_shrink_after_a_burst() {
    run_in_subprocess(|| {
        for runtime in runtimes() {
            let before = ALLOCATED_BYTES.load(Relaxed);
            run_task(&runtime, async {
                let hour = Duration::from_secs(3600);
                let mut sleeps: Vec<_> = (0..BURST_SIZE).map(|_| Box::pin(sleep(hour))).collect();
                for sleep in &mut sleeps {
                    assert!(futures::poll!(tachio::task::coop::unconstrained(sleep)).is_pending());
                }
            });
            wait_until_heap_shrinks(before, || short_sleep(&runtime));
        }
    });
}

#[test]
fn the_pool_s_queue_shrinks_after_a_burst() {
    run_in_subprocess(|| {
        let [mut builder, _] = builders();
        let runtime = builder.max_blocking_threads(1).build().unwrap();
        let before = ALLOCATED_BYTES.load(Relaxed);
        let (release, released) = std::sync::mpsc::channel::<()>();
        runtime.spawn_blocking(move || released.recv());
        (0..BURST_SIZE).for_each(|_| drop(runtime.spawn_blocking(|| {})));
        drop(release);
        wait_until_heap_shrinks(before, || {});
    });
}

#[test]
fn a_runtime_whose_tasks_hold_its_handle_leaves_nothing_behind() {
    run_in_subprocess(|| {
        let before = ALLOCATED_BYTES.load(Relaxed);
        for runtime in (0..500).flat_map(|_| runtimes()) {
            run_task(&runtime, async {
                tachio::spawn(hold_forever((Handle::current(), vec![0_u8; 4096])));
                tachio::spawn(sleep(Duration::MAX));
                yield_now().await;
            });
        }
        wait_until_heap_shrinks(before, || {});
    });
}

#[test]
fn a_join_set_with_few_survivors_releases_the_memory_of_a_burst() {
    run_in_subprocess(|| {
        for runtime in runtimes() {
            let before = ALLOCATED_BYTES.load(Relaxed);
            let survivors = run_task(&runtime, async {
                let mut tasks = JoinSet::new();
                for index in 0..BURST_SIZE {
                    tasks.spawn(async move {
                        if index % 1000 == 999 {
                            hold_forever(()).await;
                        }
                    });
                }
                while tasks.len() > BURST_SIZE / 1000 {
                    tasks.join_next().await;
                }
                tasks
            });
            wait_until_heap_shrinks(before, || short_sleep(&runtime));
            drop(survivors);
        }
    });
}
