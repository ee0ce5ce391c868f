//! The benchmark commands. The packages under `benches/` define their options and their help.

use anyhow::Result;

use crate::shell::{CommandExt, ForwardedArgs, create_cargo_command, get_output_directory};

/// `cargo xtask bench`
pub(crate) fn run_microbenchmarks(args: &ForwardedArgs) -> Result<()> {
    create_cargo_command("run --quiet --manifest-path=benches/runner/Cargo.toml --target-dir")
        .arg(get_output_directory("bench"))
        .arg("--")
        .args(&args.arguments)
        .run()
}

/// Runs `binary` of the application driver, which is optimized because it generates the load.
pub(crate) fn run_driver(binary: &str, args: &ForwardedArgs) -> Result<()> {
    create_cargo_command(
        "run --release --manifest-path=benches/applications/driver/Cargo.toml --bin",
    )
    .args([binary, "--target-dir"])
    .arg(get_output_directory("bench"))
    .arg("--")
    .args(&args.arguments)
    .run()
}
