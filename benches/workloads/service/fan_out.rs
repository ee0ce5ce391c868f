//! A request runs in a task of its own, and queries four backends concurrently, each under a timeout.

use std::time::Duration;

use bench_harness::work::{compute, join_sum};

use super::spawn_each;
use crate::rt::sync::{mpsc, oneshot};
use crate::rt::task::spawn;
use crate::rt::time::timeout;

pub(super) async fn run(requests: u64) {
    const CLIENTS: u64 = 32;
    const BACKENDS: u64 = 4;
    const LOOKUP_STEPS: u64 = 50;
    type Backend = mpsc::Sender<(u64, oneshot::Sender<u64>)>;

    fn start_backend() -> Backend {
        let (backend, mut receiver): (Backend, _) = mpsc::channel(64);
        spawn(async move {
            while let Some((key, reply)) = receiver.recv().await {
                reply.send(compute(key, LOOKUP_STEPS)).unwrap();
            }
        });
        backend
    }

    async fn query_backend(backend: Backend, key: u64) -> u64 {
        let call = async {
            let (reply, response) = oneshot::channel();
            backend.send((key, reply)).await.unwrap();
            response.await.unwrap()
        };
        timeout(Duration::from_secs(5), call).await.unwrap()
    }

    let backends = [(); BACKENDS as usize].map(|()| start_backend());
    let clients = spawn_each(CLIENTS, |key| {
        let backends = backends.clone();
        async move {
            let expected = compute(key, LOOKUP_STEPS).wrapping_mul(BACKENDS);
            let mut correct_count = 0;
            for _ in 0..requests / CLIENTS {
                let backends = backends.clone();
                let request = spawn(async move {
                    join_sum(backends.map(|backend| spawn(query_backend(backend, key)))).await
                });
                correct_count += u64::from(request.await.unwrap() == expected);
            }
            correct_count
        }
    });
    assert_eq!(join_sum(clients).await, requests);
}
