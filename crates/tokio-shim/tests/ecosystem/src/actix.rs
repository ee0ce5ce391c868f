//! actix-web, which builds a current-thread runtime and a `LocalSet` for each worker.

use actix_web::{App, HttpServer, rt, web};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::runtime::Handle;
use tokio::task::{self, Builder};

/// Responds with the number of this worker's tasks that are named `request`.
async fn count_named_tasks() -> String {
    let builder = Builder::new().name("request");
    builder.spawn_local(std::future::pending::<()>()).unwrap();
    task::spawn_blocking(|| {}).await.unwrap();
    let tasks = Handle::current().tasks();
    let named = tasks
        .iter()
        .filter(|task| task.meta().name() == Some("request"));
    format!("count={}", named.count())
}

#[test]
fn a_worker_serves_requests_and_lists_its_tasks() {
    rt::System::new().block_on(async {
        let create_app = || App::new().route("/", web::get().to(count_named_tasks));
        let server = HttpServer::new(create_app).workers(1).disable_signals();
        let server = server.bind("127.0.0.1:0").unwrap();
        let address = server.addrs()[0];
        let server = server.run();
        let server_handle = server.handle();
        let server_task = rt::spawn(server);

        for count in 1..=3 {
            let mut stream = TcpStream::connect(address).await.unwrap();
            let request = b"GET / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
            stream.write_all(request).await.unwrap();
            let mut response = String::new();
            stream.read_to_string(&mut response).await.unwrap();
            assert!(response.ends_with(&format!("count={count}")), "{response}");
        }
        server_handle.stop(true).await;
        server_task.await.unwrap().unwrap();
    });
}
