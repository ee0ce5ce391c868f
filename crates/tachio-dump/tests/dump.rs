//! `Handle::dump` on both schedulers and on a `LocalSet`.

use std::future::pending;
use std::time::Duration;

use tachio::runtime::{Dump, Handle};
use tachio::sync::{Notify, oneshot};
use tachio::task::{self, Id, LocalSet};
use tachio_test_support::{block_worker, multi_thread_builder, run_on_both_schedulers};

async fn wait_for_timer() {
    tachio::time::sleep(Duration::from_secs(3600)).await;
}

async fn wait_for_notify() {
    Notify::new().notified().await;
}

async fn wait_for_both() {
    tachio::join!(biased; wait_for_timer(), wait_for_notify());
}

async fn yield_forever() {
    loop {
        task::yield_now().await;
    }
}

fn list_ids(dump: &Dump) -> Vec<Id> {
    dump.tasks().iter().map(|task| task.id()).collect()
}

fn format_traces(dump: &Dump) -> Vec<String> {
    let tasks = dump.tasks().iter();
    tasks.map(|task| task.trace().to_string()).collect()
}

#[test]
fn waiting_and_yielding_tasks_have_their_await_chains() {
    run_on_both_schedulers(|| async {
        let ids = [
            tachio::spawn(wait_for_both()).id(),
            tachio::spawn(yield_forever()).id(),
            tachio::spawn(pending::<()>()).id(),
        ];
        // The second dump finds the first task suspended, not new.
        for _ in 0..2 {
            let dump = Handle::current().dump().await;
            assert_eq!(list_ids(&dump), ids);
            let traces = format_traces(&dump);
            let offsets = ["wait_for_both", "├╼", "wait_for_timer", "wait_for_notify"]
                .map(|text| traces[0].find(text).expect(text));
            assert!(offsets.is_sorted());
            assert!(
                traces[0].starts_with("╼ dump::wait_for_both"),
                "{}",
                traces[0]
            );
            assert!(traces[1].contains("yield_forever"));
            assert_eq!(traces[2], "");
        }
    });
}

#[test]
fn local_set_tasks_are_traced() {
    run_on_both_schedulers(|| async {
        let dump_local_task = async {
            let id = task::spawn_local(wait_for_notify()).id();
            let dump = Handle::current().dump().await;
            assert_eq!(list_ids(&dump), [id]);
            assert!(format_traces(&dump)[0].contains("wait_for_notify"));
        };
        LocalSet::new().run_until(dump_local_task).await;
    });
}

#[test]
fn a_traced_task_continues_and_a_cancelled_one_is_absent() {
    run_on_both_schedulers(|| async {
        let (sender, receiver) = oneshot::channel();
        let receiving = tachio::spawn(receiver);
        tachio::spawn(wait_for_timer()).abort();
        let dump = Handle::current().dump().await;
        assert!(list_ids(&dump).contains(&receiving.id()));
        assert!(dump.unresponsive_tasks().is_empty());
        sender.send(7).unwrap();
        assert_eq!(receiving.await.unwrap(), Ok(7));
    });
}

#[test]
fn a_task_can_dump_itself() {
    run_on_both_schedulers(|| async {
        let dumping = tachio::spawn(async { Handle::current().dump().await });
        let id = dumping.id();
        assert_eq!(list_ids(&dumping.await.unwrap()), [id]);
    });
}

#[test]
fn a_blocked_task_is_reported_as_unresponsive() {
    let runtime = multi_thread_builder(1).build().unwrap();
    let release = block_worker(&runtime);
    let dump = runtime.block_on(runtime.handle().dump());
    assert_eq!(list_ids(&dump), []);
    assert_eq!(dump.unresponsive_tasks().len(), 1);
    drop(release);
}
