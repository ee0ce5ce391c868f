//! A chat client over WebSocket (RFC 6455), limited to unfragmented text frames under 126 bytes.

use std::io::{BufRead, BufReader, Write};
use std::net::SocketAddr;

use anyhow::{Result, ensure};

use super::tcp::{Codec, TcpConnection, open_stream};
use super::{Connection, ExpectedBodies, RequestId};

const UPGRADE_REQUEST: &str = "GET / HTTP/1.1\r\nhost: localhost\r\nconnection: upgrade\r\n\
    upgrade: websocket\r\nsec-websocket-version: 13\r\n\
    sec-websocket-key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";

/// The first byte of a frame: the FIN bit and the text opcode.
const FINAL_TEXT_FRAME: u8 = 0x81;
const MASK_BIT: u8 = 0x80;
const MAX_PAYLOAD_BYTES: u8 = 125;

/// A message is its request ID in this many decimal digits, followed by an item.
const ID_DIGITS: usize = 12;

/// Joins the chat room. The server must send every message, unchanged, to every connection.
pub(crate) fn connect_websocket(
    address: SocketAddr,
    items: &'static [String],
) -> Result<Box<dyn Connection>> {
    let mut stream = open_stream(address)?;
    stream.write_all(UPGRADE_REQUEST.as_bytes())?;
    // No message is sent until all clients have connected, so `reader` buffers only the response.
    let mut reader = BufReader::new(&stream);
    let mut response = String::new();
    while !response.ends_with("\r\n\r\n") && reader.read_line(&mut response)? > 0 {}
    let is_upgraded = response.starts_with("HTTP/1.1 101");
    ensure!(is_upgraded, "the upgrade returned {response:?}");
    TcpConnection::establish(stream, None, ChatCodec(ExpectedBodies(items)))
}

struct ChatCodec(ExpectedBodies);

impl Codec for ChatCodec {
    fn encode_request(&mut self, id: RequestId, output: &mut Vec<u8>) -> Result<()> {
        let item = self.0.get_body(id);
        let length = u8::try_from(ID_DIGITS + item.len())?;
        ensure!(length <= MAX_PAYLOAD_BYTES, "the item is too long");
        // The masking key is zero, which leaves the payload unchanged.
        output.extend([FINAL_TEXT_FRAME, MASK_BIT | length, 0, 0, 0, 0]);
        write!(output, "{id:0ID_DIGITS$}")?;
        output.extend(item);
        Ok(())
    }

    fn decode_frame(
        &mut self,
        input: &[u8],
        _: &mut Vec<u8>,
        responses: &mut Vec<RequestId>,
    ) -> Result<Option<usize>> {
        let &[kind, length, ref rest @ ..] = input else {
            return Ok(None);
        };
        ensure!(
            kind == FINAL_TEXT_FRAME && (ID_DIGITS as u8..=MAX_PAYLOAD_BYTES).contains(&length),
            "unexpected frame header {kind:#04x} {length:#04x}"
        );
        let Some(payload) = rest.get(..length.into()) else {
            return Ok(None);
        };
        let (id, item) = payload.split_at(ID_DIGITS);
        let id = str::from_utf8(id)?.parse()?;
        self.0.verify(id, item)?;
        responses.push(id);
        Ok(Some(2 + payload.len()))
    }
}
