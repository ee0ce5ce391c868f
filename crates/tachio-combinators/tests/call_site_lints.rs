//! No macro raises a lint at its call site. The crate's doctests compile this file in the earlier
//! editions too.
#![cfg(not(tachio_loom))]
#![deny(
    warnings,
    unused,
    rust_2018_idioms,
    unused_qualifications,
    unused_results
)]
#![deny(clippy::pedantic, clippy::expect_used, clippy::unwrap_in_result)]
#![forbid(unsafe_code, unused_must_use)]

use std::convert::Infallible;
use std::future::{pending, ready};

use tachio::{join, pin, select, try_join};

/// `forbid` also rejects an `allow` in an expansion.
#[forbid(unreachable_code, unused_mut, unused_variables)]
async fn join_uninhabited_outputs() {
    let succeed = || ready(Ok::<_, Infallible>(1));
    let fail = || ready(Err::<Infallible, _>(2));
    assert_eq!(try_join!(succeed(), succeed()), Ok((1, 1)));
    assert_eq!(try_join!(biased; fail(), fail()), Err(2));
    assert_eq!(try_join!(), Ok::<_, Infallible>(()));
    join!();
    join!(ready(()), ready(()));
    drop(async { join!(pending::<Infallible>(), ready(1)) });
}

async fn select_uninhabited_outputs(is_enabled: bool) -> u8 {
    let value = select! {
        never = pending::<Infallible>() => match never {},
        Err(never) = ready(Ok::<(), Infallible>(())) => match never {},
        () = pending(), if is_enabled => return 0,
        Some((mut first, ref second)) = ready(Some((1, 2))) => {
            first += second;
            first
        }
        else => 0,
    };
    select! { biased; total = ready(value) => total }
}

async fn pin_without_mutation() -> u8 {
    let first = ready(1);
    pin!(first);
    pin! {
        let second = ready(2);
    }
    first.await + second.await
}

/// Returns 3.
#[must_use]
#[tachio::main(flavor = "current_thread")]
pub async fn start_with_an_item() -> u8 {
    const VALUE: u8 = 3;
    ready(VALUE).await
}

#[forbid(unreachable_code)]
#[tachio::main(flavor = "current_thread")]
async fn return_uninhabited_type() -> Infallible {
    pending().await
}

#[tachio::main(flavor = "current_thread")]
async fn return_uninhabited_value() -> Result<Infallible, u8> {
    ready(Err(3)).await
}

#[rustfmt::skip]
#[tachio::main(flavor = "local")]
async fn fit_on_one_line() -> u8 { 3 }

#[tachio::main(flavor = "current_thread")]
async fn run_combinators() {
    join_uninhabited_outputs().await;
    assert_eq!(select_uninhabited_outputs(true).await, 3);
    assert_eq!(pin_without_mutation().await, 3);
}

#[cfg_attr(test, test)]
fn main() {
    let _: fn() -> Infallible = return_uninhabited_type;
    assert_eq!(return_uninhabited_value(), Err(3));
    assert_eq!((start_with_an_item(), fit_on_one_line()), (3, 3));
    run_combinators();
}

#[tachio::test(seeds = 2)]
async fn test_attribute_with_seeds() -> Result<(), Infallible> {
    assert_eq!(ready(Ok::<_, Infallible>(1)).await?, 1);
    Ok(())
}
