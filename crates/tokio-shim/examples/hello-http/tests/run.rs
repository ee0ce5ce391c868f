//! Runs the example as the README does.

use std::process::Command;

const EXAMPLE: &str = env!("CARGO_BIN_EXE_hello_http");

#[test]
fn the_load_test_completes_and_exits() {
    let output = Command::new(EXAMPLE).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(report.contains("50000 requests"), "{report}");
}

#[test]
fn an_invalid_address_is_named_in_the_error() {
    let output = Command::new(EXAMPLE).args(["--serve", "nowhere"]).output();
    let output = output.unwrap();
    assert!(!output.status.success());
    assert!(output.stderr.starts_with(b"cannot listen on nowhere: "));
}
