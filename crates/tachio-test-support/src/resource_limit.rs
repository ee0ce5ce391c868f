//! Lowering the limits of a process that [`run_in_subprocess`](crate::run_in_subprocess) started.

use libc::{c_int, rlim_t};

/// A lowered soft limit, which is restored when this is dropped.
#[derive(Debug)]
#[must_use]
pub struct ResourceLimit {
    resource: c_int,
    previous: rlim_t,
}

impl ResourceLimit {
    /// Limits the number of file descriptors.
    pub fn descriptors(count: rlim_t) -> Self {
        Self::lower(libc::RLIMIT_NOFILE as _, count)
    }

    /// Makes writes beyond an offset of `bytes` fail, as on a full disk.
    pub fn file_size(bytes: rlim_t) -> Self {
        // SAFETY: ignoring a signal runs no code.
        unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
        Self::lower(libc::RLIMIT_FSIZE as _, bytes)
    }

    /// Limits the virtual memory of the process.
    #[cfg(target_os = "linux")]
    pub fn address_space(bytes: rlim_t) -> Self {
        Self::lower(libc::RLIMIT_AS as _, bytes)
    }

    fn lower(resource: c_int, soft_limit: rlim_t) -> Self {
        let previous = replace_soft_limit(resource, soft_limit);
        Self { resource, previous }
    }
}

impl Drop for ResourceLimit {
    fn drop(&mut self) {
        replace_soft_limit(self.resource, self.previous);
    }
}

fn replace_soft_limit(resource: c_int, soft: rlim_t) -> rlim_t {
    let mut limit = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };
    // SAFETY: the call writes one `rlimit` through the pointer.
    assert_eq!(unsafe { libc::getrlimit(resource as _, &raw mut limit) }, 0);
    let previous = std::mem::replace(&mut limit.rlim_cur, soft);
    // SAFETY: the call reads one `rlimit` through the pointer.
    let status = unsafe { libc::setrlimit(resource as _, &raw const limit) };
    assert_eq!(status, 0);
    previous
}
