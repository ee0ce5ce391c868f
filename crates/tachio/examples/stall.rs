//! What is blocking my workers? Reports a task that blocks, while it is still blocking.

use std::io;
use std::time::Duration;

use tachio::diagnostics::Stall;
use tachio::{runtime, task};

async fn resize() {
    println!("resize: started");
    // The mistake. This belongs in `spawn_blocking`.
    std::thread::sleep(Duration::from_millis(300));
    println!("resize: finished");
}

fn main() -> io::Result<()> {
    let runtime = runtime::Builder::new_multi_thread()
        .on_stall(Duration::from_millis(50), Stall::print)
        .build()?;
    runtime.block_on(async { Ok(task::Builder::new().name("resize").spawn(resize())?.await?) })
}
