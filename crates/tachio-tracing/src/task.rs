//! The span of a task, and the events of its waker.

use tachio_context::catch_and_discard_panic;
use tracing::{Instrument, trace, trace_span};

use crate::{TaskFields, WakerOperation};

/// A future that is polled and dropped inside its task's span.
pub type Instrumented<F> = tracing::instrument::Instrumented<F>;

/// Wraps `future` in a new span with the fields from `get_fields`, and stores its id in `span_id`.
/// The span closes when the future is dropped.
pub fn instrument_task<'a, F>(
    future: F,
    span_id: &mut TaskSpanId,
    get_fields: impl FnOnce() -> TaskFields<'a>,
) -> Instrumented<F> {
    let span = create_task_span(&get_fields(), size_of::<F>());
    *span_id = TaskSpanId(span.id());
    future.instrument(span)
}

fn create_task_span(fields: &TaskFields<'_>, size: usize) -> tracing::Span {
    // A child span would keep the span of the spawning task open.
    trace_span!(
        target: "tokio::task",
        parent: None,
        "runtime.spawn",
        kind = %fields.kind,
        task.name = %fields.name.unwrap_or_default(),
        task.id = fields.id,
        original_size.bytes = fields.original_size.0,
        size.bytes = size,
        loc.file = fields.location.file(),
        loc.line = fields.location.line(),
        loc.col = fields.location.column(),
    )
}

/// The size in bytes of a future or closure that the runtime has boxed.
#[derive(Clone, Copy, Debug)]
pub struct OriginalSize(Option<usize>);

impl OriginalSize {
    /// The future was not boxed.
    pub const NONE: Self = Self(None);

    /// Returns the size of `T`.
    pub const fn of<T>() -> Self {
        Self(Some(size_of::<T>()))
    }
}

/// The id of a task's span, if a subscriber enabled it. It does not keep the span open.
#[derive(Debug, Default)]
pub struct TaskSpanId(Option<tracing::Id>);

impl TaskSpanId {
    /// Emits the event for `operation`. A subscriber's panic is discarded, or it would lose a wake.
    #[inline]
    pub fn record_waker_operation(&self, operation: WakerOperation) {
        if let Some(id) = &self.0 {
            emit_waker_event(id, operation);
        }
    }
}

fn emit_waker_event(span_id: &tracing::Id, operation: WakerOperation) {
    let op = match operation {
        WakerOperation::Clone => "waker.clone",
        WakerOperation::Wake => "waker.wake",
        WakerOperation::WakeByRef => "waker.wake_by_ref",
        WakerOperation::Drop => "waker.drop",
    };
    catch_and_discard_panic(|| {
        trace!(target: "tokio::task::waker", op, task.id = span_id.into_u64());
    });
}
