//! The result of a dump.

use tachio_task::{Id, TaskMeta};

use crate::Trace;

/// The await chains of a runtime's tasks, from `Handle::dump`.
///
/// ```
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// async fn wait_for_reload() {
///     tachio::sync::Notify::new().notified().await;
/// }
///
/// let reloader = tachio::spawn(wait_for_reload());
/// let dump = tachio::runtime::Handle::current().dump().await;
/// let task = dump.tasks().iter().next().unwrap();
/// assert_eq!(task.id(), reloader.id());
/// assert!(task.trace().to_string().contains("wait_for_reload"));
/// # }
/// ```
#[derive(Debug)]
pub struct Dump {
    pub(crate) tasks: Tasks,
    pub(crate) unresponsive_tasks: Vec<TaskMeta>,
}

impl Dump {
    /// Returns the tasks that were traced.
    pub fn tasks(&self) -> &Tasks {
        &self.tasks
    }

    /// Returns the tasks that have no trace, because they are blocked in a poll or no thread is
    /// running their runtime or `LocalSet`.
    pub fn unresponsive_tasks(&self) -> &[TaskMeta] {
        &self.unresponsive_tasks
    }
}

/// The traced tasks of a [`Dump`], which has an example.
#[derive(Debug)]
pub struct Tasks(pub(crate) Vec<Task>);

impl Tasks {
    /// Returns the tasks, in the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = &Task> {
        self.0.iter()
    }
}

/// One task of a [`Dump`], which has an example.
#[derive(Debug)]
pub struct Task {
    pub(crate) meta: TaskMeta,
    pub(crate) trace: Trace,
}

impl Task {
    /// Returns the task's id.
    pub fn id(&self) -> Id {
        self.meta.id()
    }

    /// Returns the task's id, name and spawn location.
    pub fn meta(&self) -> &TaskMeta {
        &self.meta
    }

    /// Returns the task's await chains. There are none if it waits only for futures of other crates.
    pub fn trace(&self) -> &Trace {
        &self.trace
    }
}
