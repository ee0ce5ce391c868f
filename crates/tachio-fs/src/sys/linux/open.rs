//! Opening and inspecting a path whose every component is in the kernel's directory cache.

use std::fs::{File, Metadata};
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;

use rustix::fs::{
    CWD, FileType, Mode, OFlags, ResolveFlags, Statx, StatxAttributes, fcntl_setfl, openat2,
};

use super::mounts::{check_local, get_cached_status};
use crate::sys::CacheMiss;

/// Opens `path` with `flags`, if it resolves from the cache to a local disk file system.
fn resolve_cached(path: &Path, flags: OFlags) -> Result<(OwnedFd, Statx), CacheMiss> {
    let flags = flags | OFlags::CLOEXEC;
    let fd = openat2(CWD, path, flags, Mode::empty(), ResolveFlags::CACHED);
    let fd = fd.map_err(|_| CacheMiss::MayBlock)?;
    let status = get_cached_status(fd.as_fd()).map_err(|_| CacheMiss::MayBlock)?;
    check_local(&status)?;
    Ok((fd, status))
}

/// Like `std::fs::metadata`.
pub(crate) fn get_cached_metadata(path: &Path) -> Result<Metadata, CacheMiss> {
    let (fd, _) = resolve_cached(path, OFlags::PATH)?;
    File::from(fd).metadata().map_err(|_| CacheMiss::MayBlock)
}

/// Opens a regular file of at most `max_len` bytes for reading, and returns it with its length.
pub(crate) fn open_cached(path: &Path, max_len: u64) -> Result<(File, u64), CacheMiss> {
    let check_status = |status: &Statx| {
        let is_regular = FileType::from_raw_mode(status.stx_mode.into()) == FileType::RegularFile;
        // Opening such a file reads its key or its hash tree.
        let slow_attributes = StatxAttributes::ENCRYPTED | StatxAttributes::VERITY;
        let is_plain = !status.stx_attributes.intersects(slow_attributes);
        let is_eligible = is_regular && is_plain && status.stx_size <= max_len;
        is_eligible.then_some(()).ok_or(CacheMiss::MayBlock)
    };
    // `O_PATH` does not open the file itself, which for a FIFO or a device has side effects.
    check_status(&resolve_cached(path, OFlags::PATH)?.1)?;
    // `O_NONBLOCK` fails instead of waiting for a lease to be broken. It and the second check also
    // cover a path that was replaced in between.
    let (fd, status) = resolve_cached(path, OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY)?;
    check_status(&status)?;
    fcntl_setfl(&fd, OFlags::empty()).map_err(|_| CacheMiss::MayBlock)?;
    Ok((fd.into(), status.stx_size))
}
