//! The process reaches its descriptor limit.

use std::fs::File;
use std::io::{self, Write};
use std::process::Stdio;
use std::{iter, net};

use tachio::io::AsyncReadExt;
use tachio::net::TcpListener;
use tachio::process::Command;
use tachio::signal::unix::{SignalKind, signal};

use tachio_test_support::{ResourceLimit, builders, run_in_subprocess, run_on_both_schedulers};

/// Holds every descriptor that the process may still open.
struct FdExhauster {
    files: Vec<File>,
    _limit: ResourceLimit,
}

impl FdExhauster {
    fn new() -> Self {
        let _limit = ResourceLimit::descriptors(128);
        let files = open_until_limit().collect();
        Self { files, _limit }
    }

    /// Frees one more descriptor after each failure, and checks that the failure leaked none.
    fn retry<T>(&mut self, mut attempt: impl FnMut() -> io::Result<T>) -> T {
        let mut free_count = 0;
        loop {
            match attempt() {
                Ok(success) if free_count > 0 => return success,
                outcome => assert_emfile(outcome),
            }
            assert_eq!(open_until_limit().collect::<Vec<_>>().len(), free_count);
            self.files.pop().unwrap();
            free_count += 1;
        }
    }
}

fn open_until_limit() -> impl Iterator<Item = File> {
    iter::from_fn(|| File::open("/dev/null").ok())
}

#[track_caller]
fn assert_emfile<T>(outcome: io::Result<T>) {
    let code = outcome.err().and_then(|error| error.raw_os_error());
    assert_eq!(code, Some(libc::EMFILE));
}

#[test]
fn build_fails_cleanly_at_each_descriptor_that_it_needs() {
    run_in_subprocess(|| {
        for mut builder in builders() {
            let runtime = FdExhauster::new().retry(|| builder.build());
            runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        }
    });
}

/// Other systems close the connection that they could not accept.
#[test]
#[cfg(target_os = "linux")]
fn accept_reports_emfile_and_keeps_every_waiting_connection() {
    run_in_subprocess(|| {
        run_on_both_schedulers(|| async {
            let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
            for number in 0..3 {
                let client = net::TcpStream::connect(listener.local_addr().unwrap());
                client.unwrap().write_all(&[number]).unwrap();
            }
            let (mut exhauster, mut accepted) = (FdExhauster::new(), Vec::new());
            // No new connection arrives, so these rely on the readiness from before the failure.
            for number in 0..3 {
                assert_emfile(listener.accept().await);
                exhauster.files.pop();
                let (mut stream, _) = listener.accept().await.unwrap();
                assert_eq!(stream.read_u8().await.unwrap(), number);
                accepted.push(stream);
            }
        });
    });
}

#[test]
fn opening_a_file_reports_emfile_and_succeeds_later() {
    run_in_subprocess(|| {
        let runtime = tachio::runtime::Runtime::new().unwrap();
        FdExhauster::new().retry(|| runtime.block_on(tachio::fs::File::open("/dev/null")));
    });
}

#[test]
fn the_first_signal_listener_needs_no_descriptor() {
    run_in_subprocess(|| {
        run_on_both_schedulers(|| async {
            let _exhauster = FdExhauster::new();
            let mut listener = signal(SignalKind::user_defined1()).unwrap();
            // SAFETY: `raise` takes no pointer.
            unsafe { libc::raise(libc::SIGUSR1) };
            assert_eq!(listener.recv().await, Some(()));
        });
    });
}

#[test]
fn waiting_for_a_child_needs_no_descriptor() {
    run_in_subprocess(|| {
        run_on_both_schedulers(|| async {
            // A child that has no pidfd relies on `SIGCHLD`.
            for exhaust_before_pidfd in [false, true] {
                let mut exhauster = None;
                let mut command = Command::new("sh");
                command
                    .args(["-c", "read line; exit 7"])
                    .stdin(Stdio::piped());
                let child = command.spawn_with(|inner| {
                    let child = inner.spawn();
                    exhauster = exhaust_before_pidfd.then(FdExhauster::new);
                    child
                });
                let mut child = child.unwrap();
                let stdin = child.stdin.take();
                let _exhauster = exhauster.unwrap_or_else(FdExhauster::new);
                assert_emfile(command.spawn());
                let mut wait = std::pin::pin!(child.wait());
                assert!(futures::poll!(&mut wait).is_pending());
                drop(stdin);
                assert_eq!(wait.await.unwrap().code(), Some(7));
            }
        });
    });
}
