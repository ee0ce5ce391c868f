//! The spawn and TCP echo cases on monoio.

use bench_harness::loopback::{self, EchoParameters};
use bench_harness::{Case, Category, Flavors, Sample, Stopwatch};
use monoio::buf::IoBufMut;
use monoio::io::{AsyncReadRent, AsyncWriteRentExt};
use monoio::net::TcpStream;

use crate::fixture::Fixture;

mod rt {
    pub(crate) use bench_peers::monoio::{runtime, task};

    pub(crate) mod sync {
        pub(crate) use bench_peers::oneshot;
    }
}

#[path = "../../../../workloads/fixture.rs"]
mod fixture;
#[path = "../../../../workloads/spawn.rs"]
mod spawn;

fn main() -> std::process::ExitCode {
    let echoes = loopback::TCP_ECHO_CASES.map(|(name, parameters)| {
        Case::new(name, Category::Kernel, move |fixture: &Fixture| {
            let runtime = &fixture.runtime;
            runtime.block_on(async { monoio::spawn(tcp_echo(parameters)).await })
        })
    });
    let cases = spawn::list_cases().into_iter().chain(echoes);
    let cases: Vec<_> = cases
        .map(|case| case.with_flavors(Flavors::CurrentThread))
        .collect();
    bench_harness::run_cli(&cases, |worker_count| Fixture {
        runtime: rt::runtime::Runtime::start(),
        worker_count,
    })
}

/// The echo of `workloads/net.rs`, with the buffers passed by value as monoio requires.
async fn tcp_echo(parameters: EchoParameters) -> Sample {
    let register = |stream| TcpStream::from_std(stream).unwrap();
    let pairs = loopback::create_tcp_pairs(parameters.connections).into_iter();
    let pairs: Vec<_> = pairs
        .map(|(client, server)| (register(client), register(server)))
        .collect();

    let stopwatch = Stopwatch::start();
    let mut clients = Vec::new();
    for (client, server) in pairs {
        monoio::spawn(run_server(server, parameters));
        clients.push(monoio::spawn(run_client(client, parameters)));
    }
    let mut finished = Vec::with_capacity(clients.len());
    for client in clients {
        finished.push(client.await);
    }
    stopwatch.stop(parameters.count_round_trips())
}

async fn run_server(mut server: TcpStream, parameters: EchoParameters) {
    let mut buffer = Vec::with_capacity(2 * parameters.bytes);
    while let (Ok(1..), filled) = server.read(buffer).await {
        let (written, returned) = server.write_all(filled).await;
        written.unwrap();
        buffer = returned;
        buffer.clear();
    }
}

async fn run_client(mut client: TcpStream, parameters: EchoParameters) -> TcpStream {
    let (mut message, mut response) = (
        vec![0; parameters.bytes],
        Vec::with_capacity(2 * parameters.bytes),
    );
    for number in 0..parameters.round_trips_per_connection {
        message[parameters.bytes - 1] = number as u8;
        let (written, returned) = client.write_all(message).await;
        written.unwrap();
        message = returned;
        response.clear();
        while response.len() < parameters.bytes {
            let rest = response.len()..response.capacity();
            let (length, slice) = client.read(response.slice_mut(rest)).await;
            assert_ne!(length.unwrap(), 0, "the server closed the connection");
            response = slice.into_inner();
        }
        assert_eq!(response, message);
    }
    client
}
