//! Both ends of an anonymous pipe.

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::unix::pipe;
use tokio::runtime::Runtime;

use super::{choose_interest, fill_with, list_flags, read_with};
use crate::harness::{Area, Operation, Payload, Pool, Step, build_io_runtime, record};

const LENGTHS: &[usize] = &[4, 1, 0, 5_000, 100_000];

pub(crate) struct Pipes {
    sender: Pool<pipe::Sender>,
    receiver: Pool<pipe::Receiver>,
}

impl Area for Pipes {
    const OPERATIONS: &[Operation<Self>] = &[
        ("read", 8, |this, step| {
            let mut receiver = this.receiver.check_out_first()?;
            let mut buffer = vec![0; step.choose("capacity", LENGTHS)];
            step.start(async move {
                let result = receiver.read(&mut buffer).await;
                result.map(|length| Payload::from_prefix(&buffer, length))
            })
        }),
        ("try_read", 3, |this, step| {
            let receiver = this.receiver.check_out_first()?;
            record(read_with(step, |buffer| receiver.try_read(buffer)))
        }),
        ("receiver_ready", 2, |this, step| {
            let (receiver, interest) = (this.receiver.check_out_first()?, choose_interest(step));
            step.start(async move { receiver.ready(interest).await.map(list_flags) })
        }),
        ("write", 8, |this, step| {
            let (mut sender, bytes) = (this.sender.check_out_first()?, step.choose_bytes(LENGTHS));
            step.choose_settling();
            step.start(async move { sender.write(&bytes).await })
        }),
        ("fill", 2, |this, _| {
            let sender = this.sender.check_out_first()?;
            record(fill_with(|bytes| sender.try_write(bytes)))
        }),
        ("sender_ready", 2, |this, step| {
            let (sender, interest) = (this.sender.check_out_first()?, choose_interest(step));
            step.start(async move { sender.ready(interest).await.map(list_flags) })
        }),
        ("drop_sender", 1, |this, step| {
            this.sender.take(step).map(drop)
        }),
        ("drop_receiver", 1, |this, step| {
            this.receiver.take(step).map(drop)
        }),
    ];

    fn build_runtime() -> Option<Runtime> {
        build_io_runtime()
    }

    fn new(step: &mut Step<'_>) -> Self {
        let (sender, receiver) = pipe::pipe().unwrap();
        step.choose_settling();
        Self {
            sender: Pool::new("sender", [sender]),
            receiver: Pool::new("receiver", [receiver]),
        }
    }
}
