//! Builds the runtime under test.

use bench_harness::loopback;

use super::fixture::Fixture;
use crate::rt::net::TcpListener;
use crate::rt::runtime::{Builder, Runtime};

/// Builds a runtime and spawns a task that waits in `accept`, so that the I/O driver is in use.
pub(crate) fn create_fixture(worker_count: usize) -> Fixture {
    let runtime = build_runtime(worker_count);
    let listener = runtime
        .block_on(TcpListener::bind(loopback::ANY_PORT))
        .unwrap();
    runtime.spawn(async move { while listener.accept().await.is_ok() {} });
    Fixture {
        runtime,
        worker_count,
    }
}

/// Builds a runtime with default settings: current-thread if `worker_count` is 0.
pub(crate) fn build_runtime(worker_count: usize) -> Runtime {
    let runtime = match worker_count {
        0 => Builder::new_current_thread().enable_all().build(),
        _ => Builder::new_multi_thread()
            .worker_threads(worker_count)
            .enable_all()
            .build(),
    };
    runtime.unwrap()
}
