//! `cargo xtask differential`: runs the same seeded operation sequences on Tokio and on Tachio, and
//! reports each difference that `xtask/differential/accepted.txt` does not list. The operations are
//! in the driver, `xtask/differential`.

mod accepted;
mod case;
mod driver;
mod trace;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::{shell, suite};
pub(crate) use accepted::AcceptedList;
use case::Case;
use driver::Driver;
use trace::{Difference, Trace};

const DEFAULT_CASE_COUNT: u64 = 4_000;
/// The time after which a step counts as a hang.
const STEP_TIMEOUT: Duration = Duration::from_secs(2);
/// A hang is reported only if it also exceeds this, so that a loaded machine causes none.
const CONFIRMATION_TIMEOUT: Duration = Duration::from_secs(10);
const SHRINK_TIMEOUT: Duration = Duration::from_secs(20);
/// One fault shows in many forms, and each report costs a shrink.
const MAX_REPORTS_PER_OPERATION: usize = 3;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The seed from which the cases are generated
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The number of cases [default: 4000, or no limit with --seconds]
    #[arg(long)]
    cases: Option<u64>,
    /// Start no case after this many seconds
    #[arg(long)]
    seconds: Option<u64>,
    /// Run only these areas, such as `mpsc,file`
    #[arg(long, value_delimiter = ',')]
    area: Vec<String>,
    /// Run this case, as a report printed it, and show its trace
    #[arg(long, value_name = "CASE")]
    replay: Option<Case>,
    /// Take Tachio from this checkout of the repository
    #[arg(long, value_name = "DIRECTORY")]
    checkout: Option<PathBuf>,
    /// Compare Tokio with itself, to check that the traces are deterministic
    #[arg(long, conflicts_with = "checkout")]
    self_check: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let tokio = Driver::build_with_tokio()?;
    let (tachio, accepted) = match args.self_check {
        true => (tokio.clone(), AcceptedList::default()),
        false => {
            let checkout = args.checkout.as_deref().unwrap_or(shell::get_root());
            (Driver::build_with_shim(checkout)?, AcceptedList::load()?)
        }
    };
    let comparator = Comparator {
        tokio,
        tachio,
        accepted,
    };
    match &args.replay {
        Some(case) => comparator.replay(case),
        None => comparator.search(args),
    }
}

struct Comparator {
    tokio: Driver,
    tachio: Driver,
    accepted: AcceptedList,
}

/// The result of running one case on both drivers.
struct Comparison {
    tokio_trace: Trace,
    /// The first difference that is not accepted.
    difference: Option<Difference>,
    /// The rows of the accepted differences before it.
    accepted_rows: BTreeSet<String>,
}

#[derive(Default)]
struct Summary {
    case_count: u64,
    differing_case_count: u64,
    case_counts_by_row: BTreeMap<String, u64>,
    /// For each area and operation, the signatures of the differences that were investigated.
    investigated: BTreeMap<(String, String), BTreeSet<String>>,
    reported_signatures: BTreeSet<String>,
}

impl Summary {
    /// Counts `comparison`, and returns whether its difference is new enough to investigate.
    fn record(&mut self, comparison: &Comparison) -> bool {
        self.case_count += 1;
        for row in &comparison.accepted_rows {
            *self.case_counts_by_row.entry(row.clone()).or_default() += 1;
        }
        let Some(difference) = &comparison.difference else {
            return false;
        };
        self.differing_case_count += 1;
        let key = (difference.area.clone(), difference.get_operation().into());
        let signatures = self.investigated.entry(key).or_default();
        signatures.len() < MAX_REPORTS_PER_OPERATION && signatures.insert(difference.to_signature())
    }
}

impl Comparator {
    fn search(&self, args: &Args) -> Result<()> {
        let areas = case::select_areas(&self.tokio.list_operations()?, &args.area)?;
        let default_count = args.seconds.map_or(DEFAULT_CASE_COUNT, |_| u64::MAX);
        let time_limit = args.seconds.map_or(Duration::MAX, Duration::from_secs);
        let start = Instant::now();
        let indices = 0..args.cases.unwrap_or(default_count);
        let indices = indices.take_while(|_| start.elapsed() < time_limit);

        let summary = Mutex::new(Summary::default());
        let lock_summary = || summary.lock().expect("a thread panicked");
        suite::for_each_in_parallel(indices, |index| {
            let case = Case::generate(&areas, args.seed, index);
            let comparison = self.compare_with_confirmation(&case)?;
            if lock_summary().record(&comparison) {
                let (case, comparison) = self.shrink(case, comparison)?;
                let signature = comparison.difference.as_ref().map(Difference::to_signature);
                if lock_summary()
                    .reported_signatures
                    .insert(signature.unwrap_or_default())
                {
                    print_report(&case, &comparison);
                }
            }
            Ok(())
        })?;

        let summary = lock_summary();
        for (row, case_count) in &summary.case_counts_by_row {
            println!("{case_count:7} cases differ as accepted: {row}");
        }
        println!(
            "{} cases in {} areas from seed {} in {:.0?}",
            summary.case_count,
            areas.len(),
            args.seed,
            start.elapsed()
        );
        ensure!(
            summary.differing_case_count == 0,
            "{} cases differ, in {} reported ways",
            summary.differing_case_count,
            summary.reported_signatures.len()
        );
        Ok(())
    }

    fn replay(&self, case: &Case) -> Result<()> {
        let comparison = self.compare(case, CONFIRMATION_TIMEOUT)?;
        print_report(case, &comparison);
        for row in &comparison.accepted_rows {
            println!("differs as accepted: {row}");
        }
        ensure!(comparison.difference.is_none(), "the case differs");
        Ok(())
    }

    fn compare(&self, case: &Case, timeout: Duration) -> Result<Comparison> {
        let tokio_trace = self.tokio.run(case, timeout)?;
        let tachio_trace = self.tachio.run(case, timeout)?;
        let mut accepted_rows = BTreeSet::new();
        let mut unaccepted = None;
        for difference in tokio_trace.list_differences(&tachio_trace) {
            let Some(entry) = self.accepted.find_for_trace(&difference, &tokio_trace) else {
                unaccepted = Some(difference);
                break;
            };
            accepted_rows.insert(entry.row.clone());
            if entry.ends_comparison {
                break;
            }
        }
        Ok(Comparison {
            tokio_trace,
            difference: unaccepted,
            accepted_rows,
        })
    }

    /// Runs `case` again if machine load can explain its difference: a step timed out, or preemption
    /// lengthened a task's polls, so that adaptive scheduling ran it later.
    fn compare_with_confirmation(&self, case: &Case) -> Result<Comparison> {
        let comparison = self.compare(case, STEP_TIMEOUT)?;
        match &comparison.difference {
            Some(difference) if difference.is_hang() || difference.is_reordering() => {
                self.compare(case, CONFIRMATION_TIMEOUT)
            }
            _ => Ok(comparison),
        }
    }

    /// Simplifies `case` for as long as it still differs in the same operation.
    fn shrink(&self, mut case: Case, mut comparison: Comparison) -> Result<(Case, Comparison)> {
        let Some(original) = comparison.difference.clone() else {
            return Ok((case, comparison));
        };
        let deadline = Instant::now() + SHRINK_TIMEOUT;
        case.truncate(original.step_index + 1);
        case.shrink(|candidate| {
            if Instant::now() > deadline {
                return Ok(false);
            }
            let result = self.compare(candidate, STEP_TIMEOUT)?;
            let is_same_kind = result.difference.as_ref().is_some_and(|difference| {
                difference.get_operation() == original.get_operation()
                    && difference.is_hang() == original.is_hang()
            });
            if is_same_kind {
                comparison = result;
            }
            Ok(is_same_kind)
        })?;
        Ok((case, comparison))
    }
}

fn print_report(case: &Case, comparison: &Comparison) {
    let trace = comparison
        .tokio_trace
        .format(comparison.difference.as_ref());
    println!("cargo xtask differential --replay '{case}'\n{trace}");
}
