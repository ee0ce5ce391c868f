//! Several threads in `block_on` at once, and the core that passes between them.

use std::future::pending;
use std::sync::Arc;

use tachio_current_thread::Scheduler;
use tachio_loom::test_util::{DropTracker, check};
use tachio_loom::thread;
use tachio_waker::test_util::Flag;

use crate::woken_remotely;

#[test]
fn the_core_passes_to_a_thread_that_waits_for_it() {
    check(|| {
        let scheduler = Arc::new(Scheduler::default());
        let other = Arc::clone(&scheduler);
        let (first_may_return, second_may_return) = (Flag::default(), Flag::default());
        let may_return = first_may_return.wait_until_set();
        let task = scheduler.handle().spawn(second_may_return.wait_until_set());
        // The task is woken after the first thread has released the core, so only the other can run it.
        let first = thread::spawn(move || {
            other.block_on(may_return);
            second_may_return.set();
        });
        scheduler.block_on(async {
            first_may_return.set();
            task.await.unwrap();
        });
        first.join().unwrap();
    });
}

#[test]
fn the_owner_and_a_handle_each_get_their_task_run() {
    check(|| {
        let scheduler = Scheduler::default();
        let handle = scheduler.handle().clone();
        let [ours, theirs] = [1, 2].map(|output| handle.spawn(async move { output }));
        let other = thread::spawn(move || handle.block_on(theirs));
        assert_eq!(scheduler.block_on(ours).unwrap(), 1);
        assert_eq!(other.join().unwrap().unwrap(), 2);
    });
}

#[test]
fn a_remote_wake_reaches_the_future_of_a_handle() {
    check(|| Scheduler::default().handle().block_on(woken_remotely()));
}

#[test]
fn shutdown_waits_for_the_cores_holder_to_cancel_the_tasks() {
    check(|| {
        let scheduler = Scheduler::default();
        let handle = scheduler.handle().clone();
        let drops = DropTracker::default();
        let task = handle.spawn(drops.track(pending::<()>()));
        let closing = thread::spawn(move || {
            drop(scheduler);
            assert!(drops.are_all_dropped());
        });
        assert!(handle.block_on(task).unwrap_err().is_cancelled());
        closing.join().unwrap();
    });
}
