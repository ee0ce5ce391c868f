//! The semaphore, the locks, the barrier and `OnceCell`. Loom reports a lost wake as a deadlock,
//! and a missing ordering as a data race on a [`RaceCheckedCounter`] value.

use std::pin::Pin;
use std::sync::{Arc, LazyLock};
use std::task::{Context, Poll, Wake, Waker};

use tachio_loom::loom::future::block_on;
use tachio_loom::loom::{cell, thread};
use tachio_loom::test_util::check;
use tachio_sync::{Barrier, Mutex, OnceCell, RwLock, Semaphore};

/// A number whose every access loom checks for races.
#[derive(Default)]
pub(crate) struct RaceCheckedCounter(cell::Cell<u32>);

// SAFETY: loom runs one thread at a time, and fails the model at an access that could race.
unsafe impl Sync for RaceCheckedCounter {}

impl RaceCheckedCounter {
    pub(crate) fn get(&self) -> u32 {
        self.0.get()
    }

    pub(crate) fn increment(&self) {
        self.0.set(self.get() + 1);
    }
}

/// Runs each of `thread_bodies` on its own thread and `main_body` on this one, and joins them.
pub(crate) fn run_concurrently<T: 'static, R>(
    shared: &Arc<T>,
    thread_bodies: &[fn(&T)],
    main_body: impl FnOnce(&T) -> R,
) -> R {
    let spawn = |&body: &fn(&T)| {
        let shared = shared.clone();
        thread::spawn(move || body(&shared))
    };
    let threads: Vec<_> = thread_bodies.iter().map(spawn).collect();
    let result = main_body(shared);
    threads.into_iter().for_each(|other| other.join().unwrap());
    result
}

struct NoopWake;

impl Wake for NoopWake {
    fn wake(self: Arc<Self>) {}
}

/// Always uses the same waker, so that a repeated poll takes no lock.
pub(crate) fn poll_once<F: Future>(future: &mut Pin<Box<F>>) -> Poll<F::Output> {
    static WAKER: LazyLock<Waker> = LazyLock::new(|| Arc::new(NoopWake).into());
    let mut cx = Context::from_waker(&WAKER);
    future.as_mut().poll(&mut cx)
}

pub(crate) fn start_pending<F: Future>(future: F) -> Pin<Box<F>> {
    let mut future = Box::pin(future);
    assert!(poll_once(&mut future).is_pending());
    future
}

fn increment_locked(mutex: &Mutex<RaceCheckedCounter>) {
    block_on(mutex.lock()).increment();
}

#[test]
fn mutex_excludes_three_threads() {
    check(|| {
        let mutex = Arc::new(Mutex::default());
        run_concurrently(
            &mutex,
            &[increment_locked, increment_locked],
            increment_locked,
        );
        assert_eq!(mutex.try_lock().unwrap().get(), 3);
    });
}

#[test]
fn mutex_alternates_between_queued_and_unqueued_states() {
    fn increment_twice(mutex: &Mutex<RaceCheckedCounter>) {
        increment_locked(mutex);
        increment_locked(mutex);
    }
    check(|| {
        let mutex = Arc::new(Mutex::default());
        run_concurrently(&mutex, &[increment_twice], increment_twice);
        assert_eq!(mutex.try_lock().unwrap().get(), 4);
    });
}

#[test]
fn cancelled_lock_releases_the_mutex_to_the_next_waiter() {
    check(|| {
        let mutex = Arc::new(Mutex::default());
        run_concurrently(&mutex, &[increment_locked, increment_locked], |mutex| {
            drop(poll_once(&mut Box::pin(mutex.lock())));
        });
        assert_eq!(mutex.try_lock().unwrap().get(), 2);
    });
}

#[test]
fn try_lock_does_not_overtake_a_waiter() {
    check(|| {
        let mutex = Arc::new(Mutex::new(RaceCheckedCounter::default()));
        let guard = mutex.try_lock().unwrap();
        let waiter = start_pending(mutex.lock());
        let try_overtake = |mutex: &Mutex<RaceCheckedCounter>| {
            assert!(mutex.try_lock().ok().is_none_or(|count| count.get() == 1));
        };
        run_concurrently(&mutex, &[try_overtake], |_| {
            drop(guard);
            block_on(waiter).increment();
        });
    });
}

#[test]
fn readers_and_a_writer_exclude_each_other() {
    fn read(lock: &RwLock<RaceCheckedCounter>) {
        assert!(block_on(lock.read()).get() <= 1);
    }
    check(|| {
        let lock = Arc::new(RwLock::default());
        run_concurrently(&lock, &[read, read], |lock| {
            block_on(lock.write()).increment()
        });
        assert_eq!(lock.try_write().unwrap().get(), 1);
    });
}

#[test]
fn no_writer_intervenes_in_a_downgrade() {
    check(|| {
        let lock = Arc::new(RwLock::new(RaceCheckedCounter::default()));
        let writing = lock.try_write().unwrap();
        let thread_bodies: [fn(&RwLock<RaceCheckedCounter>); 2] = [
            |lock| block_on(lock.write()).increment(),
            |lock| assert!(block_on(lock.read()).get() >= 1),
        ];
        run_concurrently(&lock, &thread_bodies, |_| {
            writing.increment();
            assert_eq!(writing.downgrade().get(), 1);
        });
    });
}

#[test]
fn large_request_synchronizes_with_every_release() {
    type Shared = (Semaphore, [RaceCheckedCounter; 2]);
    fn release_permit<const N: usize>((semaphore, data): &Shared) {
        data[N].increment();
        semaphore.add_permits(1);
    }
    check(|| {
        let shared = Arc::new((Semaphore::new(0), Default::default()));
        run_concurrently(
            &shared,
            &[release_permit::<0>, release_permit::<1>],
            |(semaphore, data)| {
                let _both = block_on(semaphore.acquire_many(2)).unwrap();
                assert_eq!(data[0].get() + data[1].get(), 2);
            },
        );
        assert_eq!(shared.0.available_permits(), 2);
    });
}

#[test]
fn cancelled_request_releases_its_assigned_permits() {
    check(|| {
        let semaphore = Arc::new(Semaphore::new(1));
        let large = start_pending(semaphore.acquire_many(3));
        let thread_bodies: [fn(&Semaphore); 2] = [
            |semaphore| semaphore.add_permits(1),
            |semaphore| drop(block_on(semaphore.acquire_many(2)).unwrap()),
        ];
        run_concurrently(&semaphore, &thread_bodies, |_| drop(large));
        assert_eq!(semaphore.available_permits(), 2);
    });
}

#[test]
fn close_that_races_an_acquire_loses_no_permit() {
    check(|| {
        let semaphore = Arc::new(Semaphore::new(1));
        let thread_bodies: [fn(&Semaphore); 2] =
            [Semaphore::close, |semaphore| semaphore.add_permits(1)];
        run_concurrently(&semaphore, &thread_bodies, |semaphore| {
            drop(block_on(semaphore.acquire_many(2)));
        });
        assert!(semaphore.is_closed());
        assert_eq!(semaphore.available_permits(), 2);
    });
}

#[test]
fn forget_permits_does_not_remove_an_assigned_permit() {
    check(|| {
        let semaphore = Arc::new(Semaphore::new(0));
        let waiter = start_pending(semaphore.acquire());
        let release_permit = |semaphore: &Semaphore| semaphore.add_permits(3);
        let forgotten = run_concurrently(&semaphore, &[release_permit], |semaphore| {
            semaphore.forget_permits(1)
        });
        drop(block_on(waiter).unwrap());
        assert_eq!(semaphore.available_permits(), 3 - forgotten);
    });
}

#[test]
fn barrier_has_one_leader_per_round_and_publishes_writes() {
    type Shared = (Barrier, RaceCheckedCounter);
    fn run_two_rounds((barrier, leaders): &Shared) {
        for round in 1..=2 {
            if block_on(barrier.wait()).is_leader() {
                leaders.increment();
            }
            block_on(barrier.wait());
            assert_eq!(leaders.get(), round);
        }
    }
    check(|| {
        let shared = Arc::new((Barrier::new(2), RaceCheckedCounter::default()));
        run_concurrently(&shared, &[run_two_rounds], run_two_rounds);
    });
}

#[test]
fn once_cell_is_initialized_once_even_after_a_failure() {
    type Shared = (OnceCell<u32>, RaceCheckedCounter);
    fn initialize((cell, runs): &Shared) {
        let count_run = async || {
            runs.increment();
            runs.get()
        };
        assert_eq!(*block_on(cell.get_or_init(count_run)), 1);
    }
    check(|| {
        let shared = Arc::new(Shared::default());
        run_concurrently(&shared, &[initialize, initialize], |(cell, _)| {
            let attempted = block_on(cell.get_or_try_init(async || Err(())));
            assert!(matches!(attempted, Err(()) | Ok(1)));
        });
        assert_eq!(shared.1.get(), 1);
    });
}

#[test]
fn cancelled_writer_unblocks_the_reader_behind_it() {
    check(|| {
        let lock = Arc::new(RwLock::new(RaceCheckedCounter::default()));
        let _reading = lock.try_read().unwrap();
        let writer = start_pending(lock.write());
        run_concurrently(&lock, &[|lock| drop(block_on(lock.read()))], |_| {
            drop(writer)
        });
        assert!(lock.try_read().is_ok());
    });
}
