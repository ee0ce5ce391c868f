//! tokio-util and tokio-stream.

use std::io;
use std::rc::Rc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt, TryStreamExt};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::{TcpStream, UnixStream};
use tokio::sync::{broadcast, mpsc, watch};
use tokio::time::{Instant, interval, sleep};
use tokio_stream::StreamMap;
use tokio_stream::wrappers::errors::BroadcastStreamRecvError;
use tokio_stream::wrappers::{
    BroadcastStream, IntervalStream, LinesStream, ReceiverStream, TcpListenerStream, WatchStream,
};
use tokio_util::codec::{Framed, FramedRead, FramedWrite, LengthDelimitedCodec, LinesCodec};
use tokio_util::io::{ReaderStream, StreamReader, SyncIoBridge};
use tokio_util::sync::{CancellationToken, PollSender};
use tokio_util::task::{LocalPoolHandle, TaskTracker};
use tokio_util::time::DelayQueue;

use crate::support::{LONG_SLEEP, listen, run_on_both_schedulers};

#[test]
fn length_delimited_frames_survive_an_echo_over_tcp() {
    run_on_both_schedulers(async || {
        let (listener, address) = listen().await;
        tokio::spawn(async {
            let stream = TcpListenerStream::new(listener).next().await.unwrap();
            let (sink, frames) = Framed::new(stream?, LengthDelimitedCodec::new()).split();
            frames.map_ok(Bytes::from).forward(sink).await
        });

        let (reader, writer) = TcpStream::connect(address).await.unwrap().into_split();
        let frames = (0..=22).map(|power| Bytes::from(vec![power; (1 << power) - 1]));
        let outgoing = tokio_stream::iter(frames.clone().map(Ok));
        tokio::spawn(outgoing.forward(FramedWrite::new(writer, LengthDelimitedCodec::new())));

        let echoed = FramedRead::new(reader, LengthDelimitedCodec::new());
        let echoed: Vec<_> = echoed.try_collect().await.unwrap();
        assert!(echoed.into_iter().eq(frames));
    });
}

#[test]
fn lines_pass_through_a_socket_a_blocking_copy_and_a_file() {
    run_on_both_schedulers(async || {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("lines");
        let lines = (0..5000).map(|n| format!("line {n}"));

        let (writer, reader) = UnixStream::pair().unwrap();
        let mut source = SyncIoBridge::new(reader);
        let mut file = std::fs::File::create(&path).unwrap();
        let copy = tokio::task::spawn_blocking(move || io::copy(&mut source, &mut file));
        let mut sink = FramedWrite::new(writer, LinesCodec::new());
        for line in lines.clone() {
            sink.send(line).await.unwrap();
        }
        drop(sink);
        copy.await.unwrap().unwrap();

        let chunks = ReaderStream::new(tokio::fs::File::open(path).await.unwrap());
        let read = LinesStream::new(BufReader::new(StreamReader::new(chunks)).lines());
        let read: Vec<_> = read.try_collect().await.unwrap();
        assert!(read.into_iter().eq(lines));
    });
}

#[test]
fn a_token_cancels_its_own_tree_and_a_tracker_waits_for_it() {
    run_on_both_schedulers(async || {
        let root = CancellationToken::new();
        let (branch, sibling) = (root.child_token(), root.child_token());
        let tracker = TaskTracker::new();
        let spawn = |_| {
            tracker.spawn(
                branch
                    .child_token()
                    .run_until_cancelled_owned(sleep(LONG_SLEEP)),
            )
        };
        let tasks: Vec<_> = (0..200).map(spawn).collect();
        tracker.close();
        tokio::task::yield_now().await;
        assert_eq!(tracker.len(), 200);

        let canceller = std::thread::spawn(move || branch.cancel());
        tracker.wait().await;
        for task in tasks {
            assert_eq!(task.await.unwrap(), None);
        }
        assert!(!sibling.is_cancelled());
        canceller.join().unwrap();
    });
}

async fn delay_queue_yields_in_deadline_order(unit: Duration) -> Vec<Duration> {
    let start = Instant::now();
    let mut queue = DelayQueue::new();
    let keys = [5, 1, 9, 3].map(|units| queue.insert_at(units, start + unit * units));
    queue.remove(&keys[3]);
    queue.reset_at(&keys[2], start + unit * 2);

    let expired = queue.map(|item| (item.into_inner(), start.elapsed()));
    let (order, times): (Vec<_>, _) = expired.unzip().await;
    assert_eq!(order, [1, 9, 5]);
    times
}

#[test]
fn a_delay_queue_is_never_early_on_the_real_clock() {
    run_on_both_schedulers(async || {
        let unit = Duration::from_millis(100);
        let times = delay_queue_yields_in_deadline_order(unit).await;
        for (time, units) in times.into_iter().zip([1, 2, 5]) {
            assert!(time >= unit * units);
        }
    });
}

#[tokio::test(start_paused = true)]
async fn a_delay_queue_is_exact_on_the_paused_clock() {
    let hour = Duration::from_secs(3600);
    let times = delay_queue_yields_in_deadline_order(hour).await;
    assert_eq!(times, [hour, hour * 2, hour * 5]);
}

#[test]
fn a_local_pool_runs_futures_that_are_not_send() {
    run_on_both_schedulers(async || {
        let pool = LocalPoolHandle::new(2);
        let task = pool.spawn_pinned(async || {
            let shared = Rc::new(21);
            let other = Rc::clone(&shared);
            let child = tokio::task::spawn_local(async move { *other });
            sleep(Duration::from_millis(1)).await;
            *shared + child.await.unwrap()
        });
        assert_eq!(task.await.unwrap(), 42);
    });
}

#[test]
fn channels_work_as_sinks_and_streams() {
    run_on_both_schedulers(async || {
        let mut streams = StreamMap::new();
        for key in 0..4 {
            let (sender, receiver) = mpsc::channel(2);
            tokio::spawn(tokio_stream::iter((0..500).map(Ok)).forward(PollSender::new(sender)));
            streams.insert(key, ReceiverStream::new(receiver));
        }
        let mut next = [0; 4];
        while let Some((key, n)) = streams.next().await {
            assert_eq!(n, next[key]);
            next[key] += 1;
        }
        assert_eq!(next, [500; 4]);

        let (sender, receiver) = broadcast::channel(2);
        tokio::spawn(async move { (0..3).try_for_each(|n| sender.send(n).map(drop)) })
            .await
            .unwrap()
            .unwrap();
        let received: Vec<_> = BroadcastStream::new(receiver).collect().await;
        assert_eq!(
            received,
            [Err(BroadcastStreamRecvError::Lagged(1)), Ok(1), Ok(2)]
        );

        let (sender, receiver) = watch::channel(0);
        tokio::spawn(async move { (1..=100).try_for_each(|n| sender.send(n)) });
        let observed: Vec<_> = WatchStream::new(receiver).collect().await;
        assert!(observed.is_sorted_by(|a, b| a < b));
        assert_eq!(observed.last(), Some(&100));
    });
}

#[tokio::test(start_paused = true)]
async fn timed_stream_adapters_follow_the_paused_clock() {
    let start = Instant::now();
    let ticks = IntervalStream::new(interval(Duration::from_secs(2)));
    let seconds = ticks.take(7).map(|tick| (tick - start).as_secs());
    let chunks = tokio_stream::StreamExt::chunks_timeout(seconds, 10, Duration::from_secs(5));
    let chunks: Vec<_> = chunks.collect().await;
    assert_eq!(chunks, [vec![0, 2, 4], vec![6, 8, 10], vec![12]]);
}
