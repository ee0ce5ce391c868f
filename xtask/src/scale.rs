//! `cargo xtask scale`: forwards to the `stress` package, which defines the options.

use crate::shell::{CommandExt, ForwardedArgs, create_cargo_command};

pub(crate) fn run(args: &ForwardedArgs) -> anyhow::Result<()> {
    create_cargo_command("run --package stress --release -- scale")
        .args(&args.arguments)
        .run()
}
