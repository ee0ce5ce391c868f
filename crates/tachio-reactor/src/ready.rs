//! The readiness flags of an I/O object.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

/// A set of readiness flags: the operations that an I/O object can probably perform without
/// blocking. Readiness can be spurious, so the operation may still return `WouldBlock`.
///
/// ```
/// use tachio_reactor::Ready;
///
/// let ready = Ready::WRITABLE | Ready::READ_CLOSED;
/// assert!(ready.is_readable(), "a read returns EOF without blocking");
/// assert!(!(ready - Ready::WRITABLE).is_writable());
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ready(pub(crate) u8);

impl Ready {
    /// The empty set.
    pub const EMPTY: Self = Self(0);
    /// Data is available to read.
    pub const READABLE: Self = Self(1 << 0);
    /// The send buffer has free capacity.
    pub const WRITABLE: Self = Self(1 << 1);
    /// The read direction is closed: reads return the buffered data and then EOF.
    pub const READ_CLOSED: Self = Self(1 << 2);
    /// The write direction is closed: writes fail.
    pub const WRITE_CLOSED: Self = Self(1 << 3);
    /// Urgent (out-of-band) data is available.
    #[cfg(any(target_os = "linux", target_os = "android"))]
    pub const PRIORITY: Self = Self(Self::PRIORITY_BIT);
    /// An error is pending.
    pub const ERROR: Self = Self(1 << 5);
    /// The set of all flags.
    pub const ALL: Self = Self(0b11_1111);

    pub(crate) const PRIORITY_BIT: u8 = 1 << 4;
    pub(crate) const CLOSED: Self = Self(Self::READ_CLOSED.0 | Self::WRITE_CLOSED.0);

    /// Returns whether no flag is set.
    #[inline]
    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    /// Returns whether the set contains [`READABLE`](Self::READABLE) or
    /// [`READ_CLOSED`](Self::READ_CLOSED). In both cases a read does not block.
    #[inline]
    pub fn is_readable(self) -> bool {
        self.intersects(Self::READABLE | Self::READ_CLOSED)
    }

    /// Returns whether the set contains [`WRITABLE`](Self::WRITABLE) or
    /// [`WRITE_CLOSED`](Self::WRITE_CLOSED). In both cases a write does not block.
    #[inline]
    pub fn is_writable(self) -> bool {
        self.intersects(Self::WRITABLE | Self::WRITE_CLOSED)
    }

    /// Returns whether the set contains [`READ_CLOSED`](Self::READ_CLOSED).
    #[inline]
    pub fn is_read_closed(self) -> bool {
        self.intersects(Self::READ_CLOSED)
    }

    /// Returns whether the set contains [`WRITE_CLOSED`](Self::WRITE_CLOSED).
    #[inline]
    pub fn is_write_closed(self) -> bool {
        self.intersects(Self::WRITE_CLOSED)
    }

    /// Returns whether the set contains [`PRIORITY`](Self::PRIORITY).
    #[cfg(any(target_os = "linux", target_os = "android"))]
    #[inline]
    pub fn is_priority(self) -> bool {
        self.intersects(Self::PRIORITY)
    }

    /// Returns whether the set contains [`ERROR`](Self::ERROR).
    #[inline]
    pub fn is_error(self) -> bool {
        self.intersects(Self::ERROR)
    }

    #[inline]
    pub(crate) fn intersects(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    /// Returns the union of the `flags` that are paired with `true`.
    #[inline]
    pub(crate) fn from_flags<const N: usize>(flags: [(Self, bool); N]) -> Self {
        let set_flags = flags.into_iter().filter(|&(_, is_set)| is_set);
        set_flags.fold(Self::EMPTY, |union, (flag, _)| union | flag)
    }
}

impl BitOr for Ready {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Ready {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Ready {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Ready {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl fmt::Debug for Ready {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Ready");
        fields
            .field("is_readable", &self.is_readable())
            .field("is_writable", &self.is_writable())
            .field("is_read_closed", &self.is_read_closed())
            .field("is_write_closed", &self.is_write_closed())
            .field("is_error", &self.is_error());
        #[cfg(any(target_os = "linux", target_os = "android"))]
        fields.field("is_priority", &self.is_priority());
        fields.finish()
    }
}
