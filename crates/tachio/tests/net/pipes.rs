//! Pipes.

use std::io::ErrorKind::BrokenPipe;
use std::pin::pin;

use futures::poll;
use tachio::io::{AsyncReadExt, AsyncWriteExt};
use tachio::net::unix::pipe;

use crate::generate_bytes;
use tachio_test_support::run_on_both_schedulers;

#[test]
fn shutdown_delivers_all_bytes_and_then_eof() {
    run_on_both_schedulers(|| async {
        let (mut sender, mut receiver) = pipe::pipe().unwrap();
        let (sent, mut received) = (generate_bytes(300_000), Vec::new());
        let write = async {
            sender.write_all(&sent).await?;
            sender.shutdown().await
        };
        tachio::try_join!(write, receiver.read_to_end(&mut received)).unwrap();
        assert!(received == sent);
        assert_eq!(sender.write(b"x").await.unwrap_err().kind(), BrokenPipe);
    });
}

/// epoll reports this as `EPOLLERR` alone, without `EPOLLIN` or `EPOLLOUT`.
#[test]
fn blocked_writer_fails_when_the_reader_closes() {
    run_on_both_schedulers(|| async {
        let (mut sender, receiver) = pipe::pipe().unwrap();
        sender.writable().await.unwrap();
        while sender.try_write(&[0; 4096]).is_ok() {}
        let mut write = pin!(sender.write(&[0; 4096]));
        assert!(poll!(&mut write).is_pending());
        drop(receiver);
        assert_eq!(write.await.unwrap_err().kind(), BrokenPipe);
    });
}

/// In packet mode each read returns one write, even if more data is queued.
#[test]
#[cfg(target_os = "linux")]
fn short_read_leaves_a_pipe_readable() {
    use std::os::fd::AsRawFd;

    run_on_both_schedulers(|| async {
        let (mut sender, mut receiver) = pipe::pipe().unwrap();
        let flags = libc::O_DIRECT | libc::O_NONBLOCK;
        // SAFETY: `F_SETFL` takes no pointer.
        let status = unsafe { libc::fcntl(sender.as_raw_fd(), libc::F_SETFL, flags) };
        assert_eq!(status, 0);
        for len in 1..4 {
            sender.write_all(&generate_bytes(len)).await.unwrap();
        }
        for len in 1..4 {
            assert_eq!(receiver.read(&mut [0; 64]).await.unwrap(), len);
        }
    });
}

#[test]
fn unchecked_constructors_accept_a_socket() {
    run_on_both_schedulers(|| async {
        let (first, second) = std::os::unix::net::UnixStream::pair().unwrap();
        first.set_nonblocking(true).unwrap();
        second.set_nonblocking(true).unwrap();
        let mut sender = pipe::Sender::from_owned_fd_unchecked(first.into()).unwrap();
        let mut receiver = pipe::Receiver::from_owned_fd_unchecked(second.into()).unwrap();
        sender.write_all(b"data").await.unwrap();
        sender.shutdown().await.unwrap();
        let mut received = Vec::new();
        receiver.read_to_end(&mut received).await.unwrap();
        assert_eq!(received, b"data");
    });
}

#[test]
#[cfg(target_os = "linux")]
fn fifo_read_waits_again_after_a_new_writer_opens() {
    run_on_both_schedulers(|| async {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("fifo");
        let status = std::process::Command::new("mkfifo").arg(&path).status();
        assert!(status.unwrap().success());
        let options = pipe::OpenOptions::new();
        let mut receiver = options.open_receiver(&path).unwrap();
        drop(options.open_sender(&path).unwrap());
        assert_eq!(receiver.read(&mut [0; 8]).await.unwrap(), 0);

        let mut sender = options.open_sender(&path).unwrap();
        assert!(receiver.try_read(&mut [0; 8]).is_err());
        assert!(poll!(pin!(receiver.readable())).is_pending());
        sender.write_u8(7).await.unwrap();
        assert_eq!(receiver.read_u8().await.unwrap(), 7);
    });
}
