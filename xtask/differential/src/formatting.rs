//! The text of errors, of panics for invalid arguments, and of the `Debug` output that does not
//! expose private fields.

use std::error::Error;
use std::future::pending;
use std::time::Duration;

use tokio::io::{self, AsyncReadExt, Interest, ReadBuf, Ready};
use tokio::net::UnixStream;
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::signal::unix::SignalKind;
use tokio::sync::{Mutex, RwLock, Semaphore, broadcast, mpsc, oneshot, watch};
use tokio::task::{JoinSet, LocalSet};
use tokio::time;

use crate::harness::{Area, Operation, Step, build_io_runtime, record};

pub(crate) struct Formatting;

tokio::task_local! {
    static TASK_LOCAL: u32;
}

fn record_failure<T>(result: Result<T, impl Error>) -> Option<()> {
    let error = result.err()?;
    record(format_args!("{error} / {error:?}"))
}

fn record_error(error: impl Error) -> Option<()> {
    record_failure(Err::<(), _>(error))
}

/// Makes a `call` that is expected to panic, which the harness records.
fn call_invalid<T>(call: impl FnOnce() -> T) -> Option<()> {
    call();
    Some(())
}

impl Area for Formatting {
    const STARTS_FUTURES: bool = false;

    const OPERATIONS: &[Operation<Self>] = &[
        ("mpsc_errors", 1, |_, _| {
            use mpsc::error::{SendError, SendTimeoutError, TryRecvError, TrySendError};
            record_error(SendError(1));
            record_error(TrySendError::Full(1));
            record_error(TrySendError::Closed(1));
            record_error(SendTimeoutError::Timeout(1));
            record_error(SendTimeoutError::Closed(1));
            record_error(TryRecvError::Empty);
            record_error(TryRecvError::Disconnected)
        }),
        ("broadcast_errors", 1, |_, _| {
            use broadcast::error::{RecvError, SendError, TryRecvError};
            record_error(SendError(1));
            record_error(RecvError::Closed);
            record_error(RecvError::Lagged(2));
            record_error(TryRecvError::Empty);
            record_error(TryRecvError::Closed);
            record_error(TryRecvError::Lagged(2))
        }),
        ("oneshot_errors", 1, |_, step| {
            record_error(oneshot::error::TryRecvError::Empty);
            record_error(oneshot::error::TryRecvError::Closed);
            let (_, receiver) = oneshot::channel::<()>();
            step.complete(async { record_failure(receiver.await) })
        }),
        ("watch_errors", 1, |_, _| {
            record_error(watch::error::SendError(1));
            let (_, receiver) = watch::channel(());
            record_failure(receiver.has_changed())
        }),
        ("lock_errors", 1, |_, step| {
            let (mutex, semaphore) = (Mutex::new(1), Semaphore::new(0));
            let guard = mutex.try_lock();
            record(&guard);
            record_failure(mutex.try_lock());
            record_failure(semaphore.try_acquire());
            semaphore.close();
            record_failure(semaphore.try_acquire());
            step.complete(async move { record_failure(semaphore.acquire().await) })
        }),
        ("cell_errors", 1, |_, _| {
            record_error(tokio::sync::SetError::AlreadyInitializedError(1));
            record_error(tokio::sync::SetError::InitializingError(1));
            record_error(tokio::sync::SetOnceError(1))
        }),
        ("time_errors", 1, |_, step| {
            record_error(time::error::Error::shutdown());
            record_error(time::error::Error::at_capacity());
            record_error(time::error::Error::invalid());
            step.complete(async {
                let error = time::timeout(Duration::ZERO, pending::<()>())
                    .await
                    .unwrap_err();
                record(error.to_string());
                record_error(io::Error::from(error))
            })
        }),
        ("context_errors", 1, |_, _| {
            record_failure(TASK_LOCAL.try_with(|_| ()));
            record_failure(std::thread::spawn(Handle::try_current).join().ok()?)
        }),
        ("reunite_error", 1, |_, _| {
            let (first, second) = UnixStream::pair().ok()?;
            let error = first.into_split().0.reunite(second.into_split().1).err()?;
            record(error.to_string())
        }),
        ("debug_readiness", 1, |_, _| {
            record((
                Ready::READABLE | Ready::ERROR,
                Interest::READABLE | Interest::ERROR,
            ))
        }),
        ("debug_io", 1, |_, _| {
            record(ReadBuf::new(&mut [0; 4]));
            record((io::empty(), io::sink(), io::repeat(1)));
            record(io::BufReader::new(io::empty()));
            record(io::BufWriter::new(io::sink()));
            record(io::empty().take(1).chain(io::empty()))
        }),
        ("debug_tasks", 1, |_, _| {
            record((JoinSet::<()>::new(), LocalSet::new(), &TASK_LOCAL))
        }),
        ("debug_broadcast", 1, |_, _| {
            record(broadcast::channel::<()>(1))
        }),
        ("debug_signal_kind", 1, |_, _| record(SignalKind::hangup())),
        ("zero_mpsc_capacity", 1, |_, _| {
            call_invalid(|| mpsc::channel::<()>(0))
        }),
        ("zero_broadcast_capacity", 1, |_, _| {
            call_invalid(|| broadcast::channel::<()>(0))
        }),
        ("excessive_broadcast_capacity", 1, |_, _| {
            call_invalid(|| broadcast::channel::<()>(usize::MAX))
        }),
        ("excessive_permits", 1, |_, _| {
            call_invalid(|| Semaphore::new(usize::MAX))
        }),
        ("excessive_added_permits", 1, |_, _| {
            call_invalid(|| Semaphore::new(1).add_permits(Semaphore::MAX_PERMITS))
        }),
        ("excessive_readers", 1, |_, _| {
            call_invalid(|| RwLock::with_max_readers((), u32::MAX))
        }),
        ("merge_foreign_permit", 1, |_, _| {
            let (first, second) = (Semaphore::new(1), Semaphore::new(1));
            let (mut permit, foreign_permit) =
                (first.try_acquire().ok()?, second.try_acquire().ok()?);
            call_invalid(|| permit.merge(foreign_permit))
        }),
        ("zero_period", 1, |_, _| {
            call_invalid(|| time::interval(Duration::ZERO))
        }),
        ("resume_running_clock", 1, |_, _| call_invalid(time::resume)),
        ("advance_running_clock", 1, |_, step| {
            step.complete(time::advance(Duration::ZERO))
        }),
        ("zero_workers", 1, |_, _| {
            call_invalid(|| _ = Builder::new_multi_thread().worker_threads(0))
        }),
        ("zero_blocking_threads", 1, |_, _| {
            call_invalid(|| _ = Builder::new_multi_thread().max_blocking_threads(0))
        }),
        ("zero_queue_interval", 1, |_, _| {
            call_invalid(|| _ = Builder::new_multi_thread().global_queue_interval(0))
        }),
        ("unset_task_local", 1, |_, _| {
            call_invalid(|| TASK_LOCAL.get())
        }),
        ("overfill_read_buf", 1, |_, _| {
            call_invalid(|| ReadBuf::new(&mut []).put_slice(b"a"))
        }),
        ("overadvance_read_buf", 1, |_, _| {
            call_invalid(|| ReadBuf::new(&mut []).advance(1))
        }),
        ("unsplit_foreign_half", 1, |_, _| {
            call_invalid(|| io::split(io::empty()).0.unsplit(io::split(io::empty()).1))
        }),
        ("disable_every_branch", 1, |_, step| {
            step.complete(async {
                tokio::select! { () = async {}, if false => {} }
            })
        }),
    ];

    fn build_runtime() -> Option<Runtime> {
        build_io_runtime()
    }

    fn new(_: &mut Step<'_>) -> Self {
        Self
    }
}
