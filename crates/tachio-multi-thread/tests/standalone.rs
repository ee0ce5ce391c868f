//! The scheduler without the rest of Tachio.
#![cfg(not(tachio_loom))]

use std::future::pending;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Barrier, mpsc};
use std::time::Duration;
use std::{io, thread};

use futures_task::{FutureObj, Spawn};
use tachio_multi_thread::{Config, OsThreads, Scheduler, Threads, Work, block_in_place};
use tachio_park::ThreadPark;
use tachio_time::Driver;

fn config(workers: usize) -> Config {
    Config::with_workers(NonZeroUsize::new(workers).unwrap())
}

#[test]
fn each_worker_has_a_named_thread_of_its_own() {
    let scheduler = Scheduler::start(config(3)).unwrap();
    let handle = scheduler.handle();
    let barrier = Arc::new(Barrier::new(3));
    let tasks = [(); 3].map(|()| {
        let barrier = Arc::clone(&barrier);
        handle.spawn(async move {
            barrier.wait();
            thread::current()
        })
    });
    for task in tasks {
        assert_eq!(handle.block_on(task).unwrap().name(), Some("tachio-worker"));
    }
}

#[test]
fn the_only_worker_moves_to_a_new_thread_while_a_task_blocks() {
    let scheduler = Scheduler::start(config(1)).unwrap();
    let handle = scheduler.handle().clone();
    let task = scheduler.handle().spawn(async move {
        let child = handle.spawn(async { thread::current().id() });
        let child_thread = block_in_place(|| handle.block_on(child)).unwrap();
        assert_ne!(child_thread, thread::current().id());
    });
    scheduler.handle().block_on(task).unwrap();
}

#[test]
fn dropping_the_scheduler_cancels_its_tasks_and_rejects_more() {
    let scheduler = Scheduler::start(config(2)).unwrap();
    let handle = scheduler.handle().clone();
    let (started_sender, started_receiver) = mpsc::channel();
    let suspended = handle.spawn(async move {
        started_sender.send(()).unwrap();
        pending().await
    });
    started_receiver.recv().unwrap();

    drop(scheduler);
    assert_eq!(
        started_receiver.try_recv(),
        Err(mpsc::TryRecvError::Disconnected)
    );
    for task in [suspended, handle.spawn(async {})] {
        assert!(handle.block_on(task).unwrap_err().is_cancelled());
    }
    let rejected = handle.spawn_obj(FutureObj::new(Box::new(async {})));
    assert!(rejected.unwrap_err().is_shutdown());
}

#[test]
fn a_failed_thread_start_is_an_error_and_the_drop_ends_those_that_started() {
    struct OnlyOne(OsThreads, AtomicBool);

    impl Threads for OnlyOne {
        fn start(&self, worker_index: usize, work: Work) -> io::Result<()> {
            match self.1.swap(true, Relaxed) {
                false => self.0.start(worker_index, work),
                true => Err(io::ErrorKind::OutOfMemory.into()),
            }
        }

        fn join(&self) {
            self.0.join();
        }
    }

    let (ended, ends) = mpsc::channel();
    let threads = OsThreads::new(move |work| {
        work();
        ended.send(()).unwrap();
    });
    let scheduler = Scheduler::new(config(2), ThreadPark::default());
    let started = scheduler.start_on(OnlyOne(threads, AtomicBool::new(false)));
    assert_eq!(started.unwrap_err().kind(), io::ErrorKind::OutOfMemory);
    drop(scheduler);
    assert_eq!(ends.try_iter().count(), 1);
}

#[test]
fn the_workers_park_on_the_driver_that_they_are_given() {
    let driver = Driver::new(ThreadPark::default(), tachio_time::Config::default());
    let _entered = tachio_time::enter(Some(driver.handle().clone()));
    let scheduler = Scheduler::new(config(2), driver);
    scheduler.start_on(OsThreads::default()).unwrap();
    let timeout = tachio_time::timeout(Duration::from_millis(1), pending::<()>());
    assert!(scheduler.handle().block_on(timeout).is_err());
}
