//! A seeded discrete-event model of the multi-thread scheduler. The queues, threads and clock are
//! simulated, and every decision comes from `tachio_scheduler::policy`.
//!
//! `cargo test -p tachio-scheduler --release -- --ignored` runs many more seeds.
#![cfg(not(tachio_loom))]

mod bounds;
mod simulator;
mod worker;
mod workload;

use std::time::Duration;

use tachio_task::Priority;

use crate::simulator::Simulator;
use crate::workload::{Behavior, TaskSpec, generate_workload};

const WORKER_COUNTS: [usize; 8] = [1, 2, 3, 4, 8, 16, 64, 256];

/// `bounds.rs` makes the assertions. This checks that the runs reach the situations that they cover.
fn check_seeds(seed_count: u64, poll_count: u64) {
    let (mut rescue_count, mut steal_count, mut overflow_count) = (0, 0, 0);
    for (seed, worker_count) in
        (0..seed_count).flat_map(|seed| WORKER_COUNTS.map(|count| (seed, count)))
    {
        println!("seed {seed}, {worker_count} workers");
        let mut simulator =
            Simulator::new(worker_count, generate_workload(seed, worker_count), seed);
        simulator.run(poll_count);
        for stats in simulator.workers.iter().map(|worker| &worker.stats) {
            rescue_count += stats.rescues.get();
            steal_count += stats.steals.get();
            overflow_count += stats.overflows.get();
        }
    }
    assert!(rescue_count > 0 && steal_count > 0 && overflow_count > 0);
}

#[test]
fn random_workloads_keep_every_bound() {
    check_seeds(8, 15_000);
}

#[test]
#[ignore = "takes minutes"]
fn many_random_workloads_keep_every_bound() {
    check_seeds(500, 200_000);
}

fn create_tasks(count: usize, poll_micros: u64, behavior: Behavior) -> Vec<TaskSpec> {
    let poll_length = Duration::from_micros(poll_micros);
    vec![
        TaskSpec {
            priority: Priority::Normal,
            poll_length,
            behavior
        };
        count
    ]
}

#[test]
fn a_request_waits_for_one_compute_poll() {
    for worker_count in WORKER_COUNTS {
        let mut tasks = create_tasks(1, 10, Behavior::Io(Duration::from_millis(3)));
        tasks.extend(create_tasks(20 * worker_count, 1000, Behavior::Yield));
        let mut simulator = Simulator::new(worker_count, tasks, 0);
        simulator.run(100 * worker_count as u64);
        simulator.tasks[0].longest_wait = Duration::ZERO;
        simulator.run(100 * worker_count as u64);
        let wait = simulator.tasks[0].longest_wait;
        assert!(
            !wait.is_zero() && wait < Duration::from_micros(1100),
            "{worker_count}: {wait:?}"
        );
    }
}

#[test]
fn long_polls_keep_a_fifth_of_the_time_beside_saturating_short_ones() {
    let mut tasks = create_tasks(1, 1000, Behavior::Yield);
    tasks.extend(create_tasks(10, 10, Behavior::SelfWake));
    let mut simulator = Simulator::new(1, tasks, 0);
    simulator.run(200_000);
    let share = simulator.tasks[0].poll_count as f64 / 1e3 / simulator.elapsed().as_secs_f64();
    assert!((0.19..0.22).contains(&share), "{share}");
}

#[test]
fn a_light_load_uses_one_worker_however_many_there_are() {
    for worker_count in WORKER_COUNTS {
        let tasks = create_tasks(8, 5, Behavior::Io(Duration::from_millis(1)));
        let mut simulator = Simulator::new(worker_count, tasks, 0);
        simulator.run(1000);
        let initial_unpark_count = simulator.unpark_count;
        simulator.run(10_000);
        assert_eq!(
            simulator.unpark_count, initial_unpark_count,
            "{worker_count}"
        );
    }
}

#[test]
fn a_local_task_moves_to_a_parked_worker_while_a_short_high_task_runs() {
    let mut tasks = create_tasks(1, 2, Behavior::Budget);
    tasks.extend(create_tasks(
        1,
        2,
        Behavior::Burst(Duration::from_millis(1), 2..4),
    ));
    tasks.extend(create_tasks(2, 2, Behavior::Passive));
    tasks[0].priority = Priority::High;
    let mut simulator = Simulator::new(4, tasks, 0);
    simulator.run(50_000);
    for task in &simulator.tasks[1..] {
        assert!(task.poll_count > 0 && task.longest_wait < Duration::from_millis(1));
    }
}
