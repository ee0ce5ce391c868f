//! The scheduler on its own: three tasks take turns on the main thread.
//!
//! Run it with `cargo run -p tachio-current-thread --example take_turns`.

use tachio_current_thread::{JoinError, Scheduler, yield_now};

async fn count(name: &str) {
    for step in 1..=2 {
        println!("{name}: step {step}");
        yield_now().await;
    }
}

fn main() -> Result<(), JoinError> {
    let scheduler = Scheduler::default();

    // Tasks run only while a thread is in `block_on`.
    scheduler.block_on(async {
        let tasks = ["red", "green", "blue"].map(|name| scheduler.handle().spawn(count(name)));
        for task in tasks {
            task.await?;
        }
        Ok(())
    })
}
