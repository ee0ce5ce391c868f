//! Group commit. Writers send records to one task, which takes them in batches, commits each batch
//! under a lock and then acknowledges every record.

use std::sync::Arc;
use std::time::Duration;

use bench_harness::work::{compute, join_sum};

use super::spawn_each;
use crate::rt::sync::{Mutex, mpsc, oneshot};
use crate::rt::task::spawn;
use crate::rt::time::timeout;

const WRITERS: u64 = 300;
const BATCH: usize = 50;
const RECORD_BYTES: usize = 180;
const COMMIT_STEPS: u64 = 1_500;
const ACK_TIMEOUT: Duration = Duration::from_secs(3);

type Record = (Vec<u8>, oneshot::Sender<()>);

pub(super) async fn run(records: u64) {
    let (log, receiver) = mpsc::channel(200);
    let committed = Arc::new(Mutex::new(0));
    let committer = spawn(commit_batches(receiver, committed.clone()));
    let writers = spawn_each(WRITERS, move |writer| {
        let log = log.clone();
        async move {
            let mut acknowledged = 0;
            for _ in 0..records / WRITERS {
                let (ack, ack_receiver) = oneshot::channel();
                log.send((vec![writer as u8; RECORD_BYTES], ack))
                    .await
                    .unwrap();
                acknowledged += u64::from(timeout(ACK_TIMEOUT, ack_receiver).await == Ok(Ok(())));
            }
            acknowledged
        }
    });
    assert_eq!(join_sum(writers).await, records);
    committer.await.unwrap();
    assert_eq!(*committed.lock().await, records as usize * RECORD_BYTES);
}

async fn commit_batches(mut receiver: mpsc::Receiver<Record>, committed: Arc<Mutex<usize>>) {
    let mut batch = Vec::new();
    while receiver.recv_many(&mut batch, BATCH).await > 0 {
        let bytes: usize = batch.iter().map(|(record, _)| record.len()).sum();
        assert_ne!(compute(bytes as u64, COMMIT_STEPS), 0);
        *committed.lock().await += bytes;
        batch.drain(..).for_each(|(_, ack)| ack.send(()).unwrap());
    }
}
