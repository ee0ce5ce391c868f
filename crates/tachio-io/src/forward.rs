//! Forwarding the I/O traits to an inner value, for pointers and wrappers.

use std::io::{self, IoSlice, SeekFrom};
use std::ops::DerefMut;
use std::pin::Pin;
use std::task::{Context, Poll};

use crate::{AsyncBufRead, AsyncRead, AsyncSeek, AsyncWrite, ReadBuf};

/// Implements a trait's methods by calling the same methods on `$target`, a pinned reference that is
/// derived from `$this`. For `AsyncWrite`, `$shared` is the receiver of `is_write_vectored`. The
/// caller imports the types in the signatures.
macro_rules! forward {
    (AsyncRead, |$this:ident| $target:expr) => {
        forward!($this, $target, fn poll_read(
            cx: &mut Context<'_>, buf: &mut ReadBuf<'_>
        ) -> Poll<io::Result<()>>);
    };
    (AsyncBufRead, |$this:ident| $target:expr) => {
        forward!($this, $target, fn poll_fill_buf(cx: &mut Context<'_>) -> Poll<io::Result<&[u8]>>);
        forward!($this, $target, fn consume(amt: usize));
    };
    (AsyncSeek, |$this:ident| $target:expr) => {
        forward!($this, $target, fn start_seek(position: SeekFrom) -> io::Result<()>);
        forward!($this, $target, fn poll_complete(cx: &mut Context<'_>) -> Poll<io::Result<u64>>);
    };
    (AsyncWrite, |$this:ident| $target:expr, |$by_ref:ident| $shared:expr) => {
        forward!($this, $target, fn poll_write(
            cx: &mut Context<'_>, buf: &[u8]
        ) -> Poll<io::Result<usize>>);
        forward!($this, $target, fn poll_write_vectored(
            cx: &mut Context<'_>, bufs: &[IoSlice<'_>]
        ) -> Poll<io::Result<usize>>);
        forward!($this, $target, fn poll_flush(cx: &mut Context<'_>) -> Poll<io::Result<()>>);
        forward!($this, $target, fn poll_shutdown(cx: &mut Context<'_>) -> Poll<io::Result<()>>);

        #[inline]
        fn is_write_vectored(&self) -> bool {
            let $by_ref = self;
            $shared.is_write_vectored()
        }
    };
    ($this:ident, $target:expr, fn $method:ident($($arg:ident: $type:ty),*) $(-> $output:ty)?) => {
        #[inline]
        fn $method(self: Pin<&mut Self>, $($arg: $type),*) $(-> $output)? {
            let $this = self;
            $target.$method($($arg),*)
        }
    };
}

/// Implements a trait for `&mut T`, `Box<T>` and `Pin<P>`.
macro_rules! forward_through_pointers {
    ($trait:ident $($shared:tt)*) => {
        impl<T: ?Sized + $trait + Unpin> $trait for &mut T {
            forward!($trait, |this| Pin::new(&mut **this.get_mut()) $($shared)*);
        }

        impl<T: ?Sized + $trait + Unpin> $trait for Box<T> {
            forward!($trait, |this| Pin::new(&mut **this.get_mut()) $($shared)*);
        }

        impl<P: DerefMut<Target: $trait>> $trait for Pin<P> {
            forward!($trait, |this| this.as_deref_mut() $($shared)*);
        }
    };
}

forward_through_pointers!(AsyncRead);
forward_through_pointers!(AsyncBufRead);
forward_through_pointers!(AsyncSeek);
forward_through_pointers!(AsyncWrite, |this| **this);
