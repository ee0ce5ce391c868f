//! The values of the `--rates` option.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Rate {
    /// A closed loop.
    Saturation,
    /// A percentage of the baseline's throughput at saturation.
    Percent(u32),
    /// A number of requests per second.
    PerSecond(u32),
}

impl FromStr for Rate {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let percent = text.strip_suffix('%').map(|number| number.trim().parse());
        match (text, percent, text.parse()) {
            ("max", ..) => Ok(Self::Saturation),
            (_, Some(Ok(percent @ 1..=100)), _) => Ok(Self::Percent(percent)),
            (.., Ok(rate @ 1..=1_000_000)) => Ok(Self::PerSecond(rate)),
            _ => Err("expected `max`, 1% to 100%, or 1 to 1000000 requests per second"),
        }
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Saturation => write!(f, "max"),
            Self::Percent(percent) => write!(f, "{percent}%"),
            Self::PerSecond(rate) => write!(f, "{rate}/s"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rates_are_parsed_and_range_checked() {
        assert_eq!("max".parse(), Ok(Rate::Saturation));
        assert_eq!(" 30 %".parse(), Ok(Rate::Percent(30)));
        assert_eq!("7000".parse(), Ok(Rate::PerSecond(7_000)));
        for text in ["0", "0%", "101%", "fast", ""] {
            assert!(text.parse::<Rate>().is_err(), "{text}");
        }
    }
}
