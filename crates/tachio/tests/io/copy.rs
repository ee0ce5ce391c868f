//! When a copy reads, fails and yields.

use std::io::ErrorKind::{ConnectionReset, Interrupted, WriteZero};
use std::task::Poll::{Pending, Ready};
use std::time::Duration;

use futures::FutureExt;
use tachio::io::{self, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tachio::time::timeout;
use tachio_test_support::{MockTask, run_on_both_schedulers};

use crate::mock::{AlwaysReady, ScriptedIo};

#[test]
fn a_read_error_ends_the_copy_while_the_writer_is_full() {
    let create_reader = || ScriptedIo::new([Ready(Ok(4)), Pending, Ready(Err(ConnectionReset))]);
    let (mut reader, mut writer) = (create_reader(), ScriptedIo::default());
    let mut copy = MockTask::start_pending(io::copy(&mut reader, &mut writer));
    assert_eq!(
        copy.poll().map_err(|error| error.kind()),
        Ready(Err(ConnectionReset))
    );

    let mut client = io::join(create_reader(), io::sink());
    let mut server = ScriptedIo::default();
    let mut copy = MockTask::start_pending(io::copy_bidirectional(&mut client, &mut server));
    assert_eq!(
        copy.poll().map_err(|error| error.kind()),
        Ready(Err(ConnectionReset))
    );
}

#[test]
fn bytes_that_arrive_while_the_writer_is_full_join_the_next_write() {
    let mut reader = ScriptedIo::new([Ready(Ok(4)), Ready(Ok(2)), Ready(Ok(0))]);
    let mut writer = ScriptedIo::new([Pending, Ready(Ok(5)), Ready(Ok(1))]);
    let result = MockTask::start_pending(io::copy(&mut reader, &mut writer)).poll();
    assert_eq!(result.map(Result::unwrap), Ready(6));
    assert_eq!(writer.buffer_lengths, [4, 6, 1]);
    // The reader is not polled after EOF.
    assert_eq!(reader.buffer_lengths, [8192, 8188, 8186]);
}

#[test]
fn a_full_buffer_is_not_mistaken_for_eof() {
    let mut reader = ScriptedIo::new([Ready(Ok(8192)), Ready(Ok(1)), Ready(Ok(0))]);
    let mut writer = ScriptedIo::new([Pending, Ready(Ok(8192)), Ready(Ok(1))]);
    let result = MockTask::start_pending(io::copy(&mut reader, &mut writer)).poll();
    assert_eq!(result.map(Result::unwrap), Ready(8193));
}

#[test]
fn a_writer_that_accepts_nothing_fails_the_copy() {
    let (mut reader, mut writer) = (&b"abc"[..], ScriptedIo::new([Ready(Ok(0))]));
    let error = io::copy(&mut reader, &mut writer)
        .now_or_never()
        .unwrap()
        .unwrap_err();
    assert_eq!(error.kind(), WriteZero);
    assert_eq!(error.to_string(), "write zero byte into writer");
}

#[test]
fn an_endless_loop_over_always_ready_streams_does_not_defeat_a_timeout() {
    async fn assert_times_out(future: impl Future) {
        assert!(timeout(Duration::from_millis(1), future).await.is_err());
    }

    run_on_both_schedulers(|| async {
        let (endless, interrupted) = (AlwaysReady(None), AlwaysReady(Some(Interrupted)));
        for (mut reader, mut writer) in [
            (endless, endless),
            (interrupted, endless),
            (endless, interrupted),
        ] {
            assert_times_out(io::copy(&mut reader, &mut writer)).await;
            assert_times_out(io::copy_buf(&mut BufReader::new(reader), &mut writer)).await;
        }
        let mut stream = interrupted;
        assert_times_out(stream.read_u32()).await;
        assert_times_out(stream.read_to_end(&mut Vec::new())).await;
        assert_times_out(stream.write_all(b"abc")).await;
        assert_times_out(BufReader::new(stream).lines().next_line()).await;
    });
}

#[test]
fn a_large_in_memory_copy_does_not_suspend() {
    run_on_both_schedulers(|| async {
        let (source, mut writer) = (vec![0; 16 << 20], Vec::new());
        let result = io::copy(&mut &source[..], &mut writer).now_or_never();
        assert_eq!(result.unwrap().unwrap(), 16 << 20);
    });
}
