//! Why is it deadlocked? Reports two tasks that take two locks in opposite orders, and a `select!`
//! branch that is granted a lock after it has lost.

use std::io;
use std::pin::pin;
use std::time::Duration;

use tachio::sync::Mutex;
use tachio::task::Builder;
use tachio::time::sleep;

static CHECKING: Mutex<()> = Mutex::const_new(());
static SAVINGS: Mutex<()> = Mutex::const_new(());
static CACHE: Mutex<()> = Mutex::const_new(());

async fn transfer(source: &Mutex<()>, destination: &Mutex<()>) {
    let _source = source.lock().await;
    sleep(Duration::from_millis(10)).await;
    let _destination = destination.lock().await;
}

async fn refresh_cache() {
    let mut refresh = pin!(CACHE.lock());
    tachio::select! {
        _guard = &mut refresh => {}
        // The mistake: `refresh` is still queued for the lock, and nothing polls it.
        () = sleep(Duration::from_millis(10)) => drop(CACHE.lock().await),
    }
}

fn main() -> io::Result<()> {
    let mut builder = tachio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_time().track_locks().build()?;
    runtime.block_on(async {
        let cache_guard = CACHE.lock().await;
        Builder::new()
            .name("save")
            .spawn(transfer(&CHECKING, &SAVINGS))?;
        Builder::new()
            .name("withdraw")
            .spawn(transfer(&SAVINGS, &CHECKING))?;
        Builder::new().name("refresh").spawn(refresh_cache())?;
        sleep(Duration::from_millis(50)).await;
        drop(cache_guard);
        sleep(Duration::from_millis(200)).await;
        println!("{}", runtime.handle().tasks());
        Ok(())
    })
}
