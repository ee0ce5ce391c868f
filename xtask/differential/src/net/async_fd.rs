//! `AsyncFd` over one end of a socket pair.

use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::rc::Rc;

use tokio::io::Ready;
use tokio::io::unix::AsyncFd;
use tokio::runtime::Runtime;

use super::{MESSAGE_LENGTHS, choose_interest, choose_io_closure, drain, fill_with, list_flags};
use crate::harness::{Area, Operation, Pool, Step, build_io_runtime, record};

pub(crate) struct Descriptors {
    descriptor: Rc<AsyncFd<UnixStream>>,
    peer: Pool<UnixStream>,
}

impl Area for Descriptors {
    const OPERATIONS: &[Operation<Self>] = &[
        ("ready", 10, |this, step| {
            let (descriptor, interest) = (Rc::clone(&this.descriptor), choose_interest(step));
            let action = step.choose("then", &["retain", "clear", "clear_readable", "read"]);
            step.start(async move {
                let mut guard = descriptor.ready(interest).await?;
                record(list_flags(guard.ready()));
                match action {
                    "retain" => guard.retain_ready(),
                    "clear" => guard.clear_ready(),
                    "clear_readable" => guard.clear_ready_matching(Ready::READABLE),
                    _ => _ = record(guard.try_io(|inner| inner.get_ref().read(&mut [0; 6]))),
                }
                std::io::Result::Ok(list_flags(guard.ready()))
            })
        }),
        ("try_io", 2, |this, step| {
            let (interest, mut closure) = (choose_interest(step), choose_io_closure(step));
            record(this.descriptor.try_io(interest, |_| closure()))
        }),
        ("async_io", 3, |this, step| {
            let descriptor = Rc::clone(&this.descriptor);
            let (interest, mut closure) = (choose_interest(step), choose_io_closure(step));
            step.start(async move { descriptor.async_io(interest, |_| closure()).await })
        }),
        ("fill", 1, |this, _| {
            record(fill_with(|bytes| this.descriptor.get_ref().write(bytes)))
        }),
        ("peer_write", 6, |this, step| {
            let mut peer = this.peer.check_out_first()?;
            let bytes = step.choose_bytes(MESSAGE_LENGTHS);
            step.choose_settling();
            record(peer.write(&bytes))
        }),
        ("peer_drain", 2, |this, _| {
            record(drain(&*this.peer.check_out_first()?))
        }),
        ("peer_shutdown", 1, |this, _| {
            record(this.peer.check_out_first()?.shutdown(Shutdown::Write))
        }),
        ("peer_close", 1, |this, step| this.peer.take(step).map(drop)),
    ];

    fn build_runtime() -> Option<Runtime> {
        build_io_runtime()
    }

    fn new(step: &mut Step<'_>) -> Self {
        let (stream, peer) = UnixStream::pair().unwrap();
        stream.set_nonblocking(true).unwrap();
        peer.set_nonblocking(true).unwrap();
        let interest = choose_interest(step);
        step.choose_settling();
        // SAFETY: `stream` owns its descriptor, and no operation replaces it.
        let descriptor = unsafe { AsyncFd::register_with_interest(stream, interest) };
        Self {
            descriptor: Rc::new(descriptor.unwrap()),
            peer: Pool::new("peer", [peer]),
        }
    }
}
