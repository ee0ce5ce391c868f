//! Which mounts are local disk file systems, whose cached inodes can be opened without blocking.
//!
//! Opening a file on FUSE or a network file system is a request to a server, and so is asking for the
//! file system's type. So a job asks, once for each mount, and stores the answer in `MOUNTS`.

use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rustix::fs::{AtFlags, Mode, OFlags, Statx, StatxFlags, fstatfs, open, statx};

use crate::sys::CacheMiss;

/// The `f_type` of ext2 to ext4, XFS, Btrfs and F2FS. Overlayfs is absent because its layers may be
/// remote.
const LOCAL_FILE_SYSTEMS: [u32; 4] = [0xef53, 0x5846_5342, 0x9123_683e, 0xf2f5_2010];

/// `STATX_MNT_ID_UNIQUE`, since Linux 6.8: a mount id that is never reused.
const UNIQUE_MOUNT_ID: StatxFlags = StatxFlags::from_bits_retain(0x4000);

/// A direct-mapped cache. Each entry is zero, or `key << 1 | is_local` for a key from `get_mount_key`.
/// It has no lock, so a forked child can use it. The entries publish nothing.
static MOUNTS: [AtomicU64; 61] = [const { AtomicU64::new(0) }; 61];

fn get_entry(key: u64) -> &'static AtomicU64 {
    &MOUNTS[(key % MOUNTS.len() as u64) as usize]
}

/// Returns a nonzero key that another file system cannot take over after an unmount, if there is one.
fn get_mount_key(status: &Statx) -> Option<u64> {
    if status.stx_mask & UNIQUE_MOUNT_ID.bits() != 0 {
        return Some(status.stx_mnt_id);
    }
    // Major number zero is for anonymous devices, whose numbers are reused.
    let device = u64::from(status.stx_dev_major) << 32 | u64::from(status.stx_dev_minor);
    (status.stx_dev_major != 0).then_some(device)
}

/// Reads the attributes that the kernel has cached for `fd`, without contacting a server.
pub(super) fn get_cached_status(fd: BorrowedFd<'_>) -> rustix::io::Result<Statx> {
    let mask = StatxFlags::TYPE | StatxFlags::INO | StatxFlags::SIZE | UNIQUE_MOUNT_ID;
    statx(
        fd,
        c"",
        AtFlags::EMPTY_PATH | AtFlags::STATX_DONT_SYNC,
        mask,
    )
}

/// Succeeds if the file that `status` describes is known to be on a local disk file system.
pub(super) fn check_local(status: &Statx) -> Result<(), CacheMiss> {
    let key = get_mount_key(status).ok_or(CacheMiss::MayBlock)?;
    match get_entry(key).load(Relaxed) {
        entry if entry >> 1 != key => Err(CacheMiss::UnknownMount),
        entry if entry & 1 == 0 => Err(CacheMiss::MayBlock),
        _ => Ok(()),
    }
}

/// Stores the type of the mount that contains `path`. It may block.
pub(crate) fn record_mount(path: &Path) {
    if let Ok(fd) = open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())
        && let Ok(status) = get_cached_status(fd.as_fd())
        && let Some(key) = get_mount_key(&status)
    {
        let is_local =
            fstatfs(&fd).is_ok_and(|it| LOCAL_FILE_SYSTEMS.contains(&(it.f_type as u32)));
        get_entry(key).store(key << 1 | u64::from(is_local), Relaxed);
    }
}
