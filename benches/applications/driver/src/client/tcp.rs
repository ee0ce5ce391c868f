//! A [`Connection`] for any protocol over TCP, with optional TLS.

use std::io::{ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::os::fd::{AsRawFd, RawFd};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use bench_protocol::SERVER_NAME;
use rustls::crypto::ring;
use rustls::{ClientConfig, ClientConnection, RootCertStore};

use super::{Connection, RequestId};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(20);
const READ_BUFFER_BYTES: usize = 16 << 10;

/// A protocol's encoder and decoder, which performs no I/O.
pub(super) trait Codec {
    /// Appends the request `id` to `output`.
    fn encode_request(&mut self, id: RequestId, output: &mut Vec<u8>) -> Result<()>;

    /// Decodes the first frame of `input` and returns its length, or `None` if it is incomplete.
    ///
    /// If the frame completes a response, the request's ID is appended to `responses`. Control
    /// frames that the protocol requires in reply are appended to `output`.
    fn decode_frame(
        &mut self,
        input: &[u8],
        output: &mut Vec<u8>,
        responses: &mut Vec<RequestId>,
    ) -> Result<Option<usize>>;
}

/// Opens a blocking stream with `TCP_NODELAY`, on which a handshake can be performed.
pub(super) fn open_stream(address: SocketAddr) -> Result<TcpStream> {
    let stream = TcpStream::connect(address)?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(HANDSHAKE_TIMEOUT))?;
    Ok(stream)
}

pub(super) struct TcpConnection<C> {
    stream: TcpStream,
    tls: Option<ClientConnection>,
    codec: C,
    read_buffer: Vec<u8>,
    /// Received plaintext that does not yet form a complete frame.
    input: Vec<u8>,
    output: Vec<u8>,
}

impl<C: Codec + 'static> TcpConnection<C> {
    /// Performs a TLS handshake if `trusted_roots` is given, and makes `stream` non-blocking.
    #[allow(deprecated, reason = "ring builds faster than the default provider")]
    pub(super) fn establish(
        mut stream: TcpStream,
        trusted_roots: Option<&RootCertStore>,
        codec: C,
    ) -> Result<Box<dyn Connection>> {
        let mut tls = None;
        if let Some(trusted_roots) = trusted_roots {
            let config = ClientConfig::builder_with_provider(Arc::new(ring::default_provider()))
                .with_safe_default_protocol_versions()?
                .with_root_certificates(trusted_roots.clone())
                .with_no_client_auth();
            let session = ClientConnection::new(Arc::new(config), SERVER_NAME.try_into()?)?;
            tls.insert(session).complete_io(&mut stream)?;
        }
        stream.set_nonblocking(true)?;
        Ok(Box::new(Self {
            stream,
            tls,
            codec,
            read_buffer: vec![0; READ_BUFFER_BYTES],
            input: Vec::new(),
            output: Vec::new(),
        }))
    }

    /// Appends the available plaintext to `input`. A short read proves that the socket is drained.
    fn read_available(&mut self) -> Result<()> {
        loop {
            let length = match self.stream.read(&mut self.read_buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(()),
                result => result?,
            };
            ensure!(length > 0, "the server closed the connection");
            let received = &self.read_buffer[..length];
            match &mut self.tls {
                Some(session) => decrypt(session, received, &mut self.input)?,
                None => self.input.extend_from_slice(received),
            }
            if length < READ_BUFFER_BYTES {
                return Ok(());
            }
        }
    }
}

fn decrypt(
    session: &mut ClientConnection,
    mut ciphertext: &[u8],
    plaintext: &mut Vec<u8>,
) -> Result<()> {
    while !ciphertext.is_empty() {
        let consumed = session.read_tls(&mut ciphertext)?;
        ensure!(consumed > 0, "the server closed the TLS session");
        let length = session.process_new_packets()?.plaintext_bytes_to_read();
        let start = plaintext.len();
        plaintext.resize(start + length, 0);
        session.reader().read_exact(&mut plaintext[start..])?;
    }
    Ok(())
}

impl<C: Codec + 'static> Connection for TcpConnection<C> {
    fn get_socket(&self) -> RawFd {
        self.stream.as_raw_fd()
    }

    fn queue_request(&mut self, id: RequestId) -> Result<()> {
        self.codec.encode_request(id, &mut self.output)
    }

    /// The requests in flight are far smaller than the send buffer, so `WouldBlock` is an error.
    fn flush(&mut self) -> Result<()> {
        match &mut self.tls {
            Some(session) => {
                session.writer().write_all(&self.output)?;
                while session.wants_write() {
                    session.write_tls(&mut self.stream)?;
                }
            }
            None => self.stream.write_all(&self.output)?,
        }
        self.output.clear();
        Ok(())
    }

    fn receive(&mut self, responses: &mut Vec<RequestId>) -> Result<()> {
        self.read_available()?;
        let mut offset = 0;
        while offset < self.input.len() {
            let input = &self.input[offset..];
            match self
                .codec
                .decode_frame(input, &mut self.output, responses)?
            {
                Some(length) => offset += length,
                None => break,
            }
        }
        self.input.drain(..offset);
        Ok(())
    }
}
