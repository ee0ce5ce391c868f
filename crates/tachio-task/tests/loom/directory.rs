//! Reading a `TaskDirectory` while its tasks complete and are freed.

use std::sync::Arc;

use tachio_loom::thread;
use tachio_task::{DirectoryWriter, Id, Runnable, TaskDirectory};

use crate::{Scheduler, check_with_scheduler};

fn list_ids(directory: &TaskDirectory) -> Vec<Id> {
    let mut tasks = Vec::new();
    directory.collect_snapshots(&mut tasks);
    tasks.iter().map(|task| task.meta().id()).collect()
}

fn list_ids_on_new_thread(directory: &Arc<TaskDirectory>) -> thread::JoinHandle<Vec<Id>> {
    let directory = Arc::clone(directory);
    thread::spawn(move || list_ids(&directory))
}

/// Inserts a detached task, which is freed as soon as it has run.
fn insert_task(
    scheduler: &Scheduler,
    writer: &mut DirectoryWriter,
    directory: &Arc<TaskDirectory>,
) -> Runnable {
    let (mut task, _) = scheduler.create_task(async {});
    writer.insert(directory, &mut task);
    task
}

#[test]
fn a_task_that_completes_during_a_scan_is_freed_after_it() {
    check_with_scheduler(|scheduler| {
        let (directory, mut writer) = (Arc::default(), DirectoryWriter::new());
        let [short, long] = [(); 2].map(|()| insert_task(scheduler, &mut writer, &directory));
        let long_id = long.meta().id();
        let reader = list_ids_on_new_thread(&directory);
        scheduler.run(short);
        assert!(reader.join().unwrap().contains(&long_id));
        assert_eq!(list_ids(&directory), [long_id]);
    });
}

#[test]
fn the_last_of_a_writer_a_task_and_a_reader_removes_the_chunk() {
    check_with_scheduler(|scheduler| {
        let (directory, mut writer) = (Arc::default(), DirectoryWriter::new());
        let task = insert_task(scheduler, &mut writer, &directory);
        let reader = list_ids_on_new_thread(&directory);
        let writer_thread = thread::spawn(move || drop(writer));
        scheduler.run(task);
        writer_thread.join().unwrap();
        reader.join().unwrap();
        assert_eq!(Arc::strong_count(&directory), 1);
    });
}

#[test]
fn a_slot_is_reused_only_after_its_task_has_cleared_it() {
    check_with_scheduler(|scheduler| {
        let (directory, mut writer) = (Arc::default(), DirectoryWriter::new());
        let [short, _long] = [(); 2].map(|()| insert_task(scheduler, &mut writer, &directory));
        let worker_scheduler = scheduler.clone();
        let worker = thread::spawn(move || worker_scheduler.run(short));
        let _later = insert_task(scheduler, &mut writer, &directory);
        worker.join().unwrap();
        assert_eq!(list_ids(&directory).len(), 2);
    });
}
