//! A task's identity, and the options that it is spawned with.

use std::fmt;
use std::panic::Location;
use std::sync::Arc;

use tachio_tracing::OriginalSize;

use crate::{Id, Priority};

/// The spawn location, name and priority of a new task.
#[derive(Clone, Debug)]
pub struct SpawnOptions {
    location: &'static Location<'static>,
    name: Option<Arc<String>>,
    /// `None` inherits the priority of the spawning task.
    pub(crate) priority: Option<Priority>,
    pub(crate) original_size: OriginalSize,
}

impl SpawnOptions {
    /// Returns the caller's location, with no name and an inherited priority.
    #[inline]
    #[track_caller]
    pub fn caller() -> Self {
        Self {
            location: Location::caller(),
            name: None,
            priority: None,
            original_size: OriginalSize::NONE,
        }
    }

    /// Sets or removes the name.
    #[must_use]
    pub fn with_name(self, name: Option<&str>) -> Self {
        let name = name.map(|name| Arc::new(name.to_owned()));
        Self { name, ..self }
    }

    /// Sets the priority, or inherits it with `None`.
    #[must_use]
    pub fn with_priority(self, priority: Option<Priority>) -> Self {
        Self { priority, ..self }
    }

    /// Records that the task's future or closure was a `T` before the runtime boxed it.
    #[inline]
    #[must_use]
    pub fn with_original_size<T>(mut self) -> Self {
        self.original_size = OriginalSize::of::<T>();
        self
    }
}

/// A task's id, name and spawn location. Cloning it is cheap.
///
/// ```
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// tachio::task::Builder::new().name("flush").spawn(async {}).unwrap();
/// let tasks = tachio::runtime::Handle::current().tasks();
/// assert_eq!(tasks[0].meta().name(), Some("flush"));
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct TaskMeta {
    id: Id,
    location: &'static Location<'static>,
    /// A thin pointer, because most tasks have no name.
    name: Option<Arc<String>>,
}

impl TaskMeta {
    #[inline]
    pub(crate) fn new(options: SpawnOptions) -> Self {
        let SpawnOptions { location, name, .. } = options;
        let id = Id::next();
        Self { id, location, name }
    }

    /// Returns the task's id.
    #[inline]
    pub fn id(&self) -> Id {
        self.id
    }

    /// Returns the name that the task was spawned with, if any.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref().map(String::as_str)
    }

    /// Returns the source location of the call that spawned the task.
    pub fn spawned_at(&self) -> &'static Location<'static> {
        self.location
    }
}

/// Prints the id and the name. The name is quoted and escaped, so that it stays on its line.
impl fmt::Display for TaskMeta {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "task {}", self.id)?;
        self.name().map_or(Ok(()), |name| write!(f, " {name:?}"))
    }
}
