//! Calls that use only the kernel's caches, and fail instead of waiting for a disk or a server.

mod mounts;
mod open;
#[expect(unsafe_code, reason = "reads into uninitialized memory")]
mod read;

pub(crate) use mounts::record_mount;
pub(crate) use open::{get_cached_metadata, open_cached};
pub(crate) use read::{read_cached, supports_cached_reads};
