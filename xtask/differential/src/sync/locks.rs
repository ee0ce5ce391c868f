//! `Mutex`, `RwLock` and `Barrier`.

use std::any::Any;
use std::sync::Arc;

use tokio::sync::{Barrier, Mutex, OwnedMutexGuard, OwnedRwLockWriteGuard, RwLock};

use crate::harness::{Area, Operation, Pool, Step, observe, record};

pub(crate) struct Locks {
    mutex: Arc<Mutex<u32>>,
    rwlock: Arc<RwLock<u32>>,
    barrier: Arc<Barrier>,
    guards: Pool<Box<dyn Any>>,
}

impl Locks {
    /// Starts a future that awaits `lock` and keeps the guard until a `release` step.
    fn start_locking(
        &self,
        step: &mut Step<'_>,
        lock: impl Future<Output: Any> + 'static,
    ) -> Option<()> {
        let guards = self.guards.clone();
        step.start(async move { guards.insert(Box::new(lock.await)) })
    }
}

impl Area for Locks {
    const OPERATIONS: &[Operation<Self>] = &[
        ("lock", 5, |this, step| {
            this.start_locking(step, Arc::clone(&this.mutex).lock_owned())
        }),
        ("lock_and_map", 1, |this, step| {
            let lock = Arc::clone(&this.mutex).lock_owned();
            this.start_locking(step, async {
                OwnedMutexGuard::map(lock.await, |value| value)
            })
        }),
        ("increment", 2, |this, step| {
            let mutex = Arc::clone(&this.mutex);
            step.start(async move { *mutex.lock().await += 1 })
        }),
        ("try_lock", 2, |this, _| {
            let result = Arc::clone(&this.mutex).try_lock_owned();
            record(result.map(|guard| this.guards.insert(Box::new(guard))))
        }),
        ("read", 7, |this, step| {
            this.start_locking(step, Arc::clone(&this.rwlock).read_owned())
        }),
        ("write", 5, |this, step| {
            this.start_locking(step, Arc::clone(&this.rwlock).write_owned())
        }),
        ("try_read", 2, |this, _| record(this.rwlock.try_read())),
        ("try_write", 2, |this, _| record(this.rwlock.try_write())),
        ("downgrade", 4, |this, step| {
            let guard = this.guards.take(step)?;
            match guard.downcast::<OwnedRwLockWriteGuard<u32>>() {
                Ok(guard) => this.guards.insert(Box::new(guard.downgrade())),
                Err(guard) => this.guards.insert(guard),
            }
        }),
        ("release", 12, |this, step| this.guards.take(step).map(drop)),
        ("wait_at_barrier", 4, |this, step| {
            let barrier = Arc::clone(&this.barrier);
            step.start(async move { barrier.wait().await })
        }),
    ];

    fn new(step: &mut Step<'_>) -> Self {
        let max_readers = step.choose("max_readers", &[100, 1, 2]);
        Self {
            mutex: Arc::default(),
            rwlock: Arc::new(RwLock::with_max_readers(0, max_readers)),
            barrier: Arc::new(Barrier::new(step.choose("barrier_size", &[2, 0, 1, 3]))),
            guards: Pool::new("guard", []),
        }
    }

    fn observe(&mut self) {
        observe!(&self.mutex, &self.rwlock);
    }
}
