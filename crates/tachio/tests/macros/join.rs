//! `join!` and `try_join!`.

use std::future::ready;
use std::time::Duration;

use futures::FutureExt;
use tachio::sync::mpsc;
use tachio::task::coop::consume_budget;
use tachio::time::{Instant, sleep};
use tachio::{join, try_join};

use crate::{Awaitable, log_polls, take_text};
use tachio_test_support::{Log, hold_forever};
use tachio_test_support::{run_task, runtimes};

async fn return_after<T>(seconds: u64, value: T) -> T {
    sleep(Duration::from_secs(seconds)).await;
    value
}

#[tachio::test(start_paused = true)]
async fn futures_run_together_and_outputs_keep_the_written_order() {
    let start = Instant::now();
    let outputs = join!(
        return_after(3, 1),
        return_after(1, "two"),
        return_after(2, ['3'])
    );
    assert_eq!((outputs, start.elapsed().as_secs()), ((1, "two", ['3']), 3));

    let outputs = try_join!(return_after(3, Ok::<_, ()>(1)), return_after(1, Ok("two")));
    assert_eq!((outputs, start.elapsed().as_secs()), (Ok((1, "two")), 6));
}

#[tachio::test]
async fn none_or_one_future_returns_a_tuple_too() {
    let () = join!();
    assert_eq!(join!(ready(1),), (1,));
    assert_eq!(try_join!(), Ok::<_, ()>(()));
    assert_eq!(try_join!(biased; ready(Ok::<_, ()>(1))), Ok((1,)));
}

#[test]
fn futures_may_depend_on_each_other_inside_a_task() {
    for runtime in runtimes() {
        let (_, total) = run_task(&runtime, async {
            let (sender, mut receiver) = mpsc::channel(1);
            let produce = async move {
                for number in 1..=100 {
                    sender.send(number).await.unwrap();
                }
            };
            let consume = async {
                let mut total = 0;
                while let Some(number) = receiver.recv().await {
                    total += number;
                }
                total
            };
            join!(produce, consume)
        });
        assert_eq!(total, 5050);
    }
}

#[tachio::test]
async fn each_poll_starts_at_the_next_future_unless_biased() {
    let log = Log::new();
    let plain = |name| log_polls(&log, name, 4);
    let fallible = |name| plain(name).map(Ok::<_, ()>);

    join!(plain('a'), plain('b'), plain('c'));
    assert_eq!(take_text(&log), "abcbcacababc");
    try_join!(fallible('a'), fallible('b'), fallible('c')).unwrap();
    assert_eq!(take_text(&log), "abcbcacababc");

    join!(biased; plain('a'), plain('b'), plain('c'));
    assert_eq!(take_text(&log), "abc".repeat(4));
    try_join!(biased; fallible('a'), fallible('b'), fallible('c')).unwrap();
    assert_eq!(take_text(&log), "abc".repeat(4));
}

#[tachio::test]
async fn a_finished_future_is_dropped_at_once_and_not_polled_again() {
    let log = Log::new();
    let guard = log.on_drop('!');
    let mut owner = Box::pin(log_polls(&log, 'a', 1));
    let first = std::future::poll_fn(move |cx| (&guard, owner.poll_unpin(cx)).1);
    join!(biased; first, log_polls(&log, 'b', 3));
    assert_eq!(take_text(&log), "a!bbb");
}

#[tachio::test]
async fn a_future_that_spends_every_budget_does_not_starve_the_next() {
    let log = Log::new();
    let budget_consumer = async {
        let mut spent = 0;
        while log.len() == 0 {
            consume_budget().await;
            spent += 1;
        }
        spent
    };
    let (spent, ()) = join!(
        budget_consumer,
        consume_budget().then(|()| log.push_when_polled(()))
    );
    assert_eq!(spent, 129);
}

#[tachio::test(start_paused = true)]
async fn try_join_returns_the_earliest_error_at_once_and_drops_the_rest() {
    let (start, log) = (Instant::now(), Log::new());
    let outcome = try_join!(
        ready(Ok(log.on_drop('a'))),
        return_after(3, Err::<(), _>("late")),
        return_after(2, Err::<(), _>("early")),
        hold_forever(log.on_drop('b')).map(Ok),
    );
    assert_eq!(outcome.err(), Some("early"));
    assert_eq!((start.elapsed().as_secs(), &*take_text(&log)), (2, "ab"));
}

#[tachio::test]
async fn try_join_polls_nothing_after_an_error() {
    let log = Log::new();
    let failing = log_polls(&log, 'a', 1).map(Err::<(), _>);
    let outcome = try_join!(biased; failing, log_polls(&log, 'b', 1).map(Ok));
    assert_eq!((outcome, &*take_text(&log)), (Err('a'), "a"));
}

#[tachio::test]
async fn arguments_are_evaluated_in_order_and_need_only_be_awaitable() {
    let log = Log::new();
    let make = |name| (log.push(name), Awaitable(Ok::<_, ()>(name))).1;
    assert_eq!(join!(make('a'), make('b')), (Ok('a'), Ok('b')));
    assert_eq!(try_join!(make('c'), make('d')), Ok(('c', 'd')));
    assert_eq!(take_text(&log), "abcd");
}

#[test]
fn each_future_is_stored_once() {
    let large = || hold_forever([0_u8; 1000]);
    let joined = async { join!(large(), large()) };
    assert!(size_of_val(&joined) < 2 * size_of_val(&large()) + 100);
}

#[test]
fn the_overhead_does_not_grow_with_the_number_of_futures() {
    fn make() -> impl Future<Output = u64> {
        ready(0)
    }
    let one = size_of_val(&async { join!(make()) });
    let three = size_of_val(&async { join!(make(), make(), make()) });
    // Each branch adds a future and its tag.
    assert_eq!(three - one, 2 * (size_of_val(&make()) + align_of::<u64>()));
}
