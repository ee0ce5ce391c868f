//! A TCP proxy in front of a line server. A request is a line, and its response is a longer one.

use std::net::SocketAddr;

use bench_harness::loopback;
use bench_harness::work::join_sum;

use super::spawn_each;
use crate::rt::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use crate::rt::net::{TcpListener, TcpStream};
use crate::rt::task::spawn;

const CLIENTS: u64 = 18;
const PADDING: usize = 900;

pub(super) async fn run(requests: u64) {
    let server = start_server(respond_to_lines).await;
    let proxy = start_server(move |mut client| async move {
        let mut upstream = TcpStream::connect(server).await.unwrap();
        copy_bidirectional(&mut client, &mut upstream)
            .await
            .unwrap();
    })
    .await;
    let clients = spawn_each(CLIENTS, |_| async move {
        let mut stream = BufReader::new(TcpStream::connect(proxy).await.unwrap());
        let mut correct_count = 0;
        for number in 0..requests / CLIENTS {
            let (request, mut line) = (format!("GET {number}\n"), String::new());
            stream.write_all(request.as_bytes()).await.unwrap();
            stream.read_line(&mut line).await.unwrap();
            correct_count += u64::from(line.trim_start() == request);
        }
        correct_count
    });
    assert_eq!(join_sum(clients).await, requests);
}

/// Accepts one connection for each client, and serves each from a task.
async fn start_server<F>(handle_connection: impl Fn(TcpStream) -> F + Send + 'static) -> SocketAddr
where
    F: Future<Output = ()> + Send + 'static,
{
    let listener = TcpListener::bind(loopback::ANY_PORT).await.unwrap();
    let address = listener.local_addr().unwrap();
    spawn(async move {
        for _ in 0..CLIENTS {
            let (stream, _) = listener.accept().await.unwrap();
            spawn(handle_connection(stream));
        }
    });
    address
}

async fn respond_to_lines(mut stream: TcpStream) {
    let (reader, mut writer) = stream.split();
    let mut lines = BufReader::new(reader).lines();
    while let Some(line) = lines.next_line().await.unwrap() {
        let response = format!("{:PADDING$}{line}\n", "");
        writer.write_all(response.as_bytes()).await.unwrap();
    }
}
