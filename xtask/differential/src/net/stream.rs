//! Connected TCP and Unix streams.

use std::net::Shutdown;
use std::time::Duration;

use socket2::Socket;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream, UnixListener, UnixStream, tcp, unix};
use tokio::runtime::Runtime;

use super::{
    ANY_LOOPBACK_PORT, MESSAGE_LENGTHS, choose_buffer, choose_interest, choose_io_closure, drain,
    fill_with, list_flags, read_with,
};
use crate::harness::{Area, Operation, Payload, Pool, Step, build_io_runtime, record};

pub(crate) type TcpStreams = Streams<tcp::OwnedReadHalf, tcp::OwnedWriteHalf>;
pub(crate) type UnixStreams = Streams<unix::OwnedReadHalf, unix::OwnedWriteHalf>;

pub(crate) struct Streams<Reader, Writer> {
    reader: Pool<Reader>,
    writer: Pool<Writer>,
    peer: Pool<Socket>,
}

impl<Reader: 'static, Writer: 'static> Streams<Reader, Writer> {
    /// Creates the area, which `connect` fills at the end of `step`.
    fn from_future(
        step: &mut Step<'_>,
        connect: impl Future<Output = ((Reader, Writer), Socket)> + 'static,
    ) -> Self {
        let this = Self {
            reader: Pool::new("reader", []),
            writer: Pool::new("writer", []),
            peer: Pool::new("peer", []),
        };
        let pools = (this.reader.clone(), this.writer.clone(), this.peer.clone());
        step.choose_settling();
        step.complete(async move {
            let ((reader, writer), peer) = connect.await;
            peer.set_nonblocking(true).unwrap();
            pools.0.insert(reader);
            pools.1.insert(writer);
            pools.2.insert(peer);
        });
        this
    }
}

/// Expands to the operations that both kinds of stream have, followed by `$extra`. Their types have
/// the same methods but share no trait.
macro_rules! with_common_operations {
    ($($extra:expr),* $(,)?) => {
        &[
            ("read", 8, |this, step| {
                let mut reader = this.reader.check_out_first()?;
                let mut buffer = choose_buffer(step);
                step.start(async move {
                    let result = reader.read(&mut buffer).await;
                    result.map(|length| Payload::from_prefix(&buffer, length))
                })
            }),
            ("try_read", 4, |this, step| {
                let reader = this.reader.check_out_first()?;
                record(read_with(step, |buffer| reader.try_read(buffer)))
            }),
            ("write", 4, |this, step| {
                let mut writer = this.writer.check_out_first()?;
                let bytes = step.choose_bytes(MESSAGE_LENGTHS);
                step.start(async move { writer.write(&bytes).await })
            }),
            ("try_write", 2, |this, step| {
                let writer = this.writer.check_out_first()?;
                record(writer.try_write(&step.choose_bytes(MESSAGE_LENGTHS)))
            }),
            ("ready", 4, |this, step| {
                let (reader, interest) = (this.reader.check_out_first()?, choose_interest(step));
                step.start(async move { reader.ready(interest).await.map(list_flags) })
            }),
            ("try_io", 2, |this, step| {
                let writer = this.writer.check_out_first()?;
                record(writer.as_ref().try_io(choose_interest(step), choose_io_closure(step)))
            }),
            ("async_io", 2, |this, step| {
                let writer = this.writer.check_out_first()?;
                let (interest, closure) = (choose_interest(step), choose_io_closure(step));
                step.start(async move { writer.as_ref().async_io(interest, closure).await })
            }),
            ("take_error", 1, |this, _| {
                record(this.reader.check_out_first()?.as_ref().take_error())
            }),
            ("shutdown", 1, |this, step| {
                let mut writer = this.writer.check_out_first()?;
                step.start(async move { writer.shutdown().await })
            }),
            ("drop_writer", 1, |this, step| this.writer.take(step).map(drop)),
            ("drop_reader", 1, |this, step| this.reader.take(step).map(drop)),
            ("peer_write", 8, |this, step| {
                let peer = this.peer.check_out_first()?;
                let bytes = step.choose_bytes(MESSAGE_LENGTHS);
                step.choose_settling();
                record(peer.send(&bytes))
            }),
            ("peer_drain", 3, |this, _| record(drain(&*this.peer.check_out_first()?))),
            ("peer_shutdown", 2, |this, step| {
                step.choose_settling();
                record(this.peer.check_out_first()?.shutdown(Shutdown::Write))
            }),
            ("peer_close", 2, |this, step| {
                let peer = this.peer.take(step)?;
                record(peer.set_linger(step.choose_flag("reset").then_some(Duration::ZERO)))
            }),
            $($extra),*
        ]
    };
}

impl Area for TcpStreams {
    // There is no `fill`: how much a TCP socket accepts depends on the timing of acknowledgements.
    const OPERATIONS: &[Operation<Self>] = with_common_operations![
        ("peek", 2, |this, step| {
            let (mut reader, mut buffer) = (this.reader.check_out_first()?, choose_buffer(step));
            step.start(async move { reader.peek(&mut buffer).await })
        }),
        ("peer_send_urgent", 2, |this, step| {
            step.choose_settling();
            record(this.peer.check_out_first()?.send_out_of_band(b"!"))
        }),
    ];

    fn build_runtime() -> Option<Runtime> {
        build_io_runtime()
    }

    fn new(step: &mut Step<'_>) -> Self {
        let origin = step.choose("origin", &["connect", "accept", "from_std"]);
        Self::from_future(step, async move {
            let listener = std::net::TcpListener::bind(ANY_LOOPBACK_PORT).unwrap();
            let address = listener.local_addr().unwrap();
            let (stream, peer) = if origin == "connect" {
                (
                    TcpStream::connect(address).await.unwrap(),
                    listener.accept().unwrap().0,
                )
            } else {
                let client = std::net::TcpStream::connect(address).unwrap();
                if origin == "accept" {
                    listener.set_nonblocking(true).unwrap();
                    let listener = TcpListener::from_std(listener).unwrap();
                    (listener.accept().await.unwrap().0, client)
                } else {
                    client.set_nonblocking(true).unwrap();
                    (
                        TcpStream::from_std(client).unwrap(),
                        listener.accept().unwrap().0,
                    )
                }
            };
            // Nagle's algorithm would make delivery wait for a timer.
            stream.set_nodelay(true).unwrap();
            peer.set_nodelay(true).unwrap();
            (stream.into_split(), peer.into())
        })
    }

    /// Sends the peer's delayed acknowledgement now. That of a FIN is an event on our socket, and
    /// would otherwise arrive from a kernel timer.
    fn observe(&mut self) {
        if let Some(peer) = self.peer.check_out_first() {
            peer.set_tcp_quickack(true).unwrap();
        }
    }
}

impl Area for UnixStreams {
    const OPERATIONS: &[Operation<Self>] = with_common_operations![("fill", 2, |this, _| {
        let writer = this.writer.check_out_first()?;
        record(fill_with(|bytes| writer.try_write(bytes)))
    })];

    fn build_runtime() -> Option<Runtime> {
        build_io_runtime()
    }

    fn new(step: &mut Step<'_>) -> Self {
        let origin = step.choose("origin", &["pair", "connect", "accept"]);
        Self::from_future(step, async move {
            let (stream, peer) = match origin {
                "pair" => {
                    let (stream, peer) = UnixStream::pair().unwrap();
                    (stream, peer.into_std().unwrap())
                }
                "connect" => {
                    let listener = std::os::unix::net::UnixListener::bind("socket").unwrap();
                    (
                        UnixStream::connect("socket").await.unwrap(),
                        listener.accept().unwrap().0,
                    )
                }
                _ => {
                    let listener = UnixListener::bind("socket").unwrap();
                    let peer = std::os::unix::net::UnixStream::connect("socket").unwrap();
                    (listener.accept().await.unwrap().0, peer)
                }
            };
            (stream.into_split(), peer.into())
        })
    }
}
