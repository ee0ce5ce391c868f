//! Scenarios in which timers fire, are reset and are cancelled.

use std::time::Duration;

use anyhow::Result;
use tachio::time::{self, Instant};

use super::actor::{Actor, join_all};

/// Many tasks that sleep, among long timers that never fire.
pub(super) async fn sleeps(mut actor: Actor) -> Result<()> {
    let run_sleeps = |mut actor: Actor| async move {
        for _ in 0..actor.random_in(1..4) {
            let deadline = Instant::now() + actor.random_micros(1500);
            time::timeout(Duration::from_hours(1), time::sleep_until(deadline)).await?;
            assert!(Instant::now() >= deadline, "a timer fired early");
        }
        Ok(())
    };
    let max_count = 1 << actor.random_in(..8);
    let count = actor.random_in(1..=max_count);
    join_all((0..count).map(|_| actor.spawn(run_sleeps)).collect()).await
}

/// One timer that passes from task to task, and is reset just as it fires.
pub(super) async fn resets(mut actor: Actor) -> Result<()> {
    let mut sleep = Box::pin(time::sleep(Duration::MAX));
    for _ in 0..actor.random_in(1..30) {
        let owner = actor.spawn(|mut actor| async move {
            let deadline = Instant::now() + actor.random_micros(200);
            sleep.as_mut().reset(deadline);
            if time::timeout(actor.random_micros(200), &mut sleep)
                .await
                .is_ok()
            {
                assert!(
                    Instant::now() >= deadline,
                    "a timer that was reset fired early"
                );
            }
            (sleep, actor)
        });
        (sleep, actor) = owner.await?;
    }
    sleep.await;
    Ok(())
}
