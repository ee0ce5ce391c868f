//! How a resource that returns `Pending` lets a task dump read the stack.

use std::sync::OnceLock;

static OBSERVER: OnceLock<fn()> = OnceLock::new();

/// Makes every later [`report`] in the process call `observer`. Only the first call has an effect.
pub fn set_observer(observer: fn()) {
    OBSERVER.get_or_init(|| observer);
}

/// Reports that the caller is about to return `Pending`. The caller must hold no internal lock.
#[inline]
pub fn report() {
    if let Some(observer) = OBSERVER.get() {
        observer();
    }
}
