//! `Semaphore`.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::harness::{Area, Operation, Pool, Step, observe, record};

const COUNTS: &[u32] = &[1, 2, 3, 0, 1];

pub(crate) struct Permits {
    semaphore: Arc<Semaphore>,
    permits: Pool<OwnedSemaphorePermit>,
}

impl Area for Permits {
    const OPERATIONS: &[Operation<Self>] = &[
        ("acquire_many_owned", 12, |this, step| {
            let (semaphore, permits) = (Arc::clone(&this.semaphore), this.permits.clone());
            let acquire = semaphore.acquire_many_owned(step.choose("count", COUNTS));
            step.start(async move { acquire.await.map(|permit| permits.insert(permit)) })
        }),
        ("acquire", 3, |this, step| {
            let semaphore = Arc::clone(&this.semaphore);
            step.start(async move { semaphore.acquire().await.map(drop) })
        }),
        ("try_acquire_many_owned", 4, |this, step| {
            let count = step.choose("count", COUNTS);
            let result = Arc::clone(&this.semaphore).try_acquire_many_owned(count);
            record(result.map(|permit| this.permits.insert(permit)))
        }),
        ("release", 10, |this, step| {
            this.permits.take(step).map(drop)
        }),
        ("forget", 1, |this, step| {
            this.permits.take(step).map(OwnedSemaphorePermit::forget)
        }),
        ("split", 2, |this, step| {
            let count = step.choose("count", COUNTS) as usize;
            let permit = this.permits.check_out(step)?.split(count);
            record(permit.as_ref().map(OwnedSemaphorePermit::num_permits));
            this.permits.insert(permit?)
        }),
        ("merge", 1, |this, step| {
            let permit = this.permits.take(step)?;
            let mut target = this.permits.check_out(step)?;
            target.merge(permit);
            record(target.num_permits())
        }),
        ("add_permits", 4, |this, step| {
            this.semaphore
                .add_permits(step.choose("count", COUNTS) as usize);
            Some(())
        }),
        ("forget_permits", 2, |this, step| {
            record(
                this.semaphore
                    .forget_permits(step.choose("count", COUNTS) as usize),
            )
        }),
        ("close", 1, |this, _| {
            this.semaphore.close();
            Some(())
        }),
    ];

    fn new(step: &mut Step<'_>) -> Self {
        Self {
            semaphore: Arc::new(Semaphore::new(step.choose("permits", &[0, 1, 2, 5]))),
            permits: Pool::new("permit", []),
        }
    }

    fn observe(&mut self) {
        let semaphore = &self.semaphore;
        observe!(semaphore.available_permits(), semaphore.is_closed());
    }
}
