//! The semaphore against a reference model of a FIFO queue, under random cancellation.

use std::task::Poll;

use proptest::prelude::*;
use tachio::sync::{Semaphore, TryAcquireError};

use tachio_test_support::{MockTask, MockWaker, seeded_config};

/// An index of a request or a permit is taken modulo their count.
#[derive(Clone, Debug)]
enum Step {
    Request(u32),
    TryAcquire(u32),
    Poll(usize),
    Cancel(usize),
    Release(usize),
    Add(usize),
    Forget(usize),
    Close,
}

fn step_strategy() -> impl Strategy<Value = Step> {
    prop_oneof![
        30 => (0..5_u32).prop_map(Step::Request),
        8 => (0..3_u32).prop_map(Step::TryAcquire),
        30 => (0..6_usize).prop_map(Step::Poll),
        10 => (0..6_usize).prop_map(Step::Cancel),
        25 => (0..6_usize).prop_map(Step::Release),
        6 => (0..4_usize).prop_map(Step::Add),
        4 => (0..4_usize).prop_map(Step::Forget),
        1 => Just(Step::Close),
    ]
}

struct Request {
    requested: usize,
    assigned: usize,
}

#[derive(Default)]
struct Model {
    available: usize,
    closed: bool,
    /// Oldest first. A request stays until its future is finished or dropped.
    requests: Vec<Request>,
}

impl Model {
    fn release(&mut self, count: usize) {
        self.available += count;
        for request in self.requests.iter_mut().filter(|_| !self.closed) {
            let assigned = self.available.min(request.requested - request.assigned);
            request.assigned += assigned;
            self.available -= assigned;
        }
    }

    fn is_ready(&self, index: usize) -> bool {
        self.closed || self.requests[index].assigned == self.requests[index].requested
    }

    fn cancel(&mut self, index: usize) {
        let request = self.requests.remove(index);
        self.release(request.assigned);
    }

    fn try_acquire(&mut self, count: usize) -> Result<usize, TryAcquireError> {
        if self.closed {
            return Err(TryAcquireError::Closed);
        }
        self.available = (self.available.checked_sub(count)).ok_or(TryAcquireError::NoPermits)?;
        Ok(count)
    }
}

fn check_against_model(permits: usize, steps: Vec<Step>) {
    let semaphore = Semaphore::new(permits);
    let mut model = Model::default();
    model.release(permits);
    let (mut futures, mut held) = (Vec::new(), Vec::new());

    for step in steps {
        let mut to_poll = None;
        match step {
            Step::Request(count) => {
                to_poll = Some(futures.len());
                futures.push(MockTask::new(semaphore.acquire_many(count)));
                let (requested, assigned) = (count as usize, 0);
                model.requests.push(Request {
                    requested,
                    assigned,
                });
                model.release(0);
            }
            Step::TryAcquire(count) => {
                let result = semaphore.try_acquire_many(count);
                let result = result.map(|permit| held.push_mut(permit).num_permits());
                assert_eq!(result, model.try_acquire(count as usize));
            }
            Step::Poll(index) => to_poll = index.checked_rem(futures.len()),
            Step::Cancel(index) if !futures.is_empty() => {
                model.cancel(index % futures.len());
                futures.remove(index % futures.len());
            }
            Step::Release(index) if !held.is_empty() => {
                model.release(held.remove(index % held.len()).num_permits());
            }
            Step::Cancel(_) | Step::Release(_) => {}
            Step::Add(count) => {
                semaphore.add_permits(count);
                model.release(count);
            }
            Step::Forget(count) => {
                assert_eq!(semaphore.forget_permits(count), count.min(model.available));
                model.available = model.available.saturating_sub(count);
            }
            Step::Close => {
                semaphore.close();
                model.closed = true;
            }
        }

        if let Some(index) = to_poll {
            futures[index].waker = MockWaker::default();
            let poll_result = futures[index].poll();
            assert_eq!(poll_result.is_ready(), model.is_ready(index));
            if let Poll::Ready(result) = poll_result {
                futures.remove(index);
                assert_eq!(result.is_err(), model.closed);
                let acquired = result.map_or(0, |permit| held.push_mut(permit).num_permits());
                model.requests[index].assigned -= acquired;
                model.cancel(index);
            }
        }
        assert_eq!(semaphore.available_permits(), model.available);
        for (index, future) in futures.iter().enumerate() {
            assert_eq!(future.is_woken(), model.is_ready(index));
        }
    }
}

proptest! {
    #![proptest_config(seeded_config(1000))]

    #[test]
    fn permits_are_assigned_to_the_oldest_request(
        permits in 0..6_usize,
        steps in prop::collection::vec(step_strategy(), 0..80),
    ) {
        check_against_model(permits, steps);
    }
}
