//! A connected UDP socket, including the errors that ICMP reports.

use std::future::poll_fn;
use std::rc::Rc;

use tokio::io::ReadBuf;
use tokio::net::UdpSocket;
use tokio::runtime::Runtime;

use super::{
    ANY_LOOPBACK_PORT, MESSAGE_LENGTHS, choose_buffer, choose_interest, choose_io_closure,
    list_flags, read_with,
};
use crate::harness::{Area, Operation, Payload, Step, build_io_runtime, record};

pub(crate) struct Datagrams {
    socket: Rc<UdpSocket>,
    peer: std::net::UdpSocket,
}

impl Area for Datagrams {
    const OPERATIONS: &[Operation<Self>] = &[
        ("receive", 8, |this, step| {
            let (socket, mut buffer) = (Rc::clone(&this.socket), choose_buffer(step));
            let method = step.choose(
                "method",
                &[
                    "recv",
                    "recv_from",
                    "peek",
                    "peek_from",
                    "recv_buf",
                    "poll_recv",
                ],
            );
            step.start(async move {
                let length = match method {
                    "recv" => socket.recv(&mut buffer).await?,
                    "recv_from" => socket.recv_from(&mut buffer).await?.0,
                    "peek" => socket.peek(&mut buffer).await?,
                    "peek_from" => socket.peek_from(&mut buffer).await?.0,
                    "recv_buf" => socket.recv_buf(&mut &mut buffer[..]).await?,
                    _ => {
                        let mut unfilled = ReadBuf::new(&mut buffer);
                        poll_fn(|context| socket.poll_recv(context, &mut unfilled)).await?;
                        unfilled.filled().len()
                    }
                };
                std::io::Result::Ok(Payload::from_prefix(&buffer, length))
            })
        }),
        ("try_recv", 4, |this, step| {
            record(read_with(step, |buffer| this.socket.try_recv(buffer)))
        }),
        ("try_peek_sender", 1, |this, _| {
            record(this.socket.try_peek_sender().map(drop))
        }),
        ("send", 5, |this, step| {
            let (socket, bytes) = (Rc::clone(&this.socket), step.choose_bytes(&[4, 0, 70_000]));
            step.start(async move { socket.send(&bytes).await })
        }),
        ("try_send", 2, |this, step| {
            record(this.socket.try_send(&step.choose_bytes(MESSAGE_LENGTHS)))
        }),
        ("ready", 3, |this, step| {
            let (socket, interest) = (Rc::clone(&this.socket), choose_interest(step));
            step.start(async move { socket.ready(interest).await.map(list_flags) })
        }),
        ("async_io", 2, |this, step| {
            let socket = Rc::clone(&this.socket);
            let (interest, closure) = (choose_interest(step), choose_io_closure(step));
            step.start(async move { socket.async_io(interest, closure).await })
        }),
        ("take_error", 1, |this, _| record(this.socket.take_error())),
        ("peer_send", 6, |this, step| {
            let bytes = step.choose_bytes(MESSAGE_LENGTHS);
            step.choose_settling();
            record(this.peer.send_to(&bytes, this.socket.local_addr().unwrap()))
        }),
        ("peer_recv", 2, |this, step| {
            record(read_with(step, |buffer| this.peer.recv(buffer)))
        }),
        // A peer that is connected to itself keeps its port, and rejects our datagrams.
        ("peer_reject", 2, |this, _| {
            record(this.peer.connect(this.peer.local_addr().unwrap()))
        }),
    ];

    fn build_runtime() -> Option<Runtime> {
        build_io_runtime()
    }

    fn new(step: &mut Step<'_>) -> Self {
        let [socket, peer] =
            [(); 2].map(|()| std::net::UdpSocket::bind(ANY_LOOPBACK_PORT).unwrap());
        socket.connect(peer.local_addr().unwrap()).unwrap();
        socket.set_nonblocking(true).unwrap();
        peer.set_nonblocking(true).unwrap();
        step.choose_settling();
        Self {
            socket: Rc::new(UdpSocket::from_std(socket).unwrap()),
            peer,
        }
    }
}
