//! Task dumps: the await chain of every task.
//!
//! A suspended future has no stack, so a dump wakes each task and observes its next poll. Wherever a
//! resource returns `Pending` in that poll, the stack is the task's await chain. The poll is an
//! ordinary one, by the task's own scheduler, and no worker pauses for another.
//!
//! | Module | Job |
//! |---|---|
//! | `capture` | Calls a closure at each await point of one poll |
//! | `trace` | Stores the stack of each await point, and prints them as a tree |
//! | `symbols` | The frames of a trace, with names and source locations |
//! | `request` | Collects one trace from each task |

mod capture;
mod dump;
mod request;
mod symbols;
mod trace;

pub use capture::{Root, TraceMeta, is_tracing, trace_with};
pub use dump::{Dump, Task, Tasks};
pub use request::dump_tasks;
pub use symbols::{Backtrace, BacktraceFrame, BacktraceSymbol};
pub use trace::Trace;
