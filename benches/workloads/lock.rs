//! Locks and semaphores. An operation is one acquisition and its release.
//!
//! A case without a suffix has one task. In a `shared` case, several tasks hold the lock without
//! suspending, so they contend only across threads. In a `contended` case they suspend while
//! holding it, so its wait queue is never empty.

use std::sync::Arc;

use bench_harness::Case;
use bench_harness::Category::{Lock, Other};
use bench_harness::work::{join_sum, suspend};

use super::fixture::{Fixture, create_case_factory, spawn_each};
use crate::rt::sync::{Barrier, Mutex, OnceCell, RwLock, Semaphore};

/// The number of tasks that use the lock, and whether they suspend while holding it.
#[derive(Clone, Copy)]
struct Contention {
    tasks: u64,
    suspends_while_locked: bool,
}

const UNCONTENDED: Contention = Contention {
    tasks: 1,
    suspends_while_locked: false,
};
const SHARED: Contention = Contention {
    tasks: 8,
    suspends_while_locked: false,
};
const CONTENDED: Contention = Contention {
    tasks: 40,
    suspends_while_locked: true,
};

impl Contention {
    async fn run_critical_section(self) {
        if self.suspends_while_locked {
            suspend().await;
        }
    }
}

pub(crate) fn list_cases() -> Vec<Case<Fixture>> {
    let case = create_case_factory(Lock);
    let other = create_case_factory(Other);
    vec![
        case("lock/mutex", |f| {
            f.measure(300_000, |n| mutex(n, UNCONTENDED))
        }),
        case("lock/mutex-shared", |f| {
            f.measure(100_000, |n| mutex(n, SHARED))
        }),
        case("lock/mutex-contended", |f| {
            f.measure(40_000, |n| mutex(n, CONTENDED))
        }),
        case("lock/rwlock-read", |f| {
            f.measure(300_000, |n| rwlock(n, UNCONTENDED, n))
        }),
        case("lock/rwlock-write", |f| {
            f.measure(300_000, |n| rwlock(n, UNCONTENDED, 1))
        }),
        case("lock/rwlock-shared", |f| {
            f.measure(100_000, |n| rwlock(n, SHARED, 10))
        }),
        case("lock/rwlock-contended", |f| {
            f.measure(40_000, |n| rwlock(n, CONTENDED, 10))
        }),
        case("lock/semaphore", |f| {
            f.measure(300_000, |n| semaphore(n, UNCONTENDED))
        }),
        case("lock/semaphore-shared", |f| {
            f.measure(100_000, |n| semaphore(n, SHARED))
        }),
        case("lock/semaphore-contended", |f| {
            f.measure(40_000, |n| semaphore(n, CONTENDED))
        }),
        other("lock/barrier", |f| f.measure(40_000, barrier)),
        other("lock/once-cell", |f| f.measure(150_000, once_cell)),
    ]
}

async fn mutex(operations: u64, contention: Contention) {
    let counter = Arc::new(Mutex::new(0));
    let handles = spawn_each(contention.tasks, |_| {
        let counter = counter.clone();
        async move {
            for _ in 0..operations / contention.tasks {
                let mut count = counter.lock().await;
                contention.run_critical_section().await;
                *count += 1;
            }
            1
        }
    });
    assert_eq!(join_sum(handles).await, contention.tasks);
    assert_eq!(*counter.lock().await, operations);
}

/// One operation in `write_every` is a write.
async fn rwlock(operations: u64, contention: Contention, write_every: u64) {
    let counter = Arc::new(RwLock::new(0));
    let handles = spawn_each(contention.tasks, |_| {
        let counter = counter.clone();
        async move {
            let mut writes = 0;
            for _ in 0..operations / contention.tasks / write_every {
                for _ in 1..write_every {
                    let count = counter.read().await;
                    contention.run_critical_section().await;
                    assert!(*count >= writes);
                }
                let mut count = counter.write().await;
                contention.run_critical_section().await;
                *count += 1;
                writes += 1;
            }
            writes
        }
    });
    assert_eq!(join_sum(handles).await, operations / write_every);
    assert_eq!(*counter.read().await, operations / write_every);
}

async fn semaphore(operations: u64, contention: Contention) {
    const PERMITS: usize = 4;
    let semaphore = Arc::new(Semaphore::new(PERMITS));
    let handles = spawn_each(contention.tasks, |_| {
        let semaphore = semaphore.clone();
        async move {
            let mut acquired_count = 0;
            for _ in 0..operations / contention.tasks {
                let permit = semaphore.acquire().await.unwrap();
                contention.run_critical_section().await;
                acquired_count += permit.num_permits() as u64;
            }
            acquired_count
        }
    });
    assert_eq!(join_sum(handles).await, operations);
    assert_eq!(semaphore.available_permits(), PERMITS);
}

async fn barrier(waits: u64) {
    const TASKS: u64 = 16;
    let barrier = Arc::new(Barrier::new(TASKS as usize));
    let handles = spawn_each(TASKS, |_| {
        let barrier = barrier.clone();
        async move {
            let mut leader_count = 0;
            for _ in 0..waits / TASKS {
                leader_count += u64::from(barrier.wait().await.is_leader());
            }
            leader_count
        }
    });
    assert_eq!(join_sum(handles).await, waits / TASKS);
}

/// An operation initializes a new cell, and reads it again.
async fn once_cell(cells: u64) {
    for number in 0..cells {
        let cell = OnceCell::new();
        assert_eq!(*cell.get_or_init(|| async { number }).await, number);
        assert_eq!(*cell.get_or_init(|| async { 0 }).await, number);
    }
}
