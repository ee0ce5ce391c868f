//! One round: a runtime's configuration, its scenarios and its shutdown mode.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
use std::{fmt, thread};

use fastrand::Rng;
use tachio::runtime::{Builder, Handle, RngSeed, Runtime};
use tachio::task::JoinHandle;

use super::actor::{Actor, SCENARIOS};
use super::{blocking, drop_tracker, wait_tracker, watchdog};

/// Consecutive seeds cycle through these. `None` selects the current-thread scheduler.
const WORKER_COUNTS: [Option<usize>; 5] = [None, Some(1), Some(2), Some(4), Some(64)];

#[derive(Debug)]
pub(super) struct Round {
    worker_count: Option<usize>,
    /// Whether to use small intervals and a small pool, which exercises their rare code paths.
    has_small_limits: bool,
    has_lifo_slot: bool,
    /// A seed for the runtime's own RNG, which also disables adaptive scheduling.
    rng_seed: Option<u64>,
    /// Whether `wait_tracker` checks how long ready tasks wait.
    tracks_waits: bool,
    /// The time after which the runtime is shut down, or `None` to let the scenarios complete.
    shutdown_delay: Option<Duration>,
    shutdown_mode: ShutdownMode,
    /// Spawned from inside `block_on`.
    local_scenarios: Vec<SeededScenario>,
    /// Spawned from another thread, which races with shutdown.
    remote_scenarios: Vec<SeededScenario>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum ShutdownMode {
    Drop,
    Background,
    Timeout,
    InOwnTask,
}

struct SeededScenario {
    index: u8,
    seed: u64,
}

impl Round {
    pub(super) fn generate(seed: u64) -> Self {
        use ShutdownMode::{Background, Drop, InOwnTask, Timeout};

        let mut rng = Rng::with_seed(seed);
        // Most rounds are small, because other work would mask a lost wake-up.
        let max_count = [1, 1, 3, 12][rng.usize(..4)];
        let (local_count, remote_count) = (rng.usize(1..=max_count), rng.usize(..max_count));
        let max_delay_micros = 1 << rng.u8(..13);
        Self {
            worker_count: WORKER_COUNTS[(seed % WORKER_COUNTS.len() as u64) as usize],
            has_small_limits: rng.u8(..4) == 0,
            has_lifo_slot: rng.u8(..8) != 0,
            rng_seed: (rng.u8(..4) == 0).then_some(seed),
            tracks_waits: rng.u8(..3) == 0,
            shutdown_delay: (rng.bool())
                .then(|| Duration::from_micros(rng.u64(..max_delay_micros))),
            shutdown_mode: [Drop, Drop, Background, Timeout, InOwnTask][rng.usize(..5)],
            local_scenarios: (0..local_count)
                .map(|_| SeededScenario::generate(&mut rng))
                .collect(),
            remote_scenarios: (0..remote_count)
                .map(|_| SeededScenario::generate(&mut rng))
                .collect(),
        }
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.shutdown_delay.is_some()
    }

    pub(super) fn run(&self) {
        let runtime = self.build_runtime();
        let handle = runtime.handle().clone();
        let spawn_all = |scenarios: &[SeededScenario]| {
            scenarios
                .iter()
                .map(|scenario| scenario.spawn(&handle))
                .collect()
        };
        let unfinished = thread::scope(|scope| {
            let remote_thread = scope.spawn(|| spawn_all(&self.remote_scenarios));
            let join_remote_thread = || -> Vec<_> { remote_thread.join().unwrap() };
            let mut tasks: Vec<_> = runtime.block_on(async { spawn_all(&self.local_scenarios) });
            if let Some(time) = self.shutdown_delay {
                runtime.block_on(async { tachio::time::sleep(time).await });
                self.shut_down(runtime);
                tasks.extend(join_remote_thread());
            } else {
                for task in tasks.drain(..).chain(join_remote_thread()) {
                    runtime.block_on(task).unwrap();
                }
                self.shut_down(runtime);
            }
            tasks
        });
        if self.shutdown_mode == ShutdownMode::Drop {
            drop_tracker::assert_all_dropped();
        }
        // Every `JoinHandle` must resolve, whether its task completed or was cancelled.
        let observer = Builder::new_current_thread().build().unwrap();
        for task in unfinished {
            let _ = observer.block_on(task);
        }
    }

    fn build_runtime(&self) -> Runtime {
        let mut builder = match self.worker_count {
            Some(_) => Builder::new_multi_thread(),
            None => Builder::new_current_thread(),
        };
        builder.worker_threads(self.worker_count.unwrap_or(1));
        blocking::HAS_SMALL_POOL.store(self.has_small_limits, Relaxed);
        if self.has_small_limits {
            builder.event_interval(2).global_queue_interval(3);
            builder.max_io_events_per_tick(1).max_blocking_threads(2);
            builder.thread_keep_alive(Duration::from_micros(100));
        }
        if !self.has_lifo_slot {
            builder.disable_lifo_slot();
        }
        if let Some(seed) = self.rng_seed {
            builder.rng_seed(RngSeed::from_bytes(&seed.to_le_bytes()));
        }
        match self.tracks_waits {
            true => wait_tracker::enable(&mut builder, self.worker_count, self.rng_seed.is_none()),
            false => wait_tracker::disable(),
        }
        builder.enable_all().build().unwrap()
    }

    fn shut_down(&self, runtime: Runtime) {
        watchdog::expect_shutdown();
        match self.shutdown_mode {
            ShutdownMode::Drop => drop(runtime),
            ShutdownMode::Background => runtime.shutdown_background(),
            ShutdownMode::Timeout => runtime.shutdown_timeout(Duration::from_micros(200)),
            ShutdownMode::InOwnTask => {
                let handle = runtime.handle().clone();
                let drop_task = handle.spawn(async { drop(runtime) });
                handle.block_on(drop_task).unwrap();
            }
        }
    }
}

impl SeededScenario {
    fn generate(rng: &mut Rng) -> Self {
        Self {
            index: rng.u8(..SCENARIOS.len() as u8),
            seed: rng.u64(..),
        }
    }

    fn get_name(&self) -> &'static str {
        SCENARIOS[usize::from(self.index)].name
    }

    fn spawn(&self, runtime: &Handle) -> JoinHandle<()> {
        let (name, future) = (
            self.get_name(),
            Actor::start_scenario(self.index, self.seed),
        );
        let task = runtime.spawn(async move { watchdog::check_outcome(name, future.await) });
        wait_tracker::record_spawn(task.id());
        task
    }
}

impl fmt::Debug for SeededScenario {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.get_name())
    }
}
