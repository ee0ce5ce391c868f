//! The address of a Unix socket.

use std::fmt;
use std::os::unix::net;
use std::path::Path;

/// The address of a Unix socket: a path, an abstract name on Linux, or unnamed.
///
/// It converts to and from [`std::os::unix::net::SocketAddr`].
///
/// # Examples
///
/// ```
/// # use tachio::net::UnixListener;
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// # let directory = tempfile::tempdir()?;
/// # let path = directory.path().join("socket");
/// let address = UnixListener::bind(&path)?.local_addr()?;
/// assert_eq!(address.as_pathname(), Some(path.as_path()));
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct SocketAddr {
    pub(crate) inner: net::SocketAddr,
}

impl SocketAddr {
    /// Returns whether the address belongs to a socket that was never bound.
    pub fn is_unnamed(&self) -> bool {
        self.inner.is_unnamed()
    }

    /// Returns the path, or `None` if the address is unnamed or abstract.
    pub fn as_pathname(&self) -> Option<&Path> {
        self.inner.as_pathname()
    }
}

impl From<net::SocketAddr> for SocketAddr {
    fn from(inner: net::SocketAddr) -> Self {
        Self { inner }
    }
}

impl From<SocketAddr> for net::SocketAddr {
    fn from(address: SocketAddr) -> Self {
        address.inner
    }
}

impl fmt::Debug for SocketAddr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}
