//! Sockets and pipes. Each has a peer in this process, which a step drives with a non-blocking
//! system call. The kernel delivers loopback traffic before that call returns.

mod async_fd;
mod datagram;
mod listener;
mod pipe;
mod stream;

use std::io::{self, ErrorKind, Read};
use std::net::{Ipv4Addr, SocketAddr};

use tokio::io::{Interest, Ready};

use crate::harness::{Payload, Step};
pub(crate) use async_fd::Descriptors;
pub(crate) use datagram::Datagrams;
pub(crate) use listener::Listeners;
pub(crate) use pipe::Pipes;
pub(crate) use stream::{TcpStreams, UnixStreams};

const ANY_LOOPBACK_PORT: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);
const MESSAGE_LENGTHS: &[usize] = &[4, 1, 8, 0];
const BUFFER_LENGTHS: &[usize] = &[16, 4, 1, 0];

fn choose_interest(step: &mut Step<'_>) -> Interest {
    let (read, write, error) = (Interest::READABLE, Interest::WRITABLE, Interest::ERROR);
    step.choose(
        "interest",
        &[read, write, read | write, error, read | error],
    )
}

/// Lists the flags of `ready`, more briefly than its `Debug` output does.
fn list_flags(ready: Ready) -> Vec<&'static str> {
    let flags = [
        ("readable", ready.is_readable()),
        ("writable", ready.is_writable()),
        ("read_closed", ready.is_read_closed()),
        ("write_closed", ready.is_write_closed()),
        ("error", ready.is_error()),
    ];
    Vec::from_iter(
        flags
            .into_iter()
            .filter_map(|(name, is_set)| is_set.then_some(name)),
    )
}

fn choose_buffer(step: &mut Step<'_>) -> Vec<u8> {
    vec![0; step.choose("capacity", BUFFER_LENGTHS)]
}

/// Returns a closure for `try_io` or `async_io` that fails with `WouldBlock` for its first calls.
fn choose_io_closure(step: &mut Step<'_>) -> impl FnMut() -> io::Result<()> + use<> {
    let mut failure_count = step.choose("would_block_count", &[0, 1]);
    move || match std::mem::take(&mut failure_count) {
        0 => Ok(()),
        _ => Err(ErrorKind::WouldBlock.into()),
    }
}

/// Calls `read` with a buffer of a chosen capacity, and returns the bytes that it received.
fn read_with(
    step: &mut Step<'_>,
    read: impl FnOnce(&mut [u8]) -> io::Result<usize>,
) -> io::Result<Payload> {
    let mut buffer = choose_buffer(step);
    read(&mut buffer).map(|length| Payload::from_prefix(&buffer, length))
}

/// Calls `write` until it fails, and returns the number of bytes written and the error.
fn fill_with(mut write: impl FnMut(&[u8]) -> io::Result<usize>) -> (usize, ErrorKind) {
    let mut byte_count = 0;
    loop {
        match write(&[0; 50_000]) {
            Ok(length) => byte_count += length,
            Err(error) => return (byte_count, error.kind()),
        }
    }
}

/// Reads all that the non-blocking `peer` has, and returns it with the reason for stopping.
fn drain(mut peer: impl Read) -> (Payload, Option<ErrorKind>) {
    let mut bytes = Vec::new();
    let error = peer.read_to_end(&mut bytes).err();
    (Payload(bytes), error.map(|error| error.kind()))
}
