//! Redis and PostgreSQL servers, each in a temporary directory and on a free loopback port.

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use bench_harness::loopback::ANY_PORT;
use bench_runner::command::read_stdout;
use rustix::process::{Pid, Signal, geteuid, kill_process};
use tempfile::TempDir;

/// The conventional ID of the user and the group `nobody`.
const NOBODY: u32 = 65534;
const STARTUP_TIMEOUT: Duration = Duration::from_secs(60);

/// A database server, which is stopped on drop.
pub(crate) struct Database {
    pub(crate) url: String,
    process: Child,
    directory: TempDir,
}

impl Database {
    pub(crate) fn start_redis() -> Result<Self> {
        let (directory, port) = (create_directory()?, find_free_port()?);
        let mut command = create_command("redis-server", directory.path())?;
        command.args(["--bind", "127.0.0.1", "--port", &port, "--save", ""]);
        Self::start(command, format!("redis://127.0.0.1:{port}"), directory)
    }

    pub(crate) fn start_postgres() -> Result<Self> {
        let directory = create_directory()?;
        let mut initdb = create_command("initdb", directory.path())?;
        initdb.args(["--auth=trust", "--username=bench", "--no-locale"]);
        read_stdout(initdb.args(["--no-sync", "data"])).context("initdb failed")?;

        let port = find_free_port()?;
        let mut command = create_command("postgres", directory.path())?;
        command.args(["-D", "data", "-h", "127.0.0.1", "-p", &port]);
        command.args(["--unix-socket-directories=", "--fsync=off"]);
        let url = format!("postgres://bench@127.0.0.1:{port}/postgres");
        Self::start(command, url, directory)
    }

    /// Spawns `command`, and waits until its log says that it accepts connections.
    fn start(mut command: Command, url: String, directory: TempDir) -> Result<Self> {
        let log = File::create(directory.path().join("log"))?;
        let process = command.stdout(log.try_clone()?).stderr(log).spawn()?;
        let mut database = Self {
            url,
            process,
            directory,
        };
        let deadline = Instant::now() + STARTUP_TIMEOUT;
        loop {
            let log = fs::read_to_string(database.directory.path().join("log"))?;
            if log.to_lowercase().contains("ready to accept connections") {
                return Ok(database);
            }
            let is_starting = database.process.try_wait()?.is_none() && Instant::now() < deadline;
            ensure!(is_starting, "{command:?} did not start:\n{log}");
            thread::sleep(Duration::from_millis(10));
        }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        // SIGINT stops both servers promptly. SIGKILL would orphan PostgreSQL's child processes.
        if let Ok(None) = self.process.try_wait() {
            let _ = kill_process(Pid::from_child(&self.process), Signal::INT);
            let _ = self.process.wait();
        }
    }
}

fn create_directory() -> Result<TempDir> {
    let directory = TempDir::new()?;
    if geteuid().is_root() {
        std::os::unix::fs::chown(&directory, Some(NOBODY), Some(NOBODY))?;
    }
    Ok(directory)
}

/// Creates a command that runs `program` in `directory`, as `nobody` if this process is root,
/// because PostgreSQL does not run as root.
fn create_command(program: &str, directory: &Path) -> Result<Command> {
    let path = find_program(program).with_context(|| {
        format!("{program} is not installed; on Debian: apt-get install redis-server postgresql")
    })?;
    let mut command = Command::new(path);
    command.current_dir(directory);
    if geteuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    Ok(command)
}

/// Searches Debian's PostgreSQL directories, newest first, and then `PATH`.
fn find_program(name: &str) -> Option<PathBuf> {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten();
    let versions = versions.flatten().map(|version| version.path().join("bin"));
    let mut directories: Vec<_> = versions.collect();
    directories.sort_by(|left, right| right.cmp(left));
    directories.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    let mut paths = directories.iter().map(|directory| directory.join(name));
    paths.find(|path| path.is_file())
}

fn find_free_port() -> Result<String> {
    let address = TcpListener::bind(ANY_PORT)?.local_addr()?;
    Ok(address.port().to_string())
}
