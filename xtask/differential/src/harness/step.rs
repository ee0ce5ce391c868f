//! One step of a case: the source of an operation's parameters.

use std::fmt::Debug;
use std::pin::Pin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::vec;

use super::futures::FutureSet;
use super::{record, run_until_idle, trace};

pub(crate) struct Step<'a> {
    pub(super) futures: &'a mut FutureSet,
    arguments: vec::IntoIter<usize>,
    awaited_future: Option<Pin<Box<dyn Future<Output = ()>>>>,
    should_run_until_idle: bool,
}

/// Returns the `NAME` of `NAME:N,N,...`.
pub(super) fn parse_name(text: &str) -> &str {
    text.split_once(':').map_or(text, |(name, _)| name)
}

impl<'a> Step<'a> {
    pub(super) fn begin(text: &str, futures: &'a mut FutureSet) -> Self {
        trace::write_line(format_args!("> {}", parse_name(text)));
        trace::flush();
        let arguments = text.split([':', ',']).skip(1);
        let arguments = arguments.map(|argument| argument.parse().unwrap_or_default());
        Self {
            futures,
            arguments: Vec::from_iter(arguments).into_iter(),
            awaited_future: None,
            should_run_until_idle: true,
        }
    }

    /// Selects one of `values` for the parameter `name`. A missing argument selects the first, and
    /// shrinking prefers it, so the first value should be the simplest.
    pub(crate) fn choose<T: Clone + Debug>(&mut self, name: &str, values: &[T]) -> T {
        let value = &values[self.arguments.next().unwrap_or(0) % values.len()];
        trace::write_line(format!("@ {name}={value:?}").replace('"', ""));
        trace::flush();
        value.clone()
    }

    pub(crate) fn choose_flag(&mut self, name: &str) -> bool {
        self.choose(name, &[false, true])
    }

    /// Selects the index of an incomplete future.
    pub(super) fn choose_future(&mut self) -> Option<usize> {
        let indices = self.futures.list_incomplete();
        (!indices.is_empty()).then(|| self.choose("future", &indices))
    }

    /// Adds `future` to those that later steps poll or cancel, and usually polls it once.
    pub(crate) fn start(&mut self, future: impl Future<Output: Debug> + 'static) -> Option<()> {
        let index = self.futures.insert(future);
        if self.choose("poll", &[true, true, true, true, false]) {
            self.futures.poll(index);
        }
        Some(())
    }

    /// Awaits `future` after the operation returns, and records its output. The area must have a
    /// runtime.
    pub(crate) fn complete(&mut self, future: impl Future<Output: Debug> + 'static) -> Option<()> {
        self.awaited_future = Some(Box::pin(async {
            record(future.await);
        }));
        Some(())
    }

    /// Returns bytes of one of `lengths`, which differ from those of the previous calls.
    pub(crate) fn choose_bytes(&mut self, lengths: &[usize]) -> Vec<u8> {
        static NEXT_OFFSET: AtomicUsize = AtomicUsize::new(0);
        let length = self.choose("length", lengths);
        let offset = NEXT_OFFSET.fetch_add(length, Ordering::Relaxed);
        let alphabet = b"abcdefghijklmnopqrstuv\n";
        let mut bytes = alphabet.repeat(length / alphabet.len() + 2);
        bytes.drain(..offset % alphabet.len());
        bytes.truncate(length);
        bytes
    }

    /// Lets a parameter decide whether the next step begins before the drivers are polled.
    pub(crate) fn choose_settling(&mut self) {
        self.should_run_until_idle = self.choose("run_until_idle", &[true, true, false]);
    }

    pub(super) async fn finish(&mut self) {
        if let Some(future) = self.awaited_future.take() {
            future.await;
        }
        if self.should_run_until_idle {
            run_until_idle().await;
        }
    }
}
