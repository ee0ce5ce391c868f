//! Reports on a signal, on a platform that has no signals.

use std::ffi::c_int;
use std::io;
use std::sync::Weak;

use crate::Reporter;

pub(crate) const SIGNAL_DESCRIPTION: &str = "unset on this platform";

pub(crate) fn parse_signal(_name: &str) -> Option<c_int> {
    None
}

pub(crate) fn subscribe(_signal: c_int, _reporter: Weak<dyn Reporter>) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
