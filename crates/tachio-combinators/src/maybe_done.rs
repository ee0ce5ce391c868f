//! The storage of one `join!` branch.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use pin_project_lite::pin_project;

pin_project! {
    /// A future, and then its output. Polling it after completion returns `Ready` again.
    #[project = MaybeDoneProjection]
    #[project_replace = MaybeDoneContents]
    #[derive(Debug)]
    // Without `repr`, the tag may be stored in a niche of `future`. Reading it would then access
    // bytes that a self-referential future has borrowed exclusively.
    #[repr(u8)]
    #[expect(missing_docs, reason = "`pin_project!` accepts no docs on fields")]
    pub enum MaybeDone<F: Future> {
        Running { #[pin] future: F },
        Done { output: F::Output },
        Taken,
    }
}

/// Wraps `future` without polling it.
#[inline]
pub fn maybe_done<F: IntoFuture>(future: F) -> MaybeDone<F::IntoFuture> {
    MaybeDone::Running {
        future: future.into_future(),
    }
}

impl<F: Future> MaybeDone<F> {
    /// Returns the output, if the future has completed and the output has not been taken.
    #[inline]
    pub fn output_mut(self: Pin<&mut Self>) -> Option<&mut F::Output> {
        match self.project() {
            MaybeDoneProjection::Done { output } => Some(output),
            _ => None,
        }
    }

    /// Moves out the value that [`output_mut`](Self::output_mut) refers to.
    #[inline]
    pub fn take_output(mut self: Pin<&mut Self>) -> Option<F::Output> {
        self.as_mut().output_mut()?;
        match self.project_replace(Self::Taken) {
            MaybeDoneContents::Done { output } => Some(output),
            _ => None,
        }
    }
}

impl<T, E, F: Future<Output = Result<T, E>>> MaybeDone<F> {
    /// Takes the output only if it is an error, and returns it as the result of a `try_join!`.
    #[inline]
    pub fn take_error<U>(mut self: Pin<&mut Self>) -> Option<Poll<Result<U, E>>> {
        self.as_mut().output_mut()?.as_ref().err()?;
        Some(Poll::Ready(Err(self.take_output()?.err()?)))
    }
}

impl<F: Future> Future for MaybeDone<F> {
    type Output = ();

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        if let MaybeDoneProjection::Running { future } = self.as_mut().project() {
            let output = ready!(future.poll(cx));
            self.set(Self::Done { output });
        }
        Poll::Ready(())
    }
}
