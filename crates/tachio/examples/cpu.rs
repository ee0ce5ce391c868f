//! What is using my CPU? Prints the busy time of one compressing task beside many short requests.

use std::io;
use std::time::{Duration, Instant};

use tachio::task::{Builder, JoinSet, yield_now};

fn compute_for(duration: Duration) {
    let end = Instant::now() + duration;
    while Instant::now() < end {}
}

async fn compress() {
    loop {
        compute_for(Duration::from_millis(4));
        yield_now().await;
    }
}

async fn handle_request(delay: Duration) {
    tachio::time::sleep(delay).await;
    compute_for(Duration::from_micros(30));
}

fn main() -> io::Result<()> {
    let mut builder = tachio::runtime::Builder::new_multi_thread();
    let runtime = builder.enable_time().profile_cpu().build()?;
    runtime.block_on(async {
        Builder::new().name("compress").spawn(compress())?;
        let delays = (0..200).map(Duration::from_millis);
        JoinSet::from_iter(delays.map(handle_request))
            .join_all()
            .await;
        println!("{}", runtime.handle().cpu_profile());
        Ok(())
    })
}
