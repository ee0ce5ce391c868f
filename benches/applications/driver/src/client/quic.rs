//! A QUIC client on quinn-proto's state machine. Each request is one bidirectional stream.

use std::collections::{BTreeMap, VecDeque};
use std::io::ErrorKind;
use std::net::{SocketAddr, UdpSocket};
use std::os::fd::{AsRawFd, RawFd};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use bench_harness::loopback::ANY_PORT;
use bench_protocol::SERVER_NAME;
use quinn_proto::{
    ClientConfig, ConnectionHandle, DatagramEvent, Dir, Endpoint, Event, ReadError, StreamEvent,
    StreamId,
};
use rustls::RootCertStore;

use super::{Connection, ExpectedBodies, RequestId};

const MAX_DATAGRAM_BYTES: usize = 2048;

/// Connects to a server that must answer a stream that contains `index` with `items[index]`.
/// The handshake completes while the first requests are queued.
pub(crate) fn connect_quic(
    address: SocketAddr,
    items: &'static [String],
    trusted_roots: &RootCertStore,
) -> Result<Box<dyn Connection>> {
    let socket = UdpSocket::bind(ANY_PORT)?;
    socket.connect(address)?;
    socket.set_nonblocking(true)?;
    let config = ClientConfig::with_root_certificates(Arc::new(trusted_roots.clone()))?;
    let mut endpoint = Endpoint::new(Arc::default(), None, false, None);
    let (handle, connection) = endpoint.connect(Instant::now(), config, address, SERVER_NAME)?;
    Ok(Box::new(QuicConnection {
        socket,
        endpoint,
        handle,
        connection,
        expected: ExpectedBodies(items),
        queued: VecDeque::new(),
        streams: BTreeMap::new(),
        send_buffer: Vec::new(),
    }))
}

struct QuicConnection {
    socket: UdpSocket,
    endpoint: Endpoint,
    handle: ConnectionHandle,
    connection: quinn_proto::Connection,
    expected: ExpectedBodies,
    /// Requests that are waiting for the server to permit another stream.
    queued: VecDeque<RequestId>,
    /// The request and the received part of the response, for each open stream.
    streams: BTreeMap<StreamId, (RequestId, Vec<u8>)>,
    send_buffer: Vec<u8>,
}

impl QuicConnection {
    fn open_streams(&mut self) -> Result<()> {
        while let Some(&id) = self.queued.front()
            && let Some(stream_id) = self.connection.streams().open(Dir::Bi)
        {
            self.queued.pop_front();
            let mut stream = self.connection.send_stream(stream_id);
            stream.write(self.expected.get_key(id).to_string().as_bytes())?;
            stream.finish()?;
            self.streams.insert(stream_id, (id, Vec::new()));
        }
        Ok(())
    }

    fn receive_datagrams(&mut self) -> Result<()> {
        let mut buffer = [0; MAX_DATAGRAM_BYTES];
        let (now, remote) = (Instant::now(), self.connection.remote_address());
        loop {
            let datagram = match self.socket.recv(&mut buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(()),
                result => buffer[..result?].into(),
            };
            let reply = &mut self.send_buffer;
            let event = self
                .endpoint
                .handle(now, remote, None, None, datagram, reply);
            if let Some(DatagramEvent::ConnectionEvent(_, event)) = event {
                self.connection.handle_event(event);
            }
        }
    }

    /// Reads from `stream_id`, and returns its request's ID if the response is complete.
    fn read_stream(&mut self, stream_id: StreamId) -> Result<Option<RequestId>> {
        // A stream that was read to its end may still have `Readable` events queued.
        let Some((_, body)) = self.streams.get_mut(&stream_id) else {
            return Ok(None);
        };
        let mut stream = self.connection.recv_stream(stream_id);
        let mut chunks = stream.read(true)?;
        let is_finished = loop {
            match chunks.next(usize::MAX) {
                Ok(Some(chunk)) => body.extend_from_slice(&chunk.bytes),
                Ok(None) => break true,
                Err(ReadError::Blocked) => break false,
                Err(error) => bail!(error),
            }
        };
        // `flush` follows every `receive`, so any flow-control update is transmitted.
        let _ = chunks.finalize();
        if !is_finished {
            return Ok(None);
        }
        let (id, body) = self.streams.remove(&stream_id).context("unknown stream")?;
        self.expected.verify(id, &body)?;
        Ok(Some(id))
    }
}

impl Connection for QuicConnection {
    fn get_socket(&self) -> RawFd {
        self.socket.as_raw_fd()
    }

    fn queue_request(&mut self, id: RequestId) -> Result<()> {
        self.queued.push_back(id);
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        let now = Instant::now();
        self.connection.handle_timeout(now);
        while let Some(event) = self.connection.poll_endpoint_events() {
            if let Some(event) = self.endpoint.handle_event(self.handle, event) {
                self.connection.handle_event(event);
            }
        }
        self.open_streams()?;
        loop {
            self.send_buffer.clear();
            let Some(transmit) = self.connection.poll_transmit(now, 1, &mut self.send_buffer)
            else {
                return Ok(());
            };
            self.socket.send(&self.send_buffer[..transmit.size])?;
        }
    }

    fn receive(&mut self, responses: &mut Vec<RequestId>) -> Result<()> {
        self.receive_datagrams()?;
        while let Some(event) = self.connection.poll() {
            match event {
                Event::Stream(StreamEvent::Readable { id }) => {
                    responses.extend(self.read_stream(id)?);
                }
                Event::ConnectionLost { reason } => bail!(reason),
                _ => {}
            }
        }
        Ok(())
    }

    fn get_deadline(&mut self) -> Option<Instant> {
        self.connection.poll_timeout()
    }
}
