//! Loom models of readiness: a task uses a real socket while another thread polls a real reactor.
//!
//! The reactor only polls and never blocks, and a Unix socket is readable as soon as its peer has
//! written. So the kernel returns the same results each time that loom replays an execution.
#![cfg(tachio_loom)]

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use tachio_loom::test_util::{WakeCounter, check};
use tachio_loom::{now, thread};
use tachio_park::Park;
use tachio_reactor::{
    Config, InitialReadiness, Interest, Reactor, Source, Transfer, is_shutdown_error,
};

type Socket = Source<UnixStream>;

/// The reactor, and the peer of the socket.
struct Fixture {
    reactor: Reactor,
    peer: UnixStream,
}

impl Fixture {
    fn send_byte(&mut self) {
        self.peer.write_all(b"x").unwrap();
        self.reactor.poll(now());
    }
}

fn connect(initial: InitialReadiness) -> (Socket, Fixture) {
    let reactor = Reactor::new(Config::default()).unwrap();
    let _guard = tachio_reactor::enter(Some(reactor.handle().clone()));
    let (socket, peer) = UnixStream::pair().unwrap();
    socket.set_nonblocking(true).unwrap();
    let socket = Source::with_readiness(socket, Interest::READABLE, initial).unwrap();
    (socket, Fixture { reactor, peer })
}

fn read(mut socket: &UnixStream) -> io::Result<usize> {
    socket.read(&mut [0; 8])
}

/// Where a task stores its waker: an `AtomicWaker` or the wait list.
#[derive(Clone, Copy)]
enum WaitKind {
    AtomicWaker,
    WaitList,
}

/// Starts a read while another thread runs `event`. The read must complete on the first poll, or be
/// woken and complete on the second.
fn race_read_with(
    wait: WaitKind,
    (socket, mut fixture): (Socket, Fixture),
    event: fn(&mut Fixture),
) -> io::Result<usize> {
    let reactor_thread = thread::spawn(move || {
        event(&mut fixture);
        fixture
    });
    let wakes = Arc::<WakeCounter>::default();
    let waker = wakes.waker();
    let cx = &mut Context::from_waker(&waker);
    let mut future = pin!(socket.async_io(Interest::READABLE, read));
    let mut poll = || match wait {
        WaitKind::AtomicWaker => socket.poll_io(cx, Interest::READABLE, read),
        WaitKind::WaitList => future.as_mut().poll(cx),
    };
    let first = poll();
    let mut fixture = reactor_thread.join().unwrap();
    if let Poll::Ready(result) = first {
        return result;
    }
    fixture.reactor.poll(now());
    assert!(wakes.count() > 0, "the reader was not woken");
    match poll() {
        Poll::Ready(result) => result,
        Poll::Pending => panic!("the readiness was lost"),
    }
}

fn check_both_waits(model: fn(WaitKind)) {
    for wait in [WaitKind::AtomicWaker, WaitKind::WaitList] {
        check(move || model(wait));
    }
}

#[test]
fn event_racing_waker_registration_wakes_reader() {
    check_both_waits(|wait| {
        assert_eq!(
            race_read_with(wait, connect(InitialReadiness::Empty), Fixture::send_byte).unwrap(),
            1
        )
    });
}

#[test]
fn event_racing_clear_of_older_event_is_kept() {
    check_both_waits(|wait| {
        let (socket, mut fixture) = connect(InitialReadiness::Empty);
        fixture.send_byte();
        socket.try_io(Interest::READABLE, read).unwrap();
        assert_eq!(
            race_read_with(wait, (socket, fixture), Fixture::send_byte).unwrap(),
            1
        );
    });
}

#[test]
fn event_racing_clear_of_initial_readiness_is_kept() {
    check_both_waits(|wait| {
        assert_eq!(
            race_read_with(
                wait,
                connect(InitialReadiness::ReadableAndWritable),
                Fixture::send_byte
            )
            .unwrap(),
            1
        );
    });
}

#[test]
fn shutdown_racing_waker_registration_fails_the_wait() {
    check_both_waits(|wait| {
        let shut_down = |fixture: &mut Fixture| fixture.reactor.shutdown();
        let error = race_read_with(wait, connect(InitialReadiness::Empty), shut_down).unwrap_err();
        assert!(is_shutdown_error(&error));
    });
}

#[test]
fn source_dropped_during_dispatch_leaks_no_waker() {
    check(|| {
        let (socket, mut fixture) = connect(InitialReadiness::Empty);
        let wakes = Arc::<WakeCounter>::default();
        let polled =
            socket.poll_ready(&mut Context::from_waker(&wakes.waker()), Interest::READABLE);
        assert!(polled.is_pending());
        fixture.peer.write_all(b"x").unwrap();
        let drop_thread = thread::spawn(|| drop(socket));
        fixture.reactor.poll(now());
        drop_thread.join().unwrap();
        assert_eq!(Arc::strong_count(&wakes), 1);
    });
}

#[test]
fn event_racing_short_read_is_kept() {
    check(|| {
        let (socket, mut fixture) = connect(InitialReadiness::Empty);
        fixture.send_byte();
        let reactor_thread = thread::spawn(move || {
            fixture.send_byte();
            fixture
        });
        let read_with_hint = |io: &_| Ok(Transfer::with_short_io_hint(read(io)?, 8));
        let cx = &mut Context::from_waker(Waker::noop());
        let Poll::Ready(first) = socket.poll_transfer(cx, Interest::READABLE, read_with_hint)
        else {
            panic!("the first byte was not readable");
        };
        let _fixture = reactor_thread.join().unwrap();
        let second = socket.try_io(Interest::READABLE, read).unwrap_or(0);
        assert_eq!(first.unwrap() + second, 2);
    });
}

#[test]
fn registration_racing_shutdown_fails_or_is_shut_down() {
    check(|| {
        let mut reactor = Reactor::new(Config::default()).unwrap();
        let _guard = tachio_reactor::enter(Some(reactor.handle().clone()));
        let reactor_thread = thread::spawn(move || reactor.shutdown());
        let (socket, _peer) = UnixStream::pair().unwrap();
        let source = Source::new(socket, Interest::READABLE);
        reactor_thread.join().unwrap();
        let cx = &mut Context::from_waker(Waker::noop());
        let result = source.and_then(|source| match source.poll_ready(cx, Interest::READABLE) {
            Poll::Ready(result) => result,
            Poll::Pending => panic!("the source missed the shutdown"),
        });
        assert!(is_shutdown_error(&result.unwrap_err()));
    });
}
