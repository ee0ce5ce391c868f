//! A task's priority.

/// How much of a worker's time a task gets when tasks of several priorities are ready.
///
/// The levels share the time in the ratio 16 : 4 : 1, so no level starves, and a level that is using
/// less than its share runs ahead of the lower ones. A task inherits the priority of the task that
/// spawns it.
///
/// ```
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// use tachio::task::{Builder, Priority};
///
/// let heartbeat = Builder::new().priority(Priority::High).spawn(async { "alive" });
/// assert_eq!(heartbeat.unwrap().await.unwrap(), "alive");
/// # }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Priority {
    /// For short, urgent work, such as a heartbeat.
    High,
    /// The default.
    #[default]
    Normal,
    /// For background work.
    Low,
}
