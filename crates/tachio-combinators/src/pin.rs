//! `pin!`.

/// Pins variables on the stack, replacing each with a `Pin<&mut _>` of the same name.
///
/// A future must be pinned before it can be polled through a reference, which is how a `select!`
/// loop keeps one future across iterations. Pass the names of variables, or declare them here.
///
/// ```
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// let first = async { 1 };
/// tachio::pin!(first);
/// tachio::pin! {
///     let second = async { 2 };
/// }
/// assert_eq!((&mut first).await + (&mut second).await, 3);
/// # }
/// ```
#[macro_export]
macro_rules! pin {
    ($($name:ident),* $(,)?) => {$(
        #[allow(unused_mut, reason = "the caller may never borrow the pin mutably")]
        let mut $name = ::core::pin::pin!($name);
    )*};
    ($(let $name:ident = $value:expr;)*) => {$(
        let $name = $value;
        $crate::pin!($name);
    )*};
}
