//! The queue of jobs. Loom builds use `queue/model.rs` instead.

pub(crate) use crossbeam_queue::SegQueue as Queue;
