//! Storage with stable keys, whose memory stays proportional to the number of values.
//!
//! Values are inserted into the `current` page until it is full. Any other page is compacted when
//! its length falls to `SPARSE_LEN`, and expanded when it becomes `current` again. Nearly
//! `PAGE_SIZE` operations on the page separate two conversions, so their cost is amortized.

use std::mem;
use std::ops::{Index, IndexMut};

use slab::Slab;

/// The number of keys in a page: 16 KiB of timers.
const PAGE_SIZE: usize = 512;

/// The length at which a page is compacted. A binary search then finds a value in five steps.
const SPARSE_LEN: usize = 32;

/// Identifies a value in a [`Wheel`](crate::Wheel). It is reused after that value is removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Key(u32);

impl Key {
    #[inline]
    fn page_index(self) -> usize {
        self.0 as usize / PAGE_SIZE
    }

    #[inline]
    fn offset(self) -> usize {
        self.0 as usize % PAGE_SIZE
    }
}

/// At most one of the two fields has values.
#[derive(Debug)]
struct Page<T> {
    /// The values by offset.
    dense: Slab<T>,
    /// The values of a compacted page with their offsets, in ascending order of offset.
    sparse: Vec<(usize, T)>,
}

impl<T> Page<T> {
    #[cold]
    fn compact(&mut self) {
        self.sparse.reserve_exact(self.dense.len());
        self.sparse.extend(mem::take(&mut self.dense));
    }

    fn expand(&mut self) {
        if !self.sparse.is_empty() {
            self.dense = mem::take(&mut self.sparse).into_iter().collect();
        }
        if self.dense.capacity() < PAGE_SIZE {
            self.dense.reserve_exact(PAGE_SIZE - self.dense.len());
        }
    }

    #[cold]
    fn remove_sparse(&mut self, offset: usize) -> T {
        let (_, value) = self.sparse.remove(find_sparse_index(&self.sparse, offset));
        if self.sparse.len() <= self.sparse.capacity() / 4 {
            self.sparse.shrink_to_fit();
        }
        value
    }
}

#[cold]
fn find_sparse_index<T>(sparse: &[(usize, T)], offset: usize) -> usize {
    let index = sparse.binary_search_by_key(&offset, |&(offset, _)| offset);
    index.expect("no value in the wheel has this key")
}

#[derive(Debug)]
pub(crate) struct Arena<T> {
    pages: Vec<Page<T>>,
    /// The index of the page that `insert` uses. That page is never compacted.
    current: usize,
    /// The indices of the other pages that are not full.
    available: Vec<usize>,
}

impl<T> Arena<T> {
    pub(crate) const fn new() -> Self {
        Self {
            pages: Vec::new(),
            current: 0,
            available: Vec::new(),
        }
    }

    #[inline]
    pub(crate) fn insert(&mut self, value: T) -> Key {
        let page = self.pages.get(self.current);
        if page.is_none_or(|page| page.dense.len() == PAGE_SIZE) {
            self.replace_current_page();
        }
        let offset = self.pages[self.current].dense.insert(value);
        Key((self.current * PAGE_SIZE + offset) as u32)
    }

    #[cold]
    fn replace_current_page(&mut self) {
        self.current = self.available.pop().unwrap_or(self.pages.len());
        if self.current == self.pages.len() {
            let has_keys = u32::try_from(self.current * PAGE_SIZE).is_ok();
            assert!(has_keys, "a time wheel holds at most 2^32 values");
            self.pages.push(Page {
                dense: Slab::new(),
                sparse: Vec::new(),
            });
        }
        // A lone page grows on demand, because most wheels never fill it.
        if self.pages.len() > 1 {
            self.pages[self.current].expand();
        }
    }

    #[inline]
    pub(crate) fn remove(&mut self, key: Key) -> T {
        let page = &mut self.pages[key.page_index()];
        let Some(value) = page.dense.try_remove(key.offset()) else {
            return page.remove_sparse(key.offset());
        };
        if key.page_index() != self.current {
            if page.dense.len() == PAGE_SIZE - 1 {
                self.available.push(key.page_index());
            } else if page.dense.len() == SPARSE_LEN {
                page.compact();
            }
        }
        value
    }

    /// Frees the page table of a burst. The arena must be empty.
    #[inline]
    pub(crate) fn shrink_empty(&mut self) {
        if self.pages.len() > 1 {
            *self = Self::new();
        }
    }

    pub(crate) fn capacity(&self) -> usize {
        let page_capacity = |page: &Page<T>| page.dense.capacity() + page.sparse.capacity();
        self.pages.iter().map(page_capacity).sum()
    }
}

impl<T> Index<Key> for Arena<T> {
    type Output = T;

    #[inline]
    fn index(&self, key: Key) -> &T {
        let Page { dense, sparse } = &self.pages[key.page_index()];
        match dense.get(key.offset()) {
            Some(value) => value,
            None => &sparse[find_sparse_index(sparse, key.offset())].1,
        }
    }
}

impl<T> IndexMut<Key> for Arena<T> {
    #[inline]
    fn index_mut(&mut self, key: Key) -> &mut T {
        let Page { dense, sparse } = &mut self.pages[key.page_index()];
        dense.get_mut(key.offset()).unwrap_or_else(|| {
            let index = find_sparse_index(sparse, key.offset());
            &mut sparse[index].1
        })
    }
}
