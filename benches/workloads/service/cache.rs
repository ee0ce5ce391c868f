//! A read-through cache under a `RwLock`. A miss loads its value on the blocking pool,
//! with a semaphore that limits concurrent loads.

use std::collections::HashMap;
use std::sync::Arc;

use bench_harness::work::{compute, join_sum};

use super::spawn_each;
use crate::rt::sync::{RwLock, Semaphore};
use crate::rt::task::{spawn, spawn_blocking};

const CLIENTS: u64 = 48;
const KEYS: u64 = 700;
const LOAD_STEPS: u64 = 2_000;

struct Cache {
    entries: RwLock<HashMap<u64, (u64, u64)>>,
    loaders: Semaphore,
}

impl Cache {
    /// Returns the key stored in the entry, and its value.
    async fn get(&self, key: u64) -> (u64, u64) {
        if let Some(&entry) = self.entries.read().await.get(&key) {
            return entry;
        }
        let _permit = self.loaders.acquire().await.unwrap();
        let value = spawn_blocking(move || compute(key, LOAD_STEPS))
            .await
            .unwrap();
        self.entries.write().await.insert(key, (key, value));
        (key, value)
    }
}

pub(super) async fn run(requests: u64) {
    let cache = Arc::new(Cache {
        entries: RwLock::default(),
        loaders: Semaphore::new(6),
    });
    let clients = spawn_each(CLIENTS, |client| {
        let cache = cache.clone();
        async move {
            let mut correct_count = 0;
            for number in 0..requests / CLIENTS {
                let key = (compute(client << 32 | number, 2) >> 8) % KEYS;
                let cache = cache.clone();
                let (found, _) = spawn(async move { cache.get(key).await }).await.unwrap();
                correct_count += u64::from(found == key);
            }
            correct_count
        }
    });
    assert_eq!(join_sum(clients).await, requests);
}
