//! Minimal protocol clients. Each does only what is needed to send requests and verify responses,
//! so that the server limits the throughput.

mod grpc;
mod http1;
mod lines;
mod quic;
mod tcp;
mod websocket;

use std::os::fd::RawFd;
use std::time::Instant;

use anyhow::{Result, ensure};

pub(crate) use self::grpc::{GrpcMethod, connect_grpc};
pub(crate) use self::http1::connect_http1;
pub(crate) use self::lines::connect_lines;
pub(crate) use self::quic::connect_quic;
pub(crate) use self::websocket::connect_websocket;

/// The sequence number of a request.
pub(crate) type RequestId = u64;

/// A client connection on a non-blocking socket.
pub(crate) trait Connection {
    /// Returns the descriptor to register for edge-triggered read readiness.
    fn get_socket(&self) -> RawFd;

    /// Buffers the request `id`.
    fn queue_request(&mut self, id: RequestId) -> Result<()>;

    /// Sends all buffered output.
    fn flush(&mut self) -> Result<()>;

    /// Reads all available input, verifies each complete response and appends its ID to `responses`.
    fn receive(&mut self, responses: &mut Vec<RequestId>) -> Result<()>;

    /// Returns the time at which the protocol's timers require a call to [`Self::flush`].
    fn get_deadline(&mut self) -> Option<Instant> {
        None
    }
}

/// The expected response bodies. Request `id` asks for the one at `id` modulo their number.
#[derive(Clone, Copy)]
struct ExpectedBodies(&'static [String]);

impl ExpectedBodies {
    fn get_key(self, id: RequestId) -> u64 {
        id % self.0.len() as u64
    }

    fn get_body(self, id: RequestId) -> &'static [u8] {
        self.0[self.get_key(id) as usize].as_bytes()
    }

    fn verify(self, id: RequestId, body: &[u8]) -> Result<()> {
        let expected = self.get_body(id);
        ensure!(
            body == expected,
            "request {id} returned `{}`, expected `{}`",
            body.escape_ascii(),
            expected.escape_ascii()
        );
        Ok(())
    }
}
