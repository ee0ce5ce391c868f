//! `join!` and `try_join!`, which share one expansion.

/// Polls futures concurrently on the current task, and returns their outputs as a tuple once all of
/// them have completed.
///
/// It must be used in async code, and accepts any [`IntoFuture`]. It allocates nothing, and nothing
/// runs in parallel: for that, spawn the futures and join their handles. To stop at the first
/// error, use [`try_join!`](crate::try_join).
///
/// ```
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// let (sender, receiver) = tachio::sync::oneshot::channel();
/// let (received, sent) = tachio::join!(receiver, async { sender.send("ping") });
/// assert_eq!((received, sent), (Ok("ping"), Ok(())));
/// # }
/// ```
///
/// # Fairness
///
/// Each poll starts one future after the previous poll's first, so that no future can always
/// exhaust the task's budget before the others run. Begin with `biased;` to poll in the written
/// order every time.
///
/// # Cancel safety
///
/// Cancelling it drops the unfinished futures, and the outputs of the completed ones.
#[macro_export]
macro_rules! join {
    (biased; $($future:expr),* $(,)?) => {
        $crate::__join!(all Biased [] $($future,)*)
    };
    ($($future:expr),* $(,)?) => {
        $crate::__join!(all RoundRobin [] $($future,)*)
    };
}

/// Like [`join!`], for futures that return `Result`s with one error type. It returns `Ok` with a
/// tuple of the values. `biased;` works as it does in `join!`.
///
/// ```
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// let parse = async |text: &str| text.parse::<u8>();
/// assert_eq!(tachio::try_join!(parse("1"), parse("2")), Ok((1, 2)));
///
/// let never = std::future::pending::<Result<u8, _>>();
/// assert!(tachio::try_join!(never, parse("three")).is_err());
/// # }
/// ```
///
/// # Errors
///
/// Returns the first error as soon as a future produces it, and drops the other futures. Dropping a
/// `JoinHandle` does not abort its task.
///
/// # Cancel safety
///
/// Cancelling it drops the unfinished futures, and the outputs of the completed ones.
#[macro_export]
macro_rules! try_join {
    (biased; $($future:expr),* $(,)?) => {
        $crate::__join!(until_error Biased [] $($future,)*)
    };
    ($($future:expr),* $(,)?) => {
        $crate::__join!(until_error RoundRobin [] $($future,)*)
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __join {
    // Names one future. Hygiene makes each step's `branch` a different variable.
    ($mode:ident $order:ident [$($named:tt)*] $next:expr, $($rest:tt)*) => {
        $crate::__join!($mode $order [$($named)* (branch $next)] $($rest)*)
    };
    (all $order:ident []) => {
        ::core::future::ready(()).await
    };
    (until_error $order:ident []) => {
        ::core::future::ready(::core::result::Result::Ok(())).await
    };
    ($mode:ident $order:ident [$(($branch:ident $future:expr))*]) => {{
        // A `let` of its own keeps the temporary in `&mut make_future()` alive.
        $(let $branch = $future;)*
        let branches = &mut ($($crate::support::maybe_done($branch),)*);
        let mut order: $crate::support::$order = ::core::default::Default::default();

        ::core::future::poll_fn(move |cx| {
            // `identity` makes the closure capture one reference, not one for each field.
            let ($($branch,)*) = ::core::convert::identity(&mut *branches);
            // SAFETY: the tuple has no name and is accessed only here, so it is not moved before it
            // is dropped at the end of the enclosing block.
            $(let mut $branch = unsafe { ::core::pin::Pin::new_unchecked($branch) };)*

            let branch_count = [$(::core::stringify!($branch)),*].len();
            let start_index = $crate::support::PollOrder::next_start_index(&mut order, branch_count);
            let mut is_done = true;
            // The first pass polls `start_index..`, and the second polls `..start_index`.
            for has_wrapped in [false, true] {
                let mut end_index = 0_usize;
                $(
                    end_index += 1;
                    if (end_index <= start_index) == has_wrapped {
                        is_done &= ::core::future::Future::poll($branch.as_mut(), cx).is_ready();
                        $crate::__join!(@return_error $mode $branch);
                    }
                )*
            }
            if !is_done {
                return ::core::task::Poll::Pending;
            }
            // The compiler checks this closure before it knows the output types. An output of type
            // `!` therefore raises no `unreachable_code` lint.
            let unwrap_outputs = |outputs| $crate::__join!(@unwrap $mode outputs $($branch)*);
            unwrap_outputs(($($branch.take_output(),)*))
        })
        .await
    }};

    (@return_error all $branch:ident) => {};
    (@return_error until_error $branch:ident) => {
        if let ::core::option::Option::Some(failure) = $branch.as_mut().take_error() {
            return failure;
        }
    };

    (@unwrap all $outputs:ident $($output:ident)*) => {
        match $outputs {
            ($(::core::option::Option::Some($output),)*) => {
                ::core::task::Poll::Ready(($($output,)*))
            }
            _ => $crate::support::panic_on_mismatch(),
        }
    };
    (@unwrap until_error $outputs:ident $($output:ident)*) => {
        match $outputs {
            ($(::core::option::Option::Some(::core::result::Result::Ok($output)),)*) => {
                ::core::task::Poll::Ready(::core::result::Result::Ok(($($output,)*)))
            }
            _ => $crate::support::panic_on_mismatch(),
        }
    };
}
