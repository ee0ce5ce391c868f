//! A task's waker: a pointer to its `Header` that owns one reference.

use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::task::{RawWaker, RawWakerVTable, Waker};

use tachio_tracing::WakerOperation;

use crate::current::record_waker_use;
use crate::raw::{RawTask, TaskRef};
use crate::state::WakeKind;
use crate::wakeup::wake_task;

/// A `static` has one address, which [`Waker::will_wake`] relies on.
static VTABLE: RawWakerVTable = RawWakerVTable::new(clone_waker, wake, wake_by_ref, drop_waker);

/// Returns whether `waker` belongs to a task of this crate.
#[inline]
pub(crate) fn is_task_waker(waker: &Waker) -> bool {
    std::ptr::eq(waker.vtable(), &VTABLE)
}

/// Returns a waker that owns no reference.
///
/// # Safety
///
/// The caller keeps `task` allocated while the waker is in use, and passes it on only by reference.
#[inline]
pub(crate) unsafe fn borrow_waker(task: RawTask) -> ManuallyDrop<Waker> {
    // SAFETY: given the caller's guarantee, the functions of `VTABLE` keep the `RawWaker` contract.
    ManuallyDrop::new(unsafe { Waker::new(task.0.as_ptr().cast(), &VTABLE) })
}

/// # Safety
///
/// `data` belongs to a waker with `VTABLE`.
unsafe fn task_from_data(data: *const ()) -> RawTask {
    // SAFETY: `borrow_waker` made `data` from a `NonNull`.
    RawTask(unsafe { NonNull::new_unchecked(data.cast_mut().cast()) })
}

unsafe fn clone_waker(data: *const ()) -> RawWaker {
    // SAFETY: only wakers with `VTABLE` call this function.
    let task = unsafe { task_from_data(data) };
    task.header()
        .span_id
        .record_waker_operation(WakerOperation::Clone);
    if !record_waker_use(task, 1, false) {
        task.state().add_refs(1);
    }
    RawWaker::new(data, &VTABLE)
}

unsafe fn wake(data: *const ()) {
    // SAFETY: only wakers with `VTABLE` call this function.
    let task = unsafe { task_from_data(data) };
    task.header()
        .span_id
        .record_waker_operation(WakerOperation::Wake);
    if !record_waker_use(task, -1, true) {
        // SAFETY: a waker that is consumed owns a reference.
        unsafe { wake_task(task, WakeKind::BY_VALUE) }
    }
}

unsafe fn wake_by_ref(data: *const ()) {
    // SAFETY: only wakers with `VTABLE` call this function.
    let task = unsafe { task_from_data(data) };
    task.header()
        .span_id
        .record_waker_operation(WakerOperation::WakeByRef);
    if !record_waker_use(task, 0, true) {
        // SAFETY: the waker keeps the task allocated.
        unsafe { wake_task(task, WakeKind::BY_REF) }
    }
}

unsafe fn drop_waker(data: *const ()) {
    // SAFETY: only wakers with `VTABLE` call this function.
    let task = unsafe { task_from_data(data) };
    task.header()
        .span_id
        .record_waker_operation(WakerOperation::Drop);
    if !record_waker_use(task, -1, false) {
        // SAFETY: a waker that is dropped owns a reference.
        drop(unsafe { TaskRef::from_raw(task) });
    }
}
