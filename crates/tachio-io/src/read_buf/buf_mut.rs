//! Conversions between [`ReadBuf`] and [`BufMut`].

use bytes::BufMut;
use bytes::buf::UninitSlice;

use super::ReadBuf;

// SAFETY: `chunk_mut` returns the `remaining_mut` unfilled bytes, and `UninitSlice` upholds rule 2.
unsafe impl BufMut for ReadBuf<'_> {
    #[inline]
    fn remaining_mut(&self) -> usize {
        self.remaining()
    }

    #[inline]
    unsafe fn advance_mut(&mut self, cnt: usize) {
        assert!(
            cnt <= self.remaining(),
            "cannot advance past the end of a `ReadBuf`"
        );
        // SAFETY: the caller has initialized that many bytes of `chunk_mut`.
        unsafe { self.assume_filled(cnt) }
    }

    #[inline]
    fn chunk_mut(&mut self) -> &mut UninitSlice {
        UninitSlice::uninit(&mut self.bytes[self.filled..])
    }
}

/// Calls `fill` with the next chunk of `buf`, without zeroing it, and advances `buf` past the bytes that
/// it filled.
///
/// # Panics
///
/// If `fill` replaces the buffer instead of filling it.
#[inline]
pub fn fill_buf_mut<B, T>(buf: &mut B, fill: impl FnOnce(&mut ReadBuf<'_>) -> T) -> T
where
    B: BufMut + ?Sized,
{
    // SAFETY: by rules 1 and 2, `ReadBuf` neither reads nor writes an uninitialized value.
    let mut chunk = ReadBuf::uninit(unsafe { buf.chunk_mut().as_uninit_slice_mut() });
    let result = chunk.fill_checked(fill);
    let filled = chunk.filled;
    // SAFETY: by rule 1, that many bytes of the chunk are initialized.
    unsafe { buf.advance_mut(filled) };
    result
}
