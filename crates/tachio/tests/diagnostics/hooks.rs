//! The hooks for a task's spawn, its polls and its end.

use std::future::pending;

use tachio::runtime::{Builder, Handle, Runtime, TaskMeta};
use tachio::task::{LocalSet, TaskState, yield_now};

use crate::{spawn_named, spawn_named_on};
use tachio_test_support::Log;
use tachio_test_support::{builders, run_task};

/// A runtime that passes each hook's name and task to `hook`.
fn build_with_hooks(
    builder: &mut Builder,
    hook: impl Fn(&str, &TaskMeta<'_>) + Clone + Send + Sync + 'static,
) -> Runtime {
    let [spawn, before, after, end] = ["spawn", "before", "after", "end"].map(|when| {
        let hook = hook.clone();
        move |task: &TaskMeta<'_>| hook(when, task)
    });
    builder.on_task_spawn(spawn).on_task_terminate(end);
    builder
        .on_before_task_poll(before)
        .on_after_task_poll(after);
    builder.build().unwrap()
}

/// The hooks that are called for the task called `it`, from its spawn to the runtime's end.
fn record_hook_calls(scenario: impl Fn(&Runtime)) -> [String; 2] {
    builders().map(|mut builder| {
        let log = Log::new();
        let calls = log.clone();
        scenario(&build_with_hooks(&mut builder, move |when, task| {
            if task.name() == Some("it") {
                calls.push(when.to_owned());
            }
        }));
        log.take().join(" ")
    })
}

fn wait_until_suspended(runtime: &Runtime) {
    runtime.block_on(async {
        while runtime.handle().tasks()[0].state() != TaskState::Waiting {
            yield_now().await;
        }
    });
}

#[test]
fn each_poll_is_between_the_spawn_and_the_end() {
    let found = record_hook_calls(|runtime| {
        run_task(runtime, async {
            spawn_named("it", yield_now()).await.unwrap()
        });
    });
    assert_eq!(found, ["spawn before after before after end"; 2]);
}

#[test]
fn a_task_that_panics_ends_too() {
    let found = record_hook_calls(|runtime| {
        let task = spawn_named_on(runtime.handle(), "it", async { panic!("boom") });
        runtime.block_on(task).unwrap_err();
    });
    assert_eq!(found, ["spawn before after end"; 2]);
}

#[test]
fn an_abort_or_a_shutdown_ends_a_task_without_a_poll() {
    for abort in [true, false] {
        let found = record_hook_calls(|runtime| {
            let task = spawn_named_on(runtime.handle(), "it", pending::<()>());
            wait_until_suspended(runtime);
            if abort {
                task.abort();
                runtime.block_on(task).unwrap_err();
            }
        });
        assert_eq!(found, ["spawn before after end"; 2]);
    }
}

#[test]
fn blocking_jobs_and_a_local_set_s_tasks_call_no_hook() {
    let found = record_hook_calls(|runtime| {
        let (set, builder) = (LocalSet::new(), || tachio::task::Builder::new().name("it"));
        let job = builder().spawn_blocking_on(|| {}, runtime.handle());
        let task = builder().spawn_local_on(job.unwrap(), &set).unwrap();
        set.block_on(runtime, task).unwrap().unwrap();
    });
    assert_eq!(found, [""; 2]);
}

#[test]
fn every_hook_receives_the_id_and_the_spawn_location() {
    for mut builder in builders() {
        let log = Log::new();
        let calls = log.clone();
        let runtime = build_with_hooks(&mut builder, move |_, task| {
            let location = task.spawned_at();
            calls.push((task.id(), location.file(), location.line()));
        });
        let (task, line) = (runtime.spawn(async {}), line!());
        let id = task.id();
        runtime.block_on(task).unwrap();
        assert_eq!(log.take(), [(id, file!(), line); 4]);
    }
}

#[test]
fn a_task_outlives_hooks_that_panic() {
    for mut builder in builders() {
        let runtime = build_with_hooks(&mut builder, |when, _| panic!("{when}"));
        let nested = async { tachio::spawn(async { 7 }).await.unwrap() };
        assert_eq!(run_task(&runtime, nested), 7);
    }
}

#[test]
fn a_hook_may_spawn_and_list_tasks() {
    for mut builder in builders() {
        let log = Log::new();
        let helpers = log.clone();
        let runtime = build_with_hooks(&mut builder, move |_, task| {
            if task.name().is_some() {
                drop(Handle::current().tasks());
                helpers.push(tachio::spawn(async {}));
            }
        });
        run_task(&runtime, async {
            spawn_named("it", async {}).await.unwrap()
        });
        let done = runtime.block_on(futures::future::try_join_all(log.take()));
        assert_eq!(done.unwrap().len(), 4);
    }
}
