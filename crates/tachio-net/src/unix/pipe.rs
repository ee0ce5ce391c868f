//! Anonymous pipes and FIFOs (named pipes).
//!
//! [`pipe()`] creates an anonymous pipe, and [`OpenOptions`] opens one end of a FIFO. To wrap a
//! descriptor that you already have, use [`Sender::from_owned_fd`] or [`Receiver::from_owned_fd`].
//! Prefer these types to `fs::File` for a pipe: they wait in the reactor, and occupy no blocking
//! thread.
//!
//! A [`Receiver`] reads EOF whenever the pipe has no writer, so a FIFO can deliver more data after
//! an EOF. Open the receiver first, because opening a [`Sender`] fails while the FIFO has no
//! reader.

mod descriptor;
mod open_options;
mod receiver;
mod sender;

use std::io;

pub use open_options::OpenOptions;
pub use receiver::Receiver;
pub use sender::Sender;

/// Creates an anonymous pipe. Both descriptors are non-blocking and close-on-exec.
///
/// # Errors
///
/// Fails if the OS cannot create the descriptors.
///
/// # Panics
///
/// Panics outside a runtime, or in a runtime that was built without I/O.
///
/// # Examples
///
/// ```
/// use tachio::io::{AsyncReadExt, AsyncWriteExt};
/// use tachio::net::unix::pipe;
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// let (mut sender, mut receiver) = pipe::pipe()?;
/// sender.write_u8(7).await?;
/// assert_eq!(receiver.read_u8().await?, 7);
/// # Ok(())
/// # }
/// ```
#[track_caller]
pub fn pipe() -> io::Result<(Sender, Receiver)> {
    let (sender, receiver) = mio::unix::pipe::new()?;
    Ok((
        Sender::from_owned_fd_unchecked(sender.into())?,
        Receiver::from_owned_fd_unchecked(receiver.into())?,
    ))
}
