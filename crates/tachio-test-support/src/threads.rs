//! Reading the state of this process's threads from `/proc`.

use std::time::Duration;
use std::{fs, thread};

/// Returns the value of `field` in `/proc`'s status file, for each of this process's threads.
pub fn read_thread_status(field: &str) -> Vec<String> {
    let find_value = |status: String| {
        let mut lines = status.lines().filter_map(|line| line.split_once(':'));
        Some(lines.find(|line| line.0 == field)?.1.trim().to_owned())
    };
    let threads = fs::read_dir("/proc/self/task").unwrap();
    threads
        .filter_map(|entry| fs::read_to_string(entry.ok()?.path().join("status")).ok())
        .filter_map(find_value)
        .collect()
}

/// Returns whether every thread whose name starts with `tachio` stays blocked for 300 ms.
pub fn runtime_threads_stay_parked() -> bool {
    let read_states = || -> Vec<_> {
        let counts = read_thread_status("voluntary_ctxt_switches");
        let threads = read_thread_status("Name").into_iter().zip(counts);
        let states = threads.zip(read_thread_status("State"));
        states.filter(|it| it.0.0.starts_with("tachio")).collect()
    };
    let before = read_states();
    thread::sleep(Duration::from_millis(300));
    let are_blocked = before.iter().all(|(_, state)| state.starts_with('S'));
    !before.is_empty() && are_blocked && read_states() == before
}
