//! One open `File`, with cancelled operations and injected write errors.

use std::cell::RefCell;
use std::fmt::Debug;
use std::future::poll_fn;
use std::io::{self, IoSlice, SeekFrom, Write};
use std::pin::pin;
use std::rc::Rc;
use std::task::Poll;

use tokio::fs::File;
use tokio::io::{AsyncReadExt, AsyncSeekExt, AsyncWriteExt};
use tokio::runtime::Runtime;
use tokio::task::spawn_blocking;

use crate::harness::os::{self, Limit};
use crate::harness::{Area, Gate, Operation, Payload, Pool, Step, record};

const PATH: &str = "data";
const LENGTHS: &[usize] = &[3, 1, 0, 7, 5_000, 70_000];

pub(crate) struct Files {
    file: Pool<File>,
    /// While it is closed, it occupies the only pool thread, and cancelled jobs stay queued.
    gate: Rc<RefCell<Gate>>,
}

impl Files {
    /// Runs `operation` to completion, and opens the gate only once it suspends. An operation that
    /// does not wait for the cancelled ones therefore overtakes them.
    fn complete<T: Debug + 'static>(
        &self,
        step: &mut Step<'_>,
        operation: impl AsyncFnOnce(&mut File) -> io::Result<T> + 'static,
    ) -> Option<()> {
        let (mut file, gate) = (self.file.check_out_first()?, Rc::clone(&self.gate));
        step.complete(async move {
            let mut future = pin!(operation(&mut file));
            let result = poll_fn(|context| {
                let poll = future.as_mut().poll(context);
                if poll.is_pending() {
                    gate.borrow().open();
                }
                poll
            });
            result.await.map_err(|error| error.kind())
        })
    }

    /// Closes a new gate, and runs `operation`, which cancels its future. The flush comes first
    /// because a future that is cancelled while it waits for an earlier one has no effect.
    fn cancel(
        &self,
        step: &mut Step<'_>,
        operation: impl AsyncFnOnce(&mut File) + 'static,
    ) -> Option<()> {
        let (mut file, gate) = (self.file.check_out_first()?, Rc::clone(&self.gate));
        step.complete(async move {
            gate.take();
            _ = file.flush().await;
            spawn_blocking(gate.borrow().create_waiter());
            operation(&mut file).await;
        })
    }
}

impl Area for Files {
    const STARTS_FUTURES: bool = false;

    const OPERATIONS: &[Operation<Self>] = &[
        ("write", 8, |this, step| {
            let bytes = step.choose_bytes(LENGTHS);
            this.complete(step, async move |file| file.write_all(&bytes).await)
        }),
        ("write_vectored", 1, |this, step| {
            let bytes = step.choose_bytes(LENGTHS);
            this.complete(step, async move |file| {
                file.write_vectored(&[IoSlice::new(&bytes); 2]).await
            })
        }),
        ("write_over_limit", 2, |this, step| {
            let bytes = step.choose_bytes(&[3, 5_000]);
            let spare_byte_count = step.choose("spare", &[0, 2]);
            this.complete(step, async move |file| {
                _ = file.flush().await;
                let end = file.seek(SeekFrom::End(0)).await?;
                let _limit = Limit::on_file_size(end + spare_byte_count);
                file.write_all(&bytes).await?;
                file.flush().await
            })
        }),
        ("read", 6, |this, step| {
            let length = step.choose("length", LENGTHS);
            this.complete(step, async move |file| {
                let mut bytes = Vec::new();
                file.take(length as u64).read_to_end(&mut bytes).await?;
                Ok(Payload(bytes))
            })
        }),
        ("seek", 5, |this, step| {
            use SeekFrom::{Current, End, Start};
            let positions = [
                Start(0),
                Start(4),
                Current(0),
                Current(-2),
                Current(3),
                End(0),
                End(-3),
            ];
            let position = step.choose("to", &positions);
            this.complete(step, async move |file| {
                // On Tokio, a seek that fails skips the bytes that a cancelled read has buffered.
                // That shows only in later steps, so it cannot be an accepted difference.
                if matches!(position, Current(..0) | End(..0)) {
                    file.stream_position().await?;
                }
                file.seek(position).await
            })
        }),
        ("flush", 4, |this, step| {
            this.complete(step, async |file| file.flush().await)
        }),
        ("shutdown", 1, |this, step| {
            this.complete(step, async |file| file.shutdown().await)
        }),
        ("sync_data", 1, |this, step| {
            this.complete(step, async |file| file.sync_data().await)
        }),
        ("set_len", 2, |this, step| {
            let length = step.choose("length", &[0, 5, 40]);
            this.complete(step, async move |file| file.set_len(length).await)
        }),
        ("set_max_buf_size", 1, |this, step| {
            let size = step.choose("size", &[4_096, 1 << 21]);
            this.file.check_out_first()?.set_max_buf_size(size);
            Some(())
        }),
        ("metadata", 1, |this, step| {
            this.complete(step, async |file| {
                _ = file.flush().await;
                Ok(file.metadata().await?.len())
            })
        }),
        ("write_through_clone", 1, |this, step| {
            let bytes = step.choose_bytes(LENGTHS);
            this.complete(step, async move |file| {
                // Seeking discards what a cancelled read has buffered.
                file.stream_position().await?;
                file.try_clone().await?.into_std().await.write_all(&bytes)
            })
        }),
        ("cancel_set_len", 2, |this, step| {
            let length = step.choose("length", &[0, 5, 40]);
            this.cancel(step, async move |file| {
                drop(poll_once(file.set_len(length)).await)
            })
        }),
        ("cancel_seek", 2, |this, step| {
            let position = step.choose(
                "to",
                &[SeekFrom::Start(0), SeekFrom::Current(2), SeekFrom::End(0)],
            );
            this.cancel(step, async move |file| {
                drop(poll_once(file.seek(position)).await)
            })
        }),
        ("cancel_flush", 2, |this, step| {
            let bytes = step.choose_bytes(LENGTHS);
            this.cancel(step, async move |file| {
                record(
                    poll_once(file.write(&bytes))
                        .await
                        .map_err(|error| error.kind()),
                );
                drop(poll_once(file.flush()).await);
            })
        }),
        ("cancel_read", 2, |this, step| {
            let mut buffer = vec![0; step.choose("length", LENGTHS)];
            this.cancel(step, async move |file| {
                if let Poll::Ready(Ok(length @ 1..)) = poll_once(file.read(&mut buffer)).await {
                    drop(poll_once(file.seek(SeekFrom::Current(-(length as i64)))).await);
                }
            })
        }),
        ("contents", 4, |this, step| {
            this.complete(step, async |file| {
                _ = file.flush().await;
                read_contents().await
            })
        }),
        ("reopen", 2, |this, step| {
            let (old_file, pool) = (this.file.take(step)?, this.file.clone());
            let options = choose_options(step);
            let gate = this.gate.take();
            step.complete(async move {
                drop((old_file, gate));
                record(read_contents().await);
                record(os::count_descriptors() - count_runtime_descriptors());
                pool.insert(File::from_std(options.open(PATH).unwrap()));
            })
        }),
    ];

    fn build_runtime() -> Option<Runtime> {
        super::build_serial_runtime()
    }

    fn new(step: &mut Step<'_>) -> Self {
        count_runtime_descriptors();
        std::fs::write(PATH, step.choose_bytes(&[0, 20, 100_000])).unwrap();
        let file = File::from_std(choose_options(step).open(PATH).unwrap());
        Self {
            file: Pool::new("file", [file]),
            gate: Rc::default(),
        }
    }
}

/// Returns the number of descriptors at the first call, which precedes opening the file.
fn count_runtime_descriptors() -> isize {
    static COUNT: std::sync::OnceLock<isize> = std::sync::OnceLock::new();
    *COUNT.get_or_init(os::count_descriptors)
}

fn choose_options(step: &mut Step<'_>) -> std::fs::OpenOptions {
    let mode = step.choose("mode", &["rw", "rw", "rw", "ra", "r", "w"]);
    let mut options = std::fs::OpenOptions::new();
    options
        .read(mode.contains('r'))
        .write(mode.contains('w'))
        .append(mode.contains('a'));
    options
}

/// Reads the file after every job that is queued in the blocking pool.
async fn read_contents() -> io::Result<Payload> {
    spawn_blocking(|| std::fs::read(PATH).map(Payload)).await?
}

async fn poll_once<T>(future: impl Future<Output = T>) -> Poll<T> {
    let mut future = pin!(future);
    poll_fn(|context| Poll::Ready(future.as_mut().poll(context))).await
}
