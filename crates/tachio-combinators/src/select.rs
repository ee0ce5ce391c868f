//! `select!`: `__select_parse!` parses the branches, and `__select_run!` generates the code.

/// Waits on several futures at once, runs the handler of the first to complete and drops the others.
/// It must be used in async code.
///
/// ```text
/// select! {
///     biased;                                        // optional
///     pattern = future, if condition => handler,     // up to 64; the condition is optional
///     else => fallback,                              // optional
/// }
/// ```
///
/// 1. The conditions are evaluated, and a false one disables its branch.
/// 2. The futures are created, even for disabled branches, which are never polled.
/// 3. The futures are polled on the current task until one completes. If its output does not match
///    its pattern, that branch is disabled and polling continues.
/// 4. All the futures are dropped. Then the handler runs, or the fallback if every branch is
///    disabled, and its value is the value of the macro.
///
/// A handler may `.await`, `return`, `break` or use `?`. A `#[cfg(..)]` before a branch decides
/// whether the branch exists at all.
///
/// ```
/// use tachio::sync::mpsc;
/// use tachio::time::{Duration, sleep};
///
/// # #[tachio::main(flavor = "current_thread", start_paused = true)]
/// # async fn main() {
/// let (sender, mut receiver) = mpsc::unbounded_channel();
/// sender.send(3).unwrap();
/// sender.send(4).unwrap();
///
/// let deadline = sleep(Duration::from_secs(1));
/// tachio::pin!(deadline);
/// let mut total = 0;
/// loop {
///     tachio::select! {
///         Some(amount) = receiver.recv() => total += amount,
///         () = &mut deadline => break,
///     }
/// }
/// assert_eq!(total, 7);
/// # }
/// ```
///
/// # Fairness
///
/// Each poll starts at a random branch, so one that is always ready cannot starve the rest. With
/// `biased;` it starts at the first branch, so list the most urgent one, such as shutdown, first.
///
/// # Cancel safety
///
/// The other futures are dropped wherever they were suspended. That loses nothing for `recv`,
/// `accept`, `read` or `write`, but `read_exact` and `write_all` lose their byte branch_count, and `lock`
/// loses its queue position. To keep such a future across the iterations of a loop, create it
/// outside the loop, [`pin!`](crate::pin) it and select on `&mut future`.
///
/// # Panics
///
/// If every branch is disabled and there is no `else`.
#[macro_export]
macro_rules! select {
    ($(biased;)?) => {
        ::core::compile_error!("select! requires at least one branch.")
    };
    (biased; $($branches:tt)*) => {
        $crate::__select_parse!(@start Biased $($branches)*)
    };
    ($($branches:tt)*) => {
        $crate::__select_parse!(@start Random $($branches)*)
    };
}

/// Parses one branch per step. The state is the poll order, the parsed branches, the unused
/// pairs of index and variant, and whether `#[cfg]` keeps the next branch.
#[doc(hidden)]
#[macro_export]
macro_rules! __select_parse {
    (@start $order:ident $($rest:tt)*) => {
        $crate::__select_parse!($order [] [
            0 B0 1 B1 2 B2 3 B3 4 B4 5 B5 6 B6 7 B7 8 B8 9 B9 10 B10
            11 B11 12 B12 13 B13 14 B14 15 B15 16 B16 17 B17 18 B18 19 B19 20 B20 21 B21
            22 B22 23 B23 24 B24 25 B25 26 B26 27 B27 28 B28 29 B29 30 B30 31 B31 32 B32
            33 B33 34 B34 35 B35 36 B36 37 B37 38 B38 39 B39 40 B40 41 B41 42 B42 43 B43
            44 B44 45 B45 46 B46 47 B47 48 B48 49 B49 50 B50 51 B51 52 B52 53 B53 54 B54
            55 B55 56 B56 57 B57 58 B58 59 B59 60 B60 61 B61 62 B62 63 B63
        ] keep $($rest)*)
    };

    ($order:ident $parsed:tt $unused:tt keep) => {
        $crate::__select_run!($order $parsed ::core::panic!(
            "all branches are disabled and there is no else branch"
        ))
    };
    ($order:ident $parsed:tt $unused:tt keep else => $fallback:expr $(,)?) => {
        $crate::__select_run!($order $parsed $fallback)
    };
    ($order:ident $parsed:tt $unused:tt $action:ident else $($rest:tt)*) => {
        ::core::compile_error!("`else => ..` comes last in select!, and takes no attribute")
    };
    ($order:ident $parsed:tt $unused:tt keep #[cfg($predicate:meta $(,)?)] $($rest:tt)+) => {
        ::core::cfg_select! {
            $predicate => { $crate::__select_parse!($order $parsed $unused keep $($rest)+) }
            _ => { $crate::__select_parse!($order $parsed $unused skip $($rest)+) }
        }
    };
    ($order:ident $parsed:tt $unused:tt $action:ident # $($rest:tt)*) => {
        ::core::compile_error!("a select! branch takes no attribute but one `#[cfg(..)]`")
    };

    // A handler is one token tree, or a block with no comma after it, or any expression. The first
    // form keeps another macro's `$handler:expr` from being tried as a block, which would be fatal.
    ($order:ident [$($parsed:tt)*] [$index:tt $variant:tt $($unused:tt)*] keep
        $pattern:pat = $future:expr $(, if $condition:expr)? => $handler:tt $(, $($rest:tt)*)?
    ) => {
        $crate::__select_parse!($order
            [$($parsed)* ($index $variant future $pattern = $future, [$($condition)?] $handler)]
            [$($unused)*] keep $($($rest)*)?)
    };
    ($order:ident [$($parsed:tt)*] [$index:tt $variant:tt $($unused:tt)*] keep
        $pattern:pat = $future:expr $(, if $condition:expr)? => $handler:block $($rest:tt)*
    ) => {
        $crate::__select_parse!($order
            [$($parsed)* ($index $variant future $pattern = $future, [$($condition)?] $handler)]
            [$($unused)*] keep $($rest)*)
    };
    ($order:ident [$($parsed:tt)*] [$index:tt $variant:tt $($unused:tt)*] keep
        $pattern:pat = $future:expr $(, if $condition:expr)? => $handler:expr $(, $($rest:tt)*)?
    ) => {
        $crate::__select_parse!($order
            [$($parsed)* ($index $variant future $pattern = $future, [$($condition)?] $handler)]
            [$($unused)*] keep $($($rest)*)?)
    };

    ($order:ident $parsed:tt $unused:tt skip
        $pattern:pat = $future:expr $(, if $condition:expr)? => $handler:tt $(, $($rest:tt)*)?
    ) => {
        $crate::__select_parse!($order $parsed $unused keep $($($rest)*)?)
    };
    ($order:ident $parsed:tt $unused:tt skip
        $pattern:pat = $future:expr $(, if $condition:expr)? => $handler:block $($rest:tt)*
    ) => {
        $crate::__select_parse!($order $parsed $unused keep $($rest)*)
    };
    ($order:ident $parsed:tt $unused:tt skip
        $pattern:pat = $future:expr $(, if $condition:expr)? => $handler:expr $(, $($rest:tt)*)?
    ) => {
        $crate::__select_parse!($order $parsed $unused keep $($($rest)*)?)
    };

    ($order:ident $parsed:tt [] $($rest:tt)*) => {
        ::core::compile_error!("select! takes at most 64 branches")
    };
    ($($malformed:tt)*) => {
        ::core::compile_error!(
            "a select! branch is `pattern = future => handler,` or \
             `pattern = future, if condition => handler,`"
        )
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __select_run {
    ($order:ident [] $fallback:expr) => {
        $fallback
    };
    ($order:ident [$((
        $index:tt $variant:ident $name:ident
        $pattern:pat = $future:expr, [$($condition:expr)?] $handler:expr
    ))*] $fallback:expr) => {{
        enum __TachioSelected<$($variant),*> {
            $($variant($variant),)*
            AllDisabled,
        }

        let mut enabled = [$(true $(&& $condition)?),*];
        let mut selected = {
            // A `let` of its own keeps the temporary in `&mut make_future()` alive.
            $(let $name = $future;)*
            let futures = &mut ($(::core::future::IntoFuture::into_future($name),)*);

            ::core::future::poll_fn(move |cx| {
                ::core::task::ready!($crate::support::poll_has_budget(cx));
                let branch_count = enabled.len();
                let order = &mut $crate::support::$order;
                let mut next_index = $crate::support::PollOrder::next_start_index(order, branch_count);
                for _ in 0..branch_count {
                    let index = next_index;
                    next_index = if index + 1 == branch_count { 0 } else { index + 1 };
                    #[allow(unreachable_code, reason = "a branch may never return")]
                    let mut output = match index {
                        $($index if enabled[$index] => {
                            // SAFETY: the tuple has no name, and is accessed only here, so it is not
                            // moved before it is dropped at the end of this block.
                            let future = unsafe { ::core::pin::Pin::new_unchecked(&mut futures.$index) };
                            // The diverging arm gives a type to an output that nothing else constrains.
                            __TachioSelected::$variant(match ::core::future::Future::poll(future, cx) {
                                ::core::task::Poll::Ready(output) => output,
                                ::core::task::Poll::Pending => continue,
                            })
                        })*
                        _ => continue,
                    };

                    // A guard runs before its pattern moves anything, so this `match` only inspects `output`.
                    let mut is_match = false;
                    #[allow(unused_mut, unused_variables, reason = "only the handler uses the bindings")]
                    match output {
                        $(__TachioSelected::$variant($pattern) if { is_match = true; false } => {
                            $crate::support::panic_on_mismatch()
                        })*
                        _ => {}
                    }
                    if is_match {
                        return ::core::task::Poll::Ready(output);
                    }
                    enabled[index] = false;
                }
                if $(enabled[$index])||* {
                    return ::core::task::Poll::Pending;
                }
                ::core::task::Poll::Ready(__TachioSelected::AllDisabled)
            })
            .await
        };

        match selected {
            $(__TachioSelected::$variant($pattern) => $handler,)*
            __TachioSelected::AllDisabled => $fallback,
            _ => $crate::support::panic_on_mismatch(),
        }
    }};
}
