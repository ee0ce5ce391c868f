//! A gRPC client over cleartext HTTP/2 (RFC 9113).
//!
//! It does not track the server's flow-control windows: the requests in flight total a few KiB,
//! and the server replenishes its windows long before they are exhausted.

use std::collections::{BTreeMap, VecDeque};
use std::io::Write;
use std::net::SocketAddr;

use anyhow::{Context, Result, anyhow, bail, ensure};
use bench_protocol::{STREAMING_METHOD, UNARY_METHOD};
use prost::Message;

use super::tcp::{Codec, TcpConnection, open_stream};
use super::{Connection, ExpectedBodies, RequestId};

const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
const FRAME_HEADER_BYTES: usize = 9;

// Frame types.
const DATA: u8 = 0;
const HEADERS: u8 = 1;
const SETTINGS: u8 = 4;
const PING: u8 = 6;
const WINDOW_UPDATE: u8 = 8;

// Frame flags.
const END_STREAM: u8 = 1;
const ACK: u8 = 1;
const END_HEADERS: u8 = 4;

/// The size of the client's receive windows.
const WINDOW_BYTES: u32 = 1 << 30;
/// The number of received bytes after which a window is replenished.
const WINDOW_UPDATE_BYTES: usize = 1 << 20;
const SETTINGS_INITIAL_WINDOW_SIZE: [u8; 2] = [0, 4];

/// A gRPC message starts with a compression flag and a 32-bit length.
const MESSAGE_PREFIX_BYTES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GrpcMethod {
    /// Each request opens a stream.
    Unary,
    /// Each slot has a persistent stream, with one request in flight.
    Streaming,
}

/// Connects to a server whose response to the message `index` must be `items[index]`.
pub(crate) fn connect_grpc(
    address: SocketAddr,
    items: &'static [String],
    method: GrpcMethod,
) -> Result<Box<dyn Connection>> {
    let mut preface = PREFACE.to_vec();
    let settings = [
        &SETTINGS_INITIAL_WINDOW_SIZE[..],
        &WINDOW_BYTES.to_be_bytes(),
    ]
    .concat();
    encode_frame(&mut preface, SETTINGS, 0, 0, &settings);
    let increment = WINDOW_BYTES.to_be_bytes();
    encode_frame(&mut preface, WINDOW_UPDATE, 0, 0, &increment);
    let mut stream = open_stream(address)?;
    stream.write_all(&preface)?;

    let codec = GrpcCodec {
        method,
        expected: ExpectedBodies(items),
        header_decoder: loona_hpack::Decoder::new(),
        next_stream_id: 1,
        streams: BTreeMap::new(),
        idle_streams: VecDeque::new(),
        consumed_bytes: 0,
        message: Vec::new(),
    };
    TcpConnection::establish(stream, None, codec)
}

fn encode_frame(output: &mut Vec<u8>, kind: u8, flags: u8, stream_id: u32, payload: &[u8]) {
    output.extend(&(payload.len() as u32).to_be_bytes()[1..]);
    output.extend([kind, flags]);
    output.extend(stream_id.to_be_bytes());
    output.extend(payload);
}

/// Adds `length` to `consumed_bytes`, and replenishes the window of `stream_id` if that is due.
fn release_window(output: &mut Vec<u8>, stream_id: u32, consumed_bytes: &mut usize, length: usize) {
    *consumed_bytes += length;
    if *consumed_bytes >= WINDOW_UPDATE_BYTES {
        let increment = std::mem::take(consumed_bytes) as u32;
        let increment = increment.to_be_bytes();
        encode_frame(output, WINDOW_UPDATE, 0, stream_id, &increment);
    }
}

#[derive(Default)]
struct Stream {
    in_flight: Option<RequestId>,
    /// The received part of the response message.
    body: Vec<u8>,
    consumed_bytes: usize,
}

impl Stream {
    /// Returns the response message if all of it has arrived.
    fn get_message(&self) -> Option<&[u8]> {
        let (&[_, length @ ..], message) = self.body.split_first_chunk::<MESSAGE_PREFIX_BYTES>()?;
        (message.len() >= u32::from_be_bytes(length) as usize).then_some(message)
    }

    /// Verifies the response message, and returns the ID of its request.
    fn finish_request(&mut self, expected: ExpectedBodies) -> Result<RequestId> {
        let id = self.in_flight.take().context("unsolicited message")?;
        let message = self.get_message().context("incomplete message")?;
        expected.verify(id, String::decode(message)?.as_bytes())?;
        self.body.clear();
        Ok(id)
    }
}

struct GrpcCodec {
    method: GrpcMethod,
    expected: ExpectedBodies,
    header_decoder: loona_hpack::Decoder<'static>,
    next_stream_id: u32,
    streams: BTreeMap<u32, Stream>,
    /// Open streams with no request in flight. Always empty for unary calls.
    idle_streams: VecDeque<u32>,
    /// The bytes consumed from the connection's receive window since its last update.
    consumed_bytes: usize,
    /// A scratch buffer for the request message.
    message: Vec<u8>,
}

impl GrpcCodec {
    /// Writes a HEADERS frame for a new stream, and returns the stream's ID.
    fn open_stream(&mut self, output: &mut Vec<u8>) -> u32 {
        let stream_id = self.next_stream_id;
        self.next_stream_id += 2;
        if stream_id == 1 {
            let block = self.encode_literal_headers();
            encode_frame(output, HEADERS, END_HEADERS, stream_id, &block);
        } else {
            // Indexed fields (RFC 7541, section 6.1). The dynamic table starts at index 62, with
            // the last of the six literal fields.
            let block = [67, 66, 65, 64, 63, 62].map(|index| 0x80 | index);
            encode_frame(output, HEADERS, END_HEADERS, stream_id, &block);
        }
        stream_id
    }

    /// Encodes the request headers as literals with incremental indexing (RFC 7541, section 6.2.1).
    fn encode_literal_headers(&self) -> Vec<u8> {
        let path = match self.method {
            GrpcMethod::Unary => UNARY_METHOD,
            GrpcMethod::Streaming => STREAMING_METHOD,
        };
        let fields = [
            [":method", "POST"],
            [":scheme", "http"],
            [":path", path],
            [":authority", "localhost"],
            ["content-type", "application/grpc"],
            ["te", "trailers"],
        ];
        let mut block = Vec::new();
        for field in fields {
            block.push(0x40);
            for text in field {
                block.push(text.len() as u8);
                block.extend(text.as_bytes());
            }
        }
        block
    }

    /// Decodes a header block, and checks its `:status`, or its `grpc-status` if it ends the stream.
    fn verify_headers(&mut self, block: &[u8], flags: u8) -> Result<()> {
        let (status_name, success): (&[u8], &[u8]) = match flags & END_STREAM {
            0 => (b":status", b"200"),
            _ => (b"grpc-status", b"0"),
        };
        let mut is_success = false;
        let result = self.header_decoder.decode_with_cb(block, |name, value| {
            is_success |= *name == *status_name && *value == *success;
        });
        result.map_err(|error| anyhow!("invalid header block: {error}"))?;
        ensure!(
            is_success,
            "expected {}: {}",
            status_name.escape_ascii(),
            success.escape_ascii()
        );
        Ok(())
    }
}

impl Codec for GrpcCodec {
    fn encode_request(&mut self, id: RequestId, output: &mut Vec<u8>) -> Result<()> {
        let idle_stream = self.idle_streams.pop_front();
        let stream_id = idle_stream.unwrap_or_else(|| self.open_stream(output));
        self.streams.entry(stream_id).or_default().in_flight = Some(id);

        let key = self.expected.get_key(id);
        self.message.clear();
        self.message.push(0);
        self.message
            .extend((key.encoded_len() as u32).to_be_bytes());
        key.encode(&mut self.message)?;
        let flags = match self.method {
            GrpcMethod::Unary => END_STREAM,
            GrpcMethod::Streaming => 0,
        };
        encode_frame(output, DATA, flags, stream_id, &self.message);
        Ok(())
    }

    fn decode_frame(
        &mut self,
        input: &[u8],
        output: &mut Vec<u8>,
        responses: &mut Vec<RequestId>,
    ) -> Result<Option<usize>> {
        let Some((header, rest)) = input.split_first_chunk::<FRAME_HEADER_BYTES>() else {
            return Ok(None);
        };
        let [high, middle, low, kind, flags, stream_id @ ..] = *header;
        let length = u32::from_be_bytes([0, high, middle, low]) as usize;
        let stream_id = u32::from_be_bytes(stream_id);
        let Some(payload) = rest.get(..length) else {
            return Ok(None);
        };
        match kind {
            DATA => {
                let stream = self.streams.get_mut(&stream_id).context("unknown stream")?;
                stream.body.extend(payload);
                release_window(output, 0, &mut self.consumed_bytes, length);
                release_window(output, stream_id, &mut stream.consumed_bytes, length);
                if self.method == GrpcMethod::Streaming && stream.get_message().is_some() {
                    responses.push(stream.finish_request(self.expected)?);
                    self.idle_streams.push_back(stream_id);
                }
            }
            HEADERS => {
                self.verify_headers(payload, flags)?;
                if flags & END_STREAM != 0 {
                    let mut stream = self.streams.remove(&stream_id).context("unknown stream")?;
                    responses.push(stream.finish_request(self.expected)?);
                }
            }
            SETTINGS if flags & ACK == 0 => encode_frame(output, SETTINGS, ACK, 0, &[]),
            PING if flags & ACK == 0 => encode_frame(output, PING, ACK, 0, payload),
            SETTINGS | PING | WINDOW_UPDATE => {}
            _ => bail!(
                "unexpected frame of type {kind} on stream {stream_id}: {}",
                payload.escape_ascii()
            ),
        }
        Ok(Some(FRAME_HEADER_BYTES + length))
    }
}
