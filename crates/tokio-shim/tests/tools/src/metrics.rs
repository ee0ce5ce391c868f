//! tokio-metrics.

use tokio_metrics::{RuntimeMonitor, TaskMonitor};

#[tokio::test]
async fn task_monitor_counts_polls() {
    let monitor = TaskMonitor::new();
    let task = monitor.instrument(tokio::task::yield_now());
    tokio::spawn(task).await.unwrap();
    let metrics = monitor.cumulative();
    assert_eq!((metrics.total_poll_count, metrics.dropped_count), (2, 1));
}

#[tokio::test]
async fn runtime_monitor_reports_each_interval() {
    let mut intervals = RuntimeMonitor::new(&tokio::runtime::Handle::current()).intervals();
    let _tasks = [(); 3].map(|()| tokio::spawn(std::future::pending::<()>()));
    tokio::time::sleep(std::time::Duration::from_millis(20)).await;
    let metrics = intervals.next().unwrap();
    assert_eq!((metrics.workers_count, metrics.live_tasks_count), (1, 3));
    #[cfg(tokio_unstable)]
    assert_eq!(metrics.total_polls_count, 3);
}
