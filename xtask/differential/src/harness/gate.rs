//! Blocks threads until a later step.

use std::sync::{Arc, OnceLock};

/// A gate that opens once, at the latest when it is dropped.
#[derive(Default)]
pub(crate) struct Gate(Arc<OnceLock<()>>);

impl Gate {
    /// Returns a function that blocks until the gate is open.
    pub(crate) fn create_waiter(&self) -> impl FnOnce() + Send + use<> {
        let opened = Arc::clone(&self.0);
        move || *opened.wait()
    }

    pub(crate) fn open(&self) {
        self.0.get_or_init(|| ());
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.open();
    }
}
