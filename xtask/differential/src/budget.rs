//! Whether an operation that needs no waiting suspends, and how much cooperative budget it uses.

use std::future::{pending, poll_fn};
use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

use tokio::io::{self, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt};
use tokio::net::{UnixDatagram, UnixStream};
use tokio::runtime::Runtime;
use tokio::sync::{
    Barrier, Mutex, Notify, OnceCell, RwLock, Semaphore, SetOnce, broadcast, mpsc, oneshot, watch,
};
use tokio::task::{self, JoinSet, coop};
use tokio::time::{self, Instant};

use crate::harness::{Area, Operation, Step, build_io_runtime, record, run_until_idle};

/// The budget of one poll of a task.
const FULL_BUDGET: usize = 128;

pub(crate) struct Budget;

/// Polls `future` once with `budget` units left, and records the outcome.
async fn measure(budget: usize, future: impl IntoFuture) {
    run_until_idle().await;
    for _ in budget..FULL_BUDGET {
        coop::consume_budget().await;
    }
    let mut future = pin!(future.into_future());
    poll_fn(|context| {
        let is_ready = future.as_mut().poll(context).is_ready();
        let mut consume = || coop::poll_proceed(context).map(|unit| unit.made_progress());
        let remaining = (0..budget).take_while(|_| consume().is_ready()).count();
        record(format_args!("ready={is_ready} used={}", budget - remaining));
        Poll::Ready(())
    })
    .await;
}

/// Runs `operation` with one of the space-separated `names` and a chosen budget.
fn measure_one_of(
    step: &mut Step<'_>,
    names: &'static str,
    operation: impl AsyncFnOnce(&str, usize) + 'static,
) -> Option<()> {
    let (name, budget) = (
        step.choose("call", &Vec::from_iter(names.split(' '))),
        step.choose("budget", &[8, 0]),
    );
    step.complete(async move { operation(name, budget).await })
}

async fn measure_channel(name: &str, budget: usize) {
    let (sender, mut receiver) = mpsc::channel(4);
    let (unbounded_sender, mut unbounded_receiver) = mpsc::unbounded_channel();
    let (mut oneshot_sender, oneshot_receiver) = oneshot::channel();
    let (broadcast_sender, mut broadcast_receiver) = broadcast::channel(4);
    let (watch_sender, mut watch_receiver) = watch::channel(());
    for _ in 0..2 {
        _ = (
            sender.try_send(()),
            unbounded_sender.send(()),
            broadcast_sender.send(()),
            watch_sender.send(()),
        );
    }
    match name {
        "send" => measure(budget, sender.send(())).await,
        "reserve_many" => measure(budget, sender.reserve_many(2)).await,
        "recv" => measure(budget, receiver.recv()).await,
        "recv_many" => measure(budget, receiver.recv_many(&mut Vec::new(), 2)).await,
        "recv_none" => measure(budget, receiver.recv_many(&mut Vec::new(), 0)).await,
        "unbounded_recv" => measure(budget, unbounded_receiver.recv()).await,
        "broadcast_recv" => measure(budget, broadcast_receiver.recv()).await,
        "changed" => measure(budget, watch_receiver.changed()).await,
        "wait_for" => measure(budget, watch_receiver.wait_for(|()| true)).await,
        "oneshot_recv" => {
            _ = oneshot_sender.send(());
            measure(budget, oneshot_receiver).await;
        }
        _ => {
            drop((
                receiver,
                unbounded_receiver,
                oneshot_receiver,
                broadcast_receiver,
                watch_receiver,
            ));
            match name {
                "send_closed" => measure(budget, sender.send(())).await,
                "closed" => measure(budget, sender.closed()).await,
                "unbounded_closed" => measure(budget, unbounded_sender.closed()).await,
                "oneshot_closed" => measure(budget, oneshot_sender.closed()).await,
                "broadcast_closed" => measure(budget, broadcast_sender.closed()).await,
                _ => measure(budget, watch_sender.closed()).await,
            }
        }
    }
}

async fn measure_lock(name: &str, budget: usize) {
    match name {
        "lock" => measure(budget, Mutex::new(()).lock()).await,
        "read" => measure(budget, RwLock::new(()).read()).await,
        "write" => measure(budget, RwLock::new(()).write()).await,
        "acquire" => measure(budget, Semaphore::new(1).acquire()).await,
        "acquire_none" => measure(budget, Semaphore::new(1).acquire_many(0)).await,
        "barrier" => measure(budget, Barrier::new(1).wait()).await,
        "get_or_init" => measure(budget, OnceCell::new().get_or_init(async || ())).await,
        "set_once" => measure(budget, SetOnce::new_with(Some(())).wait()).await,
        _ => {
            let notify = Notify::new();
            notify.notify_one();
            measure(budget, notify.notified()).await;
        }
    }
}

/// The timers are created in the measured poll, so the driver has not run since. The clock is real.
async fn measure_timer(name: &str, budget: usize) {
    let past = Instant::now() - Duration::from_secs(1);
    match name {
        "first_tick" => {
            measure(budget, async {
                time::interval(Duration::from_secs(1)).tick().await
            })
            .await
        }
        "sleep_zero" => measure(budget, async { time::sleep(Duration::ZERO).await }).await,
        "sleep_past" => measure(budget, time::sleep_until(past)).await,
        "timeout_zero" => {
            measure(budget, async {
                time::timeout(Duration::ZERO, pending::<()>()).await
            })
            .await
        }
        "timeout_past" => measure(budget, time::timeout_at(past, pending::<()>())).await,
        _ => measure(budget, time::timeout_at(past, coop::consume_budget())).await,
    }
}

async fn measure_io(name: &str, budget: usize) {
    let (mut duplex, mut duplex_peer) = io::duplex(8);
    let (mut stream, mut stream_peer) = UnixStream::pair().unwrap();
    let (datagram, datagram_peer) = UnixDatagram::pair().unwrap();
    _ = (
        duplex_peer.write(b"ab").await,
        stream_peer.write(b"ab").await,
        datagram_peer.send(b"ab").await,
    );
    let buffer = &mut [0];
    match name {
        "empty" => measure(budget, io::empty().read(buffer)).await,
        "fill_buf" => measure(budget, io::empty().fill_buf()).await,
        "repeat" => measure(budget, io::repeat(0).read(buffer)).await,
        "sink" => measure(budget, io::sink().write(buffer)).await,
        "slice" => measure(budget, (&b"ab"[..]).read(buffer)).await,
        "copy" => measure(budget, io::copy(&mut &b"ab"[..], &mut Vec::new())).await,
        "copy_buf" => measure(budget, io::copy_buf(&mut &b"ab"[..], &mut Vec::new())).await,
        "duplex_read" => measure(budget, duplex.read(buffer)).await,
        "duplex_write" => measure(budget, duplex.write(buffer)).await,
        "duplex_flush" => measure(budget, duplex.flush()).await,
        "stream_read" => measure(budget, stream.read(buffer)).await,
        "stream_write" => measure(budget, stream.write(buffer)).await,
        "stream_flush" => measure(budget, stream.flush()).await,
        "readable" => measure(budget, stream.readable()).await,
        "async_io" => measure(budget, stream.async_io(io::Interest::READABLE, || Ok(()))).await,
        "datagram_recv" => measure(budget, datagram.recv(buffer)).await,
        _ => measure(budget, datagram.send(buffer)).await,
    }
}

async fn measure_task(name: &str, budget: usize) {
    let mut join_set = JoinSet::from_iter([async {}]);
    match name {
        "join" => measure(budget, task::spawn(async {})).await,
        "join_next" => measure(budget, join_set.join_next()).await,
        "join_empty" => measure(budget, JoinSet::<()>::new().join_next()).await,
        "try_join_next" => measure(budget, async { record(join_set.try_join_next()) }).await,
        "yield_now" => measure(budget, task::yield_now()).await,
        "unconstrained" => measure(budget, task::unconstrained(coop::consume_budget())).await,
        "cooperative" => measure(budget, coop::cooperative(async {})).await,
        "select" => {
            measure(budget, async {
                tokio::select! { () = async {} => {} }
            })
            .await
        }
        _ => {
            measure(budget, async {
                tokio::join!(async {}, coop::consume_budget())
            })
            .await
        }
    }
}

impl Area for Budget {
    const STARTS_FUTURES: bool = false;

    const OPERATIONS: &[Operation<Self>] = &[
        ("channel", 4, |_, step| {
            let names = "send reserve_many recv recv_many recv_none unbounded_recv broadcast_recv \
                changed wait_for oneshot_recv send_closed closed unbounded_closed oneshot_closed \
                broadcast_closed watch_closed";
            measure_one_of(step, names, measure_channel)
        }),
        ("lock", 2, |_, step| {
            let names =
                "lock read write acquire acquire_none barrier get_or_init set_once notified";
            measure_one_of(step, names, measure_lock)
        }),
        ("timer", 2, |_, step| {
            let names = "first_tick sleep_zero sleep_past timeout_zero timeout_past timeout_ready";
            measure_one_of(step, names, measure_timer)
        }),
        ("io", 4, |_, step| {
            let names = "empty fill_buf repeat sink slice copy copy_buf duplex_read duplex_write \
                duplex_flush stream_read stream_write stream_flush readable async_io \
                datagram_recv datagram_send";
            measure_one_of(step, names, measure_io)
        }),
        ("task", 2, |_, step| {
            let names = "join join_next join_empty try_join_next yield_now unconstrained \
                cooperative select join_macro";
            measure_one_of(step, names, measure_task)
        }),
    ];

    fn build_runtime() -> Option<Runtime> {
        build_io_runtime()
    }

    fn new(_: &mut Step<'_>) -> Self {
        Self
    }
}
