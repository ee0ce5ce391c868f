//! Macros for the trait implementations that `derive` would give unnecessary bounds.

/// Implements `Clone` for newtypes `$name<T>`, without requiring `T: Clone`.
macro_rules! impl_clone {
    ($($name:ident),+) => {$(
        impl<T> Clone for $name<T> {
            #[inline]
            fn clone(&self) -> Self {
                Self(self.0.clone())
            }
        }
    )+};
}

/// Implements `Debug` as a fixed text, without requiring `T: Debug`.
macro_rules! impl_opaque_debug {
    ($($type:ty => $text:literal),+ $(,)?) => {$(
        impl<T> std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str($text)
            }
        }
    )+};
}

/// Implements `Display` and `Error` from a message for each pattern. `$bound` applies to `Error`.
macro_rules! impl_error {
    ($name:ident $(<$value:ident $(: $bound:path)?>)? { $($case:pat => $text:literal),+ $(,)? }) => {
        impl$(<$value>)? std::fmt::Display for $name$(<$value>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match self {
                    $($case => write!(f, $text),)+
                }
            }
        }

        impl$(<$value $(: $bound)?>)? std::error::Error for $name$(<$value>)? {}
    };
}

pub(crate) use {impl_clone, impl_error, impl_opaque_debug};
