//! The `JoinHandle` requeuest the thread that finishes the task, and who frees what.

use std::future::poll_fn;
use std::sync::{Arc, mpsc};
use std::task::{Poll, Waker};

use tachio_loom::loom::future::block_on;
use tachio_loom::test_util::{DropTracker, WakeCounter};
use tachio_loom::thread;
use tachio_task::JoinHandle;

use crate::{Scheduler, check_with_scheduler};

/// Finishes a task on a new thread. Its output is a token of the scheduler's.
fn finish_on_new_thread(scheduler: &Scheduler) -> (impl FnOnce(), Waker, JoinHandle<DropTracker>) {
    let mut output = Some(scheduler.futures.create_token());
    let (waker, handle) =
        scheduler.create_suspended_task(move || Poll::Ready(output.take().unwrap()));
    waker.wake_by_ref();
    let scheduler = scheduler.clone();
    let running = thread::spawn(move || scheduler.run_woken());
    (|| running.join().unwrap(), waker, handle)
}

#[test]
fn a_join_handle_gets_the_output() {
    check_with_scheduler(|scheduler| {
        let (join, _waker, handle) = finish_on_new_thread(scheduler);
        block_on(handle).unwrap();
        join();
    });
}

#[test]
fn a_join_handle_that_changes_its_waker_is_woken_through_the_new_one() {
    check_with_scheduler(|scheduler| {
        let (join, _waker, mut handle) = finish_on_new_thread(scheduler);
        let [old, new] = [(); 2].map(|()| Arc::<WakeCounter>::default());
        let ready = [&old, &new]
            .iter()
            .any(|wakes| handle.poll_unbudgeted(&wakes.waker()).is_ready());
        join();
        assert!(ready || (old.count(), new.count()) == (0, 1));
    });
}

#[test]
fn the_output_of_a_detached_task_is_dropped_without_waiting_for_its_wakers() {
    check_with_scheduler(|scheduler| {
        let (join, _waker, handle) = finish_on_new_thread(scheduler);
        drop(handle);
        join();
        assert!(scheduler.futures.are_all_dropped());
    });
}

#[test]
fn a_handle_that_is_dropped_while_it_is_being_woken_leaks_no_waker() {
    check_with_scheduler(|scheduler| {
        let (join, waker, mut handle) = finish_on_new_thread(scheduler);
        drop(waker);
        let joiner = Arc::<WakeCounter>::default();
        drop(handle.poll_unbudgeted(&joiner.waker()));
        drop(handle);
        join();
        assert_eq!(Arc::strong_count(&joiner), 1);
    });
}

#[test]
fn the_last_of_the_lock_owner_the_handle_and_a_waker_frees_the_task() {
    check_with_scheduler(|scheduler| {
        let (join, waker, handle) = finish_on_new_thread(scheduler);
        let waking = thread::spawn(|| waker.wake());
        drop(handle);
        waking.join().unwrap();
        join();
    });
}

#[test]
fn wakers_that_are_dropped_before_the_last_poll_has_counted_them_free_the_task_once() {
    check_with_scheduler(|scheduler| {
        let (started, threads) = mpsc::channel();
        let mut is_first_poll = true;
        let (task, handle) = scheduler.create_task(poll_fn(move |cx| {
            let waker = cx.waker().clone();
            started.send(thread::spawn(|| waker.wake())).unwrap();
            match std::mem::take(&mut is_first_poll) {
                true => Poll::Pending,
                false => Poll::Ready(()),
            }
        }));
        drop(handle);
        scheduler.run(task);
        for waking in threads {
            waking.join().unwrap();
            scheduler.run_woken();
        }
    });
}
