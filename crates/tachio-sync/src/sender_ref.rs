//! The strong and weak sender counts of the channels that have several senders.
#![forbid(unsafe_code)]

use std::ops::Deref;

use tachio_loom::Arc;
use tachio_loom::atomic::AtomicUsize;
use tachio_loom::atomic::Ordering::{AcqRel, Acquire, Relaxed};

/// The shared state of a channel that has several senders.
pub(crate) trait Channel {
    fn sender_counts(&self) -> &SenderCounts;

    /// Called once, when the last strong sender is dropped.
    fn disconnect(&self);
}

/// The number of senders of a channel. Each sender holds an `Arc`, so neither count can overflow.
pub(crate) struct SenderCounts {
    strong: AtomicUsize,
    weak: AtomicUsize,
}

impl SenderCounts {
    /// Counts only the sender that [`SenderRef::new`] creates.
    #[inline]
    pub(crate) fn new() -> Self {
        Self {
            strong: AtomicUsize::new(1),
            weak: AtomicUsize::new(0),
        }
    }

    #[inline]
    pub(crate) fn strong_count(&self) -> usize {
        // Acquire: pairs with `SenderRef::drop`, so that every send happens before a count of zero.
        self.strong.load(Acquire)
    }

    #[inline]
    pub(crate) fn weak_count(&self) -> usize {
        self.weak.load(Relaxed)
    }
}

/// A sender's reference to a channel, which keeps the channel open.
pub(crate) struct SenderRef<C: Channel>(Arc<C>);

impl<C: Channel> SenderRef<C> {
    #[inline]
    pub(crate) fn new(channel: C) -> Self {
        Self(Arc::new(channel))
    }

    #[inline]
    pub(crate) fn downgrade(&self) -> WeakSenderRef<C> {
        WeakSenderRef::new(&self.0)
    }

    #[inline]
    pub(crate) fn same_channel(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<C: Channel> Deref for SenderRef<C> {
    type Target = Arc<C>;

    #[inline]
    fn deref(&self) -> &Arc<C> {
        &self.0
    }
}

impl<C: Channel> Clone for SenderRef<C> {
    #[inline]
    fn clone(&self) -> Self {
        self.sender_counts().strong.fetch_add(1, Relaxed);
        Self(Arc::clone(&self.0))
    }
}

impl<C: Channel> Drop for SenderRef<C> {
    #[inline]
    fn drop(&mut self) {
        // AcqRel: pairs with the other senders' drops, so that their sends precede `disconnect`.
        if self.sender_counts().strong.fetch_sub(1, AcqRel) == 1 {
            self.disconnect();
        }
    }
}

/// A sender's reference to a channel, which does not keep the channel open.
pub(crate) struct WeakSenderRef<C: Channel>(Arc<C>);

impl<C: Channel> WeakSenderRef<C> {
    fn new(channel: &Arc<C>) -> Self {
        channel.sender_counts().weak.fetch_add(1, Relaxed);
        Self(Arc::clone(channel))
    }

    pub(crate) fn sender_counts(&self) -> &SenderCounts {
        self.0.sender_counts()
    }

    pub(crate) fn upgrade(&self) -> Option<SenderRef<C>> {
        let increment = |count| (count != 0).then_some(count + 1);
        let strong = &self.sender_counts().strong;
        strong.try_update(Relaxed, Relaxed, increment).ok()?;
        Some(SenderRef(Arc::clone(&self.0)))
    }
}

impl<C: Channel> Clone for WeakSenderRef<C> {
    fn clone(&self) -> Self {
        Self::new(&self.0)
    }
}

impl<C: Channel> Drop for WeakSenderRef<C> {
    fn drop(&mut self) {
        self.sender_counts().weak.fetch_sub(1, Relaxed);
    }
}
