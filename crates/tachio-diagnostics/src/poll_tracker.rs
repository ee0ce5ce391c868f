//! The polls that each thread is running, for stall reports, CPU profiles and histograms.
//!
//! Polls nest: a `LocalSet` polls its tasks inside the future of `block_on`, and `block_in_place` may
//! call `block_on` again. Each thread therefore has a stack, and only its top frame accumulates time.

use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use tachio_context::worker_index;
use tachio_task::TaskMeta;

use crate::sharded_map::ShardedMap;

/// What a frame runs.
#[derive(Clone)]
pub(crate) enum Subject {
    Task(TaskMeta),
    /// The future given to `block_on`.
    BlockOn,
    /// The closure given to `block_in_place`, whose time belongs to no poll.
    BlockInPlace,
}

pub(crate) struct Frame {
    pub(crate) subject: Subject,
    pub(crate) worker_index: Option<usize>,
    pub(crate) schedule_latency: Option<Duration>,
    pub(crate) started_at: Instant,
    /// When the frame last became the top of its stack.
    pub(crate) resumed_at: Instant,
    /// The time that the frame spent on top before `resumed_at`, or in total after `pop`.
    pub(crate) busy_time: Duration,
    pub(crate) is_stall_reported: bool,
}

pub(crate) struct PollTracker {
    /// A thread has an entry only while its stack is not empty.
    stacks: ShardedMap<ThreadId, Vec<Frame>>,
}

impl PollTracker {
    pub(crate) fn new() -> Self {
        Self {
            stacks: ShardedMap::new(),
        }
    }

    pub(crate) fn push(&self, subject: Subject, schedule_latency: Option<Duration>) {
        let (thread_id, now) = (thread::current().id(), Instant::now());
        let mut shard = self.stacks.lock_shard(&thread_id);
        let stack = shard.entry(thread_id).or_default();
        if let Some(parent) = stack.last_mut() {
            parent.busy_time += now - parent.resumed_at;
        }
        stack.push(Frame {
            subject,
            worker_index: worker_index(),
            schedule_latency,
            started_at: now,
            resumed_at: now,
            busy_time: Duration::ZERO,
            is_stall_reported: false,
        });
    }

    pub(crate) fn pop(&self) -> Option<Frame> {
        let (thread_id, now) = (thread::current().id(), Instant::now());
        let mut shard = self.stacks.lock_shard(&thread_id);
        let stack = shard.get_mut(&thread_id)?;
        let mut frame = stack.pop()?;
        frame.busy_time += now - frame.resumed_at;
        match stack.last_mut() {
            Some(parent) => parent.resumed_at = now,
            None => drop(shard.remove(&thread_id)),
        }
        Some(frame)
    }

    /// Calls `callback` with each thread's top frame and its task, unless that frame is
    /// `BlockInPlace`. The frame's shard is locked meanwhile.
    pub(crate) fn for_each_running(&self, mut callback: impl FnMut(&mut Frame, Option<TaskMeta>)) {
        self.stacks.for_each(|_, stack| {
            let Some(frame) = stack.last_mut() else {
                return;
            };
            match frame.subject.clone() {
                Subject::Task(task) => callback(frame, Some(task)),
                Subject::BlockOn => callback(frame, None),
                Subject::BlockInPlace => {}
            }
        });
    }
}
