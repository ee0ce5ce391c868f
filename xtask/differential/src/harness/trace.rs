//! The trace, which goes to the standard output. A line `> NAME` begins a step, a line
//! `@ NAME=VALUE` is a parameter of that step, and any other line is an event.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::{self, Debug};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

static BUFFER: Mutex<String> = Mutex::new(String::new());
static OBSERVED_VALUES: Mutex<BTreeMap<&str, String>> = Mutex::new(BTreeMap::new());

/// Appends a line to the trace.
pub(crate) fn write_line(line: impl fmt::Display) {
    let line = line.to_string().replace('\n', "\\n");
    BUFFER.lock().unwrap().extend([&line, "\n"]);
}

/// Writes out the buffered lines, so that they survive a hang or a crash.
pub(crate) fn flush() {
    let lines = mem::take(&mut *BUFFER.lock().unwrap());
    io::stdout().write_all(lines.as_bytes()).unwrap();
}

/// Sorts the lines since the last [`flush`], for events whose order is unspecified.
pub(crate) fn sort_buffered_lines() {
    let mut buffer = BUFFER.lock().unwrap();
    let mut lines = Vec::from_iter(buffer.split_inclusive('\n'));
    lines.sort_unstable();
    *buffer = lines.concat();
}

/// Records `value` as an event. Returns `Some`, so that an operation can end with the call.
pub(crate) fn record(value: impl Debug) -> Option<()> {
    write_line(format_args!("{value:?}"));
    Some(())
}

/// Runs `callback`. If it panics, records the message and returns `None`.
pub(crate) fn record_panic<T>(callback: impl FnOnce() -> T) -> Option<T> {
    let result = panic::catch_unwind(AssertUnwindSafe(callback));
    result
        .map_err(|payload| write_line(format_args!("panic: {}", get_message(&*payload))))
        .ok()
}

/// Returns the message of a panic.
pub(crate) fn get_message(payload: &(dyn Any + Send)) -> &str {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    let borrowed = payload.downcast_ref::<&str>().copied();
    owned.or(borrowed).unwrap_or("(not a string)")
}

/// Records `name = value`, unless that was the last value recorded for `name`.
pub(crate) fn record_change(name: &'static str, value: impl Debug) {
    let value = format!("{value:?}");
    let previous = OBSERVED_VALUES.lock().unwrap().insert(name, value.clone());
    if previous.as_ref() != Some(&value) {
        write_line(format_args!("{name} = {value}"));
    }
}

/// Records the value of each expression that has changed since it was last observed.
macro_rules! observe {
    ($($value:expr),+ $(,)?) => {{
        $($crate::harness::trace::record_change(stringify!($value), $value);)+
    }};
}
pub(crate) use observe;

/// A value with a serial number, whose drop is an event.
#[derive(Clone)]
pub(crate) struct Tracked(u32);

impl Tracked {
    pub(crate) fn new() -> Self {
        static NEXT_SERIAL: AtomicU32 = AtomicU32::new(0);
        Self(NEXT_SERIAL.fetch_add(1, Ordering::Relaxed))
    }
}

impl Debug for Tracked {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "v{}", self.0)
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        write_line(format_args!("drop {self:?}"));
    }
}

/// Bytes whose `Debug` output is their text if they are few, or else their length and hash.
pub(crate) struct Payload(pub(crate) Vec<u8>);

impl Payload {
    /// Takes the first `length` bytes of `buffer`.
    pub(crate) fn from_prefix(buffer: &[u8], length: usize) -> Self {
        Self(buffer[..length].to_vec())
    }
}

impl Debug for Payload {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.len() <= 32 {
            return write!(formatter, "\"{}\"", self.0.escape_ascii());
        }
        let mut hasher = DefaultHasher::new();
        self.0.hash(&mut hasher);
        write!(
            formatter,
            "{} bytes #{}",
            self.0.len(),
            hasher.finish() % 100_000
        )
    }
}
