//! The TCP echo cases as a bare mio loop: the system calls of an echo, and nothing else.
//!
//! Each thread has its own poller and its own subset of the connections, with both of their endpoints.

use std::io::{ErrorKind, Read, Write};
use std::sync::Barrier;
use std::thread;

use bench_harness::loopback::{self, EchoParameters};
use bench_harness::{Case, Category, Sample, Stopwatch};
use mio::net::TcpStream;
use mio::{Events, Interest, Poll, Token};

fn main() -> std::process::ExitCode {
    let cases = loopback::TCP_ECHO_CASES.map(|(name, parameters)| {
        Case::new(name, Category::Kernel, move |&worker_count| {
            tcp_echo(parameters, worker_count)
        })
    });
    bench_harness::run_cli(&cases, |worker_count| worker_count)
}

fn tcp_echo(parameters: EchoParameters, worker_count: usize) -> Sample {
    let threads = (worker_count as u64).clamp(1, parameters.connections);
    let create_loop =
        |thread| EventLoop::new((parameters.connections + thread) / threads, parameters);
    let mut loops: Vec<EventLoop> = (0..threads).map(create_loop).collect();
    let barrier = Barrier::new(loops.len());
    let (main_loop, others) = loops.split_first_mut().unwrap();
    thread::scope(|scope| {
        for other in others {
            scope.spawn(|| other.run(&barrier));
        }
        let stopwatch = Stopwatch::start();
        main_loop.run(&barrier);
        stopwatch.stop(parameters.count_round_trips())
    })
}

/// One endpoint of a connection.
struct Endpoint {
    stream: TcpStream,
    buffer: Vec<u8>,
    /// `None` for a server endpoint.
    client: Option<Client>,
}

struct Client {
    message: Vec<u8>,
    received: usize,
    completed_count: u64,
}

struct EventLoop {
    poll: Poll,
    endpoints: Vec<Endpoint>,
    parameters: EchoParameters,
}

impl EventLoop {
    fn new(connections: u64, parameters: EchoParameters) -> Self {
        let poll = Poll::new().unwrap();
        let mut endpoints = Vec::new();
        for (client, server) in loopback::create_tcp_pairs(connections) {
            let state = Client {
                message: vec![0; parameters.bytes],
                received: 0,
                completed_count: 0,
            };
            for (stream, client) in [(client, Some(state)), (server, None)] {
                let mut stream = TcpStream::from_std(stream);
                let token = Token(endpoints.len());
                poll.registry()
                    .register(&mut stream, token, Interest::READABLE)
                    .unwrap();
                endpoints.push(Endpoint {
                    stream,
                    buffer: vec![0; 2 * parameters.bytes],
                    client,
                });
            }
        }
        Self {
            poll,
            endpoints,
            parameters,
        }
    }

    /// Runs every client to completion. `barrier` synchronizes the start and the end of all loops.
    fn run(&mut self, barrier: &Barrier) {
        let mut events = Events::with_capacity(1024);
        barrier.wait();
        for Endpoint { stream, client, .. } in &mut self.endpoints {
            if let Some(client) = client {
                stream.write_all(&client.message).unwrap();
            }
        }
        let mut unfinished = self.endpoints.len() / 2;
        while unfinished > 0 {
            self.poll.poll(&mut events, None).unwrap();
            for event in &events {
                unfinished -= usize::from(self.endpoints[event.token().0].read(self.parameters));
            }
        }
        barrier.wait();
    }
}

impl Endpoint {
    /// Processes the available input, and returns whether it completed a client's last round trip.
    ///
    /// The buffer is larger than a message, so one read always drains the socket.
    fn read(&mut self, parameters: EchoParameters) -> bool {
        let received = self.client.as_ref().map_or(0, |client| client.received);
        let length = match self.stream.read(&mut self.buffer[received..]) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => return false,
            result => result.unwrap(),
        };
        let Some(client) = &mut self.client else {
            self.stream.write_all(&self.buffer[..length]).unwrap();
            return false;
        };
        client.received += length;
        if client.received < parameters.bytes {
            return false;
        }
        assert_eq!(self.buffer[..client.received], client.message);
        client.received = 0;
        client.completed_count += 1;
        if client.completed_count < parameters.round_trips_per_connection {
            client.message[parameters.bytes - 1] = client.completed_count as u8;
            self.stream.write_all(&client.message).unwrap();
        }
        client.completed_count == parameters.round_trips_per_connection
    }
}
