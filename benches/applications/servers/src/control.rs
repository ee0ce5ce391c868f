//! The server's end of the control channel, which `bench_protocol` describes.

use std::fs::File;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::os::fd::AsFd;
use std::time::Instant;
use std::{mem, process, thread};

use anyhow::Result;
use bench_protocol::Counters;

/// Sends `address` to the driver, and starts the thread that answers its requests for counters.
pub fn open_control_channel(address: SocketAddr) -> Result<()> {
    open_control_channel_with(address, || 0)
}

/// Like [`open_control_channel`], with [`Counters::compute_steps`] read from `count_steps`.
pub fn open_control_channel_with(
    address: SocketAddr,
    mut count_steps: impl FnMut() -> u64 + Send + 'static,
) -> Result<()> {
    let mut channel = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    channel.write_all(format!("{address}\n").as_bytes())?;
    let start = Instant::now();
    thread::Builder::new()
        .name("control".into())
        .spawn(move || {
            for _ in io::stdin().lines().map_while(Result::ok) {
                let line = format!("{}\n", read_counters(start, count_steps()));
                if channel.write_all(line.as_bytes()).is_err() {
                    break;
                }
            }
            process::exit(0)
        })?;
    Ok(())
}

fn read_counters(start: Instant, compute_steps: u64) -> Counters {
    // `getrusage` includes threads that have exited, which `/proc/PID/task` does not list.
    // SAFETY: `rusage` is valid when zeroed, and the call writes only to `usage`.
    let usage = unsafe {
        let mut usage: libc::rusage = mem::zeroed();
        assert_eq!(libc::getrusage(libc::RUSAGE_SELF, &mut usage), 0);
        usage
    };
    let to_nanoseconds =
        |time: libc::timeval| time.tv_sec as u64 * 1_000_000_000 + time.tv_usec as u64 * 1_000;
    Counters {
        elapsed_ns: start.elapsed().as_nanos() as u64,
        cpu_ns: to_nanoseconds(usage.ru_utime) + to_nanoseconds(usage.ru_stime),
        context_switches: (usage.ru_nvcsw + usage.ru_nivcsw) as u64,
        compute_steps,
    }
}
