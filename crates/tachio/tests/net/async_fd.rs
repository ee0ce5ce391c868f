//! `AsyncFd`, and stale events.

use std::io::{Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::{UnixDatagram, UnixStream};
use std::pin::pin;

use futures::poll;
use tachio::io::Interest;
use tachio::io::unix::AsyncFd;
use tachio_test_support::{builders, run_on_both_schedulers};

fn register<T: AsRawFd>(io: T) -> AsyncFd<T> {
    // SAFETY: each caller passes an open descriptor, and none borrows it once it has been replaced.
    unsafe { AsyncFd::register_with_interest(io, Interest::READABLE) }.unwrap()
}

fn create_registered_pair() -> (AsyncFd<UnixStream>, UnixStream) {
    let (socket, peer) = UnixStream::pair().unwrap();
    socket.set_nonblocking(true).unwrap();
    (register(socket), peer)
}

/// Returns after the reactor has fetched the events that were pending.
async fn wait_for_reactor_poll() {
    let (socket, peer) = UnixDatagram::pair().unwrap();
    peer.send(&[0]).unwrap();
    register(socket).readable().await.unwrap().retain_ready();
}

#[test]
fn clearing_an_old_event_keeps_any_number_of_newer_events() {
    let [mut current_thread, _] = builders();
    current_thread.build().unwrap().block_on(async {
        for newer_event_count in [1, 255, 256, 257] {
            let (fd, mut peer) = create_registered_pair();
            peer.write_all(&[0]).unwrap();
            let mut old_guard = fd.readable().await.unwrap();
            for _ in 0..newer_event_count {
                fd.get_ref().read_exact(&mut [0]).unwrap();
                peer.write_all(&[0]).unwrap();
                wait_for_reactor_poll().await;
            }
            old_guard.clear_ready();
            let read = fd.try_io(Interest::READABLE, |mut io| io.read(&mut [0]));
            assert_eq!(read.unwrap(), 1, "after {newer_event_count} events");
        }
    });
}

/// The registered descriptor is closed while a duplicate stays open, so epoll keeps reporting its token.
#[test]
fn stale_event_reaches_no_other_registration() {
    run_on_both_schedulers(|| async {
        let (mut fd, mut peer) = create_registered_pair();
        let duplicate = fd.get_ref().try_clone().unwrap();
        let (other, _other_peer) = UnixStream::pair().unwrap();
        // SAFETY: the test owns both descriptors, and the first stays open.
        let status = unsafe { libc::dup2(other.as_raw_fd(), fd.get_mut().as_raw_fd()) };
        assert_ne!(status, -1);
        drop(fd);

        let successors: Vec<_> = (0..8).map(|_| create_registered_pair()).collect();
        peer.write_all(&[0]).unwrap();
        wait_for_reactor_poll().await;
        for (successor, _) in &successors {
            assert!(poll!(pin!(successor.readable())).is_pending());
        }
        drop(duplicate);
    });
}

#[test]
fn read_closed_cannot_be_cleared() {
    run_on_both_schedulers(|| async {
        let (fd, peer) = create_registered_pair();
        drop(peer);
        for _ in 0..3 {
            let mut guard = fd.readable().await.unwrap();
            assert!(guard.ready().is_read_closed());
            guard.clear_ready();
        }
    });
}

#[test]
fn descriptor_can_be_registered_again_after_into_inner() {
    run_on_both_schedulers(|| async {
        let (fd, mut peer) = create_registered_pair();
        peer.write_all(&[0]).unwrap();
        fd.readable().await.unwrap().clear_ready();
        let fd = register(fd.into_inner());
        let read = fd.async_io(Interest::READABLE, |mut io| io.read(&mut [0; 8]));
        assert_eq!(read.await.unwrap(), 1);
    });
}
