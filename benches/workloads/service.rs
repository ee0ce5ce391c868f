//! Combinations of operations that model services. An operation is a request.

mod batcher;
mod cache;
mod chat;
mod crawler;
mod fan_out;
mod proxy;

use bench_harness::Case;
use bench_harness::Category::Service;

use super::fixture::{Fixture, create_case_factory, spawn_each};

pub(crate) fn list_cases() -> Vec<Case<Fixture>> {
    let case = create_case_factory(Service);
    vec![
        case("service/fan-out", |f| f.measure(2_560, fan_out::run)),
        case("service/chat", |f| f.measure(3_600, chat::run)),
        case("service/cache", |f| f.measure(24_000, cache::run)),
        case("service/batcher", |f| f.measure(21_000, batcher::run)),
        case("service/crawler", |f| f.measure(3_000, crawler::run)),
        case("service/proxy", |f| f.measure(720, proxy::run)),
    ]
}
