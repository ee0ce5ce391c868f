//! The functions of `fs` that take paths.

use std::io;

use tokio::fs::{self, OpenOptions};
use tokio::runtime::Runtime;

use crate::harness::os::Limit;
use crate::harness::{Area, Operation, Payload, Step};

pub(crate) struct Paths {
    limit: Option<Limit>,
}

fn choose_path(step: &mut Step<'_>) -> &'static str {
    step.choose("path", &["a", "b", "a/c", "a/c/d", "a", "nul\0"])
}

impl Area for Paths {
    const STARTS_FUTURES: bool = false;

    const OPERATIONS: &[Operation<Self>] = &[
        ("write", 6, |_, step| {
            let write = fs::write(choose_path(step), step.choose_bytes(&[3, 0, 70_000]));
            step.complete(write)
        }),
        ("read", 4, |_, step| {
            let path = choose_path(step);
            match step.choose_flag("to_string") {
                true => step.complete(async move {
                    fs::read_to_string(path)
                        .await
                        .map(|text| Payload(text.into()))
                }),
                false => step.complete(async move { fs::read(path).await.map(Payload) }),
            }
        }),
        ("open", 3, |_, step| {
            let (path, mut options) = (choose_path(step), OpenOptions::new());
            options
                .read(step.choose_flag("read"))
                .write(step.choose_flag("write"));
            options
                .append(step.choose_flag("append"))
                .truncate(step.choose_flag("truncate"));
            options
                .create(step.choose_flag("create"))
                .create_new(step.choose_flag("create_new"));
            step.complete(async move { options.open(path).await.map(drop) })
        }),
        ("modify", 8, |_, step| {
            let path = choose_path(step);
            let functions = [
                "create_dir",
                "create_dir_all",
                "remove_file",
                "remove_dir",
                "remove_dir_all",
            ];
            match step.choose("function", &functions) {
                "create_dir" => step.complete(fs::create_dir(path)),
                "create_dir_all" => step.complete(fs::create_dir_all(path)),
                "remove_file" => step.complete(fs::remove_file(path)),
                "remove_dir" => step.complete(fs::remove_dir(path)),
                _ => step.complete(fs::remove_dir_all(path)),
            }
        }),
        ("link", 6, |_, step| {
            let (from, to) = (choose_path(step), choose_path(step));
            match step.choose("function", &["rename", "copy", "hard_link", "symlink"]) {
                "rename" => step.complete(fs::rename(from, to)),
                "copy" => step.complete(fs::copy(from, to)),
                "hard_link" => step.complete(fs::hard_link(from, to)),
                _ => step.complete(fs::symlink(from, to)),
            }
        }),
        ("inspect", 4, |_, step| {
            let path = choose_path(step);
            step.complete(async move {
                let file_type = fs::symlink_metadata(path)
                    .await
                    .map(|data| data.file_type());
                let is_directory = fs::metadata(path).await.map(|data| data.is_dir());
                (
                    fs::try_exists(path).await,
                    fs::read_link(path).await,
                    file_type,
                    is_directory,
                )
            })
        }),
        ("read_dir", 3, |_, step| {
            let path = step.choose("path", &[".", "a", "b"]);
            step.complete(async move {
                let (mut directory, mut entries) = (fs::read_dir(path).await?, Vec::new());
                while let Some(entry) = directory.next_entry().await? {
                    entries.push((entry.path(), entry.file_type().await?.is_dir()));
                }
                entries.sort();
                io::Result::Ok(entries)
            })
        }),
        ("toggle_descriptor_limit", 1, |this, step| {
            Limit::toggle_on_descriptors(&mut this.limit, step)
        }),
    ];

    fn build_runtime() -> Option<Runtime> {
        super::build_serial_runtime()
    }

    fn new(_: &mut Step<'_>) -> Self {
        Self { limit: None }
    }
}
