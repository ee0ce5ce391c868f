//! Parses and compares the driver's traces.

use std::fmt::Write;

/// The last event of a step that exceeded its timeout.
pub(super) const HANG_EVENT: &str = "hang";

#[derive(Debug)]
pub(super) struct Trace(Vec<TracedStep>);

#[derive(Debug, Default, PartialEq)]
struct TracedStep {
    /// The operation's name and its parameters, such as `send sender=0 poll=true`.
    header: String,
    events: Vec<String>,
}

/// A step whose events differ, without those at its start and its end that are the same.
#[derive(Clone, Debug)]
pub(super) struct Difference {
    pub(super) area: String,
    pub(super) step_index: usize,
    pub(super) header: String,
    /// The events on Tokio, separated by `; `.
    pub(super) tokio: String,
    /// The events on Tachio, separated by `; `.
    pub(super) tachio: String,
    /// Whether the step hung or crashed on Tachio.
    pub(super) is_fatal: bool,
}

impl TracedStep {
    /// Returns whether the step ended in a hang or a crash.
    fn is_fatal(&self) -> bool {
        let last_event = self.events.last().map_or("", String::as_str);
        last_event == HANG_EVENT || last_event.starts_with("crash: ")
    }
}

impl Trace {
    pub(super) fn parse(output: &str) -> Self {
        let mut steps: Vec<TracedStep> = Vec::new();
        for line in output.lines() {
            match (line.split_at_checked(2), steps.last_mut()) {
                (Some(("> ", name)), _) => steps.push(TracedStep {
                    header: name.into(),
                    events: Vec::new(),
                }),
                (Some(("@ ", parameter)), Some(step)) => step.header.extend([" ", parameter]),
                (_, Some(step)) => step.events.push(line.into()),
                (_, None) => {}
            }
        }
        Self(steps)
    }

    /// Compares this trace, from Tokio, with `tachio`, step by step. A step that hangs or crashes
    /// is a difference even if it does so on both, because it cuts the case short.
    pub(super) fn list_differences(&self, tachio: &Trace) -> impl Iterator<Item = Difference> {
        let pairs = self.0.iter().zip(&tachio.0).enumerate();
        pairs.filter_map(|(step_index, (expected, actual))| {
            let (mut tokio, mut tachio) = (&expected.events[..], &actual.events[..]);
            if !expected.is_fatal() {
                if expected == actual {
                    return None;
                }
                while !tokio.is_empty() && tokio.first() == tachio.first() {
                    (tokio, tachio) = (&tokio[1..], &tachio[1..]);
                }
                while !tokio.is_empty() && tokio.last() == tachio.last() {
                    (tokio, tachio) = (&tokio[..tokio.len() - 1], &tachio[..tachio.len() - 1]);
                }
            }
            let mut tachio = tachio.to_vec();
            if expected.header != actual.header {
                tachio.insert(0, format!("ran as `{}`", actual.header));
            }
            Some(Difference {
                area: get_first_word(&self.0[0].header).into(),
                step_index,
                header: expected.header.clone(),
                tokio: tokio.join("; "),
                tachio: tachio.join("; "),
                is_fatal: actual.is_fatal(),
            })
        })
    }

    /// Returns the first `step_count` steps, each as `HEADER => EVENT; EVENT`.
    pub(super) fn format_steps(&self, step_count: usize) -> impl Iterator<Item = String> {
        self.0
            .iter()
            .take(step_count)
            .map(|step| match &step.events[..] {
                [] => step.header.clone(),
                events => format!("{} => {}", step.header, events.join("; ")),
            })
    }

    /// Formats the steps up to `difference`, or all of them if there is none.
    pub(super) fn format(&self, difference: Option<&Difference>) -> String {
        let step_count = difference.map_or(usize::MAX, |difference| difference.step_index + 1);
        let mut text = String::new();
        for step in self.format_steps(step_count) {
            _ = writeln!(text, "    {step}");
        }
        if let Some(Difference { tokio, tachio, .. }) = difference {
            _ = writeln!(text, "        only on Tokio:  {tokio}");
            _ = writeln!(text, "        only on Tachio: {tachio}");
        }
        text
    }
}

impl Difference {
    /// Returns whether both runtimes have the same events, in different orders.
    pub(super) fn is_reordering(&self) -> bool {
        let [tokio, tachio] = [&self.tokio, &self.tachio].map(|events| {
            let mut events = Vec::from_iter(events.split("; "));
            events.sort_unstable();
            events
        });
        tokio == tachio
    }

    pub(super) fn get_operation(&self) -> &str {
        get_first_word(&self.header)
    }

    pub(super) fn is_hang(&self) -> bool {
        self.tokio.ends_with(HANG_EVENT) || self.tachio.ends_with(HANG_EVENT)
    }

    /// Returns a key that is equal for differences that vary only in numbers and repetitions.
    pub(super) fn to_signature(&self) -> String {
        let normalize = |events: &str| {
            let events = events.replace(|character: char| character.is_ascii_digit(), "");
            let mut events = Vec::from_iter(events.split("; "));
            events.dedup();
            events.join("; ")
        };
        let (tokio, tachio) = (normalize(&self.tokio), normalize(&self.tachio));
        format!("{} {}: {tokio} / {tachio}", self.area, self.get_operation())
    }
}

fn get_first_word(text: &str) -> &str {
    text.split(' ').next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compare(tokio: &str, tachio: &str) -> Vec<Difference> {
        Trace::parse(tokio)
            .list_differences(&Trace::parse(tachio))
            .collect()
    }

    #[test]
    fn difference_omits_the_common_events() {
        let [difference] = &compare(
            "> queue\n> pop\n@ count=2\na\nb\nc\nd\n> push\ne",
            "> queue\n> pop\n@ count=2\na\nc\nb\nd\n> push\ne",
        )[..] else {
            panic!("expected one difference");
        };
        assert_eq!(
            (&*difference.area, &*difference.header),
            ("queue", "pop count=2")
        );
        assert_eq!((&*difference.tokio, &*difference.tachio), ("b; c", "c; b"));
    }

    #[test]
    fn hang_is_a_difference_on_one_runtime_or_both() {
        assert!(compare("> queue\n> pop", "> queue\nhang")[0].is_hang());
        assert!(compare("> queue\nhang", "> queue\nhang")[0].is_hang());
    }
}
