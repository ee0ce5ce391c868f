//! A collection of objects that operations select by parameter and that futures borrow.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use super::Step;

/// A shared collection whose keys are serial numbers.
pub(crate) struct Pool<T>(Rc<Shared<T>>);

struct Shared<T> {
    name: &'static str,
    items: RefCell<BTreeMap<usize, T>>,
    next_key: Cell<usize>,
}

/// Exclusive access to an item, which returns to its [`Pool`] on drop.
pub(crate) struct Checkout<T> {
    pool: Pool<T>,
    key: usize,
    item: Option<T>,
}

impl<T> Pool<T> {
    /// Creates a pool of `items`. The parameter that selects one is called `name`.
    pub(crate) fn new(name: &'static str, items: impl IntoIterator<Item = T>) -> Self {
        let items = BTreeMap::from_iter(items.into_iter().enumerate());
        Self(Rc::new(Shared {
            name,
            next_key: Cell::new(items.len()),
            items: RefCell::new(items),
        }))
    }

    pub(crate) fn insert(&self, item: T) -> Option<()> {
        let key = self.0.next_key.replace(self.0.next_key.get() + 1);
        self.0.items.borrow_mut().insert(key, item);
        Some(())
    }

    /// Removes the item that `step` selects among those that are not checked out.
    pub(crate) fn take(&self, step: &mut Step<'_>) -> Option<T> {
        self.check_out(step)?.item.take()
    }

    /// Borrows the item that `step` selects among those that are not checked out.
    pub(crate) fn check_out(&self, step: &mut Step<'_>) -> Option<Checkout<T>> {
        let keys = Vec::from_iter(self.0.items.borrow().keys().copied());
        let key = (!keys.is_empty()).then(|| step.choose(self.0.name, &keys))?;
        Some(self.check_out_key(key))
    }

    /// Borrows the oldest item that is not checked out.
    pub(crate) fn check_out_first(&self) -> Option<Checkout<T>> {
        let key = *self.0.items.borrow().keys().next()?;
        Some(self.check_out_key(key))
    }

    fn check_out_key(&self, key: usize) -> Checkout<T> {
        Checkout {
            pool: self.clone(),
            key,
            item: self.0.items.borrow_mut().remove(&key),
        }
    }
}

impl<T> Pool<Rc<T>> {
    /// Returns a shared reference to the item that `step` selects.
    pub(crate) fn share(&self, step: &mut Step<'_>) -> Option<Rc<T>> {
        Some(Rc::clone(&*self.check_out(step)?))
    }
}

impl<T> Clone for Pool<T> {
    fn clone(&self) -> Self {
        Self(Rc::clone(&self.0))
    }
}

impl<T> Deref for Checkout<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.item.as_ref().expect("`item` is set until drop")
    }
}

impl<T> DerefMut for Checkout<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.item.as_mut().expect("`item` is set until drop")
    }
}

impl<T> Drop for Checkout<T> {
    fn drop(&mut self) {
        if let Some(item) = self.item.take() {
            self.pool.0.items.borrow_mut().insert(self.key, item);
        }
    }
}
