//! `cargo xtask loom-check`: runs the models of every crate that has a test target named `loom`.

mod mutations;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::shell::{
    create_cargo_command, get_output_directory, get_root, get_string, iterate_array, list_packages,
};
use crate::suite::{self, Binary, Outcome, Status, Test};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Run only the models whose `crate::module::name` contains this
    filter: Option<String>,
    /// Allow 3 preemptions in each execution instead of 2, with no timeout
    #[arg(long)]
    deep: bool,
    /// Apply each mutation in `xtask/data/mutations`, and check that its model fails
    #[arg(long)]
    mutations: bool,
}

/// The bounds on the exploration of a model.
#[derive(Clone, Copy)]
struct Bounds {
    max_preemptions: &'static str,
    /// The timeout for one model.
    timeout: Duration,
}

const QUICK: Bounds = Bounds {
    max_preemptions: "2",
    timeout: Duration::from_secs(240),
};

const DEEP: Bounds = Bounds {
    max_preemptions: "3",
    timeout: Duration::MAX,
};

impl Bounds {
    fn run<'a>(
        self,
        models: &[Test<'a>],
        report: impl FnMut(&Test<'a>, Outcome) + Send,
    ) -> Result<()> {
        let env = [("LOOM_MAX_PREEMPTIONS", self.max_preemptions)];
        suite::run(models, &env, self.timeout, report)
    }
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let filter = args.filter.as_deref().unwrap_or_default();
    let bounds = if args.deep { DEEP } else { QUICK };
    if args.mutations {
        return mutations::run(filter, bounds);
    }
    let binaries = build_models(get_root(), &get_output_directory("loom"), |_| true)?;
    let mut models = suite::list(&binaries)?;
    models.retain(|model| get_full_name(model).contains(filter));
    ensure!(!models.is_empty(), "no model's name contains `{filter}`");
    check_models(&models, bounds)
}

/// Fails unless every model passes.
fn check_models(models: &[Test<'_>], bounds: Bounds) -> Result<()> {
    let start = Instant::now();
    let mut failed_names = Vec::new();
    bounds.run(models, |model, outcome| {
        let name = get_full_name(model);
        let seconds = outcome.duration.as_secs_f64();
        println!("{seconds:7.2} s  {name}");
        if outcome.status != Status::Passed {
            println!("{:?}:\n{}", outcome.status, outcome.output);
            failed_names.push(name);
        }
    })?;

    ensure!(
        failed_names.is_empty(),
        "models failed:\n{}",
        failed_names.join("\n")
    );
    println!(
        "{} models passed at {} preemptions in {:.0?}",
        models.len(),
        bounds.max_preemptions,
        start.elapsed()
    );
    Ok(())
}

/// Builds the models of those packages of `workspace` for which `is_selected` returns `true`.
fn build_models(
    workspace: &Path,
    target_directory: &Path,
    is_selected: impl Fn(&str) -> bool,
) -> Result<Vec<Binary>> {
    let mut build = create_cargo_command("build --test=loom --features=tachio-loom/loom");
    build.current_dir(workspace);
    build.env("RUSTFLAGS", "--cfg tachio_loom");
    build.arg("--target-dir").arg(target_directory);
    // Most of a model's time is spent in loom itself. Our crates keep their debug assertions.
    build.arg(r#"--config=profile.dev.package."*".opt-level=2"#);

    for package in list_packages(workspace, "--no-deps")? {
        let name = get_string(&package["name"]);
        let models = iterate_array(&package["targets"]).find(|target| target["name"] == "loom");
        if let Some(target) = models.filter(|_| is_selected(name)) {
            build.arg(format!("--package={name}"));
            for feature in iterate_array(&target["required-features"]) {
                build.arg(format!("--features={name}/{}", get_string(feature)));
            }
        }
    }
    suite::build(&mut build)
}

fn get_full_name(model: &Test<'_>) -> String {
    let package = model.binary.directory.file_name().unwrap_or_default();
    format!("{}::{}", package.display(), model.name)
}
