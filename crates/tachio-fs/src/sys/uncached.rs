//! For systems that cannot query the kernel's caches without blocking. Every call becomes a job.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

use tachio_io::ReadBuf;

use super::CacheMiss;

pub(crate) fn supports_cached_reads(_file: &File) -> bool {
    false
}

pub(crate) fn read_cached(_: &File, _buf: &mut ReadBuf<'_>, _limit: usize) -> io::Result<usize> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(crate) fn open_cached(_path: &Path, _max_len: u64) -> Result<(File, u64), CacheMiss> {
    Err(CacheMiss::MayBlock)
}

pub(crate) fn get_cached_metadata(_path: &Path) -> Result<Metadata, CacheMiss> {
    Err(CacheMiss::MayBlock)
}

pub(crate) fn record_mount(_path: &Path) {}
