//! The permissions of a socket file.
#![expect(
    non_camel_case_types,
    reason = "the aliases have the names of the C types"
)]

/// The mode bits of a file.
pub type mode_t = libc::mode_t;

/// The mode of a socket file, for `UnixSocket::set_permissions`.
///
/// # Examples
///
/// ```
/// use tachio::net::unix::Permissions;
///
/// let owner_only = Permissions::from_mode(0o600);
/// assert_eq!(owner_only.mode() & 0o077, 0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Permissions {
    mode: mode_t,
}

impl Permissions {
    /// Wraps the mode bits `mode`, such as `0o600`.
    ///
    /// ```
    /// assert_eq!(tachio::net::unix::Permissions::from_mode(0o600).mode(), 0o600);
    /// ```
    pub fn from_mode(mode: mode_t) -> Self {
        Self { mode }
    }

    /// Returns the mode bits.
    pub fn mode(&self) -> mode_t {
        self.mode
    }
}
