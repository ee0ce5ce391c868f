//! Every workload, written once against `crate::rt`, which each executable aliases to its runtime.
//! A case takes about 5 to 30 ms on Tokio, and panics if its result is incorrect.

mod fixture;
mod runtime;

use bench_harness::Case;

use self::fixture::Fixture;
pub(crate) use self::runtime::create_fixture;

#[cfg(feature = "chan")]
mod bounded;
#[cfg(feature = "fs")]
mod fs;
#[cfg(feature = "guard")]
mod guard;
#[cfg(feature = "io")]
mod io;
#[cfg(feature = "lock")]
mod lock;
#[cfg(all(feature = "guard", target_os = "linux"))]
mod memory;
#[cfg(feature = "net")]
mod net;
#[cfg(feature = "lock")]
mod notify;
#[cfg(feature = "chan")]
mod oneshot;
#[cfg(feature = "pool")]
mod pool;
#[cfg(feature = "chan")]
mod recv_many;
#[cfg(feature = "sched")]
mod remote;
#[cfg(feature = "service")]
mod service;
#[cfg(feature = "sched")]
mod spawn;
#[cfg(feature = "sched")]
mod task;
#[cfg(feature = "timer")]
mod timer;
#[cfg(feature = "chan")]
mod unbounded;
#[cfg(feature = "sched")]
mod yielding;

pub(crate) fn list_cases() -> Vec<Case<Fixture>> {
    let modules: &[fn() -> Vec<Case<Fixture>>] = &[
        #[cfg(feature = "sched")]
        spawn::list_cases,
        #[cfg(feature = "sched")]
        yielding::list_cases,
        #[cfg(feature = "sched")]
        remote::list_cases,
        #[cfg(feature = "sched")]
        task::list_cases,
        #[cfg(feature = "chan")]
        bounded::list_cases,
        #[cfg(feature = "chan")]
        unbounded::list_cases,
        #[cfg(feature = "chan")]
        recv_many::list_cases,
        #[cfg(feature = "chan")]
        oneshot::list_cases,
        #[cfg(feature = "pool")]
        pool::list_cases,
        #[cfg(feature = "timer")]
        timer::list_cases,
        #[cfg(feature = "lock")]
        lock::list_cases,
        #[cfg(feature = "lock")]
        notify::list_cases,
        #[cfg(feature = "io")]
        io::list_cases,
        #[cfg(feature = "net")]
        net::list_cases,
        #[cfg(feature = "fs")]
        fs::list_cases,
        #[cfg(feature = "guard")]
        guard::list_cases,
        #[cfg(all(feature = "guard", target_os = "linux"))]
        memory::list_cases,
        #[cfg(feature = "service")]
        service::list_cases,
    ];
    modules.iter().flat_map(|list| list()).collect()
}
