//! The driver's deadlines and its order of delivery, observed from the `Park` beneath it.
#![cfg(not(tachio_loom))]

use std::pin::Pin;
use std::task::{Context, Waker};
use std::time::{Duration, Instant};

use tachio_park::Park;
use tachio_test_support::{Log, assert_panics, waker_fn};
use tachio_time::{Config, Driver, Sleep};

const TICK: Duration = Duration::from_nanos(62_500);
const MILLISECOND: Duration = Duration::from_millis(1);
const HOUR: Duration = Duration::from_hours(1);

/// Records each deadline and returns, as a `park` that a signal interrupts does.
struct MockPark {
    deadlines: Log<Option<Instant>>,
    /// The number of polls that still deliver a batch of events.
    batch_count: usize,
    wakes: Log<&'static str>,
}

impl Park for MockPark {
    fn unparker(&self) -> Waker {
        Waker::noop().clone()
    }

    fn poll(&mut self, _now: Instant) -> bool {
        let has_events = self.batch_count > 0;
        if has_events {
            self.batch_count -= 1;
            self.wakes.push("events");
        }
        has_events
    }

    fn park(&mut self, deadline: Option<Instant>) {
        self.deadlines.push(deadline);
    }

    fn shutdown(&mut self) {}
}

struct Fixture {
    driver: Driver<MockPark>,
    deadlines: Log<Option<Instant>>,
    wakes: Log<&'static str>,
    waker: Waker,
}

impl Fixture {
    fn new() -> Self {
        Self::with_event_batches(0)
    }

    fn with_event_batches(batch_count: usize) -> Self {
        let (deadlines, wakes) = (Log::new(), Log::new());
        let park = MockPark {
            deadlines: deadlines.clone(),
            batch_count,
            wakes: wakes.clone(),
        };
        Self {
            driver: Driver::new(park, Config::default()),
            deadlines,
            waker: waker_fn(wakes.hook(|| "timer")),
            wakes,
        }
    }

    fn start_sleep(&self, duration: Duration) -> Pin<Box<Sleep>> {
        let _entered = tachio_time::enter(Some(self.driver.handle().clone()));
        let mut sleep = Box::pin(tachio_time::sleep(duration));
        let poll = sleep.as_mut().poll(&mut Context::from_waker(&self.waker));
        assert!(poll.is_pending());
        sleep
    }

    /// Parks the driver, and returns the deadline that it passed to `MockPark`.
    fn park(&mut self, deadline: Option<Instant>) -> Option<Instant> {
        self.driver.park(deadline);
        self.deadlines.take()[0]
    }

    /// Polls the driver at each deadline until it has none, and returns the number of deadlines.
    fn count_wake_ups(&mut self) -> usize {
        let mut wake_up_count = 0;
        while let Some(deadline) = self.park(None) {
            self.driver.poll(deadline);
            wake_up_count += 1;
        }
        wake_up_count
    }
}

#[test]
fn a_short_timer_is_late_by_under_a_tick_and_a_long_one_by_under_a_millisecond() {
    for duration in (0..400).map(|number| Duration::from_micros(number * number)) {
        let mut fixture = Fixture::new();
        let sleep = fixture.start_sleep(duration);
        let wake_time = fixture.park(None).unwrap();
        let lateness = wake_time.checked_duration_since(sleep.deadline().into_std());
        let max_lateness = if duration < MILLISECOND {
            TICK
        } else {
            MILLISECOND
        };
        assert!(lateness.unwrap() < max_lateness);
    }
}

#[test]
fn a_timer_fires_at_the_wake_time_and_not_before() {
    let mut fixture = Fixture::new();
    let _sleep = fixture.start_sleep(HOUR);
    let wake_time = fixture.park(None).unwrap();
    assert!(!fixture.driver.poll(wake_time - Duration::from_nanos(1)));
    assert!(fixture.driver.poll(wake_time));
    assert_eq!(fixture.wakes.len(), 1);
    assert_eq!(fixture.park(None), None);
}

#[test]
fn the_caller_s_deadline_applies_if_it_is_earlier() {
    let mut fixture = Fixture::new();
    let _sleep = fixture.start_sleep(HOUR * 2);
    let [earlier, later] = [1, 3].map(|hours| Some(Instant::now() + HOUR * hours));
    assert_eq!(fixture.park(earlier), earlier);
    assert!((earlier..later).contains(&fixture.park(later)));
}

#[test]
fn long_timers_cost_one_wake_up_a_millisecond() {
    let mut fixture = Fixture::new();
    let durations = (0..50_000).map(|number| HOUR + Duration::from_micros(number * 7));
    let sleeps: Vec<_> = durations
        .map(|duration| fixture.start_sleep(duration))
        .collect();
    let span = sleeps[49_999].deadline() - sleeps[0].deadline();
    assert!(fixture.count_wake_ups() <= span.as_millis() as usize + 2);
    assert_eq!(fixture.wakes.len(), 50_000);
}

#[test]
fn intervals_of_a_millisecond_share_their_wake_ups() {
    let mut fixture = Fixture::new();
    let _entered = tachio_time::enter(Some(fixture.driver.handle().clone()));
    let start = tachio_time::Instant::now() + HOUR;
    let create = |index| tachio_time::interval_at(start + TICK * index, MILLISECOND);
    let mut intervals: Vec<_> = (0..16).map(create).collect();
    let mut cx = Context::from_waker(Waker::noop());
    let mut tick_count = 0;
    for _ in 0..20 {
        for interval in &mut intervals {
            while interval.poll_tick(&mut cx).is_ready() {
                tick_count += 1;
            }
        }
        let wake_time = fixture.park(None).unwrap();
        fixture.driver.poll(wake_time);
    }
    assert!(tick_count >= 18 * intervals.len(), "{tick_count}");
}

#[test]
fn cancelled_timers_cost_one_wake_up_in_total() {
    let mut fixture = Fixture::new();
    for minutes in 60..1_000 {
        drop(fixture.start_sleep(Duration::from_mins(minutes)));
    }
    assert!(fixture.count_wake_ups() <= 1);
    assert_eq!(fixture.wakes.len(), 0);
}

#[test]
fn every_ready_batch_of_events_is_delivered_before_a_timer_fires() {
    for use_park in [false, true] {
        let mut fixture = Fixture::with_event_batches(3);
        let _sleep = fixture.start_sleep(Duration::ZERO);
        std::thread::sleep(MILLISECOND);
        if use_park {
            fixture.park(None);
        } else {
            fixture.driver.poll(Instant::now());
        }
        assert_eq!(
            fixture.wakes.take(),
            ["events", "events", "events", "timer"]
        );
    }
}

#[test]
fn continuous_events_do_not_starve_timers() {
    let mut fixture = Fixture::with_event_batches(usize::MAX);
    let _sleep = fixture.start_sleep(HOUR);
    fixture.driver.poll(Instant::now() + HOUR * 2);
    assert_eq!(fixture.wakes.take().last(), Some(&"timer"));
}

#[test]
fn a_panicking_waker_does_not_stop_the_others() {
    let mut fixture = Fixture::new();
    let log_wake = fixture.wakes.hook(|| "timer");
    fixture.waker = waker_fn(move || {
        log_wake();
        panic!("the waker panicked");
    });
    let _sleeps: Vec<_> = (0..100).map(|_| fixture.start_sleep(HOUR)).collect();
    assert_panics("the waker panicked", || {
        fixture.driver.poll(Instant::now() + HOUR * 2)
    });
    assert_eq!(fixture.wakes.len(), 100);
    assert_eq!(fixture.park(None), None);
}

/// Calls `while_parked` inside each `park`, as another thread could at that time.
struct CallbackPark {
    unparker: Waker,
    while_parked: Box<dyn FnMut() + Send>,
}

impl Park for CallbackPark {
    fn unparker(&self) -> Waker {
        self.unparker.clone()
    }

    fn poll(&mut self, _now: Instant) -> bool {
        false
    }

    fn park(&mut self, _deadline: Option<Instant>) {
        (self.while_parked)();
    }

    fn shutdown(&mut self) {}
}

#[test]
fn the_unparker_may_enter_a_runtime() {
    let events = Log::new();
    let park = CallbackPark {
        unparker: waker_fn(events.hook(|| {
            drop(tachio_time::enter(None));
            "entered"
        })),
        while_parked: Box::new(|| {
            let sleep = std::pin::pin!(tachio_time::sleep(HOUR));
            assert!(
                sleep
                    .poll(&mut Context::from_waker(Waker::noop()))
                    .is_pending()
            );
        }),
    };
    let mut driver = Driver::new(park, Config::default());
    let _entered = tachio_time::enter(Some(driver.handle().clone()));
    driver.park(None);
    assert_eq!(events.take(), ["entered"]);
}
