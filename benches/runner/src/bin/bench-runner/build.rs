//! Builds the benchmark executables with Cargo's default release profile.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use bench_harness::GROUPS;
use bench_runner::command::{
    create_cargo_command, get_benches_directory, get_target_directory, read_stdout,
};

use crate::runtime::Runtime;

/// Builds the executables of `runtimes` with at least the cases that `filters` match.
pub(crate) fn build_executables(
    runtimes: &[Runtime],
    filters: &[String],
    use_mimalloc: bool,
) -> Result<()> {
    let create_build_command = |directory: &Path| -> Result<Command> {
        let mut command = create_cargo_command(directory);
        command.args(["build", "--release", "--target-dir"]);
        command.arg(get_target_directory()?);
        command.args(use_mimalloc.then_some("--features=bench-harness/mimalloc"));
        Ok(command)
    };
    let (peers, members): (Vec<Runtime>, Vec<Runtime>) =
        runtimes.iter().partition(|runtime| runtime.is_peer());

    if !members.is_empty() {
        let mut command = create_build_command(get_benches_directory())?;
        for runtime in members {
            command.args(["--package", &runtime.get_executable_name()]);
        }
        if let Some(groups) = find_required_groups(filters) {
            command.arg("--no-default-features");
            command.args(groups.iter().map(|group| format!("--features={group}")));
        }
        read_stdout(&mut command).context("could not build the benchmark executables")?;
    }
    if !peers.is_empty() {
        let mut command = create_build_command(&get_benches_directory().join("runtimes/peers"))?;
        for runtime in peers {
            command.args(["--bin", &runtime.get_executable_name()]);
        }
        read_stdout(&mut command).context("could not build the peers")?;
    }
    Ok(())
}

/// Returns the groups that contain every case that `filters` match, or `None` if any group may.
fn find_required_groups(filters: &[String]) -> Option<BTreeSet<&str>> {
    let groups = filters.iter().map(|filter| {
        let (group, _) = filter.split_once('/')?;
        GROUPS.contains(&group).then_some(group)
    });
    let groups: BTreeSet<&str> = groups.collect::<Option<_>>()?;
    (!groups.is_empty()).then_some(groups)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_build_is_restricted_only_if_every_filter_names_a_group() {
        let filters = ["chan/fan", "pool/", "ping", "an/fan"].map(String::from);
        let expected = Some(["chan", "pool"].into());
        assert_eq!(find_required_groups(&filters[..2]), expected);
        assert_eq!(find_required_groups(&filters[..3]), None);
        assert_eq!(find_required_groups(&filters[3..]), None);
        assert_eq!(find_required_groups(&[]), None);
    }
}
