//! Failure detection and reporting.
//!
//! A panic on any thread fails the run, and so does a round that exceeds `ROUND_TIMEOUT`. Scenarios therefore
//! assert what must hold even during shutdown, and return an error for what shutdown may break.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};
use std::{panic, process, thread};

use anyhow::Result;

use super::drop_tracker;
use super::round::Round;
use crate::process::ResourceUsage;

/// A round takes milliseconds, so one that takes this long has hung.
const ROUND_TIMEOUT: Duration = Duration::from_secs(30);

/// The current round's description, and how to run it again.
static ROUND_DESCRIPTION: Mutex<String> = Mutex::new(String::new());
static SHUTTING_DOWN: AtomicBool = AtomicBool::new(false);

/// Detects failed rounds, with a timeout thread and a panic hook.
pub(super) struct Watchdog {
    round_sender: mpsc::Sender<()>,
}

impl Watchdog {
    pub(super) fn start() -> Self {
        let default_hook = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            // A timer that is polled after its runtime has shut down panics, as documented.
            let message = panic.payload_as_str().unwrap_or_default();
            if !(is_shutting_down() && message.contains("it is being shutdown")) {
                default_hook(panic);
                report_failure_and_exit();
            }
        }));
        let (round_sender, round_receiver) = mpsc::channel();
        thread::spawn(move || {
            while round_receiver.recv_timeout(ROUND_TIMEOUT) != Err(mpsc::RecvTimeoutError::Timeout)
            {
            }
            panic!("the round did not finish within {ROUND_TIMEOUT:?}");
        });
        Self { round_sender }
    }

    pub(super) fn begin_round(&self, seed: u64, round: &Round) {
        let command = format!("cargo xtask stress --seed {seed} --repeat");
        *ROUND_DESCRIPTION.lock().unwrap() = format!("{round:?}\nTo run it again: {command}");
        SHUTTING_DOWN.store(false, SeqCst);
        self.round_sender.send(()).unwrap();
    }

    /// Waits until the resource usage returns to `before`. A background shutdown takes some time.
    pub(super) fn wait_for_resource_release(&self, before: &ResourceUsage) -> Result<()> {
        let start = Instant::now();
        loop {
            let usage = ResourceUsage::measure()?;
            if usage == *before {
                return Ok(());
            }
            assert!(
                start.elapsed() < ROUND_TIMEOUT / 2,
                "{before:?} became {usage:?}"
            );
            thread::sleep(Duration::from_micros(100));
        }
    }
}

fn report_failure_and_exit() -> ! {
    eprintln!(
        "Live tokens, by scenario: {:?}",
        drop_tracker::count_live_tokens()
    );
    eprintln!("FAILED in {}", ROUND_DESCRIPTION.lock().unwrap());
    process::exit(1)
}

/// From now until the next round, tasks may be cancelled and their peers may fail.
pub(super) fn expect_shutdown() {
    SHUTTING_DOWN.store(true, SeqCst);
}

pub(super) fn is_shutting_down() -> bool {
    SHUTTING_DOWN.load(SeqCst)
}

/// Fails the run if `outcome` is an error and the runtime is not shutting down.
pub(super) fn check_outcome(scenario: &str, outcome: Result<()>) {
    if let Err(error) = outcome {
        assert!(is_shutting_down(), "{scenario}: {error:?}");
    }
}
