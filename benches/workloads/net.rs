//! Sockets on loopback, with both ends on the runtime. An operation is a round trip, or a connection.

use bench_harness::Category::Kernel;
use bench_harness::loopback::{self, EchoParameters, SMALL_MESSAGE_BYTES};
use bench_harness::work::join_sum;
use bench_harness::{Case, Sample, Stopwatch};

use super::fixture::{Fixture, create_case_factory, spawn_each};
use crate::rt::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use crate::rt::net::{TcpListener, TcpStream, UdpSocket, UnixStream};
use crate::rt::task::spawn;

pub(crate) fn list_cases() -> Vec<Case<Fixture>> {
    let case = create_case_factory(Kernel);
    let tcp = loopback::TCP_ECHO_CASES.map(|(name, parameters)| {
        Case::new(name, Kernel, move |f: &Fixture| f.run(tcp_echo(parameters)))
    });
    let others = [
        case("net/unix-echo-50", |f| f.run(unix_echo())),
        case("net/accept-close", |f| f.measure(400, accept_close)),
        case("net/udp-echo-1", |f| f.run(udp_echo(1))),
        case("net/udp-echo-50", |f| f.run(udp_echo(50))),
    ];
    tcp.into_iter().chain(others).collect()
}

async fn tcp_echo(parameters: EchoParameters) -> Sample {
    let register = |stream| TcpStream::from_std(stream).unwrap();
    let pairs = loopback::create_tcp_pairs(parameters.connections).into_iter();
    let pairs = pairs.map(|(client, server)| (register(client), register(server)));
    echo(pairs.collect(), parameters).await
}

async fn unix_echo() -> Sample {
    let parameters = EchoParameters::new(50, 80, SMALL_MESSAGE_BYTES);
    let pairs = (0..parameters.connections).map(|_| UnixStream::pair().unwrap());
    echo(pairs.collect(), parameters).await
}

/// Each client repeatedly sends a message and waits for its echo.
async fn echo<S>(pairs: Vec<(S, S)>, parameters: EchoParameters) -> Sample
where
    S: AsyncRead + AsyncWrite + Unpin + Send + 'static,
{
    let EchoParameters {
        round_trips_per_connection,
        bytes,
        ..
    } = parameters;
    let stopwatch = Stopwatch::start();
    let mut clients = Vec::new();
    for (mut client, mut server) in pairs {
        spawn(async move {
            let mut buffer = vec![0; 2 * bytes];
            while let Ok(length @ 1..) = server.read(&mut buffer).await {
                server.write_all(&buffer[..length]).await.unwrap();
            }
        });
        clients.push(spawn(async move {
            let (mut message, mut response) = (vec![0; bytes], vec![0; 2 * bytes]);
            for number in 0..round_trips_per_connection {
                message[bytes - 1] = number as u8;
                client.write_all(&message).await.unwrap();
                let mut received = 0;
                while received < bytes {
                    let length = client.read(&mut response[received..]).await.unwrap();
                    assert_ne!(length, 0, "the server closed the connection");
                    received += length;
                }
                assert_eq!(response[..received], message);
            }
            client
        }));
    }
    // The connections stay open until `stopwatch` has stopped.
    let mut finished = Vec::with_capacity(clients.len());
    for client in clients {
        finished.push(client.await.unwrap());
    }
    stopwatch.stop(parameters.count_round_trips())
}

/// The server spawns a task for each connection, which writes one byte and closes it.
async fn accept_close(connections: u64) {
    const CLIENTS: u64 = 8;
    let listener = TcpListener::bind(loopback::ANY_PORT).await.unwrap();
    let address = listener.local_addr().unwrap();
    let clients = spawn_each(CLIENTS, |_| async move {
        let mut received = Vec::new();
        for _ in 0..connections / CLIENTS {
            let mut stream = TcpStream::connect(address).await.unwrap();
            stream.read_to_end(&mut received).await.unwrap();
        }
        received.len() as u64
    });
    for _ in 0..connections {
        let (mut stream, _) = listener.accept().await.unwrap();
        spawn(async move { stream.write_all(b"!").await.unwrap() });
    }
    assert_eq!(join_sum(clients).await, connections);
}

async fn udp_echo(pairs: u64) -> Sample {
    const ROUND_TRIPS: u64 = 2_000;
    let round_trips_per_connection = ROUND_TRIPS / pairs;
    let register = |socket| UdpSocket::from_std(socket).unwrap();
    let pairs = loopback::create_udp_pairs(pairs).into_iter();
    let pairs: Vec<_> = pairs
        .map(|(client, server)| (register(client), register(server)))
        .collect();

    let stopwatch = Stopwatch::start();
    let mut tasks = Vec::new();
    for (client, server) in pairs {
        tasks.push(spawn(async move {
            let mut buffer = [0; 2 * SMALL_MESSAGE_BYTES];
            for _ in 0..round_trips_per_connection {
                let length = server.recv(&mut buffer).await.unwrap();
                server.send(&buffer[..length]).await.unwrap();
            }
            server
        }));
        tasks.push(spawn(async move {
            let mut response = [0; 2 * SMALL_MESSAGE_BYTES];
            for number in 0..round_trips_per_connection {
                let message = [number as u8; SMALL_MESSAGE_BYTES];
                client.send(&message).await.unwrap();
                let length = client.recv(&mut response).await.unwrap();
                assert_eq!(response[..length], message);
            }
            client
        }));
    }
    let mut finished = Vec::with_capacity(tasks.len());
    for task in tasks {
        finished.push(task.await.unwrap());
    }
    stopwatch.stop(ROUND_TRIPS)
}
