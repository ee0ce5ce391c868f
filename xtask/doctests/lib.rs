//! Turns each Rust code block in the README and in `docs/` into a doctest.
#![cfg(doctest)]

macro_rules! include_pages {
    ($($name:ident: $path:literal,)+) => {
        $(#[doc = include_str!(concat!("../../", $path))] mod $name {})+
    };
}

include_pages! {
    readme: "README.md",
    architecture: "docs/architecture.md",
    configuration: "docs/configuration.md",
    console: "docs/console.md",
    diagnostics: "docs/diagnostics.md",
    migration: "docs/migration.md",
    one_scheduler: "docs/one-scheduler.md",
    scheduling: "docs/scheduling.md",
    shutdown: "docs/shutdown.md",
}
