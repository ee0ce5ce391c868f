//! Safe code that stresses the invariants of the unsafe code. These tests detect most under a sanitizer.

use std::cell::RefCell;
use std::future::{pending, poll_fn};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::rc::Rc;
use std::sync::{Arc, Mutex, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, ThreadId};

use futures::FutureExt;
use tachio::runtime::{Builder, LocalOptions};
use tachio::sync::{RwLock, oneshot};
use tachio::task::{JoinHandle, LocalSet};

use tachio_test_support::runtimes;

struct OnWake<F>(F);

impl<F: Fn() + Send + Sync + 'static> Wake for OnWake<F> {
    fn wake(self: Arc<Self>) {
        self.0();
    }
}

#[track_caller]
fn register_waker(future: Pin<&mut impl Future>, wake: impl Fn() + Send + Sync + 'static) {
    let waker = Waker::from(Arc::new(OnWake(wake)));
    assert!(future.poll(&mut Context::from_waker(&waker)).is_pending());
}

#[test]
fn a_join_waker_may_take_the_output_drop_the_handle_and_panic() {
    for runtime in runtimes() {
        let ((go, start_signal), (report, reported)) = (oneshot::channel(), oneshot::channel());
        let mut task = runtime.spawn(start_signal.map(|_| String::from("output")));
        let slot = Arc::new(Mutex::new(None::<(JoinHandle<String>, oneshot::Sender<_>)>));
        let shared = Arc::clone(&slot);
        register_waker(Pin::new(&mut task), move || {
            let (task, report) = shared.lock().unwrap().take().unwrap();
            report.send(task.now_or_never()).unwrap();
            panic!("waker");
        });
        *slot.lock().unwrap() = Some((task, report));
        go.send(()).unwrap();
        let output = runtime.block_on(reported).unwrap();
        assert_eq!(output.unwrap().unwrap(), "output");
    }
}

#[test]
fn a_task_may_own_its_own_handle_and_abort_itself() {
    for runtime in runtimes() {
        let (give, given) = oneshot::channel::<JoinHandle<()>>();
        let (alive, ended) = oneshot::channel::<()>();
        let task = runtime.spawn(async {
            let (_alive, own) = (alive, given.await.unwrap());
            own.abort();
            let _ = own.await;
        });
        give.send(task).unwrap();
        assert!(runtime.block_on(ended).is_err());
    }
}

#[test]
fn wakers_and_handles_work_in_a_thread_locals_destructor_after_the_runtime_has_gone() {
    struct ExitState(
        Waker,
        JoinHandle<()>,
        tachio::runtime::Handle,
        mpsc::Sender<[bool; 2]>,
    );

    impl Drop for ExitState {
        fn drop(&mut self) {
            let Self(waker, task, runtime, report) = self;
            waker.wake_by_ref();
            task.abort();
            let late = runtime.spawn(async {});
            report
                .send([task.is_finished(), late.is_finished()])
                .unwrap();
        }
    }

    thread_local!(static EXIT_STATE: RefCell<Option<ExitState>> = const { RefCell::new(None) });

    for runtime in runtimes() {
        let (report, reported) = mpsc::channel();
        let thread = thread::spawn(move || {
            // Made before the runtime's own thread-locals, and so dropped after them.
            EXIT_STATE.take();
            let (give, given) = oneshot::channel();
            let task = runtime.spawn(async {
                let waker = poll_fn(|cx| Poll::Ready(cx.waker().clone())).await;
                give.send(waker).unwrap();
                pending().await
            });
            let waker = runtime.block_on(given).unwrap();
            EXIT_STATE.set(Some(ExitState(
                waker,
                task,
                runtime.handle().clone(),
                report,
            )));
        });
        thread.join().unwrap();
        assert_eq!(reported.recv(), Ok([true, true]));
    }
}

/// Reports the thread that drops it.
struct AssertSameThread(
    mpsc::Sender<ThreadId>,
    #[expect(dead_code, reason = "not `Send`")] Rc<()>,
);

impl Drop for AssertSameThread {
    fn drop(&mut self) {
        self.0.send(thread::current().id()).unwrap();
    }
}

/// Starts a task that finishes, one that waits and one that is never polled. Another thread aborts
/// them, and holds the last references while their owner is dropped.
fn check_that_local_tasks_stay_on_their_thread<O>(
    owner: O,
    spawn: impl Fn(&O, Pin<Box<dyn Future<Output = AssertSameThread>>>) -> JoinHandle<AssertSameThread>,
    run: impl Fn(&O),
) {
    let (report, drops) = mpsc::channel();
    let start = |waits| {
        let guard = AssertSameThread(report.clone(), Rc::new(()));
        let future = async move {
            if waits {
                pending::<()>().await;
            }
            guard
        };
        spawn(&owner, Box::pin(future)).abort_handle()
    };
    let (finished, waiting) = (start(false), start(true));
    run(&owner);
    let handles = [finished, waiting, start(true)];
    let other_thread = thread::spawn(move || handles.iter().for_each(|handle| handle.abort()));
    drop(owner);
    other_thread.join().unwrap();
    assert_eq!(
        Vec::from_iter(drops.try_iter()),
        [thread::current().id(); 3]
    );
}

#[test]
fn local_tasks_are_dropped_only_on_their_own_thread() {
    let mut builder = Builder::new_current_thread();
    let outer = builder.build().unwrap();
    for _ in 0..100 {
        check_that_local_tasks_stay_on_their_thread(
            LocalSet::new(),
            |set, future| set.spawn_local(future),
            |set| set.block_on(&outer, set.spawn_local(async {})).unwrap(),
        );
        check_that_local_tasks_stay_on_their_thread(
            builder.build_local(LocalOptions::default()).unwrap(),
            |local, future| local.spawn_local(future),
            |local| local.block_on(local.spawn_local(async {})).unwrap(),
        );
    }
}

#[test]
fn a_downgrade_whose_waker_panics_releases_exactly_its_own_permits() {
    let lock = RwLock::with_max_readers((), 2);
    let writer = lock.try_write().unwrap();
    let mut reader = Box::pin(lock.read());
    register_waker(reader.as_mut(), || panic!("waker"));
    assert!(catch_unwind(AssertUnwindSafe(|| drop(writer.downgrade()))).is_err());

    let readers = (reader.now_or_never().unwrap(), lock.try_read().unwrap());
    assert!(lock.try_read().is_err() && lock.try_write().is_err());
    drop(readers);
    assert!(lock.try_write().is_ok());
}
