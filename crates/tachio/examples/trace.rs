//! Where did my task go? Writes a trace for Perfetto, to `trace.json` or to the path that you give.

use std::fs::File;
use std::time::{Duration, Instant};
use std::{env, io};

use tachio::task::{self, JoinHandle};

/// Starts a task that keeps its worker busy for `micros`.
#[track_caller]
fn step(name: &str, micros: u64) -> io::Result<JoinHandle<()>> {
    task::Builder::new().name(name).spawn(async move {
        let end = Instant::now() + Duration::from_micros(micros);
        while Instant::now() < end {}
    })
}

async fn make_album() -> io::Result<()> {
    step("decode", 1000)?.await?;
    let thumbnails: io::Result<Vec<_>> = (0..6).map(|_| step("resize", 1000)).collect();
    for thumbnail in thumbnails? {
        thumbnail.await?;
    }
    tachio::time::sleep(Duration::from_millis(1)).await;
    Ok(step("encode", 1500)?.await?)
}

fn main() -> io::Result<()> {
    let runtime = tachio::runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .enable_time()
        .trace(10_000)
        .build()?;
    runtime.block_on(async {
        task::Builder::new()
            .name("album")
            .spawn(make_album())?
            .await?
    })?;

    let path = env::args().nth(1).unwrap_or_else(|| "trace.json".into());
    let trace = runtime.handle().take_trace();
    trace.write_json(File::create(&path)?)?;
    let (kept, dropped) = (trace.events().len(), trace.dropped());
    println!("wrote {kept} events to {path}, and dropped {dropped}");
    Ok(())
}
