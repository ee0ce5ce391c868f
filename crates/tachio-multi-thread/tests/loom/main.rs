//! Models of the work-stealing scheduler. A task that never runs shows up as a deadlock.
//!
//! Timed waits never end, except in the models of the rescue, so the rescue cannot hide a lost
//! wake-up from the others. Most models explore only their race, and not what leads up to it or
//! follows it.
#![cfg(tachio_loom)]

mod adaptive;
mod block_in_place;
mod driver;
mod rescue;
mod searching;
mod shutdown;

use std::io;
use std::num::NonZeroUsize;
use std::sync::Mutex;

use tachio_loom::loom::sync::mpsc::channel;
use tachio_loom::test_util::explore;
use tachio_loom::thread;
use tachio_loom::thread::JoinHandle;
use tachio_multi_thread::{Config, Handle, Scheduler, Threads, Work};
use tachio_park::{Park, ThreadPark};

#[derive(Default)]
struct LoomThreads {
    started: Mutex<Vec<JoinHandle<()>>>,
    rejects_hand_offs: bool,
}

impl Threads for LoomThreads {
    fn start(&self, _worker_index: usize, work: Work) -> io::Result<()> {
        let thread = thread::spawn(work);
        self.started.lock().unwrap().push(thread);
        Ok(())
    }

    fn hand_off(&self, _worker_index: usize, work: Work) {
        if !self.rejects_hand_offs {
            self.start(0, work).unwrap();
        }
    }

    fn join(&self) {
        let next = || self.started.lock().unwrap().pop();
        while let Some(thread) = next() {
            thread.join().unwrap();
        }
    }
}

/// Time stands still in a model, so adaptive scheduling would leave every unpark to the stall monitor.
fn config(workers: usize) -> Config {
    let mut config = Config::with_workers(NonZeroUsize::new(workers).unwrap());
    config.common.disable_adaptive_scheduling = true;
    config
}

/// Starts a scheduler. Loom tries one order only, until the model calls `explore(true)`.
fn start_with(config: Config, driver: impl Park, threads: LoomThreads) -> Scheduler {
    explore(false);
    let scheduler = Scheduler::new(config, driver);
    scheduler.start_on(threads).unwrap();
    scheduler
}

fn start(workers: usize) -> Scheduler {
    start_with(
        config(workers),
        ThreadPark::default(),
        LoomThreads::default(),
    )
}

/// Lets every worker park.
fn wait_until_parked(scheduler: &Scheduler) {
    let handle = scheduler.handle();
    let is_parked = |worker| handle.info().worker_stats(worker).is_parked();
    while !(0..handle.info().worker_count()).all(is_parked)
        || handle.info().global_queue_depth() > 0
    {
        thread::yield_now();
    }
}

/// Keeps a worker in a task until the function is called.
fn block_worker(scheduler: &Scheduler) -> impl FnOnce() + Send + use<> {
    let ((started, wait_for_start), (release, wait_for_release)) =
        (create_signal(), create_signal());
    scheduler.handle().spawn(async {
        started();
        wait_for_release();
    });
    wait_for_start();
    release
}

/// Starts two workers, of which one is parked and the other is [blocked](block_worker).
fn start_with_one_busy() -> (Scheduler, impl FnOnce() + Send) {
    let scheduler = start(2);
    wait_until_parked(&scheduler);
    let release = block_worker(&scheduler);
    (scheduler, release)
}

/// Runs `body` in a task, and starts the race when the other worker is about to search.
fn race_with_parking_worker(body: impl FnOnce(&Handle) + Send + 'static) -> Scheduler {
    let (scheduler, release) = start_with_one_busy();
    spawn(scheduler.handle(), |handle| {
        explore(true);
        release();
        body(handle);
    })();
    scheduler
}

/// Ends the race. What follows happens in one order only.
fn end_race(_: &Handle) {
    explore(false);
}

/// A function that signals, and one that blocks its thread until then.
fn create_signal() -> (impl FnOnce() + Send, impl FnOnce() + Send) {
    let (sender, receiver) = channel();
    (
        move || sender.send(()).unwrap(),
        move || receiver.recv().unwrap(),
    )
}

/// Spawns a task that calls `body`, and returns a function that blocks until that has returned.
fn spawn<F>(handle: &Handle, body: F) -> impl FnOnce() + Send + use<F>
where
    F: FnOnce(&Handle) + Send + 'static,
{
    let (done, wait) = create_signal();
    let inner = handle.clone();
    handle.spawn(async move {
        body(&inner);
        done();
    });
    wait
}
