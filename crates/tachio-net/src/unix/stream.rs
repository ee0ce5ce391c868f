//! A Unix connection, and its halves.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::net;
use std::path::Path;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use tachio_io::ReadBuf;
use tachio_reactor::{InitialReadiness, Interest, Source, Transfer};

use super::{SocketAddr, UCred};
use crate::stream::connected;
use crate::sys;

/// A connection between two Unix sockets.
///
/// ```
/// use tachio::io::{AsyncReadExt, AsyncWriteExt};
/// use tachio::net::UnixStream;
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// let (mut parent, mut child) = UnixStream::pair()?;
/// parent.write_u8(b'!').await?;
/// assert_eq!(child.read_u8().await?, b'!');
/// # Ok(())
/// # }
/// ```
pub struct UnixStream(pub(super) Source<mio::net::UnixStream>);

stream!(
    UnixStream,
    mio::net::UnixStream,
    net::UnixStream,
    SocketAddr
);

impl UnixStream {
    /// Connects to the socket at `path`. On Linux, a leading null byte makes it an abstract name.
    ///
    /// # Panics
    ///
    /// Outside a runtime, or in one that was built without I/O.
    pub async fn connect<P: AsRef<Path>>(path: P) -> io::Result<Self> {
        let address = sys::unix_address(path.as_ref())?.into();
        Self::connect_addr(&address).await
    }

    /// Like [`connect`](Self::connect), given an address.
    pub async fn connect_addr(socket_addr: &SocketAddr) -> io::Result<Self> {
        let socket = mio::net::UnixStream::connect_addr(&socket_addr.0)?;
        Ok(Self(connected(socket).await?))
    }

    /// Creates two streams that are connected to each other.
    ///
    /// # Panics
    ///
    /// Outside a runtime, or in one that was built without I/O.
    #[track_caller]
    pub fn pair() -> io::Result<(Self, Self)> {
        let (one, other) = mio::net::UnixStream::pair()?;
        Ok((
            Self(crate::stream::register(one, InitialReadiness::Writable)?),
            Self(crate::stream::register(other, InitialReadiness::Writable)?),
        ))
    }

    /// Who made the other end of the connection.
    pub fn peer_cred(&self) -> io::Result<UCred> {
        sys::peer_cred(self.0.get_ref().as_fd())
    }

    pub(super) fn accepted(socket: mio::net::UnixStream) -> io::Result<Self> {
        let mut source = crate::stream::register(socket, InitialReadiness::ReadableAndWritable)?;
        source.skip_deregister_on_drop();
        Ok(Self(source))
    }

    #[inline]
    fn read_once(io: &mio::net::UnixStream, buf: &mut ReadBuf<'_>) -> io::Result<Transfer> {
        sys::recv_unix(io.as_fd(), buf)
    }

    #[inline]
    fn write_once(mut io: &mio::net::UnixStream, buf: &[u8]) -> io::Result<Transfer> {
        io::Write::write(&mut io, buf).map(Transfer::without_hint)
    }
}
