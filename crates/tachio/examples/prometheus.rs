//! How do I alert on it? Prints a runtime's metrics in Prometheus's text format.
//!
//! A service would return the text from its `/metrics` route.

use std::error::Error;

use metrics_exporter_prometheus::PrometheusBuilder;
use tachio::task::{JoinSet, yield_now};

fn main() -> Result<(), Box<dyn Error>> {
    let exporter = PrometheusBuilder::new().install_recorder()?;
    let runtime = tachio::runtime::Builder::new_multi_thread()
        .name("api")
        .enable_metrics_poll_time_histogram()
        .enable_metrics_schedule_latency_histogram()
        .build()?;
    runtime.block_on(async {
        JoinSet::from_iter((0..1000).map(|_| yield_now()))
            .join_all()
            .await
    });

    runtime.metrics().publish();
    print!("{}", exporter.render());
    Ok(())
}
