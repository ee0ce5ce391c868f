//! What the three ways to shut down cancel, and what they wait for.

use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use tachio::io::AsyncWriteExt;
use tachio::net::TcpListener;
use tachio::runtime::{Handle, Runtime, is_rt_shutdown_err};
use tachio::sync::oneshot;
use tachio::task::{TaskState, block_in_place, spawn_blocking, yield_now};
use tachio::time::sleep;

use tachio_test_support::{Log, TEST_TIMEOUT, hold_forever, on_drop, wait_until};
use tachio_test_support::{
    block_worker, builders, multi_thread_builder, run_on_both_schedulers, run_task, runtimes,
};

const SHUTDOWN_METHODS: [fn(Runtime); 3] = [
    drop,
    |runtime| runtime.shutdown_timeout(Duration::MAX),
    Runtime::shutdown_background,
];

/// Waits until `count` tasks are suspended.
fn wait_until_suspended(runtime: &Runtime, count: usize) {
    runtime.block_on(async {
        while runtime
            .handle()
            .tasks()
            .iter()
            .filter(|task| task.state() == TaskState::Waiting)
            .count()
            < count
        {
            yield_now().await;
        }
    });
}

/// Starts a job that blocks until the result is dropped, and then logs.
fn spawn_stuck_job(runtime: &Runtime, log: &Log<&'static str>) -> mpsc::Sender<()> {
    let (release, released) = mpsc::channel();
    let job_log = log.clone();
    runtime.spawn_blocking(move || {
        job_log.push("started");
        let _ = released.recv_timeout(TEST_TIMEOUT);
        job_log.push("finished");
    });
    log.wait_for(1);
    release
}

#[test]
fn every_future_is_dropped_once_wherever_it_is() {
    for shut_down in SHUTDOWN_METHODS {
        for runtime in runtimes() {
            let log = Log::new();
            let (wake, woken) = oneshot::channel::<()>();
            let [timed, yielding, queued] = [1, 2, 3].map(|number| log.on_drop(number));
            let mut tasks = vec![
                runtime.spawn(hold_forever(log.on_drop(0))),
                runtime.spawn(async {
                    sleep(Duration::MAX).await;
                    drop(timed);
                }),
                runtime.spawn(async {
                    let _guard = yielding;
                    loop {
                        yield_now().await;
                    }
                }),
                runtime.spawn(async { hold_forever((woken.await, queued)).await }),
            ];
            wait_until_suspended(&runtime, 3);
            drop(wake);
            tasks.extend((4..600).map(|number| runtime.spawn(hold_forever(log.on_drop(number)))));
            shut_down(runtime);

            for task in tasks {
                assert!(
                    futures::executor::block_on(task)
                        .unwrap_err()
                        .is_cancelled()
                );
            }
            let mut dropped = log.take();
            dropped.sort_unstable();
            assert!(dropped.into_iter().eq(0..600));
        }
    }
}

#[test]
fn drop_cancels_the_tasks_first_and_then_waits_for_the_pool() {
    for runtime in runtimes() {
        let log = Log::new();
        let release = spawn_stuck_job(&runtime, &log);
        runtime.spawn(hold_forever((log.on_drop("cancelled"), release)));
        wait_until_suspended(&runtime, 1);
        drop(runtime);
        assert_eq!(log.take(), ["cancelled", "finished"]);
    }
}

#[test]
fn a_worker_that_blocks_on_a_suspended_task_is_freed_by_its_cancellation() {
    let (runtime, log) = (multi_thread_builder(2).build().unwrap(), Log::new());
    let (release, released) = mpsc::channel::<()>();
    let seen = log.clone();
    runtime.spawn(async move {
        tachio::spawn(hold_forever(release));
        yield_now().await;
        seen.push(None);
        seen.push(released.recv_timeout(TEST_TIMEOUT).err());
    });
    log.wait_for(1);
    drop(runtime);
    assert_eq!(log.take(), [Some(mpsc::RecvTimeoutError::Disconnected)]);
}

#[test]
fn drop_waits_for_a_task_inside_block_in_place() {
    let (runtime, log) = (multi_thread_builder(1).build().unwrap(), Log::new());
    let (release, released) = mpsc::channel::<()>();
    let seen = log.clone();
    runtime.spawn(hold_forever(release));
    runtime.spawn(async move {
        seen.push("started");
        block_in_place(|| released.recv().unwrap_err());
        hold_forever(seen.on_drop("cancelled")).await;
    });
    log.wait_for(1);
    drop(runtime);
    assert_eq!(log.take(), ["cancelled"]);
}

#[test]
fn jobs_and_file_writes_that_were_accepted_still_run() {
    for mut builder in builders() {
        let (runtime, log) = (builder.max_blocking_threads(1).build().unwrap(), Log::new());
        let target = tempfile::NamedTempFile::new().unwrap();
        let mut file = tachio::fs::File::from_std(target.reopen().unwrap());
        runtime.spawn(hold_forever(spawn_stuck_job(&runtime, &log)));
        runtime.spawn_blocking(log.hook(|| "queued"));
        runtime.block_on(file.write_all(b"kept")).unwrap();
        drop(runtime);
        // A worker's thread may run the queued job while the first is still running.
        let mut events = log.take();
        events.sort_unstable();
        assert_eq!(events, ["finished", "queued"]);
        assert_eq!(std::fs::read(target.path()).unwrap(), b"kept");
    }
}

#[test]
fn shutdown_timeout_waits_that_long_for_a_stuck_job_and_leaves_it_running() {
    const LIMIT: Duration = Duration::from_millis(30);
    for runtime in runtimes() {
        let log = Log::new();
        let release = spawn_stuck_job(&runtime, &log);
        let start = Instant::now();
        runtime.shutdown_timeout(LIMIT);
        assert!(start.elapsed() >= LIMIT);
        assert_eq!(log.len(), 0);
        drop(release);
        assert_eq!(log.wait_for(1), ["finished"]);
    }
}

#[test]
fn shutdown_timeout_returns_as_soon_as_the_jobs_are_done() {
    for runtime in runtimes() {
        let log = Log::new();
        runtime.spawn(hold_forever(spawn_stuck_job(&runtime, &log)));
        let start = Instant::now();
        runtime.shutdown_timeout(2 * TEST_TIMEOUT);
        assert!(start.elapsed() < TEST_TIMEOUT);
        assert_eq!(log.take(), ["finished"]);
    }
}

#[test]
fn shutdown_background_waits_for_neither_a_job_nor_a_blocked_worker() {
    let (runtime, log) = (multi_thread_builder(1).build().unwrap(), Log::new());
    let holds = (spawn_stuck_job(&runtime, &log), block_worker(&runtime));
    runtime.spawn(hold_forever(log.on_drop("cancelled")));
    runtime.shutdown_background();
    assert_eq!(log.len(), 0);
    drop(holds);
    assert_eq!(log.wait_for(2).len(), 2);
}

#[test]
fn dropping_in_async_code_cancels_the_tasks_and_does_not_wait() {
    for outer in runtimes() {
        for inner in runtimes() {
            let log = Log::new();
            let release = spawn_stuck_job(&inner, &log);
            inner.spawn(hold_forever(log.on_drop("cancelled")));
            run_task(&outer, async { drop(inner) });
            assert_eq!(log.wait_for(1), ["cancelled"]);
            drop(release);
            assert_eq!(log.wait_for(1), ["finished"]);
        }
    }
}

#[test]
fn a_task_that_drops_its_own_runtime_is_cancelled_after_that_poll() {
    for runtime in runtimes() {
        let (handle, log) = (runtime.handle().clone(), Log::new());
        let seen = log.clone();
        let task = handle.spawn(async move {
            drop(runtime);
            seen.push("went on");
            hold_forever(seen.on_drop("cancelled")).await;
        });
        assert!(handle.block_on(task).unwrap_err().is_cancelled());
        assert_eq!(log.take(), ["went on", "cancelled"]);
    }
}

#[test]
fn a_blocking_job_may_drop_its_own_runtime() {
    for runtime in runtimes() {
        let job = runtime.handle().clone().spawn_blocking(|| drop(runtime));
        futures::executor::block_on(job).unwrap();
    }
}

#[test]
fn whatever_is_spawned_during_or_after_shutdown_is_cancelled() {
    for runtime in runtimes() {
        let (handle, late) = (runtime.handle().clone(), Log::new());
        runtime.spawn(hold_forever(on_drop(late.hook(|| tachio::spawn(async {})))));
        wait_until_suspended(&runtime, 1);
        drop(runtime);
        late.push(handle.spawn(async {}));
        late.push(
            handle
                .block_on(async { Some(spawn_blocking(|| {})) })
                .unwrap(),
        );
        for task in late.wait_for(3) {
            assert!(handle.block_on(task).unwrap_err().is_cancelled());
        }
    }
}

#[test]
fn no_handle_hangs_when_spawns_race_with_shutdown() {
    for runtime in (0..25).flat_map(|_| runtimes()) {
        let handle = runtime.handle().clone();
        let spawner = thread::spawn(move || {
            let spawn = |_| [handle.spawn(hold_forever(())), handle.spawn_blocking(|| {})];
            Vec::from_iter((0..50).flat_map(spawn))
        });
        while runtime.metrics().spawned_tasks_count() == 0 {
            thread::yield_now();
        }
        drop(runtime);
        let tasks = spawner.join().unwrap();
        wait_until(|| tasks.iter().all(|task| task.is_finished()));
    }
}

#[test]
fn a_destructor_that_panics_does_not_stop_shutdown_of_the_other_tasks() {
    for runtime in runtimes() {
        let log = Log::new();
        for _ in 0..3 {
            runtime.spawn(hold_forever((
                on_drop(|| panic!("in drop")),
                log.on_drop(()),
            )));
        }
        wait_until_suspended(&runtime, 3);
        drop(runtime);
        assert_eq!(log.len(), 3);
    }
}

#[test]
fn destructors_see_the_runtime_that_is_shutting_down() {
    for runtime in runtimes() {
        let (id, log) = (runtime.handle().id(), Log::new());
        runtime.spawn(hold_forever(on_drop(log.hook(|| Handle::current().id()))));
        drop(runtime);
        assert_eq!(log.take(), [id]);
    }
}

#[test]
fn a_socket_that_outlives_its_runtime_reports_the_shutdown() {
    for runtime in runtimes() {
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let waiter = thread::spawn(move || futures::executor::block_on(listener.accept()));
        drop(runtime);
        assert!(is_rt_shutdown_err(&waiter.join().unwrap().unwrap_err()));
    }
}

#[test]
fn shutdown_timeout_waits_in_async_code_too() {
    for outer in runtimes() {
        for inner in runtimes() {
            let log = Log::new();
            let release = spawn_stuck_job(&inner, &log);
            let delay = on_drop(|| thread::sleep(Duration::from_millis(20)));
            inner.spawn(hold_forever((delay, release)));
            run_task(&outer, async { inner.shutdown_timeout(TEST_TIMEOUT) });
            assert_eq!(log.take(), ["finished"]);
        }
    }
}

#[test]
fn a_set_drops_its_suspended_tasks_in_the_order_of_spawning() {
    run_on_both_schedulers(|| async {
        let (set, log) = (tachio::task::LocalSet::new(), Log::new());
        (0..5).for_each(|index| drop(set.spawn_local(hold_forever(log.on_drop(index)))));
        set.run_until(set.spawn_local(async {})).await.unwrap();
        drop(set);
        assert_eq!(log.take(), [0, 1, 2, 3, 4]);
    });
}
