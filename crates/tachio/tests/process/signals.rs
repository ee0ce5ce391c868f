//! Signal listeners. A test that raises a signal runs in a subprocess.

use std::pin::pin;

use futures::future::join_all;
use futures::poll;
use tachio::runtime::{Builder, Runtime};
use tachio::signal::unix::{Signal, SignalKind, signal};

use tachio_test_support::{
    MockTask, catch_panic_message, run_in_subprocess, run_on_both_schedulers, runtimes,
};

pub(crate) fn create_listener(number: libc::c_int) -> Signal {
    signal(SignalKind::from_raw(number)).unwrap()
}

/// The handler has run by the time that this returns.
pub(crate) fn raise(number: libc::c_int) {
    // SAFETY: `raise` takes no pointer.
    assert_eq!(unsafe { libc::raise(number) }, 0);
}

/// Raises `number` after `listener` has returned `Pending`, so that only a wake completes the receive.
pub(crate) async fn raise_and_receive(listener: &mut Signal, number: libc::c_int) {
    let mut receive = pin!(listener.recv());
    assert!(poll!(&mut receive).is_pending());
    raise(number);
    let mut has_suspended = false;
    std::future::poll_fn(|cx| match std::mem::replace(&mut has_suspended, true) {
        true => receive.as_mut().poll(cx),
        false => std::task::Poll::Pending,
    })
    .await;
}

#[test]
fn every_listener_on_every_runtime_receives_only_its_own_kind() {
    run_in_subprocess(|| {
        let runtimes: Vec<_> = runtimes().collect();
        let mut other = runtimes[0].block_on(async { create_listener(libc::SIGUSR2) });
        let mut tasks = Vec::new();
        for runtime in runtimes.iter().chain(&runtimes) {
            let mut listener = runtime.block_on(async { create_listener(libc::SIGUSR1) });
            tasks.push(runtime.spawn(async move { listener.recv().await }));
        }
        runtimes[0].block_on(async {
            raise_and_receive(&mut create_listener(libc::SIGUSR1), libc::SIGUSR1).await;
            assert!(join_all(tasks).await.iter().all(Result::is_ok));
            assert!(poll!(pin!(other.recv())).is_pending());
        });
    });
}

#[test]
fn repeated_signals_are_coalesced_and_do_not_mask_another_kind() {
    run_in_subprocess(|| {
        run_on_both_schedulers(|| async {
            let (mut repeated, mut single) = (
                create_listener(libc::SIGUSR1),
                create_listener(libc::SIGUSR2),
            );
            (0..20_000).for_each(|_| raise(libc::SIGUSR1));
            raise_and_receive(&mut single, libc::SIGUSR2).await;
            assert_eq!(repeated.recv().await, Some(()));
            raise_and_receive(&mut repeated, libc::SIGUSR1).await;
        });
    });
}

#[test]
fn a_listener_outlives_its_runtime() {
    run_in_subprocess(|| {
        for (first, second) in runtimes().zip(runtimes()) {
            let mut listener = first.block_on(async { create_listener(libc::SIGUSR1) });
            drop(first);
            second.block_on(raise_and_receive(&mut listener, libc::SIGUSR1));
        }
    });
}

#[test]
fn a_signal_that_cannot_be_handled_is_rejected() {
    run_on_both_schedulers(|| async {
        for number in [-1, 0, libc::SIGKILL, libc::SIGSTOP, libc::SIGSEGV, 4096] {
            assert!(signal(SignalKind::from_raw(number)).is_err(), "{number}");
        }
    });
}

#[test]
fn receive_suspends_until_the_driver_has_delivered_the_signal() {
    run_in_subprocess(|| {
        let runtime = Builder::new_current_thread().enable_io().build().unwrap();
        runtime.block_on(async {
            let mut listener = create_listener(libc::SIGUSR1);
            raise(libc::SIGUSR1);
            assert!(poll!(pin!(listener.recv())).is_pending());
            assert_eq!(listener.recv().await, Some(()));
        });
    });
}

#[test]
fn any_running_runtime_delivers_to_the_listener_of_an_idle_one() {
    run_in_subprocess(|| {
        let _running = Runtime::new().unwrap();
        let idle = Builder::new_current_thread().enable_io().build().unwrap();
        let mut listener = idle.block_on(async { create_listener(libc::SIGUSR1) });
        let receive = MockTask::start_pending(listener.recv());
        raise(libc::SIGUSR1);
        tachio_test_support::wait_until(|| receive.is_woken());
        assert_eq!(receive.expect_ready(), Some(()));
    });
}

#[test]
fn errors_name_their_cause() {
    let get_error = |number| {
        signal(SignalKind::from_raw(number))
            .unwrap_err()
            .to_string()
    };
    let runtime = Runtime::new().unwrap();
    let handle = runtime.handle().clone();
    let context = handle.enter();
    assert_eq!(get_error(-1), "Refusing to register signal -1");
    assert_eq!(get_error(4096), "signal too large");
    drop(runtime);
    assert_eq!(get_error(libc::SIGUSR1), "signal driver gone");
    drop(context);

    let without_io = Builder::new_current_thread().build().unwrap();
    let _context = without_io.enter();
    let message = catch_panic_message(|| signal(SignalKind::hangup()));
    assert!(message.contains("but IO is disabled. Call `enable_io`"));
}
