//! `tracing` spans follow their tasks across spawns, suspensions and threads.

use std::time::Duration;

use tokio::task::{JoinSet, spawn_blocking, yield_now};
use tracing::{Instrument, Span, info_span};
use tracing_subscriber::Registry;
use tracing_subscriber::registry::LookupSpan;

use crate::support::run_on_both_schedulers;

/// Returns the names of the current span and its ancestors.
fn list_span_ancestors() -> Vec<&'static str> {
    let names = Span::current().with_subscriber(|(id, dispatch)| {
        let span = dispatch.downcast_ref::<Registry>().unwrap().span(id);
        span.unwrap().scope().map(|span| span.name()).collect()
    });
    names.unwrap_or_default()
}

async fn handle_request() {
    let request_span = Span::current();
    for _ in 0..20 {
        yield_now().await;
        assert_eq!(Span::current(), request_span);
    }

    let child = async {
        tokio::time::sleep(Duration::from_millis(1)).await;
        list_span_ancestors()
    };
    let child = tokio::spawn(child.instrument(info_span!("child")));
    let span = info_span!("blocking");
    let blocking = spawn_blocking(move || span.in_scope(list_span_ancestors));
    let uninstrumented = tokio::spawn(async { list_span_ancestors() });

    assert_eq!(child.await.unwrap(), ["child", "request"]);
    assert_eq!(blocking.await.unwrap(), ["blocking", "request"]);
    assert!(
        uninstrumented.await.unwrap().is_empty(),
        "a span leaked into a task"
    );
}

#[test]
fn each_task_keeps_its_own_spans() {
    tracing::subscriber::set_global_default(Registry::default()).unwrap();
    run_on_both_schedulers(async || {
        let requests = (0..50).map(|_| handle_request().instrument(info_span!("request")));
        requests.collect::<JoinSet<_>>().join_all().await;
    });
}
