//! Unix domain sockets and pipes.

mod address;
mod credentials;
mod datagram;
mod listener;
mod permissions;
pub mod pipe;
mod socket;
mod split;
mod split_owned;
mod stream;

pub use address::SocketAddr;
pub use credentials::{UCred, gid_t, pid_t, uid_t};
pub use datagram::UnixDatagram;
pub use listener::UnixListener;
pub use permissions::{Permissions, mode_t};
pub use socket::UnixSocket;
pub use split::{ReadHalf, WriteHalf};
pub use split_owned::{OwnedReadHalf, OwnedWriteHalf, ReuniteError};
pub use stream::UnixStream;
