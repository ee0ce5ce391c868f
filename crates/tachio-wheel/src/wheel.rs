//! The levels and their slots.
//!
//! Read a deadline as a number in base 64. A value's level is the highest digit in which its
//! deadline differs from `Wheel::cursor`, and its slot is that digit. Levels are added as needed
//! to span every `u64`, so nothing ever wraps, and the earliest value is always in the first slot of
//! the lowest level in use. When that slot is due, `pop` moves `cursor` into it and cascades its
//! values to the lower levels.

use crate::arena::{Arena, Key};

const DIGIT_BITS: u32 = 6;
const SLOTS: usize = 1 << DIGIT_BITS;

/// A value, linked into the circular list of its slot.
#[derive(Debug)]
struct Node<T> {
    deadline: u64,
    previous: Key,
    next: Key,
    value: T,
}

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    /// The oldest node.
    head: Key,
    /// The least deadline inserted since the slot was last empty. `next_deadline` returns this, not
    /// the start of the slot, so a single timer costs one wake-up at any level.
    earliest: u64,
}

#[derive(Clone, Debug)]
struct Level {
    /// Bit `n` is set if slot `n` is in use. The other slots hold stale data.
    occupied: u64,
    slots: [Slot; SLOTS],
}

/// A collection of values with deadlines, which are tick counts in any unit.
///
/// ```
/// let mut wheel = tachio_wheel::Wheel::new();
/// wheel.insert(5_000, "late");
/// wheel.insert(70, "soon");
/// let key = wheel.insert(3, "cancelled");
/// wheel.remove(key);
///
/// assert_eq!(wheel.next_deadline(), Some(70));
/// assert_eq!(wheel.pop(100), Some("soon"));
/// assert_eq!(wheel.pop(100), None);
/// ```
#[derive(Debug)]
pub struct Wheel<T> {
    /// No deadline in the wheel is less than this.
    cursor: u64,
    levels: Vec<Level>,
    nodes: Arena<Node<T>>,
    len: usize,
}

impl<T> Wheel<T> {
    /// Creates an empty wheel, without allocating.
    pub const fn new() -> Self {
        Self {
            cursor: 0,
            levels: Vec::new(),
            nodes: Arena::new(),
            len: 0,
        }
    }

    /// Returns the number of values.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Returns whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Returns the number of values for which memory is allocated.
    pub fn capacity(&self) -> usize {
        self.nodes.capacity()
    }

    /// Adds `value` and returns its key. If a [`pop`](Self::pop) has passed `deadline`, the value
    /// is due at the `now` of that `pop`, or before.
    #[inline]
    pub fn insert(&mut self, deadline: u64, value: T) -> Key {
        let deadline = deadline.max(self.cursor);
        let key = self.nodes.insert(Node {
            deadline,
            previous: Key::default(),
            next: Key::default(),
            value,
        });
        self.len += 1;
        self.link_node(key, deadline);
        key
    }

    /// Removes and returns the value of `key`, whatever its deadline.
    ///
    /// # Panics
    ///
    /// If no value has `key`.
    #[inline]
    pub fn remove(&mut self, key: Key) -> T {
        let node = self.nodes.remove(key);
        let (level, digit) = self.locate_slot(node.deadline);
        let level = &mut self.levels[level];
        self.len -= 1;
        if node.next == key {
            level.occupied &= !(1 << digit);
            if self.len == 0 {
                self.nodes.shrink_empty();
            }
        } else {
            self.nodes[node.previous].next = node.next;
            self.nodes[node.next].previous = node.previous;
            if level.slots[digit].head == key {
                level.slots[digit].head = node.next;
            }
        }
        node.value
    }

    /// Returns a mutable reference to the value of `key`.
    ///
    /// # Panics
    ///
    /// If no value has `key`.
    #[inline]
    pub fn get_mut(&mut self, key: Key) -> &mut T {
        &mut self.nodes[key].value
    }

    /// Returns when to call [`pop`](Self::pop) next, or `None` if the wheel is empty. It is the least
    /// deadline, or the earlier deadline of a value that was removed.
    pub fn next_deadline(&self) -> Option<u64> {
        let (level, digit) = self.find_first_slot()?;
        Some(self.levels[level].slots[digit].earliest)
    }

    /// Removes the earliest value whose deadline is `now` or less. Values with the same deadline
    /// are returned in insertion order.
    pub fn pop(&mut self, now: u64) -> Option<T> {
        loop {
            let (level, digit) = self.find_first_slot()?;
            let Slot { head, earliest } = self.levels[level].slots[digit];
            if earliest > now {
                return None;
            }
            if level == 0 {
                return Some(self.remove(head));
            }
            self.levels[level].occupied &= !(1 << digit);
            self.cursor = earliest;
            self.cascade_slot(head);
        }
    }

    /// Relinks each node of the detached list at `head`, after `cursor` has moved.
    fn cascade_slot(&mut self, head: Key) {
        let mut key = head;
        loop {
            let Node { deadline, next, .. } = self.nodes[key];
            self.link_node(key, deadline);
            if next == head {
                return;
            }
            key = next;
        }
    }

    /// Appends the node `key` to the list of the slot for `deadline`.
    #[inline]
    fn link_node(&mut self, key: Key, deadline: u64) {
        let (level, digit) = self.locate_slot(deadline);
        if level >= self.levels.len() {
            self.add_levels_up_to(level);
        }
        let level = &mut self.levels[level];
        let slot = &mut level.slots[digit];
        let (previous, next) = if level.occupied & (1 << digit) == 0 {
            level.occupied |= 1 << digit;
            slot.head = key;
            slot.earliest = deadline;
            (key, key)
        } else {
            slot.earliest = slot.earliest.min(deadline);
            let tail = std::mem::replace(&mut self.nodes[slot.head].previous, key);
            self.nodes[tail].next = key;
            (tail, slot.head)
        };
        let node = &mut self.nodes[key];
        node.previous = previous;
        node.next = next;
    }

    #[cold]
    fn add_levels_up_to(&mut self, level: usize) {
        let empty = Level {
            occupied: 0,
            slots: [Slot::default(); SLOTS],
        };
        self.levels.resize(level + 1, empty);
    }

    /// Returns the level and the slot index of `deadline`.
    #[inline]
    fn locate_slot(&self, deadline: u64) -> (usize, usize) {
        let level = ((deadline ^ self.cursor) | 1).ilog2() / DIGIT_BITS;
        let digit = (deadline >> (level * DIGIT_BITS)) as usize % SLOTS;
        (level as usize, digit)
    }

    #[inline]
    fn find_first_slot(&self) -> Option<(usize, usize)> {
        let level = self.levels.iter().position(|level| level.occupied != 0)?;
        Some((level, self.levels[level].occupied.trailing_zeros() as usize))
    }
}

impl<T> Default for Wheel<T> {
    fn default() -> Self {
        Self::new()
    }
}
