//! `cargo xtask api-check`: checks that source which compiles against Tokio compiles against the
//! shim. It compares the signatures in rustdoc's JSON, and compiles Tokio's documentation examples.

mod examples;
mod render;
mod rustdoc;
mod signatures;

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::differential::AcceptedList;
use crate::shell::{self, get_output_directory, get_root};
use rustdoc::Documentation;

const MANIFEST: &str = include_str!("../data/examples.toml");

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Take Tachio from this checkout of the repository
    #[arg(long, value_name = "DIRECTORY")]
    checkout: Option<PathBuf>,
}

/// A declaration or an example of Tokio's that the shim does not match.
struct Mismatch {
    /// `api` or `example`, as the `area` of an accepted difference.
    area: &'static str,
    subject: String,
    tokio: String,
    tachio: String,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let checkout = std::fs::canonicalize(args.checkout.as_deref().unwrap_or(get_root()))?;
    let package = get_output_directory("api-check/examples");
    let manifest = format!("{MANIFEST}\n{}", shell::format_patch_section(&checkout));
    shell::write(&package.join("Cargo.toml"), manifest.as_bytes())?;

    let tokio = Documentation::build(&get_root().join("xtask/differential"))?;
    let mut mismatches = examples::check(&tokio, &package)?;
    let tachio = Documentation::build(&package)?;
    mismatches.extend(signatures::compare(&tokio, &tachio));

    let accepted = AcceptedList::load()?;
    let mismatch_count = mismatches.len();
    mismatches.retain(|it| !accepted.contains(it.area, &it.subject, &it.tokio, &it.tachio));
    for Mismatch {
        subject,
        tokio,
        tachio,
        ..
    } in &mismatches
    {
        println!("{subject}\n    Tokio:  {tokio}\n    Tachio: {tachio}");
    }
    println!("{} differ as accepted", mismatch_count - mismatches.len());
    ensure!(mismatches.is_empty(), "{} differ", mismatches.len());
    Ok(())
}
