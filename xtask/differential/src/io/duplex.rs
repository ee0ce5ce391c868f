//! `duplex`, through the halves of `split`.

use std::io::IoSlice;

use tokio::io::{self, AsyncReadExt, AsyncWriteExt, DuplexStream, ReadHalf, WriteHalf};

use crate::harness::{Area, Operation, Payload, Pool, Step};

const LENGTHS: &[usize] = &[3, 1, 0, 8];

pub(crate) struct Duplex {
    readers: Pool<ReadHalf<DuplexStream>>,
    writers: Pool<WriteHalf<DuplexStream>>,
}

impl Area for Duplex {
    const OPERATIONS: &[Operation<Self>] = &[
        ("read", 8, |this, step| {
            let mut reader = this.readers.check_out(step)?;
            let mut buffer = vec![0; step.choose("capacity", LENGTHS)];
            step.start(async move {
                let result = reader.read(&mut buffer).await;
                result.map(|length| Payload::from_prefix(&buffer, length))
            })
        }),
        ("write", 8, |this, step| {
            let (mut writer, bytes) = (this.writers.check_out(step)?, step.choose_bytes(LENGTHS));
            step.start(async move { writer.write(&bytes).await })
        }),
        ("write_vectored", 2, |this, step| {
            let (mut writer, bytes) = (this.writers.check_out(step)?, step.choose_bytes(LENGTHS));
            step.start(async move { writer.write_vectored(&[IoSlice::new(&bytes); 2]).await })
        }),
        ("shutdown", 1, |this, step| {
            let mut writer = this.writers.check_out(step)?;
            step.start(async move { writer.shutdown().await })
        }),
        ("drop_reader", 1, |this, step| {
            this.readers.take(step).map(drop)
        }),
        ("drop_writer", 1, |this, step| {
            this.writers.take(step).map(drop)
        }),
    ];

    fn new(step: &mut Step<'_>) -> Self {
        let (first, second) = io::duplex(step.choose("capacity", &[4, 1, 64]));
        let (first, second) = (io::split(first), io::split(second));
        Self {
            readers: Pool::new("reader", [first.0, second.0]),
            writers: Pool::new("writer", [first.1, second.1]),
        }
    }
}
