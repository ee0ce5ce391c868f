//! `select!`, `join!`, `try_join!` and the `main` and `test` attributes.
// The expansions must be usable in a crate that is this strict.
#![forbid(unsafe_code)]

mod attributes;
mod hygiene;
mod join;
mod select;

use std::future::poll_fn;
use std::task::Poll;

use tachio_test_support::Log;

/// A future that logs `name` at each poll, and is ready at poll number `polls`.
fn log_polls(log: &Log<char>, name: char, mut polls: usize) -> impl Future<Output = char> {
    poll_fn(move |cx| {
        log.push(name);
        polls -= 1;
        if polls == 0 {
            return Poll::Ready(name);
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    })
}

fn take_text(log: &Log<char>) -> String {
    String::from_iter(log.take())
}

/// Not a future, but it can be awaited.
struct Awaitable<T>(T);

impl<T> IntoFuture for Awaitable<T> {
    type Output = T;
    type IntoFuture = std::future::Ready<T>;

    fn into_future(self) -> Self::IntoFuture {
        std::future::ready(self.0)
    }
}
