//! The spans of a resource and of the futures that wait for it.
//!
//! `console-subscriber` attributes a span or an event to the resource and the operation whose spans
//! are entered, not to its parent.

use std::panic::{Location, RefUnwindSafe, UnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::Poll;
use std::time::Duration;

use tachio_context::catch_and_discard_panic;
use tachio_context::wait::Resource;
use tracing::span::EnteredSpan;
use tracing::{Span, trace, trace_span};

/// Applies `$op`, which is `override`, `add` or `sub`, to one attribute of the entered resource.
macro_rules! update_attribute {
    ($op:literal, $name:ident = $value:expr) => {
        trace!(target: "runtime::resource::state_update", $name = $value, $name.op = $op)
    };
}

/// The span of a resource. It closes when the resource and its operations have been dropped.
#[derive(Debug)]
pub struct ResourceSpan(Option<Box<ResourceState>>);

#[derive(Debug)]
struct ResourceState {
    span: Span,
    resource: Resource,
    capacity: usize,
    /// Whether a `RwLock` has a writer. Only a holder of the lock accesses it, so the lock orders
    /// the accesses.
    is_write_locked: AtomicBool,
}

// A `Span` lacks these traits, and the feature must not remove them from the types that contain one.
impl UnwindSafe for ResourceState {}
impl RefUnwindSafe for ResourceState {}
impl UnwindSafe for OperationSpans {}
impl RefUnwindSafe for OperationSpans {}

impl ResourceSpan {
    /// No span, for a `const` constructor.
    pub const NONE: Self = Self(None);

    /// Opens the span of a `resource` that was created at the caller's location. `capacity` is the
    /// permit count of a lock or a semaphore, or the task count of a barrier.
    #[track_caller]
    pub fn new(resource: Resource, capacity: usize) -> Self {
        let span = create_resource_span(resource, Location::caller());
        if span.is_disabled() {
            return Self::NONE;
        }
        let this = Self(Some(Box::new(ResourceState {
            span,
            resource,
            capacity,
            is_write_locked: AtomicBool::new(false),
        })));
        this.update_attributes(|_| match resource {
            Resource::Mutex => update_attribute!("override", locked = false),
            Resource::RwLock => {
                update_attribute!("override", max_readers = capacity);
                update_attribute!("override", write_locked = false);
                update_attribute!("override", current_readers = 0_u64);
            }
            Resource::Semaphore => {
                update_attribute!("override", initial_permits = capacity);
                update_attribute!("override", held_permits = 0_u64);
            }
            Resource::Barrier => update_attribute!("override", size = capacity),
            _ => {}
        });
        this
    }

    /// Records that a guard has acquired `count` permits.
    #[inline]
    pub fn record_acquire(&self, count: usize) {
        self.update_attributes(|state| match state.resource {
            Resource::Mutex => update_attribute!("override", locked = true),
            Resource::RwLock if count == state.capacity => {
                state.is_write_locked.store(true, Relaxed);
                update_attribute!("override", write_locked = true);
            }
            Resource::RwLock => update_attribute!("add", current_readers = 1_u64),
            _ => update_attribute!("add", held_permits = count),
        });
    }

    /// Records that a guard is about to release or forget `count` permits.
    #[inline]
    pub fn record_release(&self, count: usize) {
        self.update_attributes(|state| match state.resource {
            _ if count == 0 => {}
            Resource::Mutex => update_attribute!("override", locked = false),
            Resource::RwLock if state.is_write_locked.swap(false, Relaxed) => {
                update_attribute!("override", write_locked = false);
                // A downgrade keeps one permit.
                update_attribute!("add", current_readers = state.capacity - count);
            }
            Resource::RwLock => update_attribute!("sub", current_readers = 1_u64),
            _ => update_attribute!("sub", held_permits = count),
        });
    }

    /// Calls `emit` inside the span. A subscriber's panic is discarded, or it would leak permits.
    #[inline]
    fn update_attributes(&self, emit: impl FnOnce(&ResourceState)) {
        if let Some(state) = &self.0 {
            catch_and_discard_panic(|| state.span.in_scope(|| emit(state)));
        }
    }

    /// Opens the span of a future that waits for this resource.
    #[inline]
    pub fn start_operation(&self) -> Operation {
        Operation(self.0.as_deref().map(OperationSpans::new))
    }
}

fn create_resource_span(resource: Resource, location: &Location<'_>) -> Span {
    // A target is part of a callsite's static metadata, so each needs its own expansion.
    macro_rules! create_span {
        ($target:literal, $concrete_type:expr, $kind:literal) => {
            trace_span!(
                target: $target,
                parent: None,
                "runtime.resource",
                concrete_type = $concrete_type,
                kind = $kind,
                loc.file = location.file(),
                loc.line = location.line(),
                loc.col = location.column(),
            )
        };
    }
    match resource {
        Resource::Mutex => create_span!("tokio::sync::mutex", "Mutex", "Sync"),
        Resource::RwLock => create_span!("tokio::sync::rwlock", "RwLock", "Sync"),
        Resource::Semaphore => create_span!("tokio::sync::semaphore", "Semaphore", "Sync"),
        Resource::Barrier => create_span!("tokio::sync::barrier", "Barrier", "Sync"),
        Resource::Oneshot => create_span!("tokio::sync::oneshot", "Sender|Receiver", "Sync"),
        Resource::Timer => create_span!("tokio::time::sleep", "Sleep", "timer"),
        _ => Span::none(),
    }
}

/// The span of a future that waits for a resource. It keeps the resource's span open.
#[derive(Debug)]
pub struct Operation(Option<Box<OperationSpans>>);

#[derive(Debug)]
struct OperationSpans {
    operation: Span,
    resource: Span,
    poll_name: &'static str,
}

impl OperationSpans {
    fn new(state: &ResourceState) -> Box<Self> {
        let (source, poll_name) = match state.resource {
            Resource::Mutex => ("Mutex::lock", "poll_acquire"),
            Resource::RwLock => ("RwLock::read|write", "poll_acquire"),
            Resource::Barrier => ("Barrier::wait", "poll_wait"),
            Resource::Oneshot => ("Receiver::await", "poll_recv"),
            Resource::Timer => ("Sleep::new_timeout", "poll_elapsed"),
            _ => ("Semaphore::acquire", "poll_acquire"),
        };
        let _entered = state.span.enter();
        Box::new(Self {
            operation: trace_span!(target: "tokio::resource", "runtime.resource.async_op", source),
            resource: state.span.clone(),
            poll_name,
        })
    }
}

impl Operation {
    /// Sets the `duration` attribute of a timer to the time until its deadline.
    #[inline]
    pub fn record_duration(&self, get_duration: impl FnOnce() -> Duration) {
        if let Some(spans) = &self.0 {
            let milliseconds = get_duration().as_nanos().div_ceil(1_000_000);
            let _entered = spans.resource.enter();
            trace!(
                target: "runtime::resource::state_update",
                duration = u64::try_from(milliseconds).unwrap_or(u64::MAX),
                duration.unit = "ms",
                duration.op = "override",
            );
        }
    }

    /// Enters the spans of the resource and the operation, for one poll.
    #[inline]
    pub fn enter(&self) -> PollScope {
        PollScope(self.0.as_deref().map(|spans| EnteredSpans {
            _resource: spans.resource.clone().entered(),
            _operation: spans.operation.clone().entered(),
            poll_name: spans.poll_name,
            is_ready: false,
        }))
    }
}

/// One poll of an [`Operation`]. Dropping it records that the poll returned `Pending`.
#[derive(Debug)]
pub struct PollScope(Option<EnteredSpans>);

/// The spans are exited in the order of the fields.
#[derive(Debug)]
struct EnteredSpans {
    _operation: EnteredSpan,
    _resource: EnteredSpan,
    poll_name: &'static str,
    is_ready: bool,
}

impl PollScope {
    /// Records whether `poll` is ready, and returns it.
    #[inline]
    pub fn finish<T>(mut self, poll: Poll<T>) -> Poll<T> {
        if let Some(spans) = &mut self.0 {
            spans.is_ready = poll.is_ready();
        }
        poll
    }
}

impl Drop for EnteredSpans {
    fn drop(&mut self) {
        // A subscriber's panic would lose the permits or the value that the poll returns.
        catch_and_discard_panic(|| {
            let (op_name, is_ready) = (self.poll_name, self.is_ready);
            trace!(target: "runtime::resource::poll_op", op_name, is_ready);
        });
    }
}
