//! Why is it deadlocked? Lock tracking is process-wide, so each test has a process of its own.

use std::future::pending;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use tachio::diagnostics::{Deadlock, LockUser, LockWait, Resource, TaskList};
use tachio::runtime::Handle;
use tachio::sync::{Barrier, Mutex, RwLock, Semaphore};
use tachio::task::{Builder, LocalSet, TaskState, yield_now};
use tachio::time::{sleep, timeout};
use tachio_test_support::{TEST_TIMEOUT, builders, hold_forever, run_in_subprocess};

type Spawner = fn(&str, BoxFuture<'static, ()>) -> LockUser;

/// Runs `test` on both schedulers, with ordinary tasks and with a `LocalSet`'s.
fn run_with_tracking<F: Future<Output = ()>>(test: impl Fn(Spawner) -> F) {
    let spawners: [Spawner; 2] = [
        |name, future| LockUser::Task(Builder::new().name(name).spawn(future).unwrap().id()),
        |name, future| LockUser::Task(Builder::new().name(name).spawn_local(future).unwrap().id()),
    ];
    run_in_subprocess(|| {
        for spawn in spawners {
            for mut builder in builders() {
                let runtime = builder.track_locks().build().unwrap();
                let test = async { timeout(TEST_TIMEOUT, test(spawn)).await.unwrap() };
                LocalSet::new().block_on(&runtime, test);
            }
        }
    });
}

/// Returns the task list once every task is waiting, `wait_count` of them for a lock.
async fn wait_for_lock_waits(wait_count: usize) -> TaskList {
    loop {
        let tasks = Handle::current().tasks();
        let is_idle = tasks.iter().all(|task| task.state() == TaskState::Waiting);
        let awaits_barrier = tasks
            .iter()
            .any(|task| task.awaited_resources().eq([Resource::Barrier]));
        if is_idle && !awaits_barrier && tasks.lock_waits().len() == wait_count {
            return tasks;
        }
        sleep(Duration::from_millis(1)).await;
    }
}

/// Returns each waiter with its lock's holders, starting at `first`.
fn list_edges(waits: &[LockWait], first: LockUser) -> Vec<(LockUser, Vec<LockUser>)> {
    let mut edges = Vec::from_iter(
        waits
            .iter()
            .map(|wait| (wait.waiter, wait.holders.to_vec())),
    );
    edges.rotate_left(waits.iter().position(|wait| wait.waiter == first).unwrap());
    edges
}

/// Starts `N` tasks that each hold one mutex and then wait for the next, at most for `limit`.
fn spawn_ring<const N: usize>(spawn: Spawner, limit: Option<Duration>) -> [LockUser; N] {
    let shared = Arc::new(([(); N].map(Mutex::new), Barrier::new(N)));
    std::array::from_fn(|index| {
        let shared = Arc::clone(&shared);
        let future = async move {
            let (locks, barrier) = &*shared;
            let _guard = locks[index].lock().await;
            barrier.wait().await;
            let next_lock = locks[(index + 1) % N].lock();
            match limit {
                Some(limit) => drop(timeout(limit, next_lock).await),
                None => drop(next_lock.await),
            }
        };
        spawn(&format!("ring {index}"), future.boxed())
    })
}

#[test]
fn a_cycle_is_reported_once_with_each_waiter_and_holder() {
    run_with_tracking(|spawn| async move {
        let [a, b, c] = spawn_ring(spawn, None);
        let tasks = wait_for_lock_waits(3).await;
        let [Deadlock::Cycle(waits)] = tasks.deadlocks() else {
            panic!("{tasks}")
        };
        assert_eq!(
            list_edges(waits, a),
            [(a, vec![b]), (b, vec![c]), (c, vec![a])]
        );

        let text = tasks.to_string();
        let (_, report) = text.split_once("\ndeadlock: a cycle of locks\n").unwrap();
        let line = report
            .lines()
            .find(|line| line.starts_with(&format!("  {a} \"ring 0\" (")))
            .unwrap();
        assert!(
            line.contains(" for a Mutex at 0x")
                && line.contains(&format!(", held by {b} \"ring 1\" ("))
        );
    });
}

#[test]
fn a_cycle_with_timeouts_is_only_possible() {
    run_with_tracking(|spawn| async move {
        spawn_ring::<2>(spawn, Some(9 * TEST_TIMEOUT));
        let tasks = wait_for_lock_waits(2).await;
        assert!(matches!(tasks.deadlocks(), [Deadlock::PossibleCycle(waits)] if waits.len() == 2));
    });
}

#[test]
fn a_second_read_behind_a_waiting_writer_is_a_cycle() {
    run_with_tracking(|spawn| async move {
        let lock = Arc::new(RwLock::new(()));
        let reader_lock = Arc::clone(&lock);
        let (start_writer, writer_started) = tachio::sync::oneshot::channel();
        let read_twice = async move {
            let _first = reader_lock.write().await.downgrade();
            start_writer.send(()).unwrap();
            while reader_lock.try_read().is_ok() {
                yield_now().await;
            }
            let _second = reader_lock.read().await;
        };
        let reader = spawn("reader", read_twice.boxed());
        spawn(
            "writer",
            async move { drop((writer_started.await, lock.write().await)) }.boxed(),
        );
        let tasks = wait_for_lock_waits(2).await;
        let [Deadlock::Cycle(waits)] = tasks.deadlocks() else {
            panic!("{tasks}")
        };
        assert_eq!(list_edges(waits, reader), [(reader, vec![reader])]);
    });
}

#[test]
fn a_lock_that_was_granted_to_an_unpolled_future_is_reported() {
    run_with_tracking(|spawn| async move {
        let lock = Arc::new(Mutex::new(()));
        let (guard, task_lock) = (lock.lock().await, Arc::clone(&lock));
        let abandon_branch = async move {
            let mut branch = pin!(task_lock.lock());
            tachio::select! {
                biased;
                _ = &mut branch => unreachable!("the test holds the lock"),
                () = async {} => pending().await,
            }
        };
        let culprit = spawn("culprit", abandon_branch.boxed());
        assert!(wait_for_lock_waits(1).await.deadlocks().is_empty());
        drop(guard);
        let victim_lock = Arc::clone(&lock);
        let victim = spawn(
            "victim",
            async move { drop(victim_lock.lock().await) }.boxed(),
        );
        wait_for_lock_waits(2).await;
        sleep(Duration::from_millis(110)).await;

        let tasks = wait_for_lock_waits(2).await;
        let [Deadlock::UnpolledFuture(wait)] = tasks.deadlocks() else {
            panic!("{tasks}")
        };
        assert_eq!((wait.waiter, wait.resource), (culprit, Resource::Mutex));
        assert_eq!(
            list_edges(tasks.lock_waits(), victim)[0],
            (victim, vec![culprit])
        );
    });
}

#[test]
fn the_holders_of_permits_are_listed_until_they_release_or_forget_them() {
    run_with_tracking(|spawn| async move {
        let semaphore = Arc::new(Semaphore::new(4));
        semaphore.acquire().await.unwrap().forget();
        drop(semaphore.acquire_many(3).await.unwrap());
        let mut users = Vec::new();
        for count in [1, 2, 1] {
            let permit = Arc::clone(&semaphore).acquire_many_owned(count);
            users.push(spawn(
                "user",
                async { hold_forever(permit.await).await }.boxed(),
            ));
            wait_for_lock_waits(users.len() / 3).await;
        }
        let tasks = Handle::current().tasks();
        assert_eq!(
            list_edges(tasks.lock_waits(), users[2]),
            [(users[2], users[..2].to_vec())]
        );
        assert!(tasks.deadlocks().is_empty());
    });
}

#[test]
fn a_guard_that_moved_to_another_task_is_not_a_deadlock() {
    run_with_tracking(|spawn| async move {
        let lock = Arc::new(Mutex::new(()));
        let dispatch = async move {
            loop {
                tachio::spawn(hold_forever(Arc::clone(&lock).lock_owned().await));
            }
        };
        spawn("dispatcher", dispatch.boxed());
        assert!(wait_for_lock_waits(1).await.deadlocks().is_empty());
    });
}

#[test]
fn cancelled_and_completed_waits_leave_no_entry() {
    run_with_tracking(|_| async {
        let lock = Mutex::new(());
        let guard = lock.lock().await;
        assert!(lock.lock().now_or_never().is_none());
        tachio::join!(async { drop(lock.lock().await) }, async {
            drop((yield_now().await, guard))
        });
        assert!(Handle::current().tasks().lock_waits().is_empty());
    });
}
