//! Task-local values.
//!
//! A value stays inside its [`TaskLocalFuture`], and the thread-local points to it during each
//! poll. So entering a scope costs the same whatever the value's size, and it works on any executor.

use std::cell::Cell;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::{error, fmt};

use pin_project_lite::pin_project;
use tachio_context::Scoped;
use tachio_loom::{WithInline, thread};

/// Declares statics of type [`LocalKey`], whose values belong to a future instead of a thread.
///
/// ```
/// tachio::task_local! {
///     /// Who the request is from.
///     pub static USER: String;
///     static ATTEMPT: u8;
/// }
///
/// assert!(USER.try_get().is_err());
/// assert_eq!(ATTEMPT.sync_scope(2, || ATTEMPT.get()), 2);
/// ```
#[macro_export]
macro_rules! task_local {
    ($($(#[$attr:meta])* $vis:vis static $name:ident: $type:ty);+ $(;)?) => {$(
        $(#[$attr])*
        $vis static $name: $crate::LocalKey<$type> = {
            use $crate::__private;
            __private::thread_local! {
                static __VALUE: __private::Scoped<::core::option::Option<$type>> =
                    const { __private::Scoped::empty() };
                static __IN_USE: ::core::cell::Cell<bool> =
                    const { ::core::cell::Cell::new(false) };
            }
            $crate::LocalKey::__new(&__VALUE, &__IN_USE)
        };
    )+};
    () => {};
}

/// The key to a task-local value, declared with [`task_local!`].
///
/// It has a value only inside [`scope`](Self::scope) or [`sync_scope`](Self::sync_scope). Scopes
/// nest, and a spawned task does not inherit them.
///
/// ```
/// tachio::task_local! {
///     static REQUEST: u32;
/// }
///
/// async fn log(event: &str) -> String {
///     tachio::task::yield_now().await;
///     format!("request {}: {event}", REQUEST.get())
/// }
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// let line = REQUEST.scope(17, log("accepted")).await;
/// assert_eq!(line, "request 17: accepted");
/// # }
/// ```
pub struct LocalKey<T: 'static> {
    value: &'static thread::LocalKey<Scoped<Option<T>>>,
    /// Whether the calling thread is inside `try_with`.
    in_use: &'static thread::LocalKey<Cell<bool>>,
}

impl<T: 'static> LocalKey<T> {
    #[doc(hidden)]
    pub const fn __new(
        value: &'static thread::LocalKey<Scoped<Option<T>>>,
        in_use: &'static thread::LocalKey<Cell<bool>>,
    ) -> Self {
        Self { value, in_use }
    }

    /// Returns a future that sets this key to `value` whenever it polls `f`, and while it drops `f`.
    ///
    /// ```
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// tachio::task_local!(static TENANT: &'static str);
    ///
    /// let task = tachio::spawn(TENANT.scope("acme", async { TENANT.get() }));
    /// assert_eq!(task.await.unwrap(), "acme");
    /// # }
    /// ```
    ///
    /// # Panics
    ///
    /// The future panics if it is polled inside [`with`](Self::with) on the same key.
    #[inline]
    pub fn scope<F: Future>(&'static self, value: T, f: F) -> TaskLocalFuture<T, F> {
        TaskLocalFuture {
            key: self,
            value: Some(value),
            future: Some(f),
        }
    }

    /// Sets this key to `value` while `f` runs.
    ///
    /// ```
    /// tachio::task_local!(static DEPTH: u8);
    ///
    /// let depths = DEPTH.sync_scope(1, || (DEPTH.sync_scope(2, || DEPTH.get()), DEPTH.get()));
    /// assert_eq!(depths, (2, 1));
    /// ```
    ///
    /// # Panics
    ///
    /// Inside [`with`](Self::with) on the same key.
    #[inline]
    #[track_caller]
    pub fn sync_scope<F: FnOnce() -> R, R>(&'static self, value: T, f: F) -> R {
        self.enter(&Some(value), f)
    }

    #[inline]
    #[track_caller]
    fn enter<R>(&self, value: &Option<T>, body: impl FnOnce() -> R) -> R {
        assert!(
            !self.in_use.with_inline(Cell::get),
            "cannot enter a task-local scope while the task-local storage is borrowed"
        );
        Scoped::set(self.value, value, body)
    }

    /// Calls `f` with a reference to the value.
    ///
    /// ```
    /// tachio::task_local!(static PATH: String);
    ///
    /// assert_eq!(PATH.sync_scope("/health".into(), || PATH.with(String::len)), 7);
    /// ```
    ///
    /// # Panics
    ///
    /// Outside a scope of this key.
    #[inline]
    #[track_caller]
    pub fn with<F: FnOnce(&T) -> R, R>(&'static self, f: F) -> R {
        match self.try_with(f) {
            Ok(result) => result,
            Err(_) => panic!("cannot access a task-local storage value without setting it first"),
        }
    }

    /// Calls `f` with a reference to the value.
    ///
    /// ```
    /// tachio::task_local!(static PATH: String);
    ///
    /// assert!(PATH.try_with(String::len).is_err());
    /// ```
    ///
    /// # Errors
    ///
    /// Outside a scope of this key.
    #[inline]
    pub fn try_with<F: FnOnce(&T) -> R, R>(&'static self, f: F) -> Result<R, AccessError> {
        Scoped::with(self.value, |value| {
            let value = value.and_then(Option::as_ref).ok_or(AccessError(()))?;
            self.in_use.with_inline(|in_use| {
                let _restore = RestoreOnDrop(in_use, in_use.replace(true));
                Ok(f(value))
            })
        })
    }
}

impl<T: Clone + 'static> LocalKey<T> {
    /// Returns a clone of the value. [`LocalKey`] has an example.
    ///
    /// # Panics
    ///
    /// Outside a scope of this key.
    #[inline]
    #[track_caller]
    pub fn get(&'static self) -> T {
        self.with(T::clone)
    }

    /// Returns a clone of the value. [`AccessError`] has an example.
    ///
    /// # Errors
    ///
    /// Outside a scope of this key.
    #[inline]
    pub fn try_get(&'static self) -> Result<T, AccessError> {
        self.try_with(T::clone)
    }
}

impl<T: 'static> fmt::Debug for LocalKey<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad("LocalKey { .. }")
    }
}

/// Restores the previous value of `LocalKey::in_use` when dropped.
struct RestoreOnDrop<'a>(&'a Cell<bool>, bool);

impl Drop for RestoreOnDrop<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.set(self.1);
    }
}

pin_project! {
    /// The future of [`LocalKey::scope`]. It owns the value. [`take_value`](Self::take_value) has an
    /// example.
    #[project(!Unpin)]
    pub struct TaskLocalFuture<T, F>
    where
        T: 'static,
    {
        key: &'static LocalKey<T>,
        value: Option<T>,
        #[pin]
        future: Option<F>,
    }

    impl<T: 'static, F> PinnedDrop for TaskLocalFuture<T, F> {
        fn drop(this: Pin<&mut Self>) {
            let mut this = this.project();
            if this.future.is_some() {
                Scoped::set(this.key.value, this.value, || this.future.set(None));
            }
        }
    }
}

impl<T: 'static, F> TaskLocalFuture<T, F> {
    /// Takes the value, also after the future has completed. An incomplete future continues with no
    /// value for the key.
    ///
    /// ```
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// tachio::task_local!(static QUERY_COUNT: std::cell::Cell<u32>);
    ///
    /// let request = async { QUERY_COUNT.with(|count| count.set(3)) };
    /// let mut request = std::pin::pin!(QUERY_COUNT.scope(0.into(), request));
    /// request.as_mut().await;
    /// assert_eq!(request.take_value().unwrap().get(), 3);
    /// # }
    /// ```
    pub fn take_value(self: Pin<&mut Self>) -> Option<T> {
        self.project().value.take()
    }
}

impl<T: 'static, F: Future> Future for TaskLocalFuture<T, F> {
    type Output = F::Output;

    #[inline]
    #[track_caller]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<F::Output> {
        let mut this = self.project();
        this.key.enter(this.value, || {
            let future = this.future.as_mut().as_pin_mut();
            let future = future.expect("`TaskLocalFuture` polled after completion");
            let output = ready!(future.poll(cx));
            this.future.set(None);
            Poll::Ready(output)
        })
    }
}

impl<T: fmt::Debug + 'static, F> fmt::Debug for TaskLocalFuture<T, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("TaskLocalFuture");
        match &self.value {
            Some(value) => fields.field("value", value).finish(),
            None => fields.field("value", &format_args!("<missing>")).finish(),
        }
    }
}

/// The error of reading a [`LocalKey`] outside its scope.
///
/// ```
/// tachio::task_local!(static USER_ID: u64);
///
/// assert_eq!(USER_ID.try_get().unwrap_err().to_string(), "task-local value not set");
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct AccessError(());

impl fmt::Debug for AccessError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("AccessError")
    }
}

impl fmt::Display for AccessError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad("task-local value not set")
    }
}

impl error::Error for AccessError {}
