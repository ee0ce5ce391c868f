//! Integration tests of unchanged registry crates on Tachio, over loopback.
//!
//! Run these with `cargo xtask ecosystem`, which finds the database servers for them.
#![cfg(test)]

mod actix;
mod databases;
mod grpc;
mod http;
mod patch;
mod planted_faults;
mod pool;
mod postgres;
mod redis;
mod support;
mod tls;
mod tower;
mod tracing;
mod utilities;
mod websocket;
