//! `check`. `run_failing_tachio` also asserts that it changes no file.

use crate::fixture::{Fixture, assert_contains};

#[test]
fn check_names_the_dependents_of_an_unpatched_tokio() {
    let fixture = Fixture::new("flexible = '1'");
    let stderr = fixture.run_failing_tachio("check");
    assert_contains(&stderr, "tokio 1.60.0 from crates.io");
    assert_contains(&stderr, "has no patch");
    assert_contains(&stderr, "app v0.1.0 -> flexible v1.0.0 requires tokio ^1");
}

#[test]
fn check_names_only_the_dependency_that_rejects_the_patch() {
    let fixture = Fixture::new("flexible = '1'");
    fixture.run_tachio("enable --git URL");
    fixture.edit_file("Cargo.toml", |text| {
        text.replace("flexible", "wrapper = '1'\nflexible")
    });
    let stderr = fixture.run_failing_tachio("check");
    assert_contains(
        &stderr,
        "app v0.1.0 -> wrapper v1.0.0 -> pinned v1.0.0 requires tokio ~1.47",
    );
    assert!(!stderr.contains("flexible"), "{stderr}");
}

#[test]
fn check_reports_a_lock_file_that_ignores_the_patch() {
    let fixture = Fixture::new("tokio = '1'\nshared = '1'");
    fixture.run_cargo("update shared --precise 1.0.0");
    let patch = format!("[patch.crates-io.tokio]\ngit = '{}'\n", fixture.url);
    fixture.edit_file("Cargo.toml", |text| text + &patch);
    assert_contains(
        &fixture.run_failing_tachio("check"),
        "Cargo.lock has not been updated",
    );
    fixture.enable_and_verify();
}

#[test]
fn check_reports_a_tokio_before_version_1() {
    let fixture = Fixture::new("tokio = '1'\nlegacy = '1'");
    let expected = "legacy v1.0.0 requires tokio ^0.2";
    assert_contains(&fixture.run_tachio("enable --git URL"), expected);
    assert_contains(&fixture.run_failing_tachio("check"), expected);
}

#[test]
fn check_passes_without_tokio_and_creates_no_lock_file() {
    let fixture = Fixture::new("unrelated = '1'");
    assert_contains(&fixture.run_tachio("check"), "no package named `tokio`");
    assert!(!fixture.root.join("Cargo.lock").exists());
}
