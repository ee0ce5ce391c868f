//! The sharded map from event tokens to the `IoState` of each source.
//!
//! An event can outlive its source: the reactor may have fetched it already, or a duplicate of the
//! descriptor may keep the registration in epoll. So a token is a sequence number, not a pointer, and
//! the lookup of a stale token fails. Unlike a slab, a hash map can shrink after a burst regardless of
//! which sources remain.
//!
//! A shard is locked for one lookup, insertion or removal at a time, and never across user code.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::{array, io, mem};

use crossbeam_utils::CachePadded;
use mio::Token;
use tachio_loom::{Arc, IS_LOOM, Mutex, MutexGuard};

use crate::io_state::IoState;

/// The token of the reactor's unparker. It is never in the map.
pub(crate) const UNPARK_TOKEN: Token = Token(0);

/// Consecutive tokens use different shards, so the reactor and the threads that open or close sources
/// rarely contend. Loom explores every lock operation, so it gets the minimum.
const SHARD_COUNT: usize = if IS_LOOM { 2 } else { 32 };

/// A shard does not shrink below this capacity.
const MIN_SHARD_CAPACITY: usize = 8;

pub(crate) struct RegistrationMap {
    shards: [CachePadded<Mutex<Shard>>; SHARD_COUNT],
    next_token: AtomicUsize,
    /// The number of entries in all shards. It publishes no memory: a stale zero only delays an event
    /// until the next poll.
    len: AtomicUsize,
}

#[derive(Default)]
struct Shard {
    states: HashMap<Token, Arc<IoState>, BuildHasherDefault<TokenHasher>>,
    is_closed: bool,
}

impl RegistrationMap {
    pub(crate) fn new() -> Self {
        Self {
            shards: array::from_fn(|_| CachePadded::default()),
            next_token: AtomicUsize::new(UNPARK_TOKEN.0 + 1),
            len: AtomicUsize::new(0),
        }
    }

    #[inline]
    fn lock_shard(&self, token: Token) -> MutexGuard<'_, Shard> {
        self.shards[token.0 % SHARD_COUNT].lock()
    }

    /// Inserts `state` under an unused token. Fails after `close`.
    pub(crate) fn insert(&self, state: &Arc<IoState>) -> io::Result<Token> {
        loop {
            let token = Token(self.next_token.fetch_add(1, Relaxed));
            let mut shard = self.lock_shard(token);
            if shard.is_closed {
                return Err(tachio_context::shutdown::error());
            }
            // `next_token` can wrap on a 32-bit target while an old source still has its token.
            if token != UNPARK_TOKEN && !shard.states.contains_key(&token) {
                shard.states.insert(token, Arc::clone(state));
                self.len.fetch_add(1, Relaxed);
                return Ok(token);
            }
        }
    }

    /// Calls `callback` under the shard's lock, or returns `None` if `token` is stale.
    #[inline]
    pub(crate) fn with_state<R>(
        &self,
        token: Token,
        callback: impl FnOnce(&Arc<IoState>) -> R,
    ) -> Option<R> {
        self.lock_shard(token).states.get(&token).map(callback)
    }

    /// The caller must hold another reference to the `IoState`, so that no waker is dropped under the
    /// lock.
    pub(crate) fn remove(&self, token: Token) {
        let states = &mut self.lock_shard(token).states;
        if states.remove(&token).is_some() {
            self.len.fetch_sub(1, Relaxed);
        }
        let target_capacity = MIN_SHARD_CAPACITY.max(states.len() * 2);
        if states.capacity() > target_capacity * 4 {
            states.shrink_to(target_capacity);
        }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.len.load(Relaxed) == 0
    }

    /// Makes `insert` fail from now on, and removes and returns all entries.
    pub(crate) fn close(&self) -> Vec<Arc<IoState>> {
        let mut states = Vec::new();
        for shard in &self.shards {
            let mut shard = shard.lock();
            shard.is_closed = true;
            let removed = mem::take(&mut shard.states);
            drop(shard);
            states.extend(removed.into_values());
        }
        self.len.fetch_sub(states.len(), Relaxed);
        states
    }
}

/// Fibonacci hashing. Tokens are generated here, so the hash needs no collision resistance.
#[derive(Default)]
struct TokenHasher(u64);

impl Hasher for TokenHasher {
    #[inline]
    fn write_usize(&mut self, token: usize) {
        // All tokens of one shard have the same remainder, which would select the same buckets.
        self.0 = ((token / SHARD_COUNT) as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    }

    fn write(&mut self, _: &[u8]) {
        unreachable!("a `Token` is hashed as one `usize`");
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

#[cfg(all(test, not(tachio_loom)))]
mod tests {
    use super::*;
    use crate::Ready;
    use crate::readiness::AtomicReadiness;

    fn new_state() -> Arc<IoState> {
        Arc::new(IoState::new(AtomicReadiness::new(Ready::EMPTY, 0)))
    }

    #[test]
    fn capacity_shrinks_after_a_burst_with_scattered_survivors() {
        let (map, state) = (RegistrationMap::new(), new_state());
        let tokens = Vec::from_iter((0..50_000).map(|_| map.insert(&state).unwrap()));
        for token in tokens.into_iter().filter(|token| token.0 % 1001 != 0) {
            map.remove(token);
        }
        let capacities = map
            .shards
            .iter()
            .map(|shard| shard.lock().states.capacity());
        assert!(capacities.sum::<usize>() <= SHARD_COUNT * MIN_SHARD_CAPACITY * 4);
        assert!(map.with_state(Token(1001), |_| ()).is_some());
    }

    #[test]
    fn wrapped_counter_skips_tokens_in_use() {
        let (map, state) = (RegistrationMap::new(), new_state());
        assert_eq!(map.insert(&state).unwrap(), Token(1));
        map.next_token.store(usize::MAX, Relaxed);
        assert_eq!(map.insert(&state).unwrap(), Token(usize::MAX));
        assert_eq!(map.insert(&state).unwrap(), Token(2));
    }
}
