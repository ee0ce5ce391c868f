//! What a task's panic does to its runtime or its set.

use std::future::pending;

use tachio::runtime::{Builder, Runtime, UnhandledPanic};
use tachio::task::{LocalSet, yield_now};

use tachio_test_support::{Log, assert_panics, hold_forever};
use tachio_test_support::{builders, run_task, runtimes};

fn build_with_shutdown_on_panic() -> Runtime {
    let mut builder = Builder::new_current_thread();
    builder.unhandled_panic(UnhandledPanic::ShutdownRuntime);
    builder.build().unwrap()
}

#[test]
fn ignoring_it_leaves_the_runtime_running() {
    for mut builder in builders() {
        let runtime = builder
            .unhandled_panic(UnhandledPanic::Ignore)
            .build()
            .unwrap();
        runtime
            .block_on(runtime.spawn(async { panic!("boom") }))
            .unwrap_err();
        assert_eq!(run_task(&runtime, async { 7 }), 7);
    }
}

#[test]
fn shutting_down_cancels_every_task_and_fails_every_block_on() {
    let (runtime, log) = (build_with_shutdown_on_panic(), Log::new());
    runtime.spawn(hold_forever(log.on_drop("suspended")));
    runtime.spawn(async { panic!("boom") });
    runtime.spawn(log.push_when_polled("ran after the panic"));
    let message = "a spawned task panicked and the runtime is configured to shut down";
    assert_panics(message, || runtime.block_on(pending::<()>()));
    assert_eq!(log.take(), ["suspended"]);
    assert_panics(message, || runtime.block_on(yield_now()));
    assert!(runtime.spawn(async {}).is_finished());
}

#[test]
fn an_abort_is_not_a_panic() {
    let runtime = build_with_shutdown_on_panic();
    let task = runtime.spawn(pending::<()>());
    task.abort();
    assert!(runtime.block_on(task).unwrap_err().is_cancelled());
    assert_eq!(run_task(&runtime, async { 7 }), 7);
}

#[test]
fn a_set_that_shuts_down_does_not_affect_its_runtime() {
    for runtime in runtimes() {
        let (mut set, log) = (LocalSet::new(), Log::new());
        set.unhandled_panic(UnhandledPanic::ShutdownRuntime);
        set.spawn_local(hold_forever(log.on_drop("suspended")));
        set.spawn_local(async { panic!("boom") });
        assert_panics("a spawned task panicked", || {
            set.block_on(&runtime, pending::<()>());
        });
        assert_eq!(log.take(), ["suspended"]);
        assert_eq!(run_task(&runtime, async { 7 }), 7);
    }
}
