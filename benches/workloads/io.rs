//! The I/O helpers, in memory.

use bench_harness::Category::Other;
use bench_harness::{Case, Sample, Stopwatch};

use super::fixture::{Fixture, create_case_factory};
use crate::rt::io::{self, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, BufWriter};
use crate::rt::task::spawn;

pub(crate) fn list_cases() -> Vec<Case<Fixture>> {
    let case = create_case_factory(Other);
    vec![
        case("io/copy-256b", |f| f.measure(50_000, copy::<256>)),
        case("io/copy-256kib", |f| f.measure(600, copy::<{ 256 << 10 }>)),
        case("io/duplex-64b", |f| f.measure(100_000, duplex::<64>)),
        case("io/duplex-16kib", |f| {
            f.measure(5_000, duplex::<{ 16 << 10 }>)
        }),
        case("io/lines", |f| f.run(lines(100_000))),
        case("io/buffered-numbers", |f| {
            f.measure(500_000, buffered_numbers)
        }),
    ]
}

/// An operation copies `BYTES` from a reader to a writer.
async fn copy<const BYTES: usize>(copies: u64) {
    let source: Vec<u8> = (0..BYTES).map(|index| index as u8).collect();
    let mut target = Vec::with_capacity(BYTES);
    for _ in 0..copies {
        target.clear();
        assert_eq!(
            io::copy(&mut &source[..], &mut target).await.unwrap(),
            BYTES as u64
        );
    }
    assert_eq!(source, target);
}

/// An operation passes `BYTES` from one task to another.
async fn duplex<const BYTES: usize>(messages: u64) {
    let (mut writer, mut reader) = io::duplex(64 << 10);
    spawn(async move {
        let mut message = vec![0; BYTES];
        for number in 0..messages {
            message[BYTES - 1] = number as u8;
            writer.write_all(&message).await.unwrap();
        }
    });
    let mut message = vec![0; BYTES];
    for number in 0..messages {
        reader.read_exact(&mut message).await.unwrap();
        assert_eq!(message[BYTES - 1], number as u8);
    }
}

/// An operation reads a line of a log.
async fn lines(count: u64) -> Sample {
    let line = |number| {
        format!(
            "GET /items/{number} 200 {}\n",
            "-".repeat(number as usize % 80)
        )
    };
    let text: String = (0..count).map(line).collect();
    let stopwatch = Stopwatch::start();
    let mut lines = BufReader::new(text.as_bytes()).lines();
    let mut bytes = 0;
    while let Some(line) = lines.next_line().await.unwrap() {
        bytes += line.len() + 1;
    }
    assert_eq!(bytes, text.len());
    stopwatch.stop(count)
}

/// An operation writes a number through a buffer, and reads it back through another.
async fn buffered_numbers(count: u64) {
    let mut writer = BufWriter::new(Vec::with_capacity(4 * count as usize));
    for number in 0..count as u32 {
        writer.write_u32(number).await.unwrap();
    }
    writer.flush().await.unwrap();
    let mut reader = BufReader::new(&writer.get_ref()[..]);
    for number in 0..count as u32 {
        assert_eq!(reader.read_u32().await.unwrap(), number);
    }
}
