//! `copy`, the buffered adapters and the extension traits, over [`MockStream`]s.

use std::io::{ErrorKind, IoSlice};

use tokio::io::{self, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, BufWriter};

use super::mock::MockStream;
use crate::harness::{Area, Operation, Payload, Pool, Step, observe, record};

const LENGTHS: &[usize] = &[3, 1, 8, 30];

pub(crate) struct Adapters {
    source: MockStream,
    sink: MockStream,
    reader: Pool<BufReader<MockStream>>,
    writer: Pool<BufWriter<MockStream>>,
}

impl Adapters {
    fn choose_stream(&self, step: &mut Step<'_>, usual: &'static str) -> &MockStream {
        match step.choose("stream", &[usual, usual, "source", "sink"]) {
            "source" => &self.source,
            _ => &self.sink,
        }
    }
}

fn choose_error(step: &mut Step<'_>) -> ErrorKind {
    step.choose(
        "error",
        &[ErrorKind::ConnectionReset, ErrorKind::Interrupted],
    )
}

impl Area for Adapters {
    const OPERATIONS: &[Operation<Self>] = &[
        ("supply_input", 8, |this, step| {
            let stream = this.choose_stream(step, "source");
            let mut bytes = step.choose_bytes(LENGTHS);
            if step.choose("invalid_utf8", &[false, false, false, true]) {
                bytes.push(0xff);
            }
            stream.update(|state| state.input.push_back(Ok(bytes)))
        }),
        ("end_input", 2, |this, step| {
            this.choose_stream(step, "source")
                .update(|state| state.input.push_back(Ok(Vec::new())))
        }),
        ("fail_read", 2, |this, step| {
            let (stream, error) = (this.choose_stream(step, "source"), choose_error(step));
            stream.update(|state| state.input.push_back(Err(error)))
        }),
        ("grant_capacity", 6, |this, step| {
            let (stream, length) = (
                this.choose_stream(step, "sink"),
                step.choose("length", LENGTHS),
            );
            stream.update(|state| state.write_capacity += length)
        }),
        ("fail_write", 1, |this, step| {
            let (stream, error) = (this.choose_stream(step, "sink"), choose_error(step));
            stream.update(|state| state.write_error = Some(error))
        }),
        ("copy", 4, |this, step| {
            let (mut reader, mut writer) = (
                this.reader.check_out_first()?,
                this.writer.check_out_first()?,
            );
            let function = step.choose("function", &["copy", "copy_buf", "copy_bidirectional"]);
            step.start(async move {
                let sink = writer.get_mut();
                match function {
                    "copy" => Ok((io::copy(reader.get_mut(), sink).await?, 0)),
                    "copy_buf" => Ok((io::copy_buf(&mut *reader, sink).await?, 0)),
                    _ => io::copy_bidirectional_with_sizes(reader.get_mut(), sink, 8, 8).await,
                }
            })
        }),
        ("read", 6, |this, step| {
            let mut reader = this.reader.check_out_first()?;
            let methods = [
                "read",
                "read_exact",
                "read_to_end",
                "read_until",
                "read_buf",
                "chain",
            ];
            let method = step.choose("method", &methods);
            let mut bytes = vec![b'.'; step.choose("length", LENGTHS)];
            step.start(async move {
                let result = match method {
                    "read" => reader.read(&mut bytes).await,
                    "read_exact" => reader.read_exact(&mut bytes).await,
                    "read_to_end" => reader.read_to_end(&mut bytes).await,
                    "read_until" => reader.read_until(b'\n', &mut bytes).await,
                    "read_buf" => reader.read_buf(&mut &mut bytes[..]).await,
                    _ => {
                        (&mut *reader)
                            .take(4)
                            .chain(&b"end"[..])
                            .read_to_end(&mut bytes)
                            .await
                    }
                };
                (result, Payload(bytes))
            })
        }),
        ("read_text", 4, |this, step| {
            let mut reader = this.reader.check_out_first()?;
            let method = step.choose(
                "method",
                &["read_line", "read_to_string", "lines", "split", "read_u32"],
            );
            step.start(async move {
                let (reader, mut text) = (&mut *reader, String::from("."));
                match method {
                    "read_line" => record(reader.read_line(&mut text).await),
                    "read_to_string" => record(reader.read_to_string(&mut text).await),
                    "lines" => record(reader.lines().next_line().await),
                    "split" => record(reader.split(b'e').next_segment().await),
                    _ => record(reader.read_u32().await),
                };
                text
            })
        }),
        ("write", 8, |this, step| {
            let mut writer = this.writer.check_out_first()?;
            let methods = [
                "write",
                "write_all",
                "write_vectored",
                "write_all_buf",
                "write_u32",
                "flush",
                "shutdown",
            ];
            let (method, bytes) = (step.choose("method", &methods), step.choose_bytes(LENGTHS));
            step.start(async move {
                match method {
                    "write" => record(writer.write(&bytes).await),
                    "write_all" => record(writer.write_all(&bytes).await),
                    "write_vectored" => {
                        record(writer.write_vectored(&[IoSlice::new(&bytes); 2]).await)
                    }
                    "write_all_buf" => record(writer.write_all_buf(&mut &bytes[..]).await),
                    "write_u32" => record(writer.write_u32(0x6162_6364).await),
                    "flush" => record(writer.flush().await),
                    _ => record(writer.shutdown().await),
                };
            })
        }),
    ];

    fn new(step: &mut Step<'_>) -> Self {
        let (source, sink) = (MockStream::default(), MockStream::default());
        let capacity = step.choose("capacity", &[8, 1, 64]);
        Self {
            reader: Pool::new(
                "reader",
                [BufReader::with_capacity(capacity, source.clone())],
            ),
            writer: Pool::new("writer", [BufWriter::with_capacity(capacity, sink.clone())]),
            source,
            sink,
        }
    }

    fn observe(&mut self) {
        if let Some(reader) = self.reader.check_out_first() {
            observe!(reader.buffer().len());
        }
        if let Some(writer) = self.writer.check_out_first() {
            observe!(writer.buffer().len());
        }
    }
}
