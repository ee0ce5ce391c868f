//! The driver of `cargo xtask differential`: runs one case against whichever package is named
//! `tokio`, and prints a trace of everything that a program could observe.
//!
//! ```text
//! differential-driver list                    prints `AREA OPERATION WEIGHT` for every operation
//! differential-driver TIMEOUT_MS STEP...      runs a case in the current directory
//! ```
//!
//! A step is `NAME:N,N,...`. The first step names the area and configures it. Each number selects
//! one value of a parameter, modulo the number of values, so every sequence is a valid case.
//! [`harness::trace`] describes the output.

mod budget;
mod formatting;
mod fs;
mod harness;
mod io;
mod net;
mod process;
mod runtime;
mod signal;
mod sync;
mod task;
mod time;

use std::env;
use std::time::Duration;

use harness::AreaEntry;

const AREAS: &[AreaEntry] = &[
    AreaEntry::new::<sync::Bounded>("mpsc"),
    AreaEntry::new::<sync::Unbounded>("unbounded"),
    AreaEntry::new::<sync::Oneshot>("oneshot"),
    AreaEntry::new::<sync::Broadcast>("broadcast"),
    AreaEntry::new::<sync::Watch>("watch"),
    AreaEntry::new::<sync::Notifications>("notify"),
    AreaEntry::new::<sync::Permits>("semaphore"),
    AreaEntry::new::<sync::Locks>("lock"),
    AreaEntry::new::<sync::Cells>("once"),
    AreaEntry::new::<time::Timers>("time"),
    AreaEntry::new::<fs::Files>("file"),
    AreaEntry::new::<fs::Paths>("path"),
    AreaEntry::new::<net::TcpStreams>("tcp"),
    AreaEntry::new::<net::UnixStreams>("unix"),
    AreaEntry::new::<net::Listeners>("listener"),
    AreaEntry::new::<net::Datagrams>("udp"),
    AreaEntry::new::<net::Pipes>("pipe"),
    AreaEntry::new::<net::Descriptors>("async_fd"),
    AreaEntry::new::<io::Adapters>("io"),
    AreaEntry::new::<io::Duplex>("duplex"),
    AreaEntry::new::<process::Children>("process"),
    AreaEntry::new::<signal::Signals>("signal"),
    AreaEntry::new::<task::Tasks>("task"),
    AreaEntry::new::<budget::Budget>("budget"),
    AreaEntry::new::<formatting::Formatting>("formatting"),
    AreaEntry::new::<runtime::Runtimes>("runtime"),
];

fn main() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match &arguments[..] {
        [command] if command == "list" => AREAS.iter().for_each(AreaEntry::print_operations),
        [timeout, steps @ ..] if !steps.is_empty() => {
            let timeout = timeout.parse().expect("TIMEOUT_MS must be an integer");
            harness::run_case(AREAS, steps, Duration::from_millis(timeout));
        }
        _ => panic!("expected `list` or `TIMEOUT_MS STEP...`, got {arguments:?}"),
    }
}
