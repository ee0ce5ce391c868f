//! Other threads against a set of tasks that must stay on their own.

use std::future::{pending, poll_fn};
use std::pin::pin;
use std::task::{Context, Waker};

use tachio_current_thread::{JoinHandle, LocalSet, LocalTask};
use tachio_loom::test_util::check;
use tachio_loom::thread;
use tachio_loom::thread::ThreadId;
use tachio_park::block_on;
use tachio_task::SpawnOptions;
use tachio_waker::test_util::Flag;

use crate::{assert_cancelled, woken_remotely};

/// Fails the model if it is dropped on another thread.
struct AssertSameThread(ThreadId);

impl Drop for AssertSameThread {
    fn drop(&mut self) {
        assert_eq!(thread::current().id(), self.0);
    }
}

fn spawn(set: &LocalSet, future: impl Future<Output = ()> + 'static) -> JoinHandle<()> {
    let local = AssertSameThread(thread::current().id());
    let future = async move {
        let _local = local;
        future.await;
    };
    let (task, handle) = LocalTask::new(future, SpawnOptions::caller());
    set.spawn(task);
    handle
}

fn run_until_empty(set: &LocalSet) {
    block_on(pin!(poll_fn(|cx| set.poll_until_empty(cx))));
}

#[test]
fn remote_wakes_reach_both_tasks() {
    check(|| {
        let set = LocalSet::default();
        let tasks = [(); 2].map(|()| spawn(&set, woken_remotely()));
        run_until_empty(&set);
        assert!(tasks.iter().all(JoinHandle::is_finished));
    });
}

#[test]
fn a_remote_abort_drops_the_future_on_the_sets_thread() {
    check(|| {
        let set = LocalSet::default();
        let task = spawn(&set, pending());
        let abort = task.abort_handle();
        thread::spawn(move || abort.abort());
        run_until_empty(&set);
        assert_cancelled(task);
    });
}

#[test]
fn a_wake_that_races_the_sets_drop_leaves_the_future_to_the_set() {
    check(|| {
        let set = LocalSet::default();
        let flag = Flag::default();
        let task = spawn(&set, flag.wait_until_set());
        let polled = set.poll_until_empty(&mut Context::from_waker(Waker::noop()));
        assert!(polled.is_pending());
        thread::spawn(move || flag.set());
        drop(set);
        assert_cancelled(task);
    });
}
