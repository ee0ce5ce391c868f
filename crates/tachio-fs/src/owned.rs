//! Converting an `impl AsRef<[u8]>` to a `Vec<u8>`, without a copy if it is a `Vec<u8>` or a `String`.

use std::any::TypeId;
use std::mem::{self, ManuallyDrop};

pub(crate) fn into_bytes<T: AsRef<[u8]>>(contents: T) -> Vec<u8> {
    let has_type = |expected| typeid::of::<T>() == expected;
    if has_type(TypeId::of::<Vec<u8>>()) {
        // SAFETY: the ids ignore only lifetimes, and `Vec<u8>` has none, so it is `T`. The original is
        // not dropped.
        unsafe { mem::transmute_copy(&ManuallyDrop::new(contents)) }
    } else if has_type(TypeId::of::<String>()) {
        // SAFETY: likewise for `String`.
        String::into_bytes(unsafe { mem::transmute_copy(&ManuallyDrop::new(contents)) })
    } else {
        contents.as_ref().to_vec()
    }
}
