//! Samples of several configurations, taken in interleaved rounds.

use anyhow::Result;
use bench_harness::compute_median;
use bench_runner::format::format_ratio;

/// One column of a report: a value that is extracted from each sample `S`.
pub(crate) struct Metric<S> {
    pub(crate) title: &'static str,
    /// Returns `None` for a sample in which the value was not measured.
    pub(crate) read: fn(&S) -> Option<f64>,
    pub(crate) format: fn(f64) -> String,
    pub(crate) is_higher_better: bool,
}

/// For each configuration `C`, one sample `S` from each round.
pub(crate) struct Comparison<C, S> {
    samples: Vec<(C, Vec<S>)>,
}

impl<C: Copy + PartialEq, S> Comparison<C, S> {
    /// Calls `take_sample(configuration, round)` for each configuration in each round, and rotates
    /// the order of the configurations between rounds.
    pub(crate) fn collect(
        configurations: impl IntoIterator<Item = C>,
        round_count: usize,
        mut take_sample: impl FnMut(C, usize) -> Result<S>,
    ) -> Result<Self> {
        let configurations = configurations.into_iter();
        let mut samples: Vec<_> = configurations.map(|key| (key, Vec::new())).collect();
        for round in 0..round_count {
            for (configuration, samples) in &mut samples {
                samples.push(take_sample(*configuration, round)?);
            }
            samples.rotate_left(1);
        }
        Ok(Self { samples })
    }

    fn read_values(&self, metric: &Metric<S>, configuration: C) -> Option<Vec<f64>> {
        let (_, samples) = self.samples.iter().find(|(key, _)| *key == configuration)?;
        let values: Vec<_> = samples.iter().filter_map(metric.read).collect();
        (!values.is_empty()).then_some(values)
    }

    pub(crate) fn compute_median(&self, metric: &Metric<S>, configuration: C) -> Option<f64> {
        self.read_values(metric, configuration).map(compute_median)
    }

    /// Returns the median of the rounds' ratios, which is above 1 if `candidate` is better.
    /// Rounds in which either value is zero have no ratio.
    pub(crate) fn compute_ratio(
        &self,
        metric: &Metric<S>,
        baseline: C,
        candidate: C,
    ) -> Option<f64> {
        let baseline = self.read_values(metric, baseline)?;
        let ratios: Vec<f64> = std::iter::zip(baseline, self.read_values(metric, candidate)?)
            .map(|(baseline, candidate)| match metric.is_higher_better {
                true => candidate / baseline,
                false => baseline / candidate,
            })
            .filter(|ratio| ratio.is_normal())
            .collect();
        (!ratios.is_empty()).then(|| compute_median(ratios))
    }

    /// Formats the median of each of `configurations`, and the ratio of the second to the first.
    pub(crate) fn format_cell(&self, metric: &Metric<S>, configurations: &[C]) -> String {
        let format_median = |&configuration: &C| {
            let median = self.compute_median(metric, configuration);
            median.map_or_else(|| "-".to_owned(), metric.format)
        };
        let medians: Vec<_> = configurations.iter().map(format_median).collect();
        match self.compute_ratio(metric, configurations[0], configurations[1]) {
            Some(ratio) => format!("{} ({})", medians.join(" / "), format_ratio(ratio)),
            None => medians.join(" / "),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LATENCY: Metric<f64> = Metric {
        title: "Latency",
        read: |&value| Some(value),
        format: |value| value.to_string(),
        is_higher_better: false,
    };

    #[test]
    fn rounds_are_interleaved_and_ratios_pair_their_samples() {
        let values = [[2.0, 20.0, 4.0], [1.0, 10.0, 8.0]];
        let mut order = Vec::new();
        let comparison = Comparison::collect([0, 1], 3, |configuration: usize, round| {
            order.push(configuration);
            Ok(values[configuration][round])
        });
        assert_eq!(order, [0, 1, 1, 0, 0, 1]);
        let cell = comparison.unwrap().format_cell(&LATENCY, &[0, 1, 2]);
        assert_eq!(cell, "4 / 8 / - (2.00x)");
    }
}
