//! console-subscriber, through the file to which it records tasks and wakes.

use std::time::{Duration, Instant};
use std::{fs, thread};

use console_subscriber::ConsoleLayer;
use tracing_subscriber::layer::SubscriberExt;

#[test]
fn the_layer_records_a_task_and_its_wake() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("recording.json");
    let (layer, _server) = ConsoleLayer::builder().recording_path(&path).build();
    let _guard = tracing::subscriber::set_default(tracing_subscriber::registry().with(layer));

    tokio::runtime::LocalRuntime::new()
        .unwrap()
        .block_on(async {
            let task = tokio::task::Builder::new().name("yielder");
            task.spawn(tokio::task::yield_now()).unwrap().await.unwrap();
        });

    let start = Instant::now();
    loop {
        let recording = fs::read_to_string(&path).unwrap();
        let expected = ["yielder", r#""WakeByRef":{"self_wake":false}"#, "Close"];
        if expected.iter().all(|text| recording.contains(text)) {
            break;
        }
        assert!(start.elapsed() < Duration::from_secs(20), "{recording}");
        thread::sleep(Duration::from_millis(10));
    }
}
