use std::sync::Arc;

use tachio::sync::{
    OwnedRwLockMappedWriteGuard, OwnedRwLockReadGuard, OwnedRwLockWriteGuard, RwLock,
    RwLockMappedWriteGuard, RwLockReadGuard, RwLockWriteGuard,
};
use tachio::task::yield_now;

use crate::run_tasks;
use tachio_test_support::{MockTask, run_on_both_schedulers};

#[test]
fn readers_never_observe_a_partial_write() {
    run_on_both_schedulers(|| async {
        let lock = Arc::new(RwLock::new((0, 0)));
        run_tasks(8, &lock, |lock| async move {
            for _ in 0..50 {
                let mut pair = lock.write().await;
                pair.0 += 1;
                yield_now().await;
                pair.1 += 1;
                drop(pair);

                let pair = lock.read().await;
                let first = pair.0;
                yield_now().await;
                assert_eq!(first, pair.1);
            }
        })
        .await;
        assert_eq!(*lock.read().await, (400, 400));
    });
}

#[test]
fn waiting_writer_blocks_later_readers() {
    let lock = RwLock::new(());
    let reading = lock.try_read().unwrap();
    let writer = MockTask::start_pending(lock.write());
    let readers = [(); 2].map(|()| MockTask::start_pending(lock.read()));
    let last_writer = MockTask::start_pending(lock.write());
    assert!(lock.try_read().is_err());

    drop(reading);
    assert!(!readers[0].is_woken());
    drop(writer.expect_ready());
    let read_guards = readers.map(MockTask::expect_ready);
    assert!(!last_writer.is_woken());
    drop(read_guards);
    drop(last_writer.expect_ready());
}

#[test]
fn cancelled_writer_unblocks_the_readers_behind_it() {
    let lock = RwLock::new(());
    let _reading = lock.try_read().unwrap();
    let writer = MockTask::start_pending(lock.write());
    let reader = MockTask::start_pending(lock.read());
    drop(writer);
    drop(reader.expect_ready());
}

#[test]
fn downgrade_admits_readers_up_to_the_next_writer() {
    let lock = RwLock::new(vec![1]);
    let writing = lock.try_write().unwrap();
    let early = MockTask::start_pending(lock.read());
    let writer = MockTask::start_pending(lock.write());
    let late = MockTask::start_pending(lock.read());

    let writing = RwLockWriteGuard::try_downgrade_map(writing, |list| list.get(1)).unwrap_err();
    assert!(!early.is_woken());
    let item = RwLockWriteGuard::downgrade_map(writing, |list| &list[0]);
    assert_eq!(early.expect_ready()[0], *item);
    assert!(!writer.is_woken() && !late.is_woken());
    drop(item);
    drop(writer.expect_ready());
    drop(late.expect_ready());
}

#[test]
fn reader_limit_is_enforced() {
    static LOCK: RwLock<()> = RwLock::const_with_max_readers((), 2);
    let first = LOCK.blocking_write().downgrade();
    let _second = LOCK.blocking_read();
    let third = MockTask::start_pending(LOCK.read());
    drop(first);
    drop(third.expect_ready());
}

#[test]
fn borrowed_guards_keep_their_access_when_mapped() {
    let lock = RwLock::new((0, [1, 2]));
    let whole = RwLockWriteGuard::into_mapped(lock.try_write().unwrap());
    let mut item = RwLockMappedWriteGuard::try_map(whole, |pair| pair.1.last_mut()).unwrap();
    *item = 3;
    assert_eq!(format!("{lock:?}"), "RwLock { data: <locked> }");
    drop(item);

    let list = RwLockReadGuard::map(lock.try_read().unwrap(), |pair| &pair.1[..]);
    let list = RwLockReadGuard::try_map(list, |list| list.get(2)).unwrap_err();
    assert_eq!(*list, [1, 3]);
    assert!(lock.try_read().is_ok() && lock.try_write().is_err());
    drop(list);
    assert!(lock.try_write().is_ok());
}

#[test]
fn owned_guards_keep_the_lock_alive_when_mapped() {
    let whole = Arc::new(RwLock::new([1, 2])).try_write_owned().unwrap();
    let mut item = OwnedRwLockWriteGuard::map(whole, |list| &mut list[0]);
    *item = 3;
    let lock = OwnedRwLockMappedWriteGuard::rwlock(&item).clone();
    assert!(lock.clone().try_read_owned().is_err());
    drop(item);

    let whole = lock.blocking_write_owned().downgrade();
    let item = OwnedRwLockReadGuard::map(whole, |list| &list[0]);
    let lock = OwnedRwLockReadGuard::rwlock(&item);
    assert_eq!((*item, Arc::strong_count(lock)), (3, 1));
    assert!(lock.try_read().is_ok() && lock.try_write().is_err());
}
