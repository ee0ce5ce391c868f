//! A crawler that keeps a `JoinSet` full. Each page is fetched from two mirrors at once, of which one
//! never responds and is aborted, and is then parsed. A task-local holds the page number.

use std::future::pending;
use std::time::Duration;

use bench_harness::work::{compute, sum_below};

use crate::rt::select;
use crate::rt::task::{JoinSet, spawn, yield_now};
use crate::rt::time::timeout;

const IN_FLIGHT: usize = 90;
const CHUNKS: u64 = 3;
const PARSE_STEPS: u64 = 400;
const FETCH_TIMEOUT: Duration = Duration::from_secs(10);

crate::rt::task_local! {
    static PAGE: u64;
}

pub(super) async fn run(pages: u64) {
    let mut visits = JoinSet::new();
    let mut sum = 0;
    for page in 0..pages {
        if visits.len() == IN_FLIGHT {
            sum += visits.join_next().await.unwrap().unwrap();
        }
        visits.spawn(PAGE.scope(page, visit_page()));
    }
    sum += visits.join_all().await.into_iter().sum::<u64>();
    assert_eq!(sum, sum_below(pages));
}

async fn visit_page() -> u64 {
    let page = PAGE.get();
    let mut pending_fetch = spawn(timeout(FETCH_TIMEOUT, pending::<()>()));
    let mut fetch = spawn(timeout(FETCH_TIMEOUT, async move {
        for _ in 0..CHUNKS {
            yield_now().await;
        }
        page
    }));
    let body = select! {
        body = &mut fetch => body.unwrap().unwrap(),
        _ = &mut pending_fetch => panic!("the pending mirror completed"),
    };
    pending_fetch.abort();
    assert_ne!(compute(body, PARSE_STEPS), 0);
    body
}
