//! Registering timers while a thread parks in the driver. A lost unpark shows as a deadlock.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::Waker;
use std::time::Instant;

use tachio_context::BlockingPolicy;
use tachio_loom::test_util::check;
use tachio_loom::thread;
use tachio_park::{Park, ThreadPark};
use tachio_time::{Config, Driver, Handle};

use crate::{MockTimer, hours_from_now};

/// Parks until it is unparked, unless the deadline is within two hours.
struct MockPark {
    thread: ThreadPark,
    saw_near_deadline: Arc<AtomicBool>,
}

impl Park for MockPark {
    fn unparker(&self) -> Waker {
        self.thread.unparker()
    }

    fn poll(&mut self, _now: Instant) -> bool {
        false
    }

    fn park(&mut self, deadline: Option<Instant>) {
        if deadline.is_some_and(|deadline| deadline < hours_from_now(2).into_std()) {
            self.saw_near_deadline.store(true, Relaxed);
        } else {
            self.thread.park(None);
        }
    }

    fn shutdown(&mut self) {}
}

/// Parks until the driver has a deadline within two hours. Meanwhile another thread, which is worker
/// 1, applies `change` to the result of `prepare`.
fn race_with_parking<T: 'static>(
    deadline_hours: Option<u64>,
    prepare: fn(&Handle) -> T,
    change: fn(&Handle, &mut T) -> Option<MockTimer>,
) {
    check(move || {
        let saw_near_deadline = Arc::<AtomicBool>::default();
        let park = MockPark {
            thread: ThreadPark::default(),
            saw_near_deadline: Arc::clone(&saw_near_deadline),
        };
        let config = Config {
            wheels: 2,
            ..Config::default()
        };
        let mut driver = Driver::new(park, config);
        let handle = driver.handle().clone();
        let mut prepared = prepare(&handle);

        let worker = thread::spawn(move || {
            let _worker = tachio_context::set_thread_context(BlockingPolicy::AfterHandoff, Some(1));
            (change(&handle, &mut prepared), prepared)
        });
        while !saw_near_deadline.load(Relaxed) {
            driver.park(deadline_hours.map(|hours| hours_from_now(hours).into_std()));
        }
        worker.join().unwrap();
    });
}

fn register_near_timer<T>(handle: &Handle, _: &mut T) -> Option<MockTimer> {
    Some(MockTimer::registered(handle, 1))
}

#[test]
fn the_first_timer_unparks_the_driver() {
    race_with_parking(None, |_| (), register_near_timer);
}

#[test]
fn a_timer_before_the_park_deadline_unparks_the_driver() {
    race_with_parking(Some(3), |_| (), register_near_timer);
}

#[test]
fn a_timer_before_those_of_another_wheel_unparks_the_driver() {
    race_with_parking(
        None,
        |handle| MockTimer::registered(handle, 3),
        register_near_timer,
    );
}

#[test]
fn a_timer_reset_to_an_earlier_deadline_unparks_the_driver() {
    race_with_parking(
        None,
        |handle| MockTimer::registered(handle, 3),
        |_, timer| {
            timer.sleep.as_mut().reset(hours_from_now(1));
            None
        },
    );
}
