//! Filling part of a buffer while preserving its `initialized` length, so that a reader that zeroes
//! its buffer does so only once.

use std::borrow::BorrowMut;

use super::ReadBuf;

impl ReadBuf<'_> {
    /// Calls `fill` with at most `limit` of the unfilled bytes, and advances past those that it filled.
    #[inline]
    pub(crate) fn fill_at_most<T>(
        &mut self,
        limit: usize,
        fill: impl FnOnce(&mut ReadBuf<'_>) -> T,
    ) -> T {
        let (start, initialized_unfilled) = (self.filled, self.initialized - self.filled);
        let mut part = self.take(limit);
        part.initialized = initialized_unfilled.min(part.capacity());
        let result = part.fill_checked(fill);
        let (filled, initialized) = (part.filled, part.initialized);
        self.filled = start + filled;
        self.initialized = self.initialized.max(start + initialized);
        result
    }
}

/// Reads into the spare capacity of a vector. `V` is `Vec<u8>` or `&mut Vec<u8>`.
#[derive(Debug)]
pub(crate) struct Appender<V> {
    vec: V,
    /// The length of the initialized prefix of the spare capacity.
    initialized: usize,
}

impl<V: BorrowMut<Vec<u8>>> Appender<V> {
    #[inline]
    pub(crate) fn new(vec: V) -> Self {
        Self {
            vec,
            initialized: 0,
        }
    }

    #[inline]
    pub(crate) fn vec(&self) -> &Vec<u8> {
        self.vec.borrow()
    }

    /// Resets `initialized`, because the caller may reallocate or modify the vector.
    #[inline]
    pub(crate) fn vec_mut(&mut self) -> &mut Vec<u8> {
        self.initialized = 0;
        self.vec.borrow_mut()
    }

    /// Calls `fill` with the spare capacity, and appends the bytes that it filled.
    #[inline]
    pub(crate) fn fill<T>(&mut self, fill: impl FnOnce(&mut ReadBuf<'_>) -> T) -> T {
        let Self { vec, initialized } = self;
        let mut new_initialized = 0;
        let result = super::fill_vec(vec.borrow_mut(), usize::MAX, |buf| {
            // SAFETY: the previous call initialized that many bytes, and `vec_mut` resets `initialized`.
            unsafe { buf.assume_init(*initialized) };
            let result = fill(buf);
            new_initialized = buf.initialized - buf.filled;
            result
        });
        // `fill_vec` has checked that `new_initialized` describes the vector's own memory.
        *initialized = new_initialized;
        result
    }
}
