//! A running server process, and the driver's end of its control channel.

use std::io::{BufRead, BufReader, Write};
use std::net::{Shutdown, SocketAddr};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use bench_protocol::Counters;

/// The time within which a server must answer a control message or exit.
const CONTROL_TIMEOUT: Duration = Duration::from_secs(30);

/// A child process, which is killed on drop unless it has exited.
struct KillOnDrop(Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        // An error means that the process has already exited.
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub(crate) struct Server {
    pub(crate) address: SocketAddr,
    control: BufReader<UnixStream>,
    process: KillOnDrop,
}

impl Server {
    /// Spawns `command`, and waits until the server reports its address.
    pub(crate) fn start(mut command: Command) -> Result<Self> {
        let (control, server_end) = UnixStream::pair()?;
        control.set_read_timeout(Some(CONTROL_TIMEOUT))?;
        let child = command.stdin(OwnedFd::from(server_end)).spawn();
        let process = KillOnDrop(child.with_context(|| format!("could not start {command:?}"))?);
        // `command` holds `server_end`, which must be closed for a crash to appear as end of file.
        drop(command);
        let mut control = BufReader::new(control);
        let address: SocketAddr = read_line(&mut control)?.trim().parse()?;
        let is_loopback = address.ip().is_loopback();
        ensure!(is_loopback, "the server address {address} is not loopback");
        Ok(Self {
            address,
            control,
            process,
        })
    }

    pub(crate) fn get_pid(&self) -> u32 {
        self.process.0.id()
    }

    /// Asks the server for its counters without waiting. [`Self::receive_counters`] returns them.
    pub(crate) fn request_counters(&mut self) -> Result<()> {
        Ok(self.control.get_mut().write_all(b"\n")?)
    }

    pub(crate) fn receive_counters(&mut self) -> Result<Counters> {
        Ok(read_line(&mut self.control)?.parse()?)
    }

    pub(crate) fn read_counters(&mut self) -> Result<Counters> {
        self.request_counters()?;
        self.receive_counters()
    }

    /// Closes the control channel and waits for the process to exit, so that a profiler given with
    /// `--wrap` can write its output.
    pub(crate) fn stop(mut self) -> Result<()> {
        self.control.get_ref().shutdown(Shutdown::Write)?;
        let deadline = Instant::now() + CONTROL_TIMEOUT;
        loop {
            if let Some(status) = self.process.0.try_wait()? {
                ensure!(status.success(), "the server failed with {status}");
                return Ok(());
            }
            ensure!(Instant::now() < deadline, "the server did not exit");
            thread::sleep(Duration::from_millis(1));
        }
    }
}

fn read_line(control: &mut BufReader<UnixStream>) -> Result<String> {
    let mut line = String::new();
    let length = control.read_line(&mut line);
    let length = length.context("could not read the server's control channel")?;
    ensure!(length > 0, "the server exited unexpectedly");
    Ok(line)
}
