//! Linux facilities: packet and system call counters, and real-time scheduling.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context, Result};
use rustix::time::{ClockId, clock_gettime};

/// Returns the number of TCP segments and UDP datagrams sent in this network namespace.
pub(crate) fn count_sent_packets() -> Result<u64> {
    let table = fs::read_to_string("/proc/net/snmp")?;
    let segments = parse_snmp_counter(&table, "Tcp:", "OutSegs");
    let datagrams = parse_snmp_counter(&table, "Udp:", "OutDatagrams");
    let (segments, datagrams) = segments
        .zip(datagrams)
        .context("/proc/net/snmp lacks OutSegs or OutDatagrams")?;
    Ok(segments + datagrams)
}

/// Finds counter `name` in `table`, which has a line of names and a line of values per `protocol`.
fn parse_snmp_counter(table: &str, protocol: &str, name: &str) -> Option<u64> {
    let mut lines = table.lines().filter(|line| line.starts_with(protocol));
    let index = lines.next()?.split(' ').position(|field| field == name)?;
    lines.next()?.split(' ').nth(index)?.parse().ok()
}

/// Returns the CPU time of the calling thread.
pub(crate) fn read_thread_cpu_time() -> Duration {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    time.try_into().expect("CPU time is non-negative")
}

/// Counts the system calls of process `pid` while `generate_load` runs.
///
/// Returns `None` if `perf` is not installed or may not open the tracepoint. The tracepoint slows
/// every system call on the machine, so nothing may be timed meanwhile.
pub(crate) fn count_system_calls(
    pid: u32,
    generate_load: impl FnOnce() -> Result<()>,
) -> Result<Option<u64>> {
    // `perf` counts for as long as `cat` runs, and `cat` echoes a byte once counting has begun.
    let perf = Command::new("perf")
        .args([
            "stat",
            "--field-separator=,",
            "--event=raw_syscalls:sys_enter",
        ])
        .args(["--pid", &pid.to_string(), "--", "cat"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    let Ok(mut perf) = perf else {
        return Ok(None);
    };
    let mut wait_until_counting = || -> io::Result<()> {
        let stdin = perf.stdin.as_mut().expect("stdin is piped");
        stdin.write_all(b"\n")?;
        let stdout = perf.stdout.as_mut().expect("stdout is piped");
        stdout.read_exact(&mut [0])
    };
    let load_result = wait_until_counting().ok().map(|()| generate_load());
    let report = perf.wait_with_output()?.stderr;
    load_result.transpose()?;
    let report = String::from_utf8_lossy(&report);
    let line = report.lines().find(|line| line.contains(",raw_syscalls:"));
    Ok(line.and_then(|line| line.split(',').next()?.parse().ok()))
}

/// Keeps the calling thread in the `SCHED_FIFO` class until it is dropped.
///
/// An open-loop generator models remote clients, which do not wait for the server's cores. In the
/// default class, the generator's own scheduling delay would be measured as request latency.
pub(crate) struct RealTimeGuard(());

impl RealTimeGuard {
    /// Returns `None` if the process lacks `CAP_SYS_NICE` and its `RLIMIT_RTPRIO` is 0.
    pub(crate) fn enter() -> Option<Self> {
        set_scheduler(libc::SCHED_FIFO, 1).then(|| Self(()))
    }

    /// Returns the report's sentence on the generator's scheduling class.
    pub(crate) fn describe_availability() -> &'static str {
        match Self::enter() {
            Some(_) => "At fixed rates the load generator has real-time priority.",
            None => {
                "Real-time priority was not permitted, so latencies include the load generator's \
                 own scheduling delay."
            }
        }
    }
}

impl Drop for RealTimeGuard {
    fn drop(&mut self) {
        set_scheduler(libc::SCHED_OTHER, 0);
    }
}

/// Sets the calling thread's scheduling policy, and returns whether that was permitted.
fn set_scheduler(policy: libc::c_int, priority: libc::c_int) -> bool {
    // SAFETY: `sched_param` is valid when zeroed, and the call only reads `parameters`.
    unsafe {
        let mut parameters: libc::sched_param = std::mem::zeroed();
        parameters.sched_priority = priority;
        libc::pthread_setschedparam(libc::pthread_self(), policy, &parameters) == 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn snmp_counters_are_found_by_protocol_and_name() {
        let table = "Tcp: InSegs OutSegs\nTcp: 1 2\nUdp: OutSegs\nUdp: 3\n";
        assert_eq!(parse_snmp_counter(table, "Tcp:", "OutSegs"), Some(2));
        assert_eq!(parse_snmp_counter(table, "Udp:", "InSegs"), None);
    }
}
