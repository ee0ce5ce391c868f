//! The mpsc, oneshot, broadcast and watch channels.

mod broadcast;
mod broadcast_model;
mod budget;
mod debug;
mod memory;
mod mpsc;
mod mpsc_model;
mod oneshot;
mod reentrancy;
mod watch;
