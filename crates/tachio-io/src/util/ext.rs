//! The extension traits. Their methods return one future, [`Operation`], each with a different
//! [`OperationState`] inside.

mod buf_read;
mod number;
mod read;
mod read_state;
mod seek;
mod write;
mod write_state;

use std::io;
use std::marker::PhantomPinned;
use std::pin::Pin;
use std::task::{Context, Poll};

use pin_project_lite::pin_project;

pub use buf_read::AsyncBufReadExt;
pub use read::AsyncReadExt;
pub use seek::AsyncSeekExt;
pub(super) use seek::Seek;
pub use write::AsyncWriteExt;

/// The arguments and the progress of one operation on an `Io`.
pub trait OperationState<Io: ?Sized> {
    /// The result of a successful operation.
    type Output;

    /// Advances the operation until it completes or `io` returns `Pending`.
    fn poll(&mut self, io: Pin<&mut Io>, cx: &mut Context<'_>) -> Poll<io::Result<Self::Output>>;
}

pin_project! {
    /// The future of an extension method. Like that of an `async fn`, it is not `Unpin`.
    #[derive(Debug)]
    #[must_use = "futures do nothing unless you `.await` or poll them"]
    pub struct Operation<'a, Io: ?Sized, S> {
        io: &'a mut Io,
        state: S,
        #[pin]
        pinned: PhantomPinned,
    }
}

impl<'a, Io: ?Sized, S> Operation<'a, Io, S> {
    #[inline]
    fn new(io: &'a mut Io, state: S) -> Self {
        let pinned = PhantomPinned;
        Self { io, state, pinned }
    }
}

impl<Io: ?Sized + Unpin, S: OperationState<Io>> Future for Operation<'_, Io, S> {
    type Output = io::Result<S::Output>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        this.state.poll(Pin::new(&mut **this.io), cx)
    }
}

/// Appends `bytes` to `text` if they are UTF-8. An error's offsets count from the start of `text`.
#[inline]
fn append_utf8(text: &mut String, bytes: &[u8]) -> io::Result<usize> {
    match str::from_utf8(bytes) {
        Ok(valid) => text.push_str(valid),
        Err(_) => return Err(invalid_utf8_error(text, bytes)),
    }
    Ok(bytes.len())
}

#[cold]
fn invalid_utf8_error(text: &str, bytes: &[u8]) -> io::Error {
    let combined = [text.as_bytes(), bytes].concat();
    let cause =
        str::from_utf8(&combined).expect_err("a valid prefix cannot make invalid bytes valid");
    io::Error::new(io::ErrorKind::InvalidData, cause)
}
