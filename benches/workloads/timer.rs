//! Timers. An operation is a timer registered, reset or fired, or an iteration of a `select!` loop.

use std::future::{pending, poll_fn};
use std::hint::black_box;
use std::pin::{Pin, pin};
use std::task::Poll;
use std::time::Duration;

use bench_harness::Case;
use bench_harness::Category::{Other, Timer};
use bench_harness::work::{join_sum, sum_below, suspend};

use super::fixture::{Fixture, create_case_factory, spawn_each};
use crate::rt::select;
use crate::rt::sync::{mpsc, watch};
use crate::rt::task::spawn;
use crate::rt::time::{Instant, Sleep, interval, sleep, sleep_until, timeout};

/// A timeout that never expires during a run.
const LONG_TIMEOUT: Duration = Duration::from_secs(30);
const MILLISECOND: Duration = Duration::from_millis(1);
const TASKS: u64 = 50;

pub(crate) fn list_cases() -> Vec<Case<Fixture>> {
    let case = create_case_factory(Timer);
    let other = create_case_factory(Other);
    vec![
        case("timer/timeout-cancel", |f| {
            f.measure(50_000, timeout_cancel)
        })
        .mark_core(),
        case("timer/timeout-ready", |f| f.measure(100_000, timeout_ready)),
        case("timer/timeout-expire", |f| {
            f.measure(20_000, timeout_expire)
        }),
        case("timer/sleep-cancel", |f| f.measure(50_000, sleep_cancel)),
        case("timer/reset", |f| f.measure(200_000, reset)),
        case("timer/sleepers-100000", |f| f.measure(100_000, sleepers)),
        case("timer/interval", |f| f.measure(80_000, intervals)),
        other("timer/select-loop", |f| f.measure(50_000, select_loop)),
    ]
}

/// Polls `sleep` once, which registers it with the time driver.
async fn register_sleep(mut sleep: Pin<&mut Sleep>) {
    let first_poll = poll_fn(|cx| Poll::Ready(sleep.as_mut().poll(cx))).await;
    assert!(first_poll.is_pending());
}

/// The inner future suspends, so the timer is registered, and then completes before the deadline.
async fn timeout_cancel(timeouts: u64) {
    let handles = spawn_each(TASKS, |_| async move {
        let mut completed_count = 0;
        for _ in 0..timeouts / TASKS {
            completed_count += u64::from(timeout(LONG_TIMEOUT, suspend()).await.is_ok());
        }
        completed_count
    });
    assert_eq!(join_sum(handles).await, timeouts);
}

/// The inner future is ready at its first poll.
async fn timeout_ready(timeouts: u64) {
    for number in 0..timeouts {
        assert_eq!(
            timeout(LONG_TIMEOUT, async { black_box(number) }).await,
            Ok(number)
        );
    }
}

/// Each timeout is in a task of its own, and the inner future never completes.
async fn timeout_expire(timeouts: u64) {
    let handles = spawn_each(timeouts, |_| async {
        u64::from(timeout(MILLISECOND, pending::<()>()).await.is_err())
    });
    assert_eq!(join_sum(handles).await, timeouts);
}

/// Registers and drops sleeps with different durations.
async fn sleep_cancel(sleeps: u64) {
    let handles = spawn_each(TASKS, |task| async move {
        for _ in 0..sleeps / TASKS {
            register_sleep(pin!(sleep(LONG_TIMEOUT + Duration::from_secs(task)))).await;
        }
        sleeps / TASKS
    });
    assert_eq!(join_sum(handles).await, sleeps);
}

/// Postpones a registered idle timer, as a connection does for each message.
async fn reset(resets: u64) {
    let handles = spawn_each(TASKS, |_| async move {
        let mut idle = pin!(sleep(LONG_TIMEOUT));
        for _ in 0..resets / TASKS {
            idle.as_mut().reset(Instant::now() + LONG_TIMEOUT);
            register_sleep(idle.as_mut()).await;
        }
        resets / TASKS
    });
    assert_eq!(join_sum(handles).await, resets);
}

/// Each task sleeps once, for 1 to 10 ms.
async fn sleepers(tasks: u64) {
    let handles = spawn_each(tasks, |task| async move {
        let deadline = Instant::now() + MILLISECOND * (1 + task as u32 % 10);
        sleep_until(deadline).await;
        u64::from(Instant::now() >= deadline)
    });
    assert_eq!(join_sum(handles).await, tasks);
}

/// Runs enough intervals that the runtime's overhead, not their period, dominates the time.
async fn intervals(ticks: u64) {
    const TICKS_PER_INTERVAL: u32 = 4;
    let handles = spawn_each(ticks / u64::from(TICKS_PER_INTERVAL), |_| async {
        let mut interval = interval(MILLISECOND);
        let first = interval.tick().await;
        for tick in 1..TICKS_PER_INTERVAL {
            assert_eq!(interval.tick().await, first + MILLISECOND * tick);
        }
        u64::from(TICKS_PER_INTERVAL)
    });
    assert_eq!(join_sum(handles).await, ticks);
}

/// An actor's loop over its message channel, a shutdown signal and a deadline.
async fn select_loop(messages: u64) {
    let (sender, mut receiver) = mpsc::channel(64);
    let (_shutdown_sender, mut shutdown) = watch::channel(());
    spawn(async move {
        for number in 0..messages {
            sender.send(number).await.unwrap();
        }
    });
    let mut deadline = pin!(sleep(LONG_TIMEOUT));
    let mut sum = 0;
    loop {
        select! {
            message = receiver.recv() => match message {
                Some(number) => sum += number,
                None => break,
            },
            _ = shutdown.changed() => panic!("the shutdown signal fired unexpectedly"),
            () = &mut deadline => panic!("the deadline passed"),
        }
    }
    assert_eq!(sum, sum_below(messages));
}
