use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use futures::FutureExt;
use tachio::sync::Barrier;

use crate::{exhaust_budget, run_tasks};
use tachio_test_support::{MockTask, run_on_both_schedulers};

#[test]
fn each_round_waits_for_every_task_and_has_one_leader() {
    run_on_both_schedulers(|| async {
        let shared = Arc::new((Barrier::new(5), AtomicUsize::new(0)));
        let leader_count = run_tasks(5, &shared, |shared| async move {
            let (barrier, arrivals) = &*shared;
            let mut leader_count = 0;
            for round in 1..=200 {
                arrivals.fetch_add(1, Relaxed);
                leader_count += u32::from(barrier.wait().await.is_leader());
                assert!(arrivals.load(Relaxed) >= 5 * round);
            }
            leader_count
        });
        assert_eq!(leader_count.await.iter().sum::<u32>(), 200);
    });
}

#[test]
fn barrier_for_zero_or_one_task_never_waits() {
    for size in [0, 1] {
        assert!(
            Barrier::new(size)
                .wait()
                .now_or_never()
                .unwrap()
                .is_leader()
        );
    }
}

#[test]
fn dropped_wait_still_counts_for_its_round_only() {
    let barrier = Barrier::new(3);
    drop(MockTask::start_pending(barrier.wait()));
    let slow = MockTask::start_pending(barrier.wait());
    assert!(barrier.wait().now_or_never().unwrap().is_leader());

    let next_round = [(); 2].map(|()| MockTask::start_pending(barrier.wait()));
    assert!(!slow.expect_ready().is_leader());
    assert!(!next_round.iter().any(MockTask::is_woken));
}

#[tachio::test]
async fn released_waiter_completes_with_an_exhausted_budget() {
    let barrier = Barrier::new(2);
    let follower = MockTask::start_pending(barrier.wait());
    exhaust_budget();
    assert!(barrier.wait().now_or_never().unwrap().is_leader());
    assert!(!follower.expect_ready().is_leader());
}
