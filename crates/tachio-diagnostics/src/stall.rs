//! The report of a poll that has run for too long.

use std::fmt;
use std::io::{self, Write};
use std::time::Duration;

use tachio_task::TaskMeta;

/// A poll that has blocked its thread for longer than the threshold of `Builder::on_stall`.
///
/// ```
/// use std::time::Duration;
///
/// let (sender, stalls) = std::sync::mpsc::channel();
/// let runtime = tachio::runtime::Builder::new_current_thread()
///     .on_stall(Duration::from_millis(5), move |stall| _ = sender.send(stall.clone()))
///     .build()?;
/// let stall = runtime.block_on(async { stalls.recv().unwrap() });
/// assert!(stall.to_string().ends_with("by the future given to `block_on`"));
/// # std::io::Result::Ok(())
/// ```
#[derive(Clone, Debug)]
pub struct Stall {
    pub(crate) worker: Option<usize>,
    pub(crate) task: Option<TaskMeta>,
    pub(crate) duration: Duration,
}

impl Stall {
    /// Returns the task, or `None` for the future given to `block_on`.
    pub fn task(&self) -> Option<&TaskMeta> {
        self.task.as_ref()
    }

    /// Returns the index of the blocked worker, or `None` if the thread is in `block_on` and is not a
    /// worker.
    pub fn worker(&self) -> Option<usize> {
        self.worker
    }

    /// Returns how long the poll had run when it was reported.
    pub fn duration(&self) -> Duration {
        self.duration
    }

    /// Prints the report to standard error, as one line. `Builder::on_stall` has an example.
    pub fn print(&self) {
        print_report(self);
    }
}

/// Writes `report` to standard error in one call, so that other output cannot split it.
pub(crate) fn print_report(report: &dyn fmt::Display) {
    // There is nowhere to report a failure of standard error.
    let _ = io::stderr().write_all(format!("tachio: {report}\n").as_bytes());
}

impl fmt::Display for Stall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.worker {
            Some(index) => write!(f, "worker {index}")?,
            None => f.write_str("a thread in `block_on`")?,
        }
        write!(f, " has been blocked for {:.1?} by ", self.duration)?;
        match &self.task {
            Some(task) => write!(f, "{task}, spawned at {}", task.spawned_at()),
            None => f.write_str("the future given to `block_on`"),
        }
    }
}
