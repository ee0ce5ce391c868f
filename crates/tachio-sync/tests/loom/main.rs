//! Loom models of the channels and locks.
#![cfg(tachio_loom)]

mod broadcast;
mod locks;
mod mpsc;
mod notify;
mod oneshot;
mod watch;
