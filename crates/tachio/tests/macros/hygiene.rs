//! The macros need nothing from the caller's scope, and capture none of its names.
#![no_implicit_prelude]

#[::tachio::test(crate = "::tachio", seeds = 2)]
async fn they_work_with_no_prelude() {
    let (one, two) = ::tachio::join!(async { 1 }, async { 2 });
    let fallible = async { ::std::result::Result::Ok::<_, ()>(one + two) };
    let three = ::tachio::try_join!(fallible).unwrap().0;
    let future = async { three };
    ::tachio::pin!(future);
    ::std::assert_eq!(::tachio::select! { sum = future => sum, else => 0 }, 3);
}

#[::tachio::test(crate = "::tachio")]
async fn the_caller_s_names_are_not_captured() {
    let (cx, enabled, futures, index, order, output, slot) = (1, 2, 3, 4, 5, 6, 7);
    let sum = async || cx + enabled + futures + index + order + output + slot;
    ::std::assert_eq!(::tachio::join!(sum(), async { slot }), (28, 7));
    let total = ::tachio::select! {
        selected = sum(), if enabled == 2 => selected + futures + output,
    };
    ::std::assert_eq!(total, 37);
}

#[::tachio::test(crate = "::tachio")]
async fn tokio_s_hidden_support_paths_resolve() {
    use ::tachio::macros::support::{Future, Pin, Poll, maybe_done, poll_fn, thread_rng_n};

    let mut future = ::std::pin::pin!(maybe_done(async { thread_rng_n(1) }));
    poll_fn(|cx| -> Poll<()> { Future::poll(Pin::as_mut(&mut future), cx) }).await;
    ::std::assert_eq!(future.take_output(), ::std::option::Option::Some(0));
}
