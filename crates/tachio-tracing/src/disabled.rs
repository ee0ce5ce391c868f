//! The crate's interface without the `enabled` feature.
#![allow(
    missing_docs,
    reason = "`task.rs` and `resource.rs` document each item"
)]

use std::task::Poll;
use std::time::Duration;

use tachio_context::wait::Resource;

use crate::{TaskFields, WakerOperation};

pub type Instrumented<F> = F;

#[inline(always)]
pub fn instrument_task<'a, F>(
    future: F,
    _span_id: &mut TaskSpanId,
    _get_fields: impl FnOnce() -> TaskFields<'a>,
) -> F {
    future
}

#[derive(Clone, Copy, Debug)]
pub struct OriginalSize(());

impl OriginalSize {
    pub const NONE: Self = Self(());

    #[inline(always)]
    pub const fn of<T>() -> Self {
        Self(())
    }
}

#[derive(Debug, Default)]
pub struct TaskSpanId(());

impl TaskSpanId {
    #[inline(always)]
    pub fn record_waker_operation(&self, _operation: WakerOperation) {}
}

#[derive(Debug)]
pub struct ResourceSpan(());

impl ResourceSpan {
    pub const NONE: Self = Self(());

    #[inline(always)]
    pub fn new(_resource: Resource, _capacity: usize) -> Self {
        Self(())
    }

    #[inline(always)]
    pub fn record_acquire(&self, _count: usize) {}

    #[inline(always)]
    pub fn record_release(&self, _count: usize) {}

    #[inline(always)]
    pub fn start_operation(&self) -> Operation {
        Operation(())
    }
}

#[derive(Debug)]
pub struct Operation(());

impl Operation {
    #[inline(always)]
    pub fn record_duration(&self, _get_duration: impl FnOnce() -> Duration) {}

    #[inline(always)]
    pub fn enter(&self) -> PollScope {
        PollScope(())
    }
}

#[derive(Debug)]
pub struct PollScope(());

impl PollScope {
    #[inline(always)]
    pub fn finish<T>(self, poll: Poll<T>) -> Poll<T> {
        poll
    }
}
