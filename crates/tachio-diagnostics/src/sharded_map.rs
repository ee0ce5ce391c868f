//! A hash map that many threads update, split so that they rarely share a lock.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, Hash, Hasher};

use tachio_loom::{Mutex, MutexGuard};

/// Hashes ids and addresses with one multiplication. No key comes from outside the process.
#[derive(Default)]
pub(crate) struct IdHasher(u64);

impl Hasher for IdHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_usize(&mut self, value: usize) {
        self.write_u64(value as u64);
    }

    fn write_u64(&mut self, value: u64) {
        // 2^64 divided by the golden ratio. The rotation moves the well-mixed bits to the low end.
        self.0 = (self.0 ^ value)
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            .rotate_left(26);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

pub(crate) type IdMap<K, V> = HashMap<K, V, BuildHasherDefault<IdHasher>>;

/// The alignment keeps each lock on its own cache lines.
#[repr(align(128))]
struct Shard<K, V>(Mutex<IdMap<K, V>>);

pub(crate) struct ShardedMap<K, V>(Box<[Shard<K, V>]>);

impl<K: Hash, V> ShardedMap<K, V> {
    /// An odd count, so that the shard is independent of the bits that `HashMap` indexes with.
    const SHARD_COUNT: usize = 61;

    pub(crate) fn new() -> Self {
        Self(
            (0..Self::SHARD_COUNT)
                .map(|_| Shard(Mutex::default()))
                .collect(),
        )
    }

    /// Locks the shard that `key` belongs to.
    pub(crate) fn lock_shard(&self, key: &K) -> MutexGuard<'_, IdMap<K, V>> {
        let hash = BuildHasherDefault::<IdHasher>::new().hash_one(key);
        self.0[hash as usize % Self::SHARD_COUNT].0.lock()
    }

    /// Calls `callback` with each entry, while that entry's shard is locked.
    pub(crate) fn for_each(&self, mut callback: impl FnMut(&K, &mut V)) {
        for shard in &self.0 {
            shard
                .0
                .lock()
                .iter_mut()
                .for_each(|(key, value)| callback(key, value));
        }
    }
}
