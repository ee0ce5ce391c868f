//! Collects one trace from each task.
//!
//! A dump adds a `Request` to `REQUESTS`, and then wakes its tasks. The poll that follows each wake
//! finds the request, and moves the task from `pending` to `traced`. A monitor thread ends the
//! request, so that a dump needs no timer driver and completes even if every worker is blocked.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Poll, Waker};
use std::time::Duration;
use std::{mem, thread};

use tachio_context::await_point;
use tachio_task::intercept::{self, LiveTask};
use tachio_task::{Id, TaskDirectory};

use crate::{Dump, Task, Tasks, Trace};

const CHECK_INTERVAL: Duration = Duration::from_millis(2);
/// A request ends after this many consecutive checks in which no task responded: one second or more.
const MAX_IDLE_CHECKS: u32 = 500;

static REQUESTS: Mutex<Vec<Arc<Mutex<Request>>>> = Mutex::new(Vec::new());
/// The length of `REQUESTS`, which a poll reads without the lock. The wake of each task publishes it.
static REQUEST_COUNT: AtomicUsize = AtomicUsize::new(0);

#[derive(Default)]
struct Request {
    pending: BTreeMap<Id, Arc<LiveTask>>,
    traced: Vec<Task>,
    result: Option<Dump>,
    waker: Option<Waker>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Traces the next poll of each task in `directories`, except blocking jobs.
///
/// # Panics
///
/// If the operating system rejects the monitor thread.
pub async fn dump_tasks(directories: Vec<Arc<TaskDirectory>>) -> Dump {
    let request = start_request(&directories);
    poll_fn(|cx| {
        let waker = cx.waker().clone();
        let (result, _previous_waker) = {
            let mut request = lock(&request);
            (request.result.take(), request.waker.replace(waker))
        };
        result.map_or_else(
            || {
                await_point::report();
                Poll::Pending
            },
            Poll::Ready,
        )
    })
    .await
}

fn start_request(directories: &[Arc<TaskDirectory>]) -> Arc<Mutex<Request>> {
    intercept::set_interceptor(intercept_poll);
    let tasks = directories.iter().flat_map(|tasks| tasks.list_live_tasks());
    let tasks: Vec<_> = tasks.map(Arc::new).collect();
    let pending = tasks.iter().map(|task| (task.meta().id(), task.clone()));
    let request = Arc::new(Mutex::new(Request {
        pending: pending.collect(),
        ..Request::default()
    }));

    let registration = Registration::new(&request);
    for task in &tasks {
        task.wake();
    }
    thread::Builder::new()
        .name("task-dump".into())
        .spawn(move || monitor_request(registration))
        .expect("failed to spawn the monitor thread of a task dump");
    request
}

/// Keeps a request in `REQUESTS`.
struct Registration(Arc<Mutex<Request>>);

impl Registration {
    fn new(request: &Arc<Mutex<Request>>) -> Self {
        lock(&REQUESTS).push(Arc::clone(request));
        REQUEST_COUNT.fetch_add(1, Relaxed);
        Self(Arc::clone(request))
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        lock(&REQUESTS).retain(|request| !Arc::ptr_eq(request, &self.0));
        REQUEST_COUNT.fetch_sub(1, Relaxed);
    }
}

/// Waits until no task is pending or none responds, and then stores the `Dump`.
fn monitor_request(registration: Registration) {
    let request = Arc::clone(&registration.0);
    let (mut previous_count, mut idle_checks) = (lock(&request).pending.len(), 0);
    while previous_count != 0 && idle_checks < MAX_IDLE_CHECKS {
        thread::sleep(CHECK_INTERVAL);
        let pending = &mut lock(&request).pending;
        let has_progress = pending.len() != previous_count;
        idle_checks = if has_progress { 0 } else { idle_checks + 1 };
        // A task that is cancelled, or that completes in a poll that had started, never responds.
        // The scan for those is linear, so its interval doubles.
        if idle_checks.is_power_of_two() {
            pending.retain(|_, task| !task.is_finished());
        }
        previous_count = pending.len();
    }
    drop(registration);

    let mut request = lock(&request);
    let pending = mem::take(&mut request.pending).into_values();
    let unresponsive = pending.filter(|task| !task.is_finished());
    request.traced.sort_unstable_by_key(Task::id);
    request.result = Some(Dump {
        tasks: Tasks(mem::take(&mut request.traced)),
        unresponsive_tasks: unresponsive.map(|task| task.meta().clone()).collect(),
    });
    let waker = request.waker.take();
    drop(request);
    if let Some(waker) = waker {
        waker.wake();
    }
}

/// Calls `poll`, which polls task `id`, and gives its trace to each request that waits for it.
fn intercept_poll(id: Id, poll: &mut dyn FnMut() -> Poll<()>) {
    let mut requests = Vec::new();
    if REQUEST_COUNT.load(Relaxed) != 0 {
        requests.clone_from(&lock(&REQUESTS));
        requests.retain(|request| lock(request).pending.contains_key(&id));
    }
    if requests.is_empty() {
        _ = poll();
        return;
    }
    let (result, trace) = Trace::capture(poll);
    for request in &requests {
        let mut request = lock(request);
        if let Some(task) = request.pending.remove(&id)
            && result.is_pending()
        {
            let (meta, trace) = (task.meta().clone(), trace.clone());
            request.traced.push(Task { meta, trace });
        }
    }
}
