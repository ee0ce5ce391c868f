//! The spans and events of the `tracing` feature.

use std::fmt::{Debug, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::runtime::LocalRuntime;
use tokio::sync::{Barrier, RwLock, Semaphore, oneshot};
use tokio::task;
use tracing::field::Field;
use tracing::span::{Attributes, Id};
use tracing::{Event, Subscriber};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

/// Appends the fields of each span and event to a string, as `name=value`.
#[derive(Clone, Default)]
struct Recorder(Arc<Mutex<String>>);

impl Recorder {
    fn append(&self, field: &Field, value: &dyn Debug) {
        write!(self.0.lock().unwrap(), "{field}={value:?} ").unwrap();
    }
}

impl<S: Subscriber> Layer<S> for Recorder {
    fn on_new_span(&self, span: &Attributes<'_>, _: &Id, _: Context<'_, S>) {
        span.record(&mut |field: &Field, value: &dyn Debug| self.append(field, value));
    }

    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        event.record(&mut |field: &Field, value: &dyn Debug| self.append(field, value));
    }
}

async fn use_every_resource() {
    let yielder = task::Builder::new()
        .name("yielder")
        .spawn(task::yield_now());
    yielder.unwrap().await.unwrap();
    task::spawn_local(async {}).await.unwrap();
    task::spawn_blocking(|| {}).await.unwrap();
    drop(tokio::sync::Mutex::new(()).lock().await);
    drop(RwLock::new(()).write().await.downgrade());
    drop(Semaphore::new(3).acquire_many(2).await);
    Barrier::new(1).wait().await;
    oneshot::channel::<()>().1.try_recv().unwrap_err();
    let timeout = Duration::from_millis(1);
    let semaphore = Semaphore::new(0);
    tokio::time::timeout(timeout, semaphore.acquire())
        .await
        .unwrap_err();
}

#[test]
fn tasks_wakers_and_resources_are_reported_only_with_the_flag() {
    let recorder = Recorder::default();
    let subscriber = tracing_subscriber::registry().with(recorder.clone());
    tracing::subscriber::with_default(subscriber, || {
        LocalRuntime::new().unwrap().block_on(use_every_resource());
    });
    let output = recorder.0.lock().unwrap();
    if cfg!(not(tokio_unstable)) {
        return assert_eq!(*output, "");
    }
    let mut remaining = output.as_str();
    for expected in [
        "kind=block_on",
        "kind=task task.name=yielder",
        r#"op="waker.wake_by_ref""#,
        "kind=local",
        "kind=blocking",
        r#"concrete_type="Mutex" kind="Sync" loc.file="tests/tools/tests/spans.rs""#,
        "locked=true",
        "locked=false",
        "write_locked=true",
        r#"current_readers=1 current_readers.op="add""#,
        r#"current_readers=1 current_readers.op="sub""#,
        r#"held_permits=2 held_permits.op="add""#,
        r#"held_permits=2 held_permits.op="sub""#,
        r#"source="Barrier::wait""#,
        r#"source="Receiver::await""#,
        r#"op_name="poll_acquire" is_ready=false"#,
        r#"op_name="poll_elapsed" is_ready=true"#,
    ] {
        let Some((_, suffix)) = remaining.split_once(expected) else {
            panic!("`{expected}` is missing from `{remaining}`");
        };
        remaining = suffix;
    }
}
