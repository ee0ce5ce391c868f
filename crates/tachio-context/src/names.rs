//! The product names in messages, `Debug` output and thread names.
//!
//! Through the `tokio` shim they are Tokio's, because tests and dashboards match them.

const IS_SHIM: bool = cfg!(feature = "tokio-names");

/// The name of the runtime in prose.
pub const RUNTIME_NAME: &str = if IS_SHIM { "Tokio" } else { "Tachio" };

/// The name of the crate in paths.
pub const CRATE_NAME: &str = if IS_SHIM { "tokio" } else { "tachio" };

/// The default name of worker and blocking threads.
pub const DEFAULT_THREAD_NAME: &str = if IS_SHIM {
    "tokio-rt-worker"
} else {
    "tachio-worker"
};
