//! The user's callbacks for task events.

use std::fmt;
use std::panic::Location;
use std::sync::Arc;
use std::time::Duration;

use tachio_context::catch_and_discard_panic;
use tachio_task::{Id, TaskMeta};

type TaskHook = Arc<dyn Fn(&HookTaskMeta<'_>) + Send + Sync>;

/// The callbacks of a runtime's builder, each named after its method.
#[derive(Clone, Default)]
pub struct TaskHooks {
    /// `on_task_spawn`.
    pub on_spawn: Option<TaskHook>,
    /// `on_before_task_poll`.
    pub before_poll: Option<TaskHook>,
    /// `on_after_task_poll`.
    pub after_poll: Option<TaskHook>,
    /// `on_task_terminate`.
    pub on_terminate: Option<TaskHook>,
}

impl TaskHooks {
    pub(crate) fn is_empty(&self) -> bool {
        let hooks = [
            &self.on_spawn,
            &self.before_poll,
            &self.after_poll,
            &self.on_terminate,
        ];
        hooks.into_iter().all(Option::is_none)
    }
}

impl fmt::Debug for TaskHooks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TaskHooks").finish_non_exhaustive()
    }
}

pub(crate) fn call_hook(
    hook: Option<&TaskHook>,
    task: &TaskMeta,
    schedule_latency: Option<Duration>,
) {
    if let Some(hook) = hook {
        catch_and_discard_panic(|| {
            hook(&HookTaskMeta {
                task,
                schedule_latency,
            })
        });
    }
}

/// The task that a task hook is called for. Programs name it `runtime::TaskMeta`.
///
/// ```
/// let (sender, spawned_ids) = std::sync::mpsc::channel();
/// let runtime = tachio::runtime::Builder::new_current_thread()
///     .on_task_spawn(move |task| sender.send(task.id()).unwrap())
///     .build()?;
/// assert_eq!(runtime.spawn(async {}).id(), spawned_ids.recv().unwrap());
/// # std::io::Result::Ok(())
/// ```
#[derive(Debug)]
pub struct HookTaskMeta<'a> {
    task: &'a TaskMeta,
    schedule_latency: Option<Duration>,
}

impl<'a> HookTaskMeta<'a> {
    /// Returns the task's id.
    pub fn id(&self) -> Id {
        self.task.id()
    }

    /// Returns the name that the task was spawned with, if any.
    pub fn name(&self) -> Option<&'a str> {
        self.task.name()
    }

    /// Returns the source location of the call that spawned the task.
    pub fn spawned_at(&self) -> &'static Location<'static> {
        self.task.spawned_at()
    }

    /// Returns how long the task was queued before this poll. It is `None` outside the two poll
    /// hooks, and unless the runtime tracks schedule latency or records its histogram.
    pub fn schedule_latency(&self) -> Option<Duration> {
        self.schedule_latency
    }
}

impl fmt::Display for HookTaskMeta<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.task.fmt(f)
    }
}
