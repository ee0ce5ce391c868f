//! A benchmark case: a workload and the metadata that the report needs.

use std::fmt;
use std::str::FromStr;

use crate::Sample;

/// Declares an enum whose variants are serialized by name.
macro_rules! named_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $text:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)+
        }

        impl $name {
            /// Every variant, in order.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// Returns the name that a `list` command prints.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }

            fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|variant| variant.as_str() == name)
            }
        }
    };
}

named_enum! {
    /// What dominates a case's time, which determines the means that include it.
    Category {
        /// Spawning, joining and yielding.
        Scheduler = "scheduler",
        /// The mpsc and oneshot channels.
        Channel = "mpsc/oneshot",
        /// The blocking pool.
        Pool = "pool",
        /// Sleeps, timeouts and intervals.
        Timer = "timer",
        /// Locks, `Notify`, watch and broadcast.
        Lock = "lock",
        /// Any other case whose time is spent in the runtime.
        Other = "other",
        /// System calls.
        Kernel = "kernel-paced",
        /// CPU time, memory or latency that an optimization for throughput could degrade.
        Guard = "guard",
        /// A combination of operations that models a service.
        Service = "service",
        /// A baseline for another case, which uses no runtime.
        Reference = "reference",
    }
}

named_enum! {
    /// The meaning of [`Sample::value`]. Lower is better for every metric.
    Metric {
        /// Wall time per operation in nanoseconds, measured after one warm-up run.
        Time = "time",
        /// Latency in nanoseconds, under a fixed-rate load.
        Latency = "latency",
        /// Resident memory in bytes.
        Bytes = "bytes",
    }
}

named_enum! {
    /// The schedulers that a case runs on.
    Flavors {
        /// Current-thread and multi-thread.
        Both = "both",
        /// Current-thread only.
        CurrentThread = "current-thread",
        /// Multi-thread only.
        MultiThread = "multi-thread",
    }
}

impl Flavors {
    /// Whether the case runs on `worker_count` workers, where 0 selects current-thread.
    pub fn allows(self, worker_count: usize) -> bool {
        match self {
            Self::Both => true,
            Self::CurrentThread => worker_count == 0,
            Self::MultiThread => worker_count > 0,
        }
    }
}

/// The metadata of a case. It is passed between processes as one line of text.
#[derive(Clone, Debug, PartialEq)]
pub struct CaseInfo {
    /// `group/workload`, where the group is one of [`GROUPS`](crate::GROUPS).
    pub name: String,
    /// What dominates the case's time.
    pub category: Category,
    /// What the case measures.
    pub metric: Metric,
    /// The schedulers that the case runs on.
    pub flavors: Flavors,
    /// Whether it is one of the core scheduling cases, which have a separate mean.
    pub is_core: bool,
}

impl fmt::Display for CaseInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} {} {} {} {}",
            self.name,
            self.category.as_str(),
            self.metric.as_str(),
            self.flavors.as_str(),
            self.is_core
        )
    }
}

impl FromStr for CaseInfo {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        let mut fields = line.split_whitespace();
        let mut parse_fields = || {
            Some(Self {
                name: fields.next()?.to_owned(),
                category: Category::from_name(fields.next()?)?,
                metric: Metric::from_name(fields.next()?)?,
                flavors: Flavors::from_name(fields.next()?)?,
                is_core: fields.next_back()?.parse().ok()?,
            })
        };
        parse_fields().ok_or_else(|| format!("`{line}` is not a case description"))
    }
}

/// A workload that runs on a fixture `F`, which holds the runtime under test.
pub struct Case<F> {
    pub(crate) info: CaseInfo,
    pub(crate) run: Box<dyn Fn(&F) -> Sample>,
}

impl<F> fmt::Debug for Case<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.info, f)
    }
}

impl<F> Case<F> {
    /// Creates a timed case for both schedulers. `run` must assert its own result.
    pub fn new(name: &str, category: Category, run: impl Fn(&F) -> Sample + 'static) -> Self {
        let info = CaseInfo {
            name: name.to_owned(),
            category,
            metric: Metric::Time,
            flavors: Flavors::Both,
            is_core: false,
        };
        let run = Box::new(run);
        Self { info, run }
    }

    /// Sets [`CaseInfo::is_core`].
    pub fn mark_core(mut self) -> Self {
        self.info.is_core = true;
        self
    }

    /// Replaces the default metric, [`Metric::Time`].
    pub fn with_metric(mut self, metric: Metric) -> Self {
        self.info.metric = metric;
        self
    }

    /// Restricts the case to `flavors`.
    pub fn with_flavors(mut self, flavors: Flavors) -> Self {
        self.info.flavors = flavors;
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_info_round_trips_through_text() {
        for &category in Category::ALL {
            let info = Case::<()>::new("group/case", category, |()| unreachable!())
                .mark_core()
                .with_metric(Metric::Bytes)
                .with_flavors(Flavors::MultiThread)
                .info;
            assert_eq!(info.to_string().parse(), Ok(info));
        }
        assert!("group/case lock".parse::<CaseInfo>().is_err());
    }
}
