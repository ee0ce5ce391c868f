//! The Unix-only functions, methods and trait implementations of the public types.

use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::fs::{DirEntryExt, OpenOptionsExt};
use std::path::Path;
use std::{fs, io};

use crate::job::run_with_paths;
use crate::stdio::{Stderr, Stdin, Stdout};
use crate::{DirBuilder, DirEntry, File, OpenOptions};

/// Creates a symbolic link at `link` that contains the path `original`, which need not exist. A
/// relative `original` is resolved from the directory of `link`.
///
/// # Errors
///
/// `AlreadyExists` if `link` exists.
///
/// # Examples
///
/// ```
/// # tachio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
/// # let temporary = tempfile::tempdir()?;
/// # let directory = temporary.path();
/// tachio::fs::write(directory.join("v2"), "new").await?;
/// tachio::fs::symlink("v2", directory.join("current")).await?;
/// assert_eq!(tachio::fs::read(directory.join("current")).await?, b"new");
/// # std::io::Result::Ok(()) })?;
/// # std::io::Result::Ok(())
/// ```
pub async fn symlink(original: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    run_with_paths(original.as_ref(), link.as_ref(), std::os::unix::fs::symlink).await
}

impl OpenOptions {
    /// Sets the permission bits of a file that is created, before the umask: `0o666` by default.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::os::unix::fs::MetadataExt;
    ///
    /// # tachio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
    /// # let temporary = tempfile::tempdir()?;
    /// # let path = temporary.path().join("example");
    /// let key = tachio::fs::File::options().write(true).create(true).mode(0o600).open(&path).await?;
    /// assert_eq!(key.metadata().await?.mode() & 0o077, 0);
    /// # std::io::Result::Ok(()) })?;
    /// # std::io::Result::Ok(())
    /// ```
    pub fn mode(&mut self, mode: u32) -> &mut Self {
        self.0.mode(mode);
        self
    }

    /// Sets further flags for `open(2)`, replacing those of an earlier call. They cannot change the
    /// access mode.
    ///
    /// # Examples
    ///
    /// ```
    /// # tachio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
    /// # let temporary = tempfile::tempdir()?;
    /// # let directory = temporary.path();
    /// # let path = temporary.path().join("example");
    /// tachio::fs::symlink(directory, &path).await?;
    /// let mut options = tachio::fs::OpenOptions::new();
    /// options.read(true).custom_flags(libc::O_NOFOLLOW);
    /// assert!(options.open(&path).await.is_err());
    /// # std::io::Result::Ok(()) })?;
    /// # std::io::Result::Ok(())
    /// ```
    pub fn custom_flags(&mut self, flags: i32) -> &mut Self {
        self.0.custom_flags(flags);
        self
    }
}

impl DirBuilder {
    /// Sets the permission bits of each new directory, before the umask: `0o777` by default.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::os::unix::fs::MetadataExt;
    ///
    /// # tachio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
    /// # let temporary = tempfile::tempdir()?;
    /// # let path = temporary.path().join("example");
    /// tachio::fs::DirBuilder::new().mode(0o700).create(&path).await?;
    /// assert_eq!(tachio::fs::metadata(&path).await?.mode() & 0o077, 0);
    /// # std::io::Result::Ok(()) })?;
    /// # std::io::Result::Ok(())
    /// ```
    pub fn mode(&mut self, mode: u32) -> &mut Self {
        self.mode = Some(mode);
        self
    }
}

impl DirEntry {
    /// Returns the entry's inode number.
    pub fn ino(&self) -> u64 {
        self.std.ino()
    }
}

impl From<OwnedFd> for File {
    fn from(fd: OwnedFd) -> Self {
        Self::from_std(fd.into())
    }
}

#[expect(unsafe_code, reason = "the trait's method is unsafe")]
impl FromRawFd for File {
    unsafe fn from_raw_fd(fd: RawFd) -> Self {
        // SAFETY: the caller guarantees that `fd` is open and has no other owner.
        Self::from_std(unsafe { fs::File::from_raw_fd(fd) })
    }
}

/// Implements the descriptor traits through a value of `std` that has them.
macro_rules! impl_descriptor_traits {
    ($type:ty, $this:ident => $std:expr) => {
        impl AsFd for $type {
            fn as_fd(&self) -> BorrowedFd<'_> {
                let $this = self;
                $std.as_fd()
            }
        }

        impl AsRawFd for $type {
            fn as_raw_fd(&self) -> RawFd {
                self.as_fd().as_raw_fd()
            }
        }
    };
}

impl_descriptor_traits!(File, file => file.expose_std());
impl_descriptor_traits!(Stdin, stdin => stdin.std);
impl_descriptor_traits!(Stdout, stdout => stdout.std);
impl_descriptor_traits!(Stderr, stderr => stderr.std);
