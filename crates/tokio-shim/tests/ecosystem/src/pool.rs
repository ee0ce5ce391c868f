//! bb8, the connection pool.

use std::convert::Infallible;
use std::time::Duration;

use bb8::{ManageConnection, Pool, RunError};
use tokio::task::{self, JoinSet};

use crate::support::run_on_both_schedulers;

/// Its connections count how often they were used.
struct CounterManager;

impl ManageConnection for CounterManager {
    type Connection = u32;
    type Error = Infallible;

    async fn connect(&self) -> Result<u32, Infallible> {
        Ok(0)
    }

    async fn is_valid(&self, _: &mut u32) -> Result<(), Infallible> {
        Ok(())
    }

    fn has_broken(&self, _: &mut u32) -> bool {
        false
    }
}

#[test]
fn many_tasks_share_two_connections() {
    run_on_both_schedulers(async || {
        let pool = Pool::builder().max_size(2).build_unchecked(CounterManager);
        let mut clients = JoinSet::new();
        for pool in std::iter::repeat_n(pool.clone(), 100) {
            clients.spawn(async move {
                let mut connection = pool.get().await.unwrap();
                task::yield_now().await;
                *connection += 1;
            });
        }
        clients.join_all().await;
        let (first, second) = tokio::try_join!(pool.get(), pool.get()).unwrap();
        assert_eq!(*first + *second, 100);
    });
}

#[tokio::test(start_paused = true)]
async fn an_exhausted_pool_times_out() {
    let builder = Pool::builder()
        .max_size(1)
        .connection_timeout(Duration::from_secs(5));
    let pool = builder.build_unchecked(CounterManager);
    let _connection = pool.get().await.unwrap();
    assert!(matches!(pool.get().await, Err(RunError::TimedOut)));
}
