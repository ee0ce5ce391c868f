//! Runs the steps of a case against an [`Area`].

mod futures;
mod gate;
pub(crate) mod os;
mod pool;
mod step;
pub(crate) mod trace;

use std::panic;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};

use futures::FutureSet;
pub(crate) use gate::Gate;
pub(crate) use pool::Pool;
pub(crate) use step::Step;
pub(crate) use trace::{Payload, Tracked, observe, record, record_panic};

/// The number of yields after which the runtime has polled its drivers and run every ready task.
const YIELDS_UNTIL_IDLE: usize = 16;

/// An operation's name, its relative frequency and its implementation, which returns `None` if the
/// operation does not apply in the current state.
pub(crate) type Operation<A> = (&'static str, u32, fn(&mut A, &mut Step<'_>) -> Option<()>);

/// The state and the operations of one part of the API.
pub(crate) trait Area: Sized + 'static {
    const OPERATIONS: &[Operation<Self>];

    /// Whether cases include the operations that poll and cancel the futures of [`Step::start`].
    const STARTS_FUTURES: bool = true;

    /// Whether the order of the wakes within a step is compared. It never is for an area with a
    /// runtime, because a driver dispatches simultaneous events in an unspecified order.
    const HAS_ORDERED_WAKES: bool = true;

    /// Builds the runtime in whose `block_on` every step runs. After each step, it runs until it
    /// is idle.
    fn build_runtime() -> Option<Runtime> {
        None
    }

    fn new(step: &mut Step<'_>) -> Self;

    /// Records the state with [`observe!`]. It is called after each step.
    fn observe(&mut self) {}
}

/// An [`Area`] with its type erased.
pub(crate) struct AreaEntry {
    name: &'static str,
    print_operations: fn(&str),
    run_steps: fn(&[String], Duration),
}

impl AreaEntry {
    pub(crate) const fn new<A: Area>(name: &'static str) -> Self {
        Self {
            name,
            print_operations: |area| {
                for (name, weight, _) in list_operations::<A>() {
                    println!("{area} {name} {weight}");
                }
            },
            run_steps: run_steps::<A>,
        }
    }

    pub(crate) fn print_operations(&self) {
        (self.print_operations)(self.name);
    }
}

/// Builds a current-thread runtime with every driver enabled.
pub(crate) fn build_io_runtime() -> Option<Runtime> {
    Some(Builder::new_current_thread().enable_all().build().unwrap())
}

/// Yields until the runtime has polled its drivers and run every ready task.
pub(crate) async fn run_until_idle() {
    for _ in 0..YIELDS_UNTIL_IDLE {
        tokio::task::yield_now().await;
    }
}

/// Runs `steps`, the first of which names one of `areas`. `SIGALRM` terminates the process if a
/// step exceeds `timeout`.
pub(crate) fn run_case(areas: &[AreaEntry], steps: &[String], timeout: Duration) {
    let name = step::parse_name(&steps[0]);
    let area = areas.iter().find(|area| area.name == name);
    let area = area.unwrap_or_else(|| panic!("no area is named `{name}`"));
    (area.run_steps)(steps, timeout);
}

fn list_operations<A: Area>() -> Vec<Operation<A>> {
    let future_operations: [Operation<A>; _] = [
        ("poll_woken", 8, |_, step| step.futures.poll_woken()),
        ("poll", 4, |_, step| {
            let index = step.choose_future()?;
            step.futures.poll(index)
        }),
        ("cancel", 4, |_, step| {
            let index = step.choose_future()?;
            step.futures.cancel(index)
        }),
    ];
    let mut operations = A::OPERATIONS.to_vec();
    if A::STARTS_FUTURES {
        operations.extend(future_operations);
    }
    operations
}

fn run_steps<A: Area>(steps: &[String], timeout: Duration) {
    let operations = list_operations::<A>();
    let find_operation = |text: &String| {
        let name = step::parse_name(text);
        let operation = operations.iter().find(|operation| operation.0 == name);
        operation.unwrap_or_else(|| panic!("no operation is named `{name}`"))
    };
    let selected: Vec<_> = steps[1..].iter().map(find_operation).collect();

    // `record_panic` puts the message in the trace.
    panic::set_hook(Box::new(|_| {}));
    let runtime = A::build_runtime();
    let mut executor = Executor {
        has_ordered_wakes: A::HAS_ORDERED_WAKES && runtime.is_none(),
        runtime,
        futures: FutureSet::default(),
        timeout,
    };
    let Some(mut area) = executor.run_step(&steps[0], A::new) else {
        return trace::flush();
    };
    executor.run_in_context(|| area.observe());
    for (text, (_, _, operation)) in steps[1..].iter().zip(selected) {
        executor.run_step(text, |step| operation(&mut area, step));
        executor.run_in_context(|| area.observe());
    }
    executor.run_step("cancel_all", |step| step.futures.cancel_all());
    executor.run_step("drop_all", |_| drop(area));
    trace::write_line("> drop_runtime");
    trace::flush();
    drop(executor);
    // Tokio cancels the remaining tasks in the order of a hash of their ids.
    trace::sort_buffered_lines();
    trace::flush();
}

struct Executor {
    futures: FutureSet,
    runtime: Option<Runtime>,
    has_ordered_wakes: bool,
    timeout: Duration,
}

impl Executor {
    /// Runs `operation`, and records the wakes that it caused. Returns `None` if it panicked.
    fn run_step<T>(&mut self, text: &str, operation: impl FnOnce(&mut Step<'_>) -> T) -> Option<T> {
        os::set_alarm(self.timeout);
        let mut step = Step::begin(text, &mut self.futures);
        let output = record_panic(|| match &self.runtime {
            None => operation(&mut step),
            Some(runtime) => runtime.block_on(async {
                let output = operation(&mut step);
                step.finish().await;
                output
            }),
        });
        self.futures.record_wakes(self.has_ordered_wakes);
        output
    }

    fn run_in_context(&self, callback: impl FnOnce()) {
        let _guard = self.runtime.as_ref().map(|runtime| runtime.enter());
        record_panic(callback);
    }
}
