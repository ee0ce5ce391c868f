//! What a task list shows of one task, and the fields of the header that record it.

use std::fmt;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use tachio_context::wait::{Resource, ResourceSet, Timestamp};

use crate::{Priority, TaskMeta};

/// What a live task is doing. It prints in lower case.
///
/// ```
/// use tachio::task::TaskState;
///
/// let runtime = tachio::runtime::Builder::new_current_thread().build()?;
/// runtime.spawn(async {});
/// assert_eq!(runtime.handle().tasks()[0].state(), TaskState::New);
/// # std::io::Result::Ok(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum TaskState {
    /// It is suspended until it is woken.
    Waiting,
    /// It has been woken, and is in a run queue.
    Queued,
    /// It is being polled, or its future is being dropped. A blocking job has started.
    Running,
    /// It is in a queue, and has never run.
    New,
    /// It yielded or exhausted its budget, and is in a run queue.
    Yielded,
}

impl TaskState {
    /// The variants and their names, in the order of their discriminants.
    const NAMES: [(Self, &str); 5] = [
        (Self::Waiting, "waiting"),
        (Self::Queued, "queued"),
        (Self::Running, "running"),
        (Self::New, "new"),
        (Self::Yielded, "yielded"),
    ];
}

impl fmt::Display for TaskState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize].1)
    }
}

/// How a task was spawned.
///
/// ```
/// use tachio::task::TaskKind;
///
/// let runtime = tachio::runtime::LocalRuntime::new()?;
/// runtime.spawn_local(async {});
/// assert_eq!(runtime.handle().tasks()[0].kind(), TaskKind::Local);
/// # std::io::Result::Ok(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TaskKind {
    /// With `spawn`: it may run on any worker.
    Async,
    /// With `spawn_local`: it stays on one thread.
    Local,
    /// With `spawn_blocking`, or by a file operation: it runs on the blocking pool.
    Blocking,
}

/// The `TaskState` that the lock owner last stored. It is never `Waiting`, which only the state word
/// shows. It publishes nothing, so it is a `std` atomic even under loom.
pub(crate) struct StateHint(AtomicU8);

impl StateHint {
    #[inline]
    pub(crate) fn new() -> Self {
        Self(AtomicU8::new(TaskState::New as u8))
    }

    #[inline]
    pub(crate) fn set(&self, state: TaskState) {
        self.0.store(state as u8, Relaxed);
    }

    pub(crate) fn get(&self) -> TaskState {
        TaskState::NAMES[usize::from(self.0.load(Relaxed))].0
    }
}

/// When a task last suspended and on which resources, or when a blocking job started: a `Timestamp`
/// above a `ResourceSet`. Like `StateHint`, it publishes nothing.
#[derive(Default)]
pub(crate) struct WaitRecord(AtomicU64);

impl WaitRecord {
    #[inline]
    pub(crate) fn set(&self, since: Timestamp, resources: ResourceSet) {
        self.0
            .store(since.0 << u16::BITS | u64::from(resources.0), Relaxed);
    }

    pub(crate) fn get(&self) -> (Timestamp, ResourceSet) {
        let bits = self.0.load(Relaxed);
        (Timestamp(bits >> u16::BITS), ResourceSet(bits as u16))
    }
}

/// One entry of a task list: a live task, and what it was doing when the list was taken.
///
/// ```
/// use std::time::Duration;
/// use tachio::diagnostics::Resource;
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// let parent = tachio::spawn(async { tachio::spawn(std::future::pending::<()>()).await });
/// tachio::time::sleep(Duration::from_millis(1)).await;
///
/// let tasks = tachio::runtime::Handle::current().tasks();
/// let task = tasks.iter().find(|task| task.meta().id() == parent.id()).unwrap();
/// assert!(task.awaited_resources().eq([Resource::Task]));
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct TaskSnapshot {
    pub(crate) meta: TaskMeta,
    pub(crate) kind: TaskKind,
    pub(crate) priority: Priority,
    pub(crate) state: TaskState,
    pub(crate) resources: ResourceSet,
    pub(crate) duration: Option<Duration>,
}

impl TaskSnapshot {
    /// Returns the task's id, name and spawn location.
    pub fn meta(&self) -> &TaskMeta {
        &self.meta
    }

    /// Returns how the task was spawned.
    pub fn kind(&self) -> TaskKind {
        self.kind
    }

    /// Returns the task's priority.
    pub fn priority(&self) -> Priority {
        self.priority
    }

    /// Returns what the task was doing.
    pub fn state(&self) -> TaskState {
        self.state
    }

    /// Returns the kinds of resource that returned `Pending` in the last poll of a waiting task. A
    /// `select!` has several, and a future from another crate has none.
    pub fn awaited_resources(&self) -> impl Iterator<Item = Resource> + use<> {
        self.resources.iter()
    }

    /// Returns how long a task had been waiting, or a blocking job running, in whole milliseconds.
    /// It is `None` in the other states. A wait may include the poll that preceded it.
    pub fn duration(&self) -> Option<Duration> {
        self.duration
    }
}
