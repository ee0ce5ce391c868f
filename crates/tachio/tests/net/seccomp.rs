//! The I/O driver under a seccomp filter that rejects `epoll_pwait2`.

use std::time::Duration;

use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_LD, BPF_RET, BPF_W, sock_filter, sock_fprog};
use tachio::time::{Instant, sleep};
use tachio_test_support::{run_in_subprocess, run_on_both_schedulers};

/// Makes `epoll_pwait2` fail with `errno` on this thread and its future children. The most recent
/// filter's errno takes precedence.
fn reject_epoll_pwait2(errno: i32) {
    let new_instruction = |code: u32, skip_if_false, operand| sock_filter {
        code: code as u16,
        jt: 0,
        jf: skip_if_false,
        k: operand,
    };
    let mut filter = [
        // Offset 0 of `seccomp_data` is the system call number.
        new_instruction(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        new_instruction(BPF_JMP | BPF_JEQ, 1, libc::SYS_epoll_pwait2 as u32),
        new_instruction(BPF_RET, 0, libc::SECCOMP_RET_ERRNO | errno as u32),
        new_instruction(BPF_RET, 0, libc::SECCOMP_RET_ALLOW),
    ];
    let program = sock_fprog {
        len: filter.len() as u16,
        filter: filter.as_mut_ptr(),
    };
    // SAFETY: `program` and `filter` outlive the calls, and the kernel only reads them.
    let statuses = unsafe {
        [
            libc::prctl(
                libc::PR_SET_NO_NEW_PRIVS,
                1_usize,
                0_usize,
                0_usize,
                0_usize,
            ),
            libc::prctl(
                libc::PR_SET_SECCOMP,
                libc::SECCOMP_MODE_FILTER as usize,
                &raw const program,
            ),
        ]
    };
    assert_eq!(statuses, [0, 0]);
}

#[test]
fn timers_fall_back_to_epoll_wait_for_any_errno() {
    run_in_subprocess(|| {
        for errno in [libc::ENOSYS, libc::EPERM, libc::EACCES, libc::EINVAL] {
            reject_epoll_pwait2(errno);
            run_on_both_schedulers(|| async {
                let (start, duration) = (Instant::now(), Duration::from_micros(5500));
                sleep(duration).await;
                assert!(start.elapsed() >= duration);
            });
        }
    });
}
