//! Binding, accepting and connecting, also at the descriptor limit.

use std::future::poll_fn;
use std::net::SocketAddr;
use std::rc::Rc;

use socket2::{Domain, Socket, Type};
use tokio::net::{TcpListener, TcpSocket, TcpStream, UdpSocket, UnixListener, UnixStream};
use tokio::runtime::Runtime;

use super::ANY_LOOPBACK_PORT;
use crate::harness::os::{self, Limit};
use crate::harness::{Area, Operation, Pool, Step, build_io_runtime, observe, record};

pub(crate) struct Listeners {
    listener: Rc<TcpListener>,
    /// Bound but not listening, so a connection to it is refused.
    refusing_socket: Socket,
    streams: Pool<TcpStream>,
    limit: Option<Limit>,
    initial_descriptor_count: isize,
}

impl Listeners {
    fn choose_address(&self, step: &mut Step<'_>) -> SocketAddr {
        match step.choose("to", &["listening", "listening", "refusing"]) {
            "listening" => self.listener.local_addr().unwrap(),
            _ => self
                .refusing_socket
                .local_addr()
                .unwrap()
                .as_socket()
                .unwrap(),
        }
    }
}

impl Area for Listeners {
    const OPERATIONS: &[Operation<Self>] = &[
        ("accept", 6, |this, step| {
            let (listener, streams) = (Rc::clone(&this.listener), this.streams.clone());
            step.start(async move {
                listener
                    .accept()
                    .await
                    .map(|(stream, _)| streams.insert(stream))
            })
        }),
        ("poll_accept", 2, |this, step| {
            let listener = Rc::clone(&this.listener);
            step.start(poll_fn(move |context| {
                listener.poll_accept(context).map_ok(drop)
            }))
        }),
        ("peer_connect", 5, |this, step| {
            step.choose_settling();
            record(std::net::TcpStream::connect(this.listener.local_addr().unwrap()).map(drop))
        }),
        ("connect", 4, |this, step| {
            let (address, streams) = (this.choose_address(step), this.streams.clone());
            step.start(async move {
                TcpStream::connect(address)
                    .await
                    .map(|stream| streams.insert(stream))
            })
        }),
        ("connect_socket", 2, |this, step| {
            let address = this.choose_address(step);
            step.start(async move { TcpSocket::new_v4()?.connect(address).await.map(drop) })
        }),
        ("connect_to_any", 2, |this, step| {
            let address_count = step.choose("address_count", &[2, 0]);
            let addresses = Vec::from_iter((0..address_count).map(|_| this.choose_address(step)));
            step.start(async move { TcpStream::connect(&addresses[..]).await.map(drop) })
        }),
        ("bind", 2, |this, step| {
            let used_address = this.listener.local_addr().unwrap();
            match step.choose("kind", &["tcp", "tcp_in_use", "udp", "unix", "no_port"]) {
                "tcp" => step.start(async { TcpListener::bind("127.0.0.1:0").await.map(drop) }),
                "tcp_in_use" => {
                    step.start(async move { TcpListener::bind(used_address).await.map(drop) })
                }
                "udp" => step.start(async { UdpSocket::bind(("127.0.0.1", 0)).await.map(drop) }),
                "unix" => record(UnixListener::bind("socket").map(drop)),
                _ => step.complete(async { TcpListener::bind("127.0.0.1").await.map(drop) }),
            }
        }),
        ("connect_unix", 1, |_, step| {
            step.start(async { UnixStream::connect("socket").await.map(drop) })
        }),
        ("reregister", 1, |this, step| {
            let stream = this
                .streams
                .take(step)?
                .into_std()
                .and_then(TcpStream::from_std);
            record(stream.map(|stream| this.streams.insert(stream)))
        }),
        ("drop_stream", 3, |this, step| {
            this.streams.take(step).map(drop)
        }),
        ("toggle_descriptor_limit", 2, |this, step| {
            Limit::toggle_on_descriptors(&mut this.limit, step)
        }),
    ];

    fn build_runtime() -> Option<Runtime> {
        build_io_runtime()
    }

    fn new(_: &mut Step<'_>) -> Self {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(ANY_LOOPBACK_PORT).unwrap();
        let refusing_socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
        refusing_socket.bind(&ANY_LOOPBACK_PORT.into()).unwrap();
        Self {
            listener: Rc::new(socket.listen(128).unwrap()),
            refusing_socket,
            streams: Pool::new("stream", []),
            limit: None,
            initial_descriptor_count: os::count_descriptors(),
        }
    }

    fn observe(&mut self) {
        if self.limit.is_none() {
            let descriptor_count = os::count_descriptors() - self.initial_descriptor_count;
            observe!(descriptor_count);
        }
    }
}
