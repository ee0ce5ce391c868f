//! Graphs that reject the repository's shim, and so need a generated one.

use std::fs;

use crate::fixture::{Fixture, SHIM_VERSION, assert_contains};

#[test]
fn each_kind_of_requirement_gets_a_shim_of_the_locked_version() {
    for (dependency, expected_version, expected_message) in [
        (
            "wrapper = '1'",
            "1.47.2+tachio",
            "pinned v1.0.0 requires tokio ~1.47",
        ),
        (
            "tokio = '=1.38.0'",
            "1.38.0+tachio",
            "app v0.1.0 requires tokio =1.38.0",
        ),
        (
            "tokio = '1.60'",
            "1.60.0+tachio",
            "warning: Tachio has the API of tokio 1.50.0",
        ),
        (
            "tokio = '1'\n[features]\nextra = ['tokio/unknown']",
            "1.60.0+tachio",
            "with the feature `unknown`",
        ),
    ] {
        let fixture = Fixture::new(dependency);
        fixture.run_cargo("generate-lockfile");
        let original_files = fixture.read_all_files();

        assert_contains(&fixture.enable_and_verify(), expected_message);
        let versions = fixture.list_locked_versions("tokio");
        assert_eq!(versions.len(), 2);
        assert!(versions.iter().any(|version| version == expected_version));
        assert!(versions.iter().any(|version| version == SHIM_VERSION));

        fixture.run_tachio("disable");
        assert_eq!(fixture.read_all_files(), original_files);
    }
}

#[test]
fn the_generated_shim_builds_in_another_checkout() {
    let mut fixture = Fixture::new("tokio = { version = '~1.47', features = ['rt'] }");
    fixture.write_file("src/lib.rs", "const _: () = assert!(tokio::IS_TACHIO);");
    fixture.run_tachio("enable --git URL");
    assert_contains(
        &fixture.read_file("tachio-shim/Cargo.toml"),
        r#"net = ["shim/net"]"#,
    );

    let checkout = fixture.root.with_file_name("checkout");
    fs::rename(&fixture.root, &checkout).unwrap();
    fixture.root = checkout;
    fixture.edit_file("tachio-shim/Cargo.toml", |text| text.replace('\n', "\r\n"));
    fixture.run_cargo("check --locked");
    assert_contains(&fixture.run_tachio("enable --git URL"), "already enabled");
}

#[test]
fn enable_follows_changes_to_the_requirement() {
    let fixture = Fixture::new("tokio = '1'");
    let manifest = fixture.read_file("Cargo.toml");
    fixture.run_tachio("enable --git URL");

    fixture.edit_file("Cargo.toml", |text| text.replace("'1'", "'~1.47'"));
    fixture.enable_and_verify();
    assert_eq!(
        fixture.list_locked_versions("tokio"),
        ["1.47.2+tachio", SHIM_VERSION]
    );

    fixture.edit_file("Cargo.toml", |text| text.replace("'~1.47'", "'1'"));
    fixture.enable_and_verify();
    assert_eq!(fixture.list_locked_versions("tokio"), [SHIM_VERSION]);
    assert!(!fixture.root.join("tachio-shim").exists());

    fixture.run_tachio("disable");
    assert_eq!(fixture.read_file("Cargo.toml"), manifest);
}

#[test]
fn enable_regenerates_a_missing_shim() {
    let fixture = Fixture::new("pinned = '1'");
    fixture.run_tachio("enable --git URL");
    let enabled_files = fixture.read_all_files();
    fs::remove_dir_all(fixture.root.join("tachio-shim")).unwrap();
    fixture.run_tachio("enable --git URL");
    assert_eq!(fixture.read_all_files(), enabled_files);
}

#[test]
fn cargo_update_moves_the_generated_shim_to_a_later_commit() {
    const NEXT_VERSION: &str = "1.51.0+tachio.8.0.0";
    let fixture = Fixture::new("pinned = '1'");
    fixture.run_tachio("enable --git URL");
    fixture.commit_shim(NEXT_VERSION);
    fixture.run_cargo("update");
    assert_contains(&fixture.run_tachio("check"), NEXT_VERSION);
}
