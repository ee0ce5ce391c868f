//! A task's allocation, and the few functions that know the type of its future.
//!
//! Everything else works on the `Header` alone, so it is compiled once.

use std::mem::ManuallyDrop;
use std::panic::{self, AssertUnwindSafe};
use std::pin::Pin;
use std::ptr::NonNull;
use std::task::{Context, Poll};
use std::{mem, ptr};

use tachio_context::catch_and_discard_panic;
use tachio_loom::UnsafeCell;
use tachio_tracing::Instrumented;

use crate::current::with_task_id;
use crate::raw::Header;
use crate::{JoinError, SpawnOptions, TaskKind};

/// `header` comes first, so a pointer to it is a pointer to the cell.
#[repr(C)]
struct Cell<F: Future> {
    header: Header,
    /// `free` checks for an output, which is cheaper than the destructor of a `Stage`.
    stage: UnsafeCell<ManuallyDrop<Stage<F>>>,
}

enum Stage<F: Future> {
    Future(F),
    Output(OutputSlot<F::Output>),
    Empty,
}

/// The result of a complete task, until its `JoinHandle` takes it.
pub(crate) type OutputSlot<T> = Option<Result<T, JoinError>>;

/// Whether a future panicked in its last poll or in its destructor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Completion {
    Normal,
    Panicked,
}

/// Each function needs an allocated task. For all but `free`, the stage must belong to the caller
/// (rule 2).
pub(crate) struct Vtable {
    /// Polls the future, and replaces it with the output when it completes.
    pub(crate) poll: unsafe fn(NonNull<Header>, &mut Context<'_>) -> Poll<Completion>,
    /// Replaces the future with a `JoinError`.
    pub(crate) cancel: unsafe fn(NonNull<Header>) -> Completion,
    /// Returns the address of a complete task's `OutputSlot`. A `JoinHandle` reads the output there,
    /// because a copy through the stack would defeat store forwarding.
    pub(crate) locate_output: unsafe fn(NonNull<Header>) -> *mut (),
    /// Drops the output, if the stage has one.
    pub(crate) drop_output: unsafe fn(NonNull<Header>),
    /// Frees a task whose future has been dropped (rule 1), after it has dropped any output.
    pub(crate) free: unsafe fn(NonNull<Header>),
}

/// Allocates a task with `LOCKED` and `JOIN_HANDLE` set.
#[inline]
pub(crate) fn allocate<F: Future>(
    future: F,
    kind: TaskKind,
    options: SpawnOptions,
) -> NonNull<Header> {
    let vtable = &Vtable {
        poll: poll::<Instrumented<F>>,
        cancel: cancel::<Instrumented<F>>,
        locate_output: locate_output::<Instrumented<F>>,
        drop_output: drop_output::<Instrumented<F>>,
        free: free::<Instrumented<F>>,
    };
    // Allocating first lets the compiler write `future` in place instead of through the stack.
    let memory = Box::new_uninit();
    let original_size = options.original_size;
    let mut header = Header::new(vtable, kind, options);
    let future = header.instrument(future, original_size);
    let stage = UnsafeCell::new(ManuallyDrop::new(Stage::Future(future)));
    let cell = Box::write(memory, Cell { header, stage });
    NonNull::from(Box::leak(cell)).cast()
}

/// # Safety
///
/// `task` is an allocated `Cell<F>`, and its stage belongs to the caller (rule 2).
#[inline]
unsafe fn with_stage<F: Future, R>(
    task: NonNull<Header>,
    callback: impl FnOnce(&mut Stage<F>, &Header) -> R,
) -> R {
    // SAFETY: guaranteed by the caller.
    let cell = unsafe { task.cast::<Cell<F>>().as_ref() };
    // SAFETY: guaranteed by the caller.
    cell.stage
        .with_mut(|stage| callback(unsafe { &mut *stage }, &cell.header))
}

/// Drops the contents of a stage in place, and leaves `Stage::Empty` even if that panics.
struct ClearOnDrop<'a, F: Future>(&'a mut Stage<F>);

impl<F: Future> Drop for ClearOnDrop<'_, F> {
    #[inline]
    fn drop(&mut self) {
        *self.0 = Stage::Empty;
    }
}

unsafe fn poll<F: Future>(task: NonNull<Header>, cx: &mut Context<'_>) -> Poll<Completion> {
    let poll_stage = |stage: &mut Stage<F>, header: &Header| {
        let poll_result = panic::catch_unwind(AssertUnwindSafe(|| {
            // A future that panics is dropped during unwinding, so it poisons the locks that it holds.
            let guard = ClearOnDrop(stage);
            let Stage::Future(future) = guard.0 else {
                unreachable!("a complete task was polled");
            };
            // SAFETY: the cell never moves, and the future leaves it only by being dropped in place.
            let future = unsafe { Pin::new_unchecked(future) };
            let poll = cfg_select! {
                feature = "taskdump" => crate::intercept::poll_task(header.meta.id(), future, cx),
                _ => future.poll(cx),
            };
            match poll {
                Poll::Ready(output) => {
                    drop(guard);
                    Some(output)
                }
                Poll::Pending => {
                    mem::forget(guard);
                    None
                }
            }
        }));
        let (output, completion) = match poll_result {
            Ok(None) => return Poll::Pending,
            Ok(Some(output)) => (Ok(output), Completion::Normal),
            Err(payload) => (
                Err(JoinError::new(header.meta.id(), Some(payload))),
                Completion::Panicked,
            ),
        };
        store_output(stage, output);
        Poll::Ready(completion)
    };
    // SAFETY: the contract of `Vtable`.
    unsafe { with_stage(task, poll_stage) }
}

/// Stores `output` in a stage that is `Empty`, and so has nothing to drop.
#[inline]
fn store_output<F: Future>(stage: &mut Stage<F>, output: Result<F::Output, JoinError>) {
    // SAFETY: writing through a `&mut` is sound; it only skips the previous value's destructor.
    unsafe { ptr::write(stage, Stage::Output(Some(output))) }
}

unsafe fn cancel<F: Future>(task: NonNull<Header>) -> Completion {
    let cancel_stage = |stage: &mut Stage<F>, header: &Header| {
        let payload = panic::catch_unwind(AssertUnwindSafe(|| drop(ClearOnDrop(stage)))).err();
        let completion = match payload {
            Some(_) => Completion::Panicked,
            None => Completion::Normal,
        };
        store_output(stage, Err(JoinError::new(header.meta.id(), payload)));
        completion
    };
    // SAFETY: the contract of `Vtable`.
    unsafe { with_stage(task, cancel_stage) }
}

unsafe fn locate_output<F: Future>(task: NonNull<Header>) -> *mut () {
    let locate = |stage: &mut Stage<F>, _: &Header| match stage {
        Stage::Output(slot) => ptr::from_mut(slot).cast(),
        _ => unreachable!("the stage of a complete task is `Stage::Output`"),
    };
    // SAFETY: the contract of `Vtable`.
    unsafe { with_stage(task, locate) }
}

#[inline]
unsafe fn drop_output<F: Future>(task: NonNull<Header>) {
    let drop_from_stage = |stage: &mut Stage<F>, header: &Header| match stage {
        Stage::Output(Some(Ok(_))) if !mem::needs_drop::<F::Output>() => {}
        Stage::Output(slot @ Some(_)) => clear_output_slot(slot, header),
        _ => {}
    };
    // SAFETY: the contract of `Vtable`.
    unsafe { with_stage(task, drop_from_stage) }
}

#[inline(never)]
fn clear_output_slot<T>(slot: &mut OutputSlot<T>, header: &Header) {
    let output = slot.take();
    with_task_id(header, || catch_and_discard_panic(|| drop(output)));
}

unsafe fn free<F: Future>(task: NonNull<Header>) {
    // SAFETY: `allocate` leaked this box, and by the contract of `Vtable` the caller is its last user.
    unsafe {
        drop_output::<F>(task);
        drop(Box::from_raw(task.cast::<Cell<F>>().as_ptr()));
    }
}
