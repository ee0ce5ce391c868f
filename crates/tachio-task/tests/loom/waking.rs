//! WakeCounter and aborts requeuest the thread that runs the task.

use std::future::{pending, poll_fn};
use std::sync::{Arc, mpsc};
use std::task::Poll;

use tachio_loom::atomic::AtomicUsize;
use tachio_loom::atomic::Ordering::Relaxed;
use tachio_loom::thread;

use crate::{assert_cancelled, check_with_scheduler, take_output};

/// A count that only wakes publish.
#[derive(Clone, Default)]
struct Events(Arc<AtomicUsize>);

impl Events {
    fn add(&self) {
        self.0.fetch_add(1, Relaxed);
    }

    fn poll_for(&self, count: usize) -> Poll<()> {
        match self.0.load(Relaxed) == count {
            true => Poll::Ready(()),
            false => Poll::Pending,
        }
    }
}

#[test]
fn a_wake_during_the_first_poll_is_kept() {
    check_with_scheduler(|scheduler| {
        let events = Events::default();
        let (started, threads) = mpsc::channel();
        let mut first_poll = Some((started, events.clone()));
        let (task, handle) = scheduler.create_task(poll_fn(move |cx| {
            if let Some((started, events)) = first_poll.take() {
                let waker = cx.waker().clone();
                let waking = thread::spawn(move || {
                    events.add();
                    waker.wake();
                });
                started.send(waking).unwrap();
            }
            events.poll_for(1)
        }));
        scheduler.run(task);
        threads.recv().unwrap().join().unwrap();
        scheduler.run_woken();
        take_output(handle).unwrap();
    });
}

#[test]
fn two_wakes_both_reach_a_later_poll() {
    check_with_scheduler(|scheduler| {
        let events = Events::default();
        let seen = events.clone();
        let (waker, handle) = scheduler.create_suspended_task(move || seen.poll_for(2));
        let waking = [waker.clone(), waker].map(|waker| {
            let events = events.clone();
            thread::spawn(move || {
                events.add();
                waker.wake_by_ref();
            })
        });
        for thread in waking {
            scheduler.run_woken();
            thread.join().unwrap();
        }
        scheduler.run_woken();
        take_output(handle).unwrap();
    });
}

#[test]
fn a_task_that_moves_between_threads_is_polled_by_one_at_a_time() {
    check_with_scheduler(|scheduler| {
        let events = Events::default();
        let seen = events.clone();
        let (waker, handle) = scheduler.create_suspended_task(move || seen.poll_for(1));
        waker.wake_by_ref();
        let other = scheduler.clone();
        let running = thread::spawn(move || other.run_woken());
        events.add();
        waker.wake();
        scheduler.run_woken();
        running.join().unwrap();
        take_output(handle).unwrap();
    });
}

#[test]
fn an_abort_that_races_the_first_suspension_cancels_the_task() {
    check_with_scheduler(|scheduler| {
        let (task, handle) = scheduler.create_task(pending::<()>());
        let abort = handle.abort_handle();
        let aborting = thread::spawn(move || abort.abort());
        scheduler.run(task);
        aborting.join().unwrap();
        scheduler.run_woken();
        assert_cancelled(handle);
    });
}

#[test]
fn an_abort_that_races_a_wake_and_a_poll_cancels_the_task() {
    check_with_scheduler(|scheduler| {
        let (waker, handle) = scheduler.create_suspended_task(|| Poll::<()>::Pending);
        let abort = handle.abort_handle();
        let aborting = thread::spawn(move || abort.abort());
        waker.wake();
        scheduler.run_woken();
        aborting.join().unwrap();
        scheduler.run_woken();
        assert_cancelled(handle);
    });
}

#[test]
fn an_abort_never_takes_the_output_of_a_task_that_returned() {
    check_with_scheduler(|scheduler| {
        let returns = Events::default();
        let returned = returns.clone();
        let (task, handle) = scheduler.create_task(async move { returned.add() });
        let abort = handle.abort_handle();
        let aborting = thread::spawn(move || abort.abort());
        scheduler.run(task);
        aborting.join().unwrap();
        assert!(scheduler.pop().is_none());
        assert_eq!(take_output(handle).is_ok(), returns.poll_for(1).is_ready());
    });
}

#[test]
fn a_wake_on_the_schedulers_thread_and_one_remote_wake_both_reach_a_poll() {
    check_with_scheduler(|scheduler| {
        let events = Events::default();
        let seen = events.clone();
        let (waker, handle) = scheduler.create_suspended_task(move || seen.poll_for(2));
        let (remote_waker, remote_events) = (waker.clone(), events.clone());
        let waking = thread::spawn(move || {
            remote_events.add();
            remote_waker.wake();
        });
        events.add();
        scheduler.wake_locally(waker);
        waking.join().unwrap();
        scheduler.run_woken();
        take_output(handle).unwrap();
    });
}

#[test]
fn of_two_workers_that_wake_a_task_one_runs_it() {
    check_with_scheduler(|scheduler| {
        let (waker, handle) = scheduler.create_suspended_task(|| Poll::Ready(()));
        drop(handle);
        let (other, other_waker) = (scheduler.clone(), waker.clone());
        let waking = thread::spawn(move || other.wake_locally(other_waker));
        scheduler.wake_locally(waker);
        waking.join().unwrap();
    });
}
