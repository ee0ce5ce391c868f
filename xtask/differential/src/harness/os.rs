//! Process state from the operating system: limits, descriptors and threads. It reads `/proc`, so
//! it needs Linux.

use std::os::fd::{AsFd, OwnedFd};
use std::time::Duration;
use std::{fs, io, iter, ptr, thread};

use rustix::process::{Resource, getrlimit, setrlimit};

use super::Step;

/// An upper bound on the descriptor numbers that a case uses.
const MAX_DESCRIPTOR: i32 = 128;

/// Schedules `SIGALRM`, which terminates the process, after `timeout`. Replaces an earlier alarm.
pub(super) fn set_alarm(timeout: Duration) {
    let mut timer = libc::itimerval::default();
    timer.it_value.tv_sec = timeout.as_secs() as _;
    timer.it_value.tv_usec = timeout.subsec_micros() as _;
    // SAFETY: `timer` is valid for reads, and the old value may be null.
    let status = unsafe { libc::setitimer(libc::ITIMER_REAL, &timer, ptr::null_mut()) };
    assert_eq!(status, 0, "setitimer: {}", io::Error::last_os_error());
}

/// Lowers a soft resource limit until it is dropped.
pub(crate) struct Limit {
    resource: Resource,
    previous: rustix::process::Rlimit,
    _filler_descriptors: Vec<OwnedFd>,
}

impl Limit {
    fn new(resource: Resource, value: u64) -> Self {
        let previous = getrlimit(resource);
        let mut lowered = previous;
        lowered.current = Some(value);
        setrlimit(resource, lowered).unwrap();
        Self {
            resource,
            previous,
            _filler_descriptors: Vec::new(),
        }
    }

    /// Makes a write beyond `byte_count` fail with `EFBIG`, in every regular file but the trace,
    /// which must not be flushed meanwhile.
    pub(crate) fn on_file_size(byte_count: u64) -> Self {
        // SAFETY: ignoring a signal installs no handler.
        unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
        Self::new(Resource::Fsize, byte_count)
    }

    /// Leaves exactly `spare_count` descriptors available.
    pub(crate) fn on_descriptors(spare_count: usize) -> Self {
        let mut limit = Self::new(Resource::Nofile, MAX_DESCRIPTOR as u64);
        let duplicates = iter::from_fn(|| io::stdin().as_fd().try_clone_to_owned().ok());
        limit._filler_descriptors = Vec::from_iter(duplicates).split_off(spare_count);
        limit
    }

    /// Lifts `limit` if it is set, or else exhausts the descriptors.
    pub(crate) fn toggle_on_descriptors(
        limit: &mut Option<Self>,
        step: &mut Step<'_>,
    ) -> Option<()> {
        if limit.take().is_none() {
            *limit = Some(Self::on_descriptors(step.choose("spare", &[0, 0, 1])));
        }
        Some(())
    }
}

impl Drop for Limit {
    fn drop(&mut self) {
        setrlimit(self.resource, self.previous).unwrap();
    }
}

/// Counts the open descriptors without opening one, so that it works at the limit.
pub(crate) fn count_descriptors() -> isize {
    // SAFETY: `F_GETFD` only reads a flag, and fails with `EBADF` for a number that is not open.
    let is_open = |&descriptor: &i32| unsafe { libc::fcntl(descriptor, libc::F_GETFD) } != -1;
    (0..MAX_DESCRIPTOR).filter(is_open).count() as isize
}

/// Waits until every other thread is blocked, and returns their names, sorted.
///
/// A preempted thread counts as running. Two equal scans, with no context switch between them,
/// prove that the threads were all blocked at one moment.
pub(crate) fn wait_for_idle_threads() -> Vec<String> {
    let mut previous_scan = None;
    loop {
        let scan = scan_blocked_threads();
        match &scan {
            Some(threads) if scan == previous_scan => {
                let mut names = Vec::from_iter(threads.iter().map(|(name, _)| name.clone()));
                names.sort();
                return names;
            }
            Some(_) => {}
            None => thread::sleep(Duration::from_micros(100)),
        }
        previous_scan = scan;
    }
}

/// Returns the name and the scheduling counters of each thread but the main one, or `None` if one
/// is not blocked.
fn scan_blocked_threads() -> Option<Vec<(String, String)>> {
    let mut threads = Vec::new();
    for entry in fs::read_dir("/proc/self/task").unwrap() {
        let entry = entry.ok()?;
        if entry.file_name() == *std::process::id().to_string() {
            continue;
        }
        let status = fs::read_to_string(entry.path().join("status")).ok()?;
        let get_field = |key| status.lines().find_map(|line| line.strip_prefix(key));
        get_field("State:\tS")?;
        let switch_count = get_field("voluntary_ctxt_switches:")?;
        let counters = format!("{}{switch_count}", entry.file_name().display());
        threads.push((get_field("Name:\t")?.to_owned(), counters));
    }
    Some(threads)
}
