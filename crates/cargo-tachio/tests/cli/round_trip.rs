//! `enable` and `disable` on graphs that accept the repository's shim.

use std::fs;

use crate::fixture::{Fixture, SHIM_VERSION, assert_contains, assert_success};

#[test]
fn disable_restores_the_manifest_and_the_locked_tokio() {
    let fixture = Fixture::new("tokio = '1'");
    fixture.run_cargo("update tokio --precise 1.8.1");
    fixture.edit_file("Cargo.lock", |text| text.replace('\n', "\r\n"));
    fixture.edit_file("Cargo.toml", |text| {
        format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"))
    });
    let original_files = fixture.read_all_files();

    fixture.enable_and_verify();
    assert_eq!(fixture.list_locked_versions("tokio"), [SHIM_VERSION]);
    assert!(!fixture.root.join("tachio-shim").exists());

    fixture.run_tachio("disable");
    assert_eq!(fixture.read_all_files(), original_files);
    assert_contains(&fixture.run_tachio("disable"), "not enabled");
    assert_eq!(fixture.read_all_files(), original_files);
}

#[test]
fn only_conflicting_packages_are_updated() {
    let fixture = Fixture::new("flexible = '1'\nlockstep = '1'\nunrelated = '1'");
    fixture.run_cargo("update lockstep --precise 1.0.0");
    fixture.run_cargo("update unrelated --precise 1.0.0");
    assert_eq!(fixture.list_locked_versions("shared"), ["1.0.0"]);

    assert_contains(&fixture.enable_and_verify(), "shared v1.0.0 -> v1.1.0");
    assert_eq!(fixture.list_locked_versions("lockstep"), ["1.1.0"]);
    assert_eq!(fixture.list_locked_versions("unrelated"), ["1.0.0"]);
    fixture.run_cargo("tree --locked");
}

#[test]
fn futures_util_is_updated_only_if_it_would_not_compile() {
    for (locked_version, expected_version) in [("0.3.30", "0.3.32"), ("0.3.31", "0.3.31")] {
        let fixture = Fixture::new("tokio = '1'\nfutures-util = '0.3'");
        fixture.run_cargo(&format!("update futures-util --precise {locked_version}"));
        fixture.run_cargo("update futures-task --precise 0.3.30");
        fixture.run_tachio("enable --git URL");
        assert_eq!(
            fixture.list_locked_versions("futures-util"),
            [expected_version]
        );
    }
}

#[test]
fn a_virtual_workspace_is_patched_from_a_member() {
    let fixture = Fixture::new("");
    let manifest = "[workspace]\nmembers = ['member']\nresolver = '3'\n\n\
                    [patch.crates-io]\nunrelated.path = '../fork'\n";
    fixture.write_file("Cargo.toml", manifest);
    fixture.write_package("../fork", "unrelated", "");
    let dependencies = "tokio = { version = '1', optional = true }\nunrelated = '0.1'";
    fixture.write_package("member", "member", dependencies);
    let member_manifest = fixture.read_file("member/Cargo.toml");

    let mut command = fixture.create_tachio_command("enable --git URL");
    assert_success(command.current_dir(fixture.root.join("member/src")));
    assert_eq!(fixture.list_locked_versions("tokio"), [SHIM_VERSION]);
    assert_eq!(fixture.list_locked_versions("unrelated"), ["0.1.0"]);
    assert_eq!(fixture.read_file("member/Cargo.toml"), member_manifest);

    let mut command = fixture.create_tachio_command("disable --manifest-path");
    command.arg(fixture.root.join("member/Cargo.toml"));
    assert_success(command.current_dir(fixture.root.join("../fork")));
    assert_eq!(fixture.read_file("Cargo.toml"), manifest);
    assert_eq!(fixture.list_locked_versions("tokio"), ["1.60.0"]);
}

#[test]
fn the_commit_changes_only_with_the_git_reference() {
    const NEXT_VERSION: &str = "1.50.0+tachio.8.0.0";
    let fixture = Fixture::new("tokio = '1'");
    fixture.run_cargo("update tokio --precise 1.8.1");
    let original_files = fixture.read_all_files();
    fixture.run_tachio("enable --git URL");
    let first_commit = fixture.read_file("../repository/.git/refs/heads/main");
    fixture.commit_shim(NEXT_VERSION);

    for (arguments, expected_version) in [
        (String::new(), SHIM_VERSION),
        (" --branch main".to_owned(), NEXT_VERSION),
        (format!(" --rev {first_commit}"), SHIM_VERSION),
        (format!(" --tag {NEXT_VERSION}"), NEXT_VERSION),
    ] {
        fixture.run_tachio(&format!("enable --git URL{arguments}"));
        assert_eq!(fixture.list_locked_versions("tokio"), [expected_version]);
    }
    fixture.run_tachio("disable");
    assert_eq!(fixture.read_all_files(), original_files);
}

#[test]
fn a_directory_is_accepted_as_the_repository() {
    let fixture = Fixture::new("tokio = '1'");
    fixture.run_tachio("enable --git ../repository");
    assert_eq!(fixture.list_locked_versions("tokio"), [SHIM_VERSION]);
    let expected = fixture.root.parent().unwrap().canonicalize().unwrap();
    let expected = format!("\"file://{}/repository\"", expected.display());
    assert_contains(&fixture.read_file("Cargo.toml"), &expected);
}

#[test]
fn disable_does_not_need_the_repository() {
    let fixture = Fixture::new("tokio = '1'");
    fixture.run_tachio("enable --git URL");
    for directory in ["../repository", "../home/git"] {
        fs::remove_dir_all(fixture.root.join(directory)).unwrap();
    }
    fixture.run_tachio("disable");
    assert_eq!(fixture.list_locked_versions("tokio"), ["1.60.0"]);
}

#[test]
fn disable_uses_a_later_tokio_if_the_replaced_version_is_excluded() {
    let fixture = Fixture::new("tokio = '1'");
    fixture.run_cargo("update tokio --precise 1.8.1");
    fixture.run_tachio("enable --git URL");
    fixture.edit_file("Cargo.toml", |text| text.replace("'1'", "'1.40'"));
    assert_contains(
        &fixture.run_tachio("disable"),
        "cannot return to Tokio 1.8.1",
    );
    assert_eq!(fixture.list_locked_versions("tokio"), ["1.60.0"]);
}

/// The second version is the one in the documentation of Tachio 0.1.0.
#[test]
fn the_documented_manual_steps_work_with_any_shim_version() {
    for version in ["1.55.1+tachio", "1.55.1+tachio.0.1.0"] {
        let fixture = Fixture::new("tokio = '1'");
        fixture.run_cargo("generate-lockfile");
        let patch = format!("[patch.crates-io]\ntokio = {{ git = '{}' }}\n", fixture.url);
        fixture.edit_file("Cargo.toml", |text| text + &patch);
        fixture.run_cargo(&format!("update tokio --precise {version}"));
        assert_eq!(fixture.list_locked_versions("tokio"), [SHIM_VERSION]);

        assert_contains(&fixture.run_tachio("enable --git URL"), "already enabled");
        fixture.run_tachio("disable");
        assert_eq!(fixture.list_locked_versions("tokio"), ["1.60.0"]);
    }
}

#[test]
fn a_configured_lock_file_path_is_used() {
    let setting = "resolver.lockfile-path = 'locks/Cargo.lock'";
    for config in [
        setting,
        "include = ['a.toml']",
        "[[include]]\npath = 'a.toml'",
    ] {
        let fixture = Fixture::new("tokio = '1'\nunrelated = '1'");
        fixture.write_file(".cargo/config.toml", config);
        fixture.write_file(".cargo/a.toml", setting);
        fixture.run_failing_tachio("check");
        fixture.run_cargo("update unrelated --precise 1.0.0");
        let original_files = fixture.read_all_files();

        fixture.run_tachio("enable --git URL");
        assert_contains(&fixture.read_file("locks/Cargo.lock"), SHIM_VERSION);
        fixture.run_tachio("disable");
        assert_eq!(fixture.read_all_files(), original_files);
    }
}
