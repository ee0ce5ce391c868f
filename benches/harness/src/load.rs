//! Fixed-rate load from OS threads, which is identical for every runtime under test.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::thread;
use std::time::{Duration, Instant};

use mio::{Events, Interest, Poll, Token};

/// A request's sequence number, which the server echoes.
pub type Request = [u8; 8];

/// Calls `job` with each number in `0..count`, at a rate of `per_second` calls per second.
pub fn run_at_fixed_rate(count: u64, per_second: u32, mut job: impl FnMut(u64)) {
    let mut deadline = Instant::now();
    for number in 0..count {
        deadline += Duration::from_secs(1) / per_second;
        thread::sleep(deadline.saturating_duration_since(Instant::now()));
        job(number);
    }
}

/// Sends `count` requests round-robin over `clients`, and returns each latency in nanoseconds.
///
/// Each request is sent at its scheduled time regardless of earlier responses, so a stall is
/// reflected in the latency of every request that it delays.
pub fn run_open_loop(clients: &[TcpStream], count: u64, per_second: u32) -> Vec<f64> {
    let mut poll = Poll::new().unwrap();
    let mut readers = Vec::new();
    for (index, client) in clients.iter().enumerate() {
        let mut reader = mio::net::TcpStream::from_std(client.try_clone().unwrap());
        poll.registry()
            .register(&mut reader, Token(index), Interest::READABLE)
            .unwrap();
        readers.push(reader);
    }

    thread::scope(|scope| {
        let received = scope.spawn(|| collect_responses(&mut poll, &readers, count as usize));
        let mut sent = Vec::new();
        run_at_fixed_rate(count, per_second, |number| {
            let mut client = &clients[number as usize % clients.len()];
            sent.push(Instant::now());
            client.write_all(&number.to_le_bytes()).unwrap();
        });
        let times = sent.into_iter().zip(received.join().unwrap());
        times
            .map(|(sent, received)| (received - sent).as_nanos() as f64)
            .collect()
    })
}

/// Returns the time at which the response to each of `count` requests arrived.
fn collect_responses(
    poll: &mut Poll,
    readers: &[mio::net::TcpStream],
    count: usize,
) -> Vec<Instant> {
    let mut events = Events::with_capacity(1024);
    let mut received = vec![None; count];
    let mut missing_count = count;
    while missing_count > 0 {
        poll.poll(&mut events, None).unwrap();
        for event in &events {
            let mut response = Request::default();
            loop {
                match (&readers[event.token().0]).read(&mut response) {
                    Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                    result => assert_eq!(result.unwrap(), response.len()),
                }
                let slot = &mut received[u64::from_le_bytes(response) as usize];
                assert!(slot.replace(Instant::now()).is_none(), "duplicate response");
                missing_count -= 1;
            }
        }
    }
    received.into_iter().flatten().collect()
}
