//! Signals that this process raises for itself.

use tokio::runtime::Runtime;
use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::harness::os::Limit;
use crate::harness::{Area, Operation, Pool, Step, build_io_runtime, record};

/// Signals whose default action is to ignore them, so that raising one is always harmless.
const SIGNALS: &[i32] = &[libc::SIGWINCH, libc::SIGURG];

pub(crate) struct Signals {
    listeners: Pool<Signal>,
    limit: Option<Limit>,
}

impl Area for Signals {
    const OPERATIONS: &[Operation<Self>] = &[
        ("listen", 5, |this, step| {
            let listener = signal(SignalKind::from_raw(step.choose("signal", SIGNALS)));
            record(listener.map(|listener| this.listeners.insert(listener)))
        }),
        ("listen_to_invalid", 1, |_, step| {
            let number = step.choose("signal", &[libc::SIGKILL, libc::SIGSEGV, -1, 0, 1_000]);
            record(signal(SignalKind::from_raw(number)).map(drop))
        }),
        ("raise", 6, |_, step| {
            let number = step.choose("signal", SIGNALS);
            step.choose_settling();
            // SAFETY: `raise` has no preconditions. The handler runs before it returns.
            record(unsafe { libc::raise(number) })
        }),
        ("recv", 8, |this, step| {
            let mut listener = this.listeners.check_out(step)?;
            step.start(async move { listener.recv().await })
        }),
        ("drop_listener", 2, |this, step| {
            this.listeners.take(step).map(drop)
        }),
        ("toggle_descriptor_limit", 1, |this, step| {
            Limit::toggle_on_descriptors(&mut this.limit, step)
        }),
    ];

    fn build_runtime() -> Option<Runtime> {
        build_io_runtime()
    }

    fn new(_: &mut Step<'_>) -> Self {
        Self {
            listeners: Pool::new("listener", []),
            limit: None,
        }
    }
}
