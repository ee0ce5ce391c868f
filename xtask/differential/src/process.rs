//! Child processes. Each runs until a step closes its standard input, and that step waits for the
//! exit without reaping the child.

use std::io::{self, PipeWriter};
use std::process::Stdio;
use std::thread;

use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
use tokio::process::{Child, Command};
use tokio::runtime::Runtime;

use crate::harness::os::{self, Limit};
use crate::harness::{Area, Operation, Pool, Step, build_io_runtime, observe, record};

const SHELL: &str = "/bin/sh";
const MAX_CHILD_COUNT: usize = 3;

pub(crate) struct Children {
    /// Each child with its index in `processes`.
    children: Pool<(usize, Child)>,
    processes: Vec<Process>,
    limit: Option<Limit>,
}

struct Process {
    pid: Pid,
    stdin: Option<PipeWriter>,
    /// Keeps the standard output open after the exit, as a grandchild would.
    stdout_holder: Option<std::fs::File>,
}

#[derive(Debug, PartialEq)]
enum State {
    Running,
    Zombie,
    Reaped,
}

impl Process {
    fn get_state(&self, extra_options: WaitIdOptions) -> State {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT | extra_options;
        match rustix::io::retry_on_intr(|| waitid(WaitId::Pid(self.pid), options)) {
            Ok(None) => State::Running,
            Ok(Some(_)) => State::Zombie,
            Err(_) => State::Reaped,
        }
    }

    fn wait_for_exit(&self) -> Option<()> {
        self.get_state(WaitIdOptions::empty());
        Some(())
    }
}

fn spawn_child(command: &mut Command) -> io::Result<(Child, Process)> {
    let (stdin_reader, stdin) = io::pipe()?;
    command.args(["-c", "read line; echo output; exit 3"]);
    command
        .stdin(stdin_reader)
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let child = command.spawn()?;
    let process = Process {
        pid: Pid::from_raw(child.id().unwrap() as i32).unwrap(),
        stdin: Some(stdin),
        stdout_holder: None,
    };
    Ok((child, process))
}

impl Children {
    /// Spawns a child whose handle later steps use.
    fn spawn(&mut self, step: &mut Step<'_>) -> io::Result<()> {
        let program = step.choose("program", &[SHELL, SHELL, SHELL, "./missing"]);
        let (child, mut process) = spawn_child(&mut Command::new(program))?;
        if step.choose_flag("hold_stdout") {
            let path = format!("/proc/{}/fd/1", process.pid.as_raw_pid());
            process.stdout_holder = Some(std::fs::File::options().write(true).open(path)?);
        }
        self.children.insert((self.processes.len(), child));
        self.processes.push(process);
        Ok(())
    }

    /// Spawns a child and drops its handle, so that only the runtime can reap it.
    fn spawn_orphan(&mut self, step: &mut Step<'_>) -> Option<()> {
        let kill_on_drop = step.choose_flag("kill_on_drop");
        let spawn = || {
            spawn_child(Command::new(SHELL).kill_on_drop(kill_on_drop))
                .unwrap()
                .1
        };
        let process = match step.choose_flag("on_temporary_runtime") {
            true => thread::scope(|scope| {
                let thread =
                    scope.spawn(|| build_io_runtime().unwrap().block_on(async { spawn() }));
                thread.join().unwrap()
            }),
            false => spawn(),
        };
        if kill_on_drop {
            process.wait_for_exit();
        }
        self.processes.push(process);
        Some(())
    }

    fn can_spawn(&self) -> bool {
        self.processes.len() < MAX_CHILD_COUNT && self.limit.is_none()
    }

    fn choose_process(&mut self, step: &mut Step<'_>) -> Option<&mut Process> {
        let indices = Vec::from_iter(0..self.processes.len());
        let index = (!indices.is_empty()).then(|| step.choose("process", &indices))?;
        Some(&mut self.processes[index])
    }
}

impl Area for Children {
    const OPERATIONS: &[Operation<Self>] = &[
        ("spawn", 6, |this, step| {
            this.can_spawn().then(|| record(this.spawn(step)))?
        }),
        ("spawn_orphan", 2, |this, step| {
            this.can_spawn().then(|| this.spawn_orphan(step))?
        }),
        ("exit", 5, |this, step| {
            let process = this.choose_process(step)?;
            drop(process.stdin.take()?);
            step.choose_settling();
            process.wait_for_exit()
        }),
        ("release_stdout", 2, |this, step| {
            this.choose_process(step)?.stdout_holder.take().map(drop)
        }),
        ("wait", 6, |this, step| {
            let mut entry = this.children.check_out(step)?;
            step.start(async move { entry.1.wait().await })
        }),
        ("wait_with_output", 3, |this, step| {
            let (_, child) = this.children.take(step)?;
            step.start(child.wait_with_output())
        }),
        ("try_wait", 3, |this, step| {
            let mut entry = this.children.check_out(step)?;
            record((entry.1.try_wait(), entry.1.id().is_some()))
        }),
        ("start_kill", 2, |this, step| {
            let mut entry = this.children.check_out(step)?;
            record(entry.1.start_kill());
            this.processes[entry.0].wait_for_exit()
        }),
        ("drop_child", 2, |this, step| {
            this.children.take(step).map(drop)
        }),
        ("run_to_completion", 1, |this, step| {
            let mut command = Command::new(SHELL);
            command
                .args(["-c", "echo output; echo error >&2; exit 4"])
                .kill_on_drop(true);
            this.limit
                .is_none()
                .then(|| step.complete(command.output()))?
        }),
        ("toggle_descriptor_limit", 2, |this, step| {
            Limit::toggle_on_descriptors(&mut this.limit, step)
        }),
    ];

    fn build_runtime() -> Option<Runtime> {
        build_io_runtime()
    }

    fn new(step: &mut Step<'_>) -> Self {
        let mut this = Self {
            children: Pool::new("child", []),
            processes: Vec::new(),
            limit: None,
        };
        record(this.spawn(step));
        this
    }

    fn observe(&mut self) {
        if self.limit.is_none() {
            let thread_count = os::wait_for_idle_threads().len();
            observe!(thread_count);
        }
        let states = self
            .processes
            .iter()
            .map(|process| process.get_state(WaitIdOptions::NOHANG));
        let states = Vec::from_iter(states);
        observe!(states);
    }
}
