//! Why does this test fail once a week? Finds the seed that shows an ordering bug, and replays it.
//!
//! In a test, `#[tachio::test(seeds = 100)]` does the search and `seed = N` the replay.

use std::io;
use std::sync::Arc;

use tachio::runtime::Builder;
use tachio::sync::OnceCell;

/// The mistake: nothing makes the reader wait for the loader.
async fn read_port() -> Option<u16> {
    let config = Arc::new(OnceCell::new());
    let loaded = Arc::clone(&config);
    tachio::spawn(async move { loaded.set(8080) });
    tachio::spawn(async move { config.get().copied() })
        .await
        .unwrap()
}

fn run_with(seed: u64) -> io::Result<Option<u16>> {
    let runtime = Builder::new_current_thread().shuffle_seed(seed).build()?;
    Ok(runtime.block_on(read_port()))
}

fn main() -> io::Result<()> {
    let in_order = Builder::new_current_thread().build()?;
    println!("with no seed: {:?}", in_order.block_on(read_port()));
    for seed in 0..100 {
        let port = run_with(seed)?;
        println!("with seed {seed}: {port:?}");
        if port.is_none() {
            println!("with seed {seed} again: {:?}", run_with(seed)?);
            break;
        }
    }
    Ok(())
}
