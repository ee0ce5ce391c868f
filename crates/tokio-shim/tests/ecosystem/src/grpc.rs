//! tonic's server and client. The service is implemented without generated code, so the tests need no `protoc`.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use axum::http;
use bytes::{Buf, BufMut};
use futures_util::future::join_all;
use futures_util::{StreamExt, TryStreamExt};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::body::Body;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Endpoint, Server};
use tonic::{Code, Request, Response, Status, Streaming};
use tower::service_fn;

use crate::support::{Event, PendingHandler, listen, run_on_both_schedulers};

/// A codec whose messages are single numbers.
#[derive(Clone, Copy)]
struct NumberCodec;

impl Codec for NumberCodec {
    type Encode = u64;
    type Decode = u64;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        NumberCodec
    }

    fn decoder(&mut self) -> Self {
        NumberCodec
    }
}

impl Encoder for NumberCodec {
    type Item = u64;
    type Error = Status;

    fn encode(&mut self, number: u64, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.put_u64(number);
        Ok(())
    }
}

impl Decoder for NumberCodec {
    type Item = u64;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<u64>, Status> {
        Ok(Some(buffer.get_u64()))
    }
}

async fn route_request(
    request: http::Request<Body>,
    pending_handler: PendingHandler,
) -> http::Response<Body> {
    let mut grpc = tonic::server::Grpc::new(NumberCodec);
    match request.uri().path() {
        "/Test/Double" => {
            let double = async |n: Request<u64>| Ok(Response::new(n.get_ref() * 2));
            grpc.unary(service_fn(double), request).await
        }
        "/Test/DoubleEach" => {
            let double_each = async |numbers: Request<Streaming<u64>>| {
                Ok(Response::new(numbers.into_inner().map_ok(|n| n * 2)))
            };
            grpc.streaming(service_fn(double_each), request).await
        }
        _ => {
            let hang = |_| async {
                pending_handler.clone().run_until_cancelled().await;
                Ok(Response::new(0))
            };
            grpc.unary(service_fn(hang), request).await
        }
    }
}

type Client = tonic::client::Grpc<Channel>;

/// Starts the service and connects to it.
async fn connect() -> (Client, mpsc::UnboundedReceiver<Event>) {
    let (pending_handler, events) = PendingHandler::new();
    let (listener, address) = listen().await;
    let service = service_fn(move |request| {
        let response = route_request(request, pending_handler.clone());
        async { Ok::<_, Infallible>(response.await) }
    });
    let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
    tokio::spawn(Server::builder().serve_with_incoming(service, incoming));

    let endpoint = Endpoint::from_shared(format!("http://{address}")).unwrap();
    (Client::new(endpoint.connect().await.unwrap()), events)
}

async fn call(mut client: Client, path: &str, request: Request<u64>) -> Result<u64, Status> {
    client.ready().await.unwrap();
    let response = client.unary(request, path.parse().unwrap(), NumberCodec);
    Ok(response.await?.into_inner())
}

#[test]
fn unary_calls_share_one_connection() {
    run_on_both_schedulers(async || {
        let (client, _) = connect().await;
        let calls = (0..200).map(|n| call(client.clone(), "/Test/Double", Request::new(n)));
        for (n, response) in (0..).zip(join_all(calls.map(tokio::spawn)).await) {
            assert_eq!(response.unwrap().unwrap(), n * 2);
        }
    });
}

#[test]
fn a_bidirectional_stream_responds_to_each_message_before_the_next() {
    run_on_both_schedulers(async || {
        let (mut client, _) = connect().await;
        let (request_sender, outgoing) = mpsc::channel(1);
        let request = Request::new(ReceiverStream::new(outgoing));
        client.ready().await.unwrap();
        let response = client.streaming(request, "/Test/DoubleEach".parse().unwrap(), NumberCodec);
        let mut responses = response.await.unwrap().into_inner();

        for n in 0..200 {
            request_sender.send(n).await.unwrap();
            assert_eq!(responses.message().await.unwrap(), Some(n * 2));
        }
        drop(request_sender);
        assert!(responses.next().await.is_none());
    });
}

#[test]
fn a_deadline_cancels_a_pending_call() {
    const DEADLINE: Duration = Duration::from_millis(50);

    run_on_both_schedulers(async || {
        let (client, _events) = connect().await;
        let mut request = Request::new(0);
        request.set_timeout(DEADLINE);

        let start = Instant::now();
        let status = call(client, "/Test/Hang", request).await.unwrap_err();
        assert!(start.elapsed() >= DEADLINE);
        assert_eq!(status.code(), Code::Cancelled, "{status:?}");
    });
}

#[test]
fn aborting_a_call_cancels_its_handler_and_keeps_the_connection() {
    run_on_both_schedulers(async || {
        let (client, mut events) = connect().await;
        let caller = tokio::spawn(call(client.clone(), "/Test/Hang", Request::new(0)));
        assert_eq!(events.recv().await, Some(Event::Started));
        caller.abort();
        assert_eq!(events.recv().await, Some(Event::Dropped));

        let response = call(client, "/Test/Double", Request::new(21)).await;
        assert_eq!(response.unwrap(), 42);
    });
}
