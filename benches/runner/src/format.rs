//! Formatting of measured values.

/// Formats `nanoseconds` with three significant digits and a unit.
pub fn format_duration(nanoseconds: f64) -> String {
    let units = [(1e9, " s"), (1e6, " ms"), (1e3, " us"), (1.0, " ns")];
    format_scaled(nanoseconds, &units)
}

/// Formats `count` with three significant digits and an SI suffix.
pub fn format_count(count: f64) -> String {
    format_scaled(count, &[(1e6, "M"), (1e3, "k"), (1.0, "")])
}

/// Formats `ratio` as a multiple, such as `1.25x`.
pub fn format_ratio(ratio: f64) -> String {
    format_scaled(ratio, &[(1.0, "x")])
}

/// Formats `value` in the first of `units` that does not exceed it, or else in the last.
fn format_scaled(value: f64, units: &[(f64, &str)]) -> String {
    let unit = units.iter().find(|&&(size, _)| value >= size);
    let (size, suffix) = unit.or(units.last()).expect("`units` is empty");
    let number = value / size;
    let decimals = usize::from(number < 100.0) + usize::from(number < 10.0);
    format!("{number:.decimals$}{suffix}")
}

/// Names the scheduler that `worker_count` selects, where 0 is current-thread.
pub fn format_scheduler(worker_count: usize) -> String {
    match worker_count {
        0 => "current-thread".to_owned(),
        1 => "1 worker".to_owned(),
        _ => format!("{worker_count} workers"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_have_three_significant_digits() {
        let durations = [4.567, 301.2, 12_540.0, 1_070_000.0, 9.5e9].map(format_duration);
        assert_eq!(
            durations,
            ["4.57 ns", "301 ns", "12.5 us", "1.07 ms", "9.50 s"]
        );
        assert_eq!([0.3, 81_240.0].map(format_count), ["0.30", "81.2k"]);
        assert_eq!([0.984, 31.26].map(format_ratio), ["0.98x", "31.3x"]);
    }
}
