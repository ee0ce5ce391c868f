//! A set of tasks that finish on other threads.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll};

use tachio_loom::loom::future::block_on;
use tachio_loom::test_util::{WakeCounter, check};
use tachio_loom::thread;
use tachio_task::{BlockingTask, JoinHandle, SpawnOptions, TaskSet};

/// Adds a task that finishes when its job is run.
fn insert_job<T: Send + 'static>(set: &mut TaskSet<T>, output: T) -> BlockingTask {
    let (job, handle) = tachio_task::blocking(move || output, SpawnOptions::caller());
    set.insert(handle);
    job
}

/// Finishes a task on a new thread.
fn complete_on_new_thread<T: Send + 'static>(output: T) -> (thread::JoinHandle<()>, JoinHandle<T>) {
    let (job, handle) = tachio_task::blocking(move || output, SpawnOptions::caller());
    (thread::spawn(|| job.run()), handle)
}

fn join_next<T>(set: &mut TaskSet<T>) -> Option<T> {
    let joined = block_on(poll_fn(|cx| set.poll_next(cx)))?;
    Some(joined.unwrap().1)
}

#[test]
fn tasks_that_finish_together_are_each_joined_once() {
    check(|| {
        let mut set = TaskSet::new();
        let jobs = [1, 2].map(|output| insert_job(&mut set, output));
        let threads = jobs.map(|job| thread::spawn(|| job.run()));

        let woken = Arc::<WakeCounter>::default();
        let polled = set.poll_next(&mut Context::from_waker(&woken.waker()));
        for thread in threads {
            thread.join().unwrap();
        }

        assert!(polled.is_ready() || woken.count() > 0);
        let first = match polled {
            Poll::Ready(first) => first,
            Poll::Pending => set.try_next(),
        };
        let outputs = [first, set.try_next()].map(|joined| joined.unwrap().unwrap().1);
        assert!(outputs == [1, 2] || outputs == [2, 1]);
    });
}

#[test]
fn a_task_may_finish_while_it_is_inserted_in_a_reused_slot() {
    check(|| {
        let mut set = TaskSet::new();
        insert_job(&mut set, 1).run();
        assert_eq!(join_next(&mut set), Some(1));

        let (thread, handle) = complete_on_new_thread(2);
        set.insert(handle);
        assert_eq!(join_next(&mut set), Some(2));
        thread.join().unwrap();
    });
}

#[test]
fn a_detached_task_is_not_mistaken_for_a_later_one() {
    check(|| {
        let output = Arc::new(());
        let mut set = TaskSet::new();
        let (thread, handle) = complete_on_new_thread(Arc::clone(&output));
        set.insert(handle);
        set.detach_all();

        let _never_run = insert_job(&mut set, Arc::default());
        thread.join().unwrap();
        assert!(set.try_next().is_none());
        assert_eq!(Arc::strong_count(&output), 1);
    });
}

#[test]
fn a_consumer_that_never_waits_sees_initialized_links() {
    check(|| {
        let mut set = TaskSet::new();
        let [second, first] = [2, 1].map(|output| insert_job(&mut set, output));
        first.run();
        let thread = thread::spawn(|| second.run());

        let mut outputs = Vec::new();
        while !set.is_empty() {
            thread::yield_now();
            outputs.extend(set.try_next().map(|joined| joined.unwrap().1));
        }
        assert_eq!(outputs, [1, 2]);
        thread.join().unwrap();
    });
}
