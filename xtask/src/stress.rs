//! `cargo xtask stress`: forwards to the `stress` package, which defines the options.

use crate::shell::{CommandExt, ForwardedArgs, create_cargo_command};

pub(crate) fn run(args: &ForwardedArgs) -> anyhow::Result<()> {
    create_cargo_command("run --package stress --profile stress -- stress")
        .args(&args.arguments)
        .run()
}
