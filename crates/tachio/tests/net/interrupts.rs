//! Signals interrupt the runtime's system calls.

use std::io::Write;
use std::os::fd::OwnedFd;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{io, mem, ptr, thread};

use tachio::io::{AsyncRead, AsyncReadExt};
use tachio::net::unix::pipe;
use tachio::time::{self, Instant};
use tachio_test_support::builders;
use tachio_test_support::{run_in_subprocess, wait_until};

static SIGNAL_COUNT: AtomicUsize = AtomicUsize::new(0);

/// Handles `SIGUSR1` without `SA_RESTART`, so that it makes any blocked call fail with `EINTR`.
fn install_handler() {
    extern "C" fn count_signal(_: libc::c_int) {
        SIGNAL_COUNT.fetch_add(1, Relaxed);
    }
    // SAFETY: zeroes are a valid `sigaction`, and the handler is async-signal-safe.
    let status = unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = count_signal as *const () as usize;
        libc::sigaction(libc::SIGUSR1, &raw const action, ptr::null_mut())
    };
    assert_eq!(status, 0);
}

fn get_pthread_id() -> usize {
    // SAFETY: it has no preconditions.
    unsafe { libc::pthread_self() as usize }
}

/// Runs `test` on each flavor, while every thread of the runtime is interrupted repeatedly.
fn run_with_interrupts<F: Future<Output = ()>>(test: impl Fn() -> F) {
    install_handler();
    for mut builder in builders() {
        let threads = Arc::new(Mutex::new(vec![get_pthread_id()]));
        let started = Arc::clone(&threads);
        builder.on_thread_start(move || started.lock().unwrap().push(get_pthread_id()));
        let runtime = builder.thread_keep_alive(Duration::MAX).build().unwrap();
        let stop_flag = Arc::new(AtomicBool::new(false));
        let should_stop = Arc::clone(&stop_flag);
        let signal_thread = thread::spawn(move || {
            while !should_stop.load(Relaxed) {
                for &thread in threads.lock().unwrap().iter() {
                    // SAFETY: no thread exits until the runtime is dropped, after `signal_thread` is joined.
                    unsafe { libc::pthread_kill(thread as _, libc::SIGUSR1) };
                }
                thread::sleep(Duration::from_micros(200));
            }
        });
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            runtime.block_on(test());
        }));
        stop_flag.store(true, Relaxed);
        signal_thread.join().unwrap();
        result.unwrap();
    }
}

#[test]
fn timers_fire_and_are_not_early() {
    run_in_subprocess(|| {
        run_with_interrupts(|| async {
            let target_count = SIGNAL_COUNT.load(Relaxed) + 100;
            while SIGNAL_COUNT.load(Relaxed) < target_count {
                let deadline = Instant::now() + Duration::from_millis(10);
                time::sleep_until(deadline).await;
                assert!(Instant::now() >= deadline);
            }
        });
    });
}

/// Reads from a pipe whose data arrives only after the wait has been interrupted many times.
async fn read_after_interrupts<R: AsyncRead + Unpin>(wrap_fd: impl FnOnce(OwnedFd) -> R) {
    let (reader, mut writer) = io::pipe().unwrap();
    let mut reader = wrap_fd(reader.into());
    thread::spawn(move || {
        let target_count = SIGNAL_COUNT.load(Relaxed) + 100;
        wait_until(|| SIGNAL_COUNT.load(Relaxed) >= target_count);
        writer.write_all(b"late")
    });
    let mut bytes = [0; 8];
    assert_eq!(reader.read(&mut bytes).await.unwrap(), 4);
    assert_eq!(&bytes[..4], b"late");
}

#[test]
fn read_on_the_reactor_survives_interrupts() {
    let wrap_fd = |fd| pipe::Receiver::from_owned_fd(fd).unwrap();
    run_in_subprocess(|| run_with_interrupts(|| read_after_interrupts(wrap_fd)));
}

#[test]
fn read_on_the_blocking_pool_survives_interrupts() {
    run_in_subprocess(|| run_with_interrupts(|| read_after_interrupts(tachio::fs::File::from)));
}
