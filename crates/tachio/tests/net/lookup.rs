//! Host lookup. No test queries a name server.

use std::net::SocketAddr;
use std::sync::{Arc, Barrier};

use futures::FutureExt;
use tachio::net::lookup_host;
use tachio_blocking::ShutdownPolicy;

use crate::build_saturated_runtimes;
use tachio_test_support::runtimes;

#[test]
fn address_literal_needs_no_blocking_thread() {
    for (runtime, _pool_guard) in build_saturated_runtimes() {
        let addresses = runtime.block_on(async {
            let text = lookup_host("[::1]:80").await.unwrap();
            let pair = lookup_host(("::1", 80)).await.unwrap();
            Vec::from_iter(text.chain(pair))
        });
        assert_eq!(addresses, ["[::1]:80".parse::<SocketAddr>().unwrap(); 2]);
    }
}

#[test]
fn shutdown_cancels_a_queued_lookup() {
    for (runtime, pool_guard) in build_saturated_runtimes() {
        let mut lookup = Box::pin(lookup_host("localhost:80"));
        assert!(runtime.block_on(async { (&mut lookup).now_or_never().is_none() }));
        runtime.shutdown_background();
        drop(pool_guard);
        assert!(futures::executor::block_on(lookup).is_err());
    }
}

/// A lookup is a `ShutdownPolicy::Detach` job. A real one cannot be made to block without a name server.
#[test]
fn shutdown_does_not_wait_for_a_running_detached_job() {
    for runtime in runtimes() {
        let barrier = Arc::new(Barrier::new(2));
        let job_barrier = Arc::clone(&barrier);
        let context = runtime.enter();
        let job = tachio_blocking::try_spawn(ShutdownPolicy::Detach, move || {
            (job_barrier.wait(), job_barrier.wait())
        });
        drop(context);
        barrier.wait();
        drop(runtime);
        barrier.wait();
        assert!(futures::executor::block_on(job.unwrap()).is_ok());
    }
}
