//! Which queue a task enters, and who takes it from there.

use std::sync::{Arc, Barrier, mpsc};

use futures::FutureExt;
use tachio::runtime::{Builder, Handle, RuntimeMetrics, worker_index};
use tachio::sync::oneshot;
use tachio::task::yield_now;

use tachio_test_support::{Log, TEST_TIMEOUT, wait_until};
use tachio_test_support::{block_worker, multi_thread_builder, run_task, single_worker_builders};

/// Runs `parent` as a task, and returns the first `count` entries that it and its children log.
fn record_order<T: Send + 'static, F>(
    builder: &mut Builder,
    count: usize,
    parent: impl FnOnce(Log<T>) -> F,
) -> Vec<T>
where
    F: Future<Output = ()> + Send + 'static,
{
    let (runtime, log) = (builder.build().unwrap(), Log::new());
    runtime.spawn(parent(log.clone()));
    runtime.block_on(async {
        while log.len() < count {
            yield_now().await;
        }
    });
    log.take()
}

async fn spawn_five(log: Log<u8>) {
    for number in 1..=5 {
        tachio::spawn(log.push_when_polled(number));
    }
}

fn sum_over_workers(metrics: &RuntimeMetrics, count: fn(&RuntimeMetrics, usize) -> u64) -> u64 {
    let workers = 0..metrics.num_workers();
    workers.map(|worker| count(metrics, worker)).sum()
}

#[test]
fn current_thread_is_first_in_first_out() {
    let mut builder = Builder::new_current_thread();
    assert_eq!(record_order(&mut builder, 5, spawn_five), [1, 2, 3, 4, 5]);
}

#[test]
fn the_last_spawn_takes_the_slot_and_the_others_queue_in_order() {
    assert_eq!(
        record_order(&mut multi_thread_builder(1), 5, spawn_five),
        [5, 1, 2, 3, 4]
    );
}

#[test]
fn without_the_slot_a_worker_is_first_in_first_out() {
    let actual = record_order(multi_thread_builder(1).disable_lifo_slot(), 5, spawn_five);
    assert_eq!(actual, [1, 2, 3, 4, 5]);
}

#[test]
fn a_wake_takes_the_slot_too() {
    let actual = record_order(&mut multi_thread_builder(1), 2, |log| async move {
        let (wake, woken) = oneshot::channel::<()>();
        let after_wake = log.push_when_polled("woken");
        tachio::spawn(woken.then(|_| after_wake));
        yield_now().await;
        tachio::spawn(log.push_when_polled("spawned"));
        drop(wake);
    });
    assert_eq!(actual, ["woken", "spawned"]);
}

#[test]
fn a_task_that_yields_goes_behind_all_others() {
    for mut builder in single_worker_builders() {
        let actual = record_order(&mut builder, 6, |log| async move {
            spawn_five(log.clone()).await;
            yield_now().await;
            log.push(0);
        });
        assert_eq!(actual[5], 0);
    }
}

#[test]
fn the_slot_runs_three_times_in_a_row_even_if_no_budget_is_spent() {
    fn spawn_chain(log: Log<char>, digit: u8) {
        tachio::spawn(async move {
            log.push(char::from(digit));
            if digit < b'9' {
                spawn_chain(log, digit + 1);
            }
        });
    }
    let actual = record_order(&mut multi_thread_builder(1), 11, |log| async move {
        tachio::spawn(log.push_when_polled('a'));
        tachio::spawn(log.push_when_polled('b'));
        spawn_chain(log, b'1');
    });
    assert_eq!(String::from_iter(actual), "123ab456789");
}

#[test]
fn tasks_from_other_threads_wait_in_the_global_queue() {
    let (runtime, log) = (multi_thread_builder(1).build().unwrap(), Log::new());
    let blocked_worker = block_worker(&runtime);
    for number in 0..5 {
        runtime.spawn(log.push_when_polled(number));
    }
    let metrics = runtime.metrics();
    assert_eq!(metrics.global_queue_depth(), 5);
    assert_eq!(metrics.worker_local_queue_depth(0), 0);
    drop(blocked_worker);
    assert_eq!(log.wait_for(5).len(), 5);
    assert_eq!(metrics.global_queue_depth(), 0);
}

#[test]
fn the_queue_holds_256_and_overflows_by_half() {
    let (runtime, log) = (multi_thread_builder(1).build().unwrap(), Log::new());
    let (metrics, children) = (runtime.metrics(), log.clone());
    run_task(&runtime, async move {
        let depths = || {
            let local = metrics.worker_local_queue_depth(0);
            (local, metrics.global_queue_depth())
        };
        // One more than the queue holds, because the last is in the slot.
        for number in 0..257 {
            tachio::spawn(children.push_when_polled(number));
        }
        assert_eq!(depths(), (256, 0));
        tachio::spawn(children.push_when_polled(257));
        assert_eq!(depths(), (129, 128));
        assert_eq!(metrics.worker_overflow_count(0), 1);
    });
    let mut ran = log.wait_for(258);
    ran.sort_unstable();
    assert!(ran.into_iter().eq(0..258));
}

#[test]
fn a_task_that_overflowed_runs_although_the_queue_keeps_overflowing() {
    let runtime = multi_thread_builder(1).build().unwrap();
    run_task(&runtime, async {
        let first = tachio::spawn(async {});
        for _ in 0..1000 {
            (0..300).for_each(|_| drop(tachio::spawn(async {})));
            yield_now().await;
            if first.is_finished() {
                return;
            }
        }
        panic!("the first task starved");
    });
}

#[test]
fn a_steal_takes_half_of_a_queue() {
    let runtime = multi_thread_builder(2).build().unwrap();
    let stealing_worker = block_worker(&runtime);
    let seen_by_first = run_task(&runtime, async {
        let victim = worker_index().unwrap();
        let (report, reports) = mpsc::channel();
        // A hundred in the queue, and one in the slot.
        for _ in 0..101 {
            let report = report.clone();
            tachio::spawn(async move {
                let metrics = Handle::current().metrics();
                let stolen = metrics.worker_steal_count(1 - victim);
                report.send((stolen, metrics.worker_local_queue_depth(victim)))
            });
        }
        drop(stealing_worker);
        reports.recv_timeout(TEST_TIMEOUT).unwrap()
    });
    assert_eq!(seen_by_first, (50, 50));
}

#[test]
fn a_steal_starts_at_a_random_worker() {
    // Whether the first steal was from the victim with the higher index, unless it was a rescue.
    let steals_from_higher_index = || {
        let runtime = multi_thread_builder(3).build().unwrap();
        let stealing_worker = block_worker(&runtime);
        let (victims, stolen_from) = (Log::new(), Log::new());
        let barrier = Arc::new(Barrier::new(3));
        for _ in 0..2 {
            let (barrier, victims, stolen_from) =
                (Arc::clone(&barrier), victims.clone(), stolen_from.clone());
            runtime.spawn(async move {
                victims.push(worker_index());
                barrier.wait();
                (0..10).for_each(|_| {
                    drop(tachio::spawn(stolen_from.push_when_polled(worker_index())))
                });
                barrier.wait();
                barrier.wait();
            });
        }
        barrier.wait();
        barrier.wait();
        drop(stealing_worker);
        let first = stolen_from.wait_for(1)[0];
        let rescues = sum_over_workers(&runtime.metrics(), RuntimeMetrics::worker_rescue_count);
        barrier.wait();
        (rescues == 0).then(|| victims.take().into_iter().max() == Some(first))
    };
    for expected in [true, false] {
        assert!((0..200).any(|_| steals_from_higher_index() == Some(expected)));
    }
}

#[test]
fn the_slot_is_never_stolen_but_only_rescued() {
    let runtime = multi_thread_builder(2).build().unwrap();
    let stealing_worker = block_worker(&runtime);
    run_task(&runtime, async {
        let in_slot = tachio::spawn(async {});
        drop(stealing_worker);
        wait_until(|| in_slot.is_finished());
    });
    let metrics = runtime.metrics();
    assert_eq!(
        sum_over_workers(&metrics, RuntimeMetrics::worker_steal_count),
        0
    );
    assert_eq!(
        sum_over_workers(&metrics, RuntimeMetrics::worker_rescue_count),
        1
    );
}

#[test]
fn work_from_one_task_spreads_to_every_worker() {
    let runtime = multi_thread_builder(4).build().unwrap();
    let (all_running, log) = (Arc::new(Barrier::new(4)), Log::new());
    let seen = log.clone();
    runtime.spawn(async move {
        for _ in 0..4 {
            let (all_running, log) = (Arc::clone(&all_running), seen.clone());
            tachio::spawn(async move {
                all_running.wait();
                log.push(worker_index().unwrap());
            });
        }
    });
    let mut actual = log.wait_for(4);
    actual.sort_unstable();
    assert_eq!(actual, [0, 1, 2, 3]);
}
