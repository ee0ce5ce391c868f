//! Closing the registry requeuest tasks in each of their states.

use std::future::pending;
use std::task::Poll;

use tachio_loom::thread;
use tachio_loom::thread::JoinHandle;

use crate::{Scheduler, assert_cancelled, check_with_scheduler, take_output};

fn shut_down_on_new_thread(scheduler: &Scheduler) -> JoinHandle<()> {
    let scheduler = scheduler.clone();
    thread::spawn(move || scheduler.shut_down())
}

#[test]
fn a_task_that_suspends_for_the_first_time_is_cancelled() {
    check_with_scheduler(|scheduler| {
        let (task, handle) = scheduler.create_task(pending::<()>());
        let closing = shut_down_on_new_thread(scheduler);
        scheduler.run(task);
        closing.join().unwrap();
        assert_cancelled(handle);
    });
}

#[test]
fn a_task_that_suspends_again_is_cancelled() {
    check_with_scheduler(|scheduler| {
        let (waker, handle) = scheduler.create_suspended_task(|| Poll::<()>::Pending);
        waker.wake();
        let closing = shut_down_on_new_thread(scheduler);
        scheduler.run_woken();
        closing.join().unwrap();
        assert_cancelled(handle);
    });
}

#[test]
fn a_task_that_finishes_leaves_the_other_task_to_be_cancelled() {
    check_with_scheduler(|scheduler| {
        let (waker, finishing) = scheduler.create_suspended_task(|| Poll::Ready(()));
        let (_waker, other_task) = scheduler.create_suspended_task(|| Poll::<()>::Pending);
        waker.wake();
        let closing = shut_down_on_new_thread(scheduler);
        scheduler.run_woken();
        closing.join().unwrap();
        assert!(!take_output(finishing).is_err_and(|error| error.is_panic()));
        assert_cancelled(other_task);
    });
}

#[test]
fn a_detached_task_that_is_being_woken_is_freed_once() {
    check_with_scheduler(|scheduler| {
        let (waker, handle) = scheduler.create_suspended_task(|| Poll::<()>::Pending);
        drop(handle);
        let closing = shut_down_on_new_thread(scheduler);
        waker.wake();
        closing.join().unwrap();
    });
}

#[test]
fn two_threads_that_close_and_one_that_aborts_cancel_each_task_once() {
    check_with_scheduler(|scheduler| {
        let handles = [(); 2].map(|()| scheduler.create_suspended_task(|| Poll::<()>::Pending).1);
        let closing = [(); 2].map(|()| shut_down_on_new_thread(scheduler));
        handles[0].abort();
        for thread in closing {
            thread.join().unwrap();
        }
        handles.into_iter().for_each(assert_cancelled);
    });
}

#[test]
fn a_task_that_its_scheduler_is_waking_is_cancelled() {
    check_with_scheduler(|scheduler| {
        let (waker, handle) = scheduler.create_suspended_task(|| Poll::<()>::Pending);
        let closing = shut_down_on_new_thread(scheduler);
        scheduler.wake_locally(waker);
        closing.join().unwrap();
        assert_cancelled(handle);
    });
}
