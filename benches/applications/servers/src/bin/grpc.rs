//! A tonic service with a unary and a bidirectional streaming method.
//!
//! `route_request` does what tonic's generated code does. The messages are prost's wrapper types,
//! so the build needs no `protoc`.

use std::convert::Infallible;

use anyhow::Result;
use bench_protocol::{STREAMING_METHOD, UNARY_METHOD, format_item};
use bench_servers::{listen, run_server};
use futures_util::StreamExt;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::body::Body;
use tonic::server::Grpc;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status, Streaming};
use tonic_prost::ProstCodec;
use tower::service_fn;

const RESPONSE_QUEUE_CAPACITY: usize = 16;

type ItemStream = ReceiverStream<Result<String, Status>>;

async fn get_item(request: Request<u64>) -> Result<Response<String>, Status> {
    Ok(Response::new(format_item(request.into_inner())))
}

async fn get_each_item(request: Request<Streaming<u64>>) -> Result<Response<ItemStream>, Status> {
    let mut ids = request.into_inner();
    let (sender, receiver) = mpsc::channel(RESPONSE_QUEUE_CAPACITY);
    tokio::spawn(async move {
        while let Some(id) = ids.next().await {
            if sender.send(id.map(format_item)).await.is_err() {
                break;
            }
        }
    });
    Ok(Response::new(ReceiverStream::new(receiver)))
}

async fn route_request(request: http::Request<Body>) -> Result<http::Response<Body>, Infallible> {
    let mut grpc = Grpc::new(ProstCodec::<String, u64>::default());
    Ok(match request.uri().path() {
        UNARY_METHOD => grpc.unary(service_fn(get_item), request).await,
        STREAMING_METHOD => grpc.streaming(service_fn(get_each_item), request).await,
        path => Status::unimplemented(path).into_http(),
    })
}

fn main() -> Result<()> {
    run_server(async {
        let incoming = TcpIncoming::from(listen()?);
        let server = Server::builder().serve_with_incoming(service_fn(route_request), incoming);
        Ok(server.await?)
    })
}
