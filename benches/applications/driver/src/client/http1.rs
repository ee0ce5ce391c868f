//! An HTTP/1.1 client with one request in flight.

use std::io::Write;
use std::net::SocketAddr;

use anyhow::{Context, Result, ensure};
use rustls::RootCertStore;

use super::tcp::{Codec, TcpConnection, open_stream};
use super::{Connection, ExpectedBodies, RequestId};

/// Connects to a server whose response to `GET /items/{index}` must be `bodies[index]`.
/// The connection uses TLS if `trusted_roots` is given.
pub(crate) fn connect_http1(
    address: SocketAddr,
    bodies: &'static [String],
    trusted_roots: Option<&RootCertStore>,
) -> Result<Box<dyn Connection>> {
    let codec = Http1Codec {
        expected: ExpectedBodies(bodies),
        in_flight: None,
    };
    TcpConnection::establish(open_stream(address)?, trusted_roots, codec)
}

struct Http1Codec {
    expected: ExpectedBodies,
    in_flight: Option<RequestId>,
}

impl Codec for Http1Codec {
    fn encode_request(&mut self, id: RequestId, output: &mut Vec<u8>) -> Result<()> {
        self.in_flight = Some(id);
        let key = self.expected.get_key(id);
        write!(
            output,
            "GET /items/{key} HTTP/1.1\r\nhost: localhost\r\n\r\n"
        )?;
        Ok(())
    }

    fn decode_frame(
        &mut self,
        input: &[u8],
        _: &mut Vec<u8>,
        responses: &mut Vec<RequestId>,
    ) -> Result<Option<usize>> {
        let mut headers = [httparse::EMPTY_HEADER; 16];
        let mut response = httparse::Response::new(&mut headers);
        let httparse::Status::Complete(header_length) = response.parse(input)? else {
            return Ok(None);
        };
        let status = response.code.unwrap_or_default();
        ensure!(status == 200, "the server returned status {status}");
        let mut headers = response.headers.iter();
        let header = headers.find(|header| header.name.eq_ignore_ascii_case("content-length"));
        let value = header.context("the response has no content-length")?.value;
        let length = header_length + str::from_utf8(value)?.parse::<usize>()?;
        let Some(body) = input.get(header_length..length) else {
            return Ok(None);
        };
        let id = self.in_flight.take().context("unsolicited response")?;
        self.expected.verify(id, body)?;
        responses.push(id);
        Ok(Some(length))
    }
}
