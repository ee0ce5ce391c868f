//! Connected, non-blocking sockets on loopback, and the parameters of the echo cases.

use std::net::{TcpListener, TcpStream, UdpSocket};
use std::time::Duration;

use socket2::SockRef;

/// The loopback address with an ephemeral port.
pub const ANY_PORT: &str = "127.0.0.1:0";

/// The length of a small message.
pub const SMALL_MESSAGE_BYTES: usize = 64;

/// The parameters of an echo workload.
#[derive(Clone, Copy, Debug)]
pub struct EchoParameters {
    /// The number of connections, each with one message in flight.
    pub connections: u64,
    /// The number of round trips on each connection.
    pub round_trips_per_connection: u64,
    /// The length of a message.
    pub bytes: usize,
}

impl EchoParameters {
    /// Creates the parameters from the fields, in declaration order.
    pub const fn new(connections: u64, round_trips_per_connection: u64, bytes: usize) -> Self {
        Self {
            connections,
            round_trips_per_connection,
            bytes,
        }
    }

    /// Returns the number of round trips over all connections.
    pub fn count_round_trips(self) -> u64 {
        self.connections * self.round_trips_per_connection
    }
}

/// The TCP echo cases. Peers with other socket APIs implement them separately.
pub const TCP_ECHO_CASES: [(&str, EchoParameters); 4] = [
    (
        "net/tcp-echo-1",
        EchoParameters::new(1, 2_000, SMALL_MESSAGE_BYTES),
    ),
    (
        "net/tcp-echo-50",
        EchoParameters::new(50, 60, SMALL_MESSAGE_BYTES),
    ),
    (
        "net/tcp-echo-1000",
        EchoParameters::new(1_000, 6, SMALL_MESSAGE_BYTES),
    ),
    ("net/tcp-echo-32kib", EchoParameters::new(4, 300, 32 << 10)),
];

/// Creates both ends of `count` TCP connections, as (client, server), with `TCP_NODELAY` set.
///
/// `SO_LINGER` is zero, so that `TIME_WAIT` does not exhaust the ephemeral ports during a run.
pub fn create_tcp_pairs(count: u64) -> Vec<(TcpStream, TcpStream)> {
    let listener = TcpListener::bind(ANY_PORT).unwrap();
    let address = listener.local_addr().unwrap();
    let connect = |_| {
        let client = TcpStream::connect(address).unwrap();
        let (server, _) = listener.accept().unwrap();
        for socket in [&client, &server] {
            socket.set_nodelay(true).unwrap();
            socket.set_nonblocking(true).unwrap();
            SockRef::from(socket)
                .set_linger(Some(Duration::ZERO))
                .unwrap();
        }
        (client, server)
    };
    (0..count).map(connect).collect()
}

/// Creates `count` pairs of UDP sockets, each connected to the other.
pub fn create_udp_pairs(count: u64) -> Vec<(UdpSocket, UdpSocket)> {
    let connect = |_| {
        let [client, server] = [(); 2].map(|()| UdpSocket::bind(ANY_PORT).unwrap());
        for (socket, peer) in [(&client, &server), (&server, &client)] {
            socket.connect(peer.local_addr().unwrap()).unwrap();
            socket.set_nonblocking(true).unwrap();
        }
        (client, server)
    };
    (0..count).map(connect).collect()
}
