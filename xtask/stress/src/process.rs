//! The resource usage of this process, from Linux's `/proc`.

use std::fs;

use anyhow::{Context, Result};
use rustix::process::{Resource, getrlimit, setrlimit};

/// The resources that a runtime must release when it shuts down.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct ResourceUsage {
    thread_count: usize,
    descriptor_count: usize,
}

impl ResourceUsage {
    pub(crate) fn measure() -> Result<Self> {
        Ok(Self {
            thread_count: read_status_field("Threads")?,
            descriptor_count: fs::read_dir("/proc/self/fd")?.count(),
        })
    }
}

/// Returns the peak resident set size in bytes.
pub(crate) fn read_peak_memory() -> Result<usize> {
    Ok(read_status_field("VmHWM")? * 1024)
}

fn read_status_field(field: &str) -> Result<usize> {
    let status =
        fs::read_to_string("/proc/self/status").context("could not read /proc/self/status")?;
    let mut words = status.split([':', '\t', ' ', '\n']);
    words.find(|word| *word == field);
    let number = words.find(|word| !word.is_empty());
    Ok(number
        .with_context(|| format!("/proc/self/status has no {field}"))?
        .parse()?)
}

/// Raises the soft `RLIMIT_NOFILE` to the hard limit.
pub(crate) fn raise_descriptor_limit() -> Result<()> {
    let mut limit = getrlimit(Resource::Nofile);
    limit.current = limit.maximum;
    setrlimit(Resource::Nofile, limit).context("could not raise the limit on descriptors")
}
