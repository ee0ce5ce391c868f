//! Samples taken in interleaved rounds, and their medians and ratios.

use std::collections::BTreeMap;

use anyhow::Result;
use bench_harness::{CaseInfo, Sample, compute_median};

use crate::runtime::{Executable, Runtime};

/// Selects one field of a [`Sample`].
#[derive(Clone, Copy, Debug)]
pub(crate) enum Field {
    /// Wall time, latency or memory, according to the case's metric.
    Value,
    CpuTime,
}

impl Field {
    fn read(self, sample: &Sample) -> f64 {
        match self {
            Self::Value => sample.value,
            Self::CpuTime => sample.cpu_time,
        }
    }
}

/// The samples of one case on one scheduler: for each runtime, one sample in each round.
#[derive(Debug)]
pub(crate) struct Measurement {
    pub(crate) case: CaseInfo,
    pub(crate) worker_count: usize,
    pub(crate) samples: BTreeMap<Runtime, Vec<Sample>>,
}

impl Measurement {
    /// Samples each executable once in each round, and rotates their order between rounds.
    pub(crate) fn collect(
        executables: &[Executable],
        case: &CaseInfo,
        worker_count: usize,
        round_count: usize,
    ) -> Result<Self> {
        let mut order: Vec<_> = executables.iter().collect();
        order.retain(|executable| executable.supports(case, worker_count));
        let mut samples = BTreeMap::<Runtime, Vec<Sample>>::new();
        for _ in 0..round_count {
            for executable in &order {
                let sample = executable.take_sample(case, worker_count)?;
                samples.entry(executable.runtime).or_default().push(sample);
            }
            order.rotate_left(1);
        }
        Ok(Self {
            case: case.clone(),
            worker_count,
            samples,
        })
    }

    pub(crate) fn list_runtimes(&self) -> impl Iterator<Item = Runtime> {
        self.samples.keys().copied()
    }

    pub(crate) fn compute_median(&self, field: Field, runtime: Runtime) -> Option<f64> {
        let samples = self.samples.get(&runtime)?.iter();
        Some(compute_median(samples.map(|sample| field.read(sample))))
    }

    /// Returns the median over the rounds of `baseline`'s figure divided by `runtime`'s.
    pub(crate) fn compute_ratio(
        &self,
        field: Field,
        runtime: Runtime,
        baseline: Runtime,
    ) -> Option<f64> {
        let samples = self.samples.get(&runtime)?.iter();
        let rounds = samples.zip(self.samples.get(&baseline)?);
        let ratios = rounds.map(|(sample, baseline)| field.read(baseline) / field.read(sample));
        Some(compute_median(ratios))
    }

    /// Returns the ratio of Tachio to Tokio. It is above 1 if Tachio is better.
    pub(crate) fn compute_speedup(&self, field: Field) -> Option<f64> {
        self.compute_ratio(field, Runtime::Tachio, Runtime::Tokio)
    }

    /// Returns the ratio of Tachio to the fastest comparable runtime, which may be Tokio.
    pub(crate) fn compute_speedup_over_fastest(&self) -> Option<f64> {
        self.list_runtimes()
            .filter(|runtime| runtime.is_comparable())
            .filter_map(|baseline| self.compute_ratio(Field::Value, Runtime::Tachio, baseline))
            .reduce(f64::min)
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use bench_harness::{Category, Flavors, Metric};

    use super::*;

    /// Creates a current-thread measurement in which each CPU time equals the wall time.
    pub(crate) fn create_measurement(
        category: Category,
        values: &[(Runtime, &[f64])],
    ) -> Measurement {
        let create_sample = |&value: &f64| Sample {
            value,
            cpu_time: value,
        };
        let samples = values
            .iter()
            .map(|(runtime, values)| (*runtime, values.iter().map(create_sample).collect()));
        Measurement {
            case: CaseInfo {
                name: "group/case".to_owned(),
                category,
                metric: Metric::Time,
                flavors: Flavors::Both,
                is_core: false,
            },
            worker_count: 0,
            samples: samples.collect(),
        }
    }

    #[test]
    fn a_ratio_pairs_the_samples_of_each_round() {
        let values: &[(_, &[f64])] = &[
            (Runtime::Tokio, &[2.0, 20.0, 4.0]),
            (Runtime::Tachio, &[1.0, 10.0, 8.0]),
        ];
        let measurement = create_measurement(Category::Other, values);
        assert_eq!(measurement.compute_speedup(Field::Value), Some(2.0));
    }

    #[test]
    fn the_fastest_comparable_runtime_excludes_single_threaded_ones() {
        let values: &[(_, &[f64])] = &[
            (Runtime::Tokio, &[12.0]),
            (Runtime::Tachio, &[2.0]),
            (Runtime::AsyncExecutor, &[6.0]),
            (Runtime::Monoio, &[1.0]),
        ];
        let measurement = create_measurement(Category::Scheduler, values);
        assert_eq!(measurement.compute_speedup_over_fastest(), Some(3.0));
    }
}
