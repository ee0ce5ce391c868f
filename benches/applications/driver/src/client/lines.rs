//! A pipelining client of the line protocol.

use std::collections::VecDeque;
use std::io::Write;
use std::net::SocketAddr;

use anyhow::{Context, Result};

use super::tcp::{Codec, TcpConnection, open_stream};
use super::{Connection, ExpectedBodies, RequestId};

/// Connects to a server whose response to `GET <index>` must be the line `items[index]`.
pub(crate) fn connect_lines(
    address: SocketAddr,
    items: &'static [String],
) -> Result<Box<dyn Connection>> {
    let codec = LineCodec {
        expected: ExpectedBodies(items),
        in_flight: VecDeque::new(),
    };
    TcpConnection::establish(open_stream(address)?, None, codec)
}

struct LineCodec {
    expected: ExpectedBodies,
    in_flight: VecDeque<RequestId>,
}

impl Codec for LineCodec {
    fn encode_request(&mut self, id: RequestId, output: &mut Vec<u8>) -> Result<()> {
        self.in_flight.push_back(id);
        Ok(writeln!(output, "GET {}", self.expected.get_key(id))?)
    }

    fn decode_frame(
        &mut self,
        input: &[u8],
        _: &mut Vec<u8>,
        responses: &mut Vec<RequestId>,
    ) -> Result<Option<usize>> {
        let Some(length) = input.iter().position(|&byte| byte == b'\n') else {
            return Ok(None);
        };
        let id = self.in_flight.pop_front().context("unsolicited line")?;
        self.expected.verify(id, &input[..length])?;
        responses.push(id);
        Ok(Some(length + 1))
    }
}
