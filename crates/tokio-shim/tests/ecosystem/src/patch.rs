//! The names `tokio` and `tachio` refer to the same runtime and the same types.

use tachio::runtime::RuntimeFlavor;

use crate::support::run_on_both_schedulers;

const _: &str = tokio::TACHIO_VERSION;

#[test]
fn types_are_interchangeable_between_the_two_crates() {
    run_on_both_schedulers(async || {
        let handle: tachio::runtime::Handle = tokio::runtime::Handle::current();
        let (sender, receiver): (tachio::sync::oneshot::Sender<_>, _) =
            tokio::sync::oneshot::channel();
        let task: tokio::task::JoinHandle<_> = tachio::spawn(receiver);
        handle.spawn(async { sender.send(tokio::task::id()) });

        let sender_id: tachio::task::Id = task.await.unwrap().unwrap();
        assert_ne!(Some(sender_id), tachio::task::try_id());
    });
}

#[tokio::test(flavor = "multi_thread", worker_threads = 3)]
async fn the_tokio_attribute_starts_tachio() {
    let handle = tachio::runtime::Handle::current();
    assert_eq!(handle.metrics().num_workers(), 3);

    let name = tokio::spawn(async { std::thread::current().name().map(String::from) });
    assert_eq!(name.await.unwrap().unwrap(), "tokio-rt-worker");
}

#[tachio::test]
async fn the_tachio_attribute_runs_code_that_uses_tokio_paths() {
    let flavor = tokio::spawn(async { tokio::runtime::Handle::current().runtime_flavor() });
    assert_eq!(flavor.await.unwrap(), RuntimeFlavor::CurrentThread);
}
