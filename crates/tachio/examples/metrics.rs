//! Is it overloaded? Prints the counters while 2,000 tasks compete for two workers, and afterwards.

use std::time::Duration;

use tachio::runtime::Handle;
use tachio::task::{JoinSet, yield_now};

async fn request() {
    for _ in 0..3 {
        // Stands for computation.
        std::thread::sleep(Duration::from_micros(20));
        yield_now().await;
    }
}

#[tachio::main(worker_threads = 2)]
async fn main() {
    let metrics = Handle::current().metrics();
    let burst = tachio::spawn(async { (0..2000).map(|_| request()).collect::<JoinSet<_>>() });
    let mut requests = burst.await.unwrap();

    requests.join_next().await;
    println!("{}\n", metrics.snapshot());

    requests.join_all().await;
    println!("{}", metrics.snapshot());
}
