//! What is it waiting for? Lists the tasks of a program in which one of them never releases a lock.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tachio::runtime::Handle;
use tachio::sync::{Mutex, oneshot};
use tachio::task::Builder;

#[tachio::main]
async fn main() -> io::Result<()> {
    let ledger = Arc::new(Mutex::new(()));
    let guard = Arc::clone(&ledger).lock_owned().await;
    let (_approve, approval) = oneshot::channel::<()>();
    Builder::new().name("audit").spawn(async move {
        let _ = approval.await;
        drop(guard);
    })?;
    for number in 1..=8 {
        let (name, ledger) = (format!("payment {number}"), Arc::clone(&ledger));
        Builder::new().name(&name).spawn(ledger.lock_owned())?;
    }
    let export = || std::thread::sleep(Duration::from_millis(200));
    Builder::new().name("export").spawn_blocking(export)?;

    tachio::time::sleep(Duration::from_millis(100)).await;
    println!("{}", Handle::current().tasks());
    Ok(())
}
