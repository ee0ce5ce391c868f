//! Files in the page cache, and child processes. An operation is one call.

use std::path::PathBuf;
use std::{env, process};

use bench_harness::Category::Kernel;
use bench_harness::{Case, Sample, Stopwatch};

use super::fixture::{Fixture, create_case_factory};
use crate::rt::fs::{self, File};
use crate::rt::io::{AsyncReadExt, AsyncWriteExt};
use crate::rt::process::Command;

const SMALL_BYTES: usize = 1 << 10;
const LARGE_BYTES: usize = 1 << 20;

pub(crate) fn list_cases() -> Vec<Case<Fixture>> {
    let case = create_case_factory(Kernel);
    vec![
        case("fs/file-read-1kib", |f| {
            f.run(file_read(1_000, SMALL_BYTES))
        }),
        case("fs/file-read-1mib", |f| f.run(file_read(16, LARGE_BYTES))),
        case("fs/file-write-1kib", |f| {
            f.run(file_write(1_000, SMALL_BYTES))
        }),
        case("fs/file-write-1mib", |f| f.run(file_write(16, LARGE_BYTES))),
        case("fs/read-whole-1kib", |f| {
            f.run(read_entire_file(600, SMALL_BYTES))
        }),
        case("fs/read-whole-1mib", |f| {
            f.run(read_entire_file(100, LARGE_BYTES))
        }),
        case("fs/process-status", |f| f.measure(16, process_status)),
        case("fs/process-output", |f| f.measure(16, process_output)),
    ]
}

/// A temporary file, which is removed on drop.
struct TempFile(PathBuf);

impl TempFile {
    fn new() -> Self {
        let path = env::temp_dir().join(format!("tachio-bench-{}", process::id()));
        std::fs::File::create_new(&path).unwrap();
        Self(path)
    }

    /// Creates a file of `count` blocks of `bytes` bytes, each filled with its index.
    fn with_blocks(count: u64, bytes: usize) -> Self {
        let temp_file = Self::new();
        let mut file = std::fs::OpenOptions::new()
            .write(true)
            .open(&temp_file.0)
            .unwrap();
        for number in 0..count {
            std::io::Write::write_all(&mut file, &vec![number as u8; bytes]).unwrap();
        }
        temp_file
    }
}

impl Drop for TempFile {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.0);
    }
}

/// Reads an open file from start to end.
async fn file_read(reads: u64, bytes: usize) -> Sample {
    let temp_file = TempFile::with_blocks(reads, bytes);
    let mut file = File::open(&temp_file.0).await.unwrap();
    let mut block = vec![1; bytes];
    let stopwatch = Stopwatch::start();
    for number in 0..reads {
        file.read_exact(&mut block).await.unwrap();
        assert_eq!(block[bytes - 1], number as u8);
    }
    stopwatch.stop(reads)
}

/// Appends to an open file, and flushes at the end.
async fn file_write(writes: u64, bytes: usize) -> Sample {
    let temp_file = TempFile::new();
    let mut file = fs::OpenOptions::new()
        .write(true)
        .open(&temp_file.0)
        .await
        .unwrap();
    let block = vec![1; bytes];
    let stopwatch = Stopwatch::start();
    for _ in 0..writes {
        file.write_all(&block).await.unwrap();
    }
    file.flush().await.unwrap();
    let sample = stopwatch.stop(writes);
    assert_eq!(
        std::fs::metadata(&temp_file.0).unwrap().len(),
        writes * bytes as u64
    );
    sample
}

/// Opens, reads and closes a file in each operation.
async fn read_entire_file(reads: u64, bytes: usize) -> Sample {
    let temp_file = TempFile::with_blocks(1, bytes);
    let stopwatch = Stopwatch::start();
    for _ in 0..reads {
        assert_eq!(fs::read(&temp_file.0).await.unwrap().len(), bytes);
    }
    stopwatch.stop(reads)
}

async fn process_status(children: u64) {
    for _ in 0..children {
        assert!(Command::new("true").status().await.unwrap().success());
    }
}

async fn process_output(children: u64) {
    for _ in 0..children {
        let output = Command::new("echo").arg("hello").output().await.unwrap();
        assert_eq!(output.stdout, b"hello\n");
    }
}
