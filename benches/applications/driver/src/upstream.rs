//! The HTTP/1 server behind the reverse proxy: one thread of the driver, with no async runtime.

use std::io::{ErrorKind, Read, Write};
use std::net::SocketAddr;
use std::thread;

use anyhow::{Context, Result, ensure};
use bench_harness::loopback::ANY_PORT;
use mio::net::{TcpListener, TcpStream};
use mio::{Events, Interest, Poll, Token};

const LISTENER: Token = Token(usize::MAX);

/// Starts a thread that answers `GET /items/{index}` with `items[index]` until the process exits.
pub(crate) fn start_upstream(items: &[String]) -> Result<SocketAddr> {
    let format_response = |item: &String| {
        let length = item.len();
        format!("HTTP/1.1 200 OK\r\ncontent-length: {length}\r\n\r\n{item}")
    };
    let responses: Vec<_> = items.iter().map(format_response).collect();
    let listener = TcpListener::bind(ANY_PORT.parse()?)?;
    let address = listener.local_addr()?;
    thread::spawn(move || serve_connections(listener, &responses).expect("the upstream failed"));
    Ok(address)
}

fn serve_connections(mut listener: TcpListener, responses: &[String]) -> Result<()> {
    let mut poll = Poll::new()?;
    let mut events = Events::with_capacity(256);
    let mut streams: Vec<Option<TcpStream>> = Vec::new();
    poll.registry()
        .register(&mut listener, LISTENER, Interest::READABLE)?;
    loop {
        match poll.poll(&mut events, None) {
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            result => result?,
        }
        for event in &events {
            if event.token() == LISTENER {
                while let Ok((mut stream, _)) = listener.accept() {
                    stream.set_nodelay(true)?;
                    poll.registry().register(
                        &mut stream,
                        Token(streams.len()),
                        Interest::READABLE,
                    )?;
                    streams.push(Some(stream));
                }
            } else {
                // Closing a connection on an error makes the proxy fail the pending request.
                streams[event.token().0]
                    .take_if(|stream| answer_request(stream, responses).is_err());
            }
        }
    }
}

/// Answers the request on `stream`. The proxy sends one at a time, each in a single write.
fn answer_request(stream: &mut TcpStream, responses: &[String]) -> Result<()> {
    let mut buffer = [0; 1024];
    let length = match stream.read(&mut buffer) {
        Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(()),
        result => result?,
    };
    let request = str::from_utf8(&buffer[..length])?;
    ensure!(request.ends_with("\r\n\r\n"), "the request is incomplete");
    let target = request
        .strip_prefix("GET /items/")
        .context("unknown path")?;
    let (index, _) = target.split_once(' ').context("no HTTP version")?;
    let response = responses.get(index.parse::<usize>()?);
    Ok(stream.write_all(response.context("unknown item")?.as_bytes())?)
}
