//! Starts real database servers, each in a temporary directory and on a free loopback port.

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{self, Child, Command};
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, geteuid, kill_process};
use tempfile::TempDir;

/// The conventional id of the user and the group `nobody`.
const NOBODY: u32 = 65534;

/// A database server, which is stopped on drop.
pub(crate) struct Database {
    pub(crate) url: String,
    command: Command,
    /// The signal that terminates the server without a clean shutdown.
    crash_signal: Signal,
    child: Option<Child>,
    directory: TempDir,
}

impl Database {
    pub(crate) fn start_postgres() -> Database {
        let (directory, port) = (create_directory(), find_free_port());
        let mut initdb = create_command("initdb", directory.path());
        initdb.args([
            "--auth=trust",
            "--username=test",
            "--no-locale",
            "--no-sync",
        ]);
        let output = initdb.arg("data").output().expect("initdb is on PATH");
        assert!(output.status.success(), "{output:?}");

        let mut command = create_command("postgres", directory.path());
        command.args(["-D", "data", "-h", "127.0.0.1", "-p", &port.to_string()]);
        command.args(["--unix-socket-directories=", "--fsync=off"]);
        let url = format!("postgres://test@127.0.0.1:{port}/postgres");
        // SIGKILL would leave the server's children running.
        Database::new(url, command, Signal::QUIT, directory)
    }

    pub(crate) fn start_redis() -> Database {
        let (directory, port) = (create_directory(), find_free_port());
        let mut command = create_command("redis-server", directory.path());
        command.args(["--bind", "127.0.0.1", "--port", &port.to_string()]);
        command.args(["--appendonly", "yes"]);
        let url = format!("redis://127.0.0.1:{port}");
        Database::new(url, command, Signal::KILL, directory)
    }

    fn new(url: String, command: Command, crash_signal: Signal, directory: TempDir) -> Database {
        let mut database = Database {
            url,
            command,
            crash_signal,
            child: None,
            directory,
        };
        database.start();
        database
    }

    /// Starts the server on its existing data directory, and waits until it accepts connections.
    pub(crate) fn start(&mut self) {
        let path = self.directory.path().join("log");
        let log = File::create(&path).unwrap();
        self.command.stdout(log.try_clone().unwrap()).stderr(log);
        let child = self.command.spawn().expect("the server is on PATH");
        let child = self.child.insert(child);

        let start = Instant::now();
        loop {
            let log = fs::read_to_string(&path).unwrap();
            if log.to_lowercase().contains("ready to accept connections") {
                return;
            }
            let is_starting = child.try_wait().unwrap().is_none() && start.elapsed().as_secs() < 60;
            assert!(is_starting, "{:?} did not start:\n{log}", self.command);
            thread::sleep(Duration::from_millis(10));
        }
    }

    /// Terminates the server with `crash_signal`, without closing its sessions cleanly.
    pub(crate) fn kill(&mut self) {
        let Some(mut child) = self.child.take() else {
            return;
        };
        if child.try_wait().unwrap().is_none() {
            kill_process(Pid::from_child(&child), self.crash_signal).unwrap();
        }
        child.wait().unwrap();
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        self.kill();
    }
}

fn create_directory() -> TempDir {
    let directory = TempDir::new().unwrap();
    if geteuid().is_root() {
        std::os::unix::fs::chown(&directory, Some(NOBODY), Some(NOBODY)).unwrap();
    }
    directory
}

fn create_command(program: &str, directory: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(directory);
    // PostgreSQL refuses to run as root.
    if geteuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

/// Returns a free port below the ephemeral range, so that the OS assigns it to no other socket
/// while its server is stopped.
fn find_free_port() -> u16 {
    static ATTEMPT_COUNT: AtomicU32 = AtomicU32::new(0);
    let first = process::id() % 500 * 20;
    let next = || 20_000 + (first + ATTEMPT_COUNT.fetch_add(1, Ordering::Relaxed)) as u16;
    let mut ports = std::iter::repeat_with(next).take(100);
    let port = ports.find(|&port| TcpListener::bind(("127.0.0.1", port)).is_ok());
    port.expect("some port is free")
}
