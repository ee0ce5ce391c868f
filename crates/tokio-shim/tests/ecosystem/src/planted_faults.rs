//! An actix-web service with four faults, diagnosed through environment variables and its output.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::pin::pin;
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::time::{Duration, Instant};
use std::{env, future, hint, thread};

use actix_web::{App, HttpServer, rt, web};
use futures_util::FutureExt;
use rustix::process::{Pid, Signal, kill_process};
use tokio::sync::{Barrier, Mutex};
use tokio::task::Builder;

/// How long the service runs if the test does not kill it.
const SERVICE_LIFETIME: Duration = Duration::from_secs(30);

fn spawn_named(name: &str, future: impl Future<Output = ()> + 'static) {
    Builder::new().name(name).spawn_local(future).unwrap();
}

/// Starts a two-lock deadlock, an unpolled lock holder, a stuck blocking job and a CPU-bound task.
async fn plant_faults() -> &'static str {
    let shared = Rc::new(([(); 3].map(Mutex::new), Barrier::new(2)));
    for (name, first_index) in [("debit", 0), ("credit", 1)] {
        let shared = Rc::clone(&shared);
        spawn_named(name, async move {
            let (locks, barrier) = &*shared;
            let _guard = locks[first_index].lock().await;
            barrier.wait().await;
            drop(locks[1 - first_index].lock().await);
        });
    }
    spawn_named("refresh", async move {
        let lock = &shared.0[2];
        let (guard, mut unpolled) = (lock.lock().await, pin!(lock.lock()));
        assert!(unpolled.as_mut().now_or_never().is_none());
        drop(guard);
        future::pending().await
    });
    let export = Builder::new().name("export");
    let stuck_job = || thread::sleep(SERVICE_LIFETIME);
    export.spawn_blocking(stuck_job).unwrap();
    spawn_named("compute", async {
        tokio::time::sleep(Duration::from_millis(200)).await;
        let start = Instant::now();
        while start.elapsed() < SERVICE_LIFETIME {
            hint::spin_loop();
        }
    });
    "planted"
}

#[test]
#[ignore = "the test below runs it in a subprocess"]
fn run_faulty_service() {
    rt::System::new().block_on(async {
        let create_app = || App::new().route("/", web::get().to(plant_faults));
        let server = HttpServer::new(create_app).workers(1).disable_signals();
        let server = server.bind("127.0.0.1:0").unwrap();
        let address = server.addrs()[0];
        thread::spawn(move || {
            let mut stream = TcpStream::connect(address).unwrap();
            let request = b"GET / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
            stream.write_all(request).unwrap();
            stream.read_to_end(&mut Vec::new())
        });
        let _ = tokio::time::timeout(SERVICE_LIFETIME, server.run()).await;
    });
}

#[test]
fn the_output_of_an_actix_service_shows_each_fault() {
    let mut service = Command::new(env::current_exe().unwrap())
        .args(["--ignored", "--nocapture", "run_faulty_service"])
        .env("TACHIO_STALL_THRESHOLD", "500ms")
        .env("TACHIO_REPORT_SIGNAL", "USR1")
        .env("TACHIO_PROFILE_CPU", "1")
        .env("TACHIO_TRACK_LOCKS", "1")
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let stderr = BufReader::new(service.stderr.take().unwrap());
    let mut lines = stderr.lines().map(Result::unwrap);
    let mut find_line = |text: &str| lines.find(|line| line.contains(text)).expect(text);

    assert!(find_line("\"compute\", spawned at").contains(" has been blocked for "));
    kill_process(Pid::from_child(&service), Signal::USR1).unwrap();
    find_line("\"export\" (blocking): running ");
    find_line("deadlock: a cycle of locks");
    let cycle = find_line("");
    assert!(cycle.contains("\"debit\"") && cycle.contains("\"credit\""));
    find_line("deadlock: a lock was granted to a future that is not being polled");
    assert!(find_line("").contains("\"refresh\""));
    find_line("busy time by live task:");
    find_line("longest poll");
    assert!(find_line("").contains("\"compute\""));
    service.kill().unwrap();
    service.wait().unwrap();
}
