//! A short read must not clear the readiness while more data is queued.
#![cfg(all(target_os = "linux", not(tachio_loom)))]

use std::io::Write;
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd, OwnedFd};

use socket2::{Domain, SockAddr, SockRef, Socket, Type};
use tachio::io::{AsyncRead, AsyncReadExt};
use tachio::net::{TcpListener, TcpStream, UnixListener, UnixSocket, UnixStream};
use tachio::runtime::Builder;
use tachio_test_support::wait_until;

/// On this runtime the reactor runs only while the test is suspended, so all data that is sent between
/// two awaits is reported in one event, and no later event hides a wrongly cleared readiness.
fn run_on_current_thread(test: impl Future<Output = ()>) {
    let runtime = Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(test);
}

/// Returns the number of sent bytes that the peer has not acknowledged.
fn count_unacknowledged_bytes(stream: &TcpStream) -> libc::c_int {
    let mut byte_count = 0;
    // SAFETY: `TIOCOUTQ` writes one `c_int` through the pointer.
    let status = unsafe { libc::ioctl(stream.as_raw_fd(), libc::TIOCOUTQ, &raw mut byte_count) };
    assert_eq!(status, 0);
    byte_count
}

#[test]
fn read_continues_after_the_urgent_mark() {
    run_on_current_thread(async {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        for reader_is_client in [true, false] {
            let client = TcpStream::connect(listener.local_addr().unwrap())
                .await
                .unwrap();
            let (server, _) = listener.accept().await.unwrap();
            let (mut stream, peer) = if reader_is_client {
                (client, server)
            } else {
                (server, client)
            };
            assert!(stream.try_read(&mut [0]).is_err());
            peer.set_nodelay(true).unwrap();
            let sender = SockRef::from(&peer);
            sender.send(b"head").unwrap();
            sender.send_out_of_band(b"!").unwrap();
            sender.send(b"tail.").unwrap();
            wait_until(|| count_unacknowledged_bytes(&peer) == 0);
            assert_eq!(stream.read(&mut [0; 64]).await.unwrap(), 4);
            assert_eq!(stream.read(&mut [0; 64]).await.unwrap(), 5);
        }
    });
}

async fn assert_reads_every_packet(mut stream: impl AsyncRead + Unpin, mut peer: Socket) {
    for len in 1..4 {
        peer.write_all(&vec![0; len]).unwrap();
    }
    // The reactor fetches the event here, also if `stream` started as readable.
    tachio::time::sleep(std::time::Duration::from_millis(1)).await;
    for len in 1..4 {
        assert_eq!(stream.read(&mut [0; 64]).await.unwrap(), len);
    }
}

#[test]
fn packet_socket_passed_to_from_std_delivers_every_packet() {
    run_on_current_thread(async {
        for socket_type in [Type::SEQPACKET, Type::DGRAM] {
            let (socket, peer) = Socket::pair(Domain::UNIX, socket_type, None).unwrap();
            let stream = UnixStream::from_std(OwnedFd::from(socket).into()).unwrap();
            assert_reads_every_packet(stream, peer).await;

            let (socket, peer) = Socket::pair(Domain::UNIX, socket_type, None).unwrap();
            assert_reads_every_packet(TcpStream::from_std(socket.into()).unwrap(), peer).await;
        }
    });
}

#[test]
fn accepted_or_connected_packet_socket_delivers_every_packet() {
    run_on_current_thread(async {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("socket");
        let address = SockAddr::unix(&path).unwrap();
        let new_socket = || Socket::new(Domain::UNIX, Type::SEQPACKET, None).unwrap();
        let listener = new_socket();
        listener.bind(&address).unwrap();
        listener.listen(1).unwrap();

        let socket = new_socket();
        socket.set_nonblocking(true).unwrap();
        // SAFETY: `into_raw_fd` transfers ownership of an open descriptor.
        let socket = unsafe { UnixSocket::from_raw_fd(socket.into_raw_fd()) };
        let stream = socket.connect(&path).await.unwrap();
        assert_reads_every_packet(stream, listener.accept().unwrap().0).await;

        let listener = UnixListener::from_std(OwnedFd::from(listener).into()).unwrap();
        let peer = new_socket();
        peer.connect(&address).unwrap();
        assert_reads_every_packet(listener.accept().await.unwrap().0, peer).await;
    });
}
