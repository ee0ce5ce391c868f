//! Why a task has no output.

use std::any::Any;
use std::sync::{Mutex, PoisonError};
use std::{error, fmt, io};

use crate::Id;

pub(crate) type Payload = Box<dyn Any + Send>;

/// The error of a task that panicked or was cancelled.
///
/// ```
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// let error = tachio::spawn(async { panic!("no route") }).await.unwrap_err();
/// assert!(error.is_panic());
/// assert!(error.to_string().ends_with(r#"panicked with message "no route""#));
/// # }
/// ```
pub struct JoinError {
    id: Id,
    /// The `Mutex` makes the error `Sync`. The `Box` keeps `Stage::Output` small.
    panic: Option<Box<Mutex<Payload>>>,
}

impl JoinError {
    pub(crate) fn new(id: Id, panic: Option<Payload>) -> Self {
        let panic = panic.map(|payload| Box::new(Mutex::new(payload)));
        Self { id, panic }
    }

    /// Returns whether the task was aborted, or dropped by a runtime that shut down.
    pub fn is_cancelled(&self) -> bool {
        self.panic.is_none()
    }

    /// Returns whether the task panicked.
    pub fn is_panic(&self) -> bool {
        self.panic.is_some()
    }

    /// Returns the panic payload, for example for [`std::panic::resume_unwind`].
    ///
    /// ```
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let task = tachio::spawn(async { std::panic::panic_any(503_u16) });
    /// let payload = task.await.unwrap_err().into_panic();
    /// assert_eq!(payload.downcast_ref(), Some(&503_u16));
    /// # }
    /// ```
    ///
    /// # Panics
    ///
    /// If the task was cancelled instead.
    #[track_caller]
    pub fn into_panic(self) -> Box<dyn Any + Send + 'static> {
        self.try_into_panic()
            .expect("`JoinError` reason is not a panic.")
    }

    /// Returns the panic payload.
    ///
    /// ```
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let task = tachio::spawn(std::future::pending::<()>());
    /// task.abort();
    /// assert!(task.await.unwrap_err().try_into_panic().is_err());
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// Returns `self` if the task was cancelled.
    pub fn try_into_panic(self) -> Result<Box<dyn Any + Send + 'static>, JoinError> {
        match self.panic {
            Some(payload) => Ok(payload.into_inner().unwrap_or_else(PoisonError::into_inner)),
            None => Err(self),
        }
    }

    /// Returns the id of the task.
    pub fn id(&self) -> Id {
        self.id
    }

    fn panic_message(&self) -> Option<String> {
        let payload = self.panic.as_ref()?.lock().ok()?;
        let literal = payload.downcast_ref::<&str>().map(|&text| text.to_owned());
        literal.or_else(|| payload.downcast_ref::<String>().cloned())
    }
}

impl fmt::Display for JoinError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = self.id;
        match self.panic_message() {
            Some(message) => write!(f, "task {id} panicked with message {message:?}"),
            None if self.is_panic() => write!(f, "task {id} panicked"),
            None => write!(f, "task {id} was cancelled"),
        }
    }
}

impl fmt::Debug for JoinError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = self.id;
        match self.panic_message() {
            Some(message) => write!(f, "JoinError::Panic({id:?}, {message:?}, ...)"),
            None if self.is_panic() => write!(f, "JoinError::Panic({id:?}, ...)"),
            None => write!(f, "JoinError::Cancelled({id:?})"),
        }
    }
}

impl error::Error for JoinError {}

impl From<JoinError> for io::Error {
    fn from(error: JoinError) -> Self {
        Self::other(if error.is_panic() {
            "task panicked"
        } else {
            "task was cancelled"
        })
    }
}
