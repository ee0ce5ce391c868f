//! The scheduler on its own: tasks count primes on every core.
//!
//! Run it with `cargo run -p tachio-multi-thread --example count_primes`.

use std::error::Error;

use tachio_multi_thread::{Config, Scheduler};

const TASKS: u32 = 20;
const SPAN: u32 = 5_000;

fn is_prime(number: u32) -> bool {
    number > 1 && (2..=number.isqrt()).all(|divisor| !number.is_multiple_of(divisor))
}

async fn count_primes(part: u32) -> usize {
    let numbers = part * SPAN..(part + 1) * SPAN;
    numbers.filter(|&number| is_prime(number)).count()
}

fn main() -> Result<(), Box<dyn Error>> {
    let scheduler = Scheduler::start(Config::default())?;
    let handle = scheduler.handle();

    // Each task starts on a worker at once. `block_on` only waits.
    let tasks = Vec::from_iter((0..TASKS).map(|part| handle.spawn(count_primes(part))));
    handle.block_on(async {
        let mut primes = 0;
        for task in tasks {
            primes += task.await?;
        }
        println!("there are {primes} primes below {}", TASKS * SPAN);
        Ok(())
    })
}
