//! `JoinSet`, task-local values and event loops.

mod event_loop;
mod join_set;
mod task_local;
