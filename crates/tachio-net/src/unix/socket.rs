//! Configuring a Unix socket before it connects or listens.

use std::io;
use std::os::fd::OwnedFd;
use std::path::Path;

use socket2::{Domain, SockAddr, Type};
use tachio_reactor::InitialReadiness;

use super::datagram::UnixDatagram;
use super::listener::UnixListener;
use super::stream::UnixStream;
use crate::socket::Socket;
use crate::sys;

/// A Unix socket that is not yet connected or listening.
///
/// Use it to bind a client to a path, to choose a listener's backlog, or to set options first. Then
/// convert it with [`connect`](Self::connect), [`listen`](Self::listen) or
/// [`datagram`](Self::datagram).
///
/// # Examples
///
/// ```
/// use tachio::net::{UnixSocket, UnixStream};
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// # let directory = tempfile::tempdir()?;
/// # let path = directory.path().join("socket");
/// let socket = UnixSocket::new_stream()?;
/// socket.bind(&path)?;
/// let listener = socket.listen(16)?;
/// assert!(UnixStream::connect(&path).await.is_ok());
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
pub struct UnixSocket {
    pub(crate) inner: socket2::Socket,
}

impl UnixSocket {
    /// Creates a stream socket, for [`listen`](Self::listen) or [`connect`](Self::connect).
    ///
    /// # Errors
    ///
    /// Fails if the OS cannot create the descriptor.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::net::UnixSocket;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// assert!(UnixSocket::new_stream()?.datagram().is_err());
    /// # Ok(())
    /// # }
    /// ```
    pub fn new_stream() -> io::Result<Self> {
        sys::new_socket(Domain::UNIX, Type::STREAM).map(|inner| Self { inner })
    }

    /// Creates a datagram socket, for [`datagram`](Self::datagram).
    ///
    /// # Errors
    ///
    /// Fails if the OS cannot create the descriptor.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::net::UnixSocket;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// assert!(UnixSocket::new_datagram()?.datagram().is_ok());
    /// # Ok(())
    /// # }
    /// ```
    pub fn new_datagram() -> io::Result<Self> {
        sys::new_socket(Domain::UNIX, Type::DGRAM).map(|inner| Self { inner })
    }

    /// Creates the socket file `path`, and binds the socket to it.
    ///
    /// # Errors
    ///
    /// Fails if `path` exists or is too long for a socket address.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::net::UnixSocket;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let directory = tempfile::tempdir()?;
    /// # let path = directory.path().join("socket");
    /// UnixSocket::new_stream()?.bind(&path)?;
    /// assert!(path.exists());
    /// # Ok(())
    /// # }
    /// ```
    pub fn bind(&self, path: impl AsRef<Path>) -> io::Result<()> {
        self.inner.bind(&SockAddr::unix(path)?)
    }

    /// Starts listening, with a queue of up to `backlog` connections that wait to be accepted. The
    /// OS may cap `backlog`.
    ///
    /// # Errors
    ///
    /// Fails if this is a datagram socket, or if it is not bound.
    ///
    /// # Panics
    ///
    /// Panics outside a runtime, or in a runtime that was built without I/O.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::net::UnixSocket;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let directory = tempfile::tempdir()?;
    /// # let path = directory.path().join("socket");
    /// let socket = UnixSocket::new_stream()?;
    /// socket.bind(&path)?;
    /// let listener = socket.listen(16)?;
    /// assert_eq!(listener.local_addr()?.as_pathname(), Some(path.as_path()));
    /// # Ok(())
    /// # }
    /// ```
    #[track_caller]
    pub fn listen(self, backlog: u32) -> io::Result<UnixListener> {
        self.reject_type(Type::DGRAM, "listen cannot be called on a datagram socket")?;
        self.inner.listen(backlog.try_into().unwrap_or(i32::MAX))?;
        UnixListener::register(OwnedFd::from(self.inner).into())
    }

    /// Connects to the listener at `path`.
    ///
    /// # Errors
    ///
    /// Fails if this is a datagram socket, or if nothing listens at `path`.
    ///
    /// # Panics
    ///
    /// Panics outside a runtime, or in a runtime that was built without I/O.
    ///
    /// # Cancel safety
    ///
    /// If the future is dropped, the connection attempt is aborted and its socket is closed.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::net::UnixListener;
    /// # use tachio::net::UnixSocket;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let directory = tempfile::tempdir()?;
    /// # let path = directory.path().join("socket");
    /// let listener = UnixListener::bind(&path)?;
    /// let stream = UnixSocket::new_stream()?.connect(&path).await?;
    /// assert_eq!(stream.peer_addr()?.as_pathname(), Some(path.as_path()));
    /// # Ok(())
    /// # }
    /// ```
    pub async fn connect(self, path: impl AsRef<Path>) -> io::Result<UnixStream> {
        self.reject_type(Type::DGRAM, "connect cannot be called on a datagram socket")?;
        sys::start_connect(&self.inner, &SockAddr::unix(path)?)?;
        let socket = OwnedFd::from(self.inner).into();
        let inner = Socket::finish_connect(socket)
            .await?
            .verify_type::<mio::net::UnixStream>();
        Ok(UnixStream { inner })
    }

    /// Converts the socket to a [`UnixDatagram`].
    ///
    /// # Errors
    ///
    /// Fails if this is a stream socket.
    ///
    /// # Panics
    ///
    /// Panics outside a runtime, or in a runtime that was built without I/O.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::net::UnixSocket;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let directory = tempfile::tempdir()?;
    /// # let path = directory.path().join("socket");
    /// let socket = UnixSocket::new_datagram()?;
    /// socket.bind(&path)?;
    /// assert!(!socket.datagram()?.local_addr()?.is_unnamed());
    /// # Ok(())
    /// # }
    /// ```
    #[track_caller]
    pub fn datagram(self) -> io::Result<UnixDatagram> {
        self.reject_type(Type::STREAM, "datagram cannot be called on a stream socket")?;
        UnixDatagram::register(OwnedFd::from(self.inner).into(), InitialReadiness::Empty)
    }

    /// Fails with `message` if the socket has the type `rejected`.
    fn reject_type(&self, rejected: Type, message: &'static str) -> io::Result<()> {
        if self.inner.r#type()? == rejected {
            return Err(io::Error::other(message));
        }
        Ok(())
    }
}

sys::impl_borrow_descriptor!(UnixSocket);
sys::impl_own_descriptor!(UnixSocket);
