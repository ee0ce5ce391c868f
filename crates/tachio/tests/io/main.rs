//! The I/O helpers that work on any reader or writer.

mod copy;
mod helpers;
mod mock;
mod pipes;
