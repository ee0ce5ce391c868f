//! Timers on the paused clock.

use std::future::pending;
use std::pin::Pin;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio::time::{self, Instant, Interval, MissedTickBehavior, Sleep};

use crate::harness::{Area, Operation, Pool, Step, observe, record};

/// Durations around the tick and around the boundaries between the levels of a timer wheel.
const MICROSECONDS: &[u64] = &[
    1_000,
    0,
    2_000,
    5_000,
    10_000,
    1,
    500,
    1_500,
    63_000,
    64_000,
    4_097_000,
    86_400_000_000,
];

pub(crate) struct Timers {
    start: Instant,
    sleeps: Pool<Pin<Box<Sleep>>>,
    intervals: Pool<Interval>,
}

fn choose_duration(step: &mut Step<'_>) -> Duration {
    let durations = MICROSECONDS.iter().copied().map(Duration::from_micros);
    step.choose("duration", &Vec::from_iter(durations))
}

fn choose_deadline(step: &mut Step<'_>) -> Instant {
    let duration = choose_duration(step);
    match step.choose("past", &[false, false, false, true]) {
        true => Instant::now() - duration.min(Duration::from_secs(5)),
        false => Instant::now() + duration,
    }
}

impl Area for Timers {
    const OPERATIONS: &[Operation<Self>] = &[
        ("advance", 8, |_, step| {
            let duration = choose_duration(step);
            step.complete(time::advance(duration))
        }),
        ("auto_advance", 4, |_, step| {
            let duration = choose_duration(step);
            step.complete(time::sleep(duration))
        }),
        ("sleep", 3, |_, step| {
            let sleep = time::sleep_until(choose_deadline(step));
            step.start(sleep)
        }),
        ("sleep_forever", 1, |_, step| {
            step.start(time::sleep(Duration::MAX))
        }),
        ("timeout", 3, |_, step| {
            let deadline = choose_deadline(step);
            let sleep = time::sleep(choose_duration(step));
            step.start(time::timeout_at(deadline, sleep))
        }),
        ("timeout_pending", 1, |_, step| {
            let timeout = time::timeout(choose_duration(step), pending::<()>());
            step.start(timeout)
        }),
        ("create_sleep", 4, |this, step| {
            this.sleeps
                .insert(Box::pin(time::sleep_until(choose_deadline(step))))
        }),
        // The future borrows the `Sleep` only while it is polled, so `reset` can come between.
        ("await_sleep", 5, |this, step| {
            let sleeps = this.sleeps.clone();
            sleeps.check_out_first()?;
            step.start(std::future::poll_fn(move |context| {
                let mut sleep = sleeps.check_out_first().expect("no `Sleep` is left");
                sleep.as_mut().poll(context)
            }))
        }),
        ("reset_sleep", 5, |this, step| {
            let mut sleep = this.sleeps.check_out_first()?;
            sleep.as_mut().reset(choose_deadline(step));
            step.choose_settling();
            Some(())
        }),
        ("drop_sleep", 1, |this, step| {
            this.sleeps.take(step).map(drop)
        }),
        ("create_interval", 3, |this, step| {
            let period = choose_duration(step);
            let mut interval = match step.choose_flag("interval_at") {
                true => time::interval_at(choose_deadline(step), period),
                false => time::interval(period),
            };
            use MissedTickBehavior::{Burst, Delay, Skip};
            interval.set_missed_tick_behavior(step.choose("missed", &[Burst, Delay, Skip]));
            this.intervals.insert(interval)
        }),
        ("tick", 8, |this, step| {
            let (mut interval, start) = (this.intervals.check_out(step)?, this.start);
            step.start(async move { interval.tick().await - start })
        }),
        ("reset_interval", 2, |this, step| {
            let mut interval = this.intervals.check_out(step)?;
            match step.choose("to", &["period", "now", "duration", "deadline"]) {
                "period" => interval.reset(),
                "now" => interval.reset_immediately(),
                "duration" => interval.reset_after(choose_duration(step)),
                _ => interval.reset_at(choose_deadline(step)),
            }
            record(interval.period())
        }),
    ];

    fn build_runtime() -> Option<Runtime> {
        let mut builder = Builder::new_current_thread();
        Some(builder.enable_time().start_paused(true).build().unwrap())
    }

    fn new(_: &mut Step<'_>) -> Self {
        Self {
            start: Instant::now(),
            sleeps: Pool::new("sleep", []),
            intervals: Pool::new("interval", []),
        }
    }

    fn observe(&mut self) {
        let start = self.start;
        observe!(start.elapsed());
        if let Some(sleep) = self.sleeps.check_out_first() {
            observe!(sleep.is_elapsed(), sleep.deadline() - start);
        }
    }
}
