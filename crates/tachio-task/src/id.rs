//! Task ids.

use std::fmt;
use std::num::NonZeroU64;

use crate::current;

/// Identifies a task within the process. Ids are never reused. They increase on each spawning thread,
/// and have no order between threads.
///
/// ```
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// let [first, second] = [(); 2].map(|()| tachio::spawn(async {}));
/// assert_ne!(first.id(), second.id());
/// # }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(NonZeroU64);

impl Id {
    #[inline]
    pub(crate) fn as_u64(self) -> u64 {
        self.0.get()
    }

    #[inline]
    pub(crate) fn next() -> Self {
        Self(tachio_context::allocate_id())
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Returns the id of the running task.
///
/// ```
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// let task = tachio::spawn(async { tachio::task::id() });
/// assert_eq!(task.id(), task.await.unwrap());
/// # }
/// ```
///
/// # Panics
///
/// Outside a task. The future given to `block_on` is not one.
#[track_caller]
pub fn id() -> Id {
    try_id().expect("Can't get a task id when not inside a task")
}

/// Returns the id of the running task, or `None` outside a task.
///
/// ```
/// assert_eq!(tachio::task::try_id(), None);
/// ```
#[inline]
pub fn try_id() -> Option<Id> {
    current::get_id()
}
