//! The answer of `--estimate`.

use std::io::{self, Write};

use serde::Serialize;

use super::print::{Column, Format, Record, Table};
use crate::client;

const HOUR: f64 = 3600.0;

#[derive(Clone, Serialize)]
pub(super) struct Estimate {
    seconds: f64,
    threads: u32,
    core_hours: f64,
    margin: f64,
    plan: String,
}

impl From<client::Estimate> for Estimate {
    fn from(estimate: client::Estimate) -> Self {
        Self {
            seconds: rounded(estimate.core_seconds / f64::from(estimate.threads)),
            threads: estimate.threads,
            core_hours: rounded(estimate.core_seconds / HOUR),
            margin: rounded(estimate.margin),
            plan: estimate.plan,
        }
    }
}

/// To three digits, which is more than any estimate is good for.
fn rounded(number: f64) -> f64 {
    format!("{number:.2e}").parse().expect("a number reads back")
}

/// A time in the largest unit of which it has at least two.
fn in_words(seconds: f64) -> String {
    let units = [("years", 365.25 * 24.0 * HOUR), ("days", 24.0 * HOUR), ("hours", HOUR), ("minutes", 60.0)];
    let (unit, length) = units.into_iter().find(|(_, length)| seconds >= 2.0 * length).unwrap_or(("seconds", 1.0));
    format!("{} {unit}", rounded(seconds / length))
}

impl Record for Estimate {
    const FORMATS: &[Format] = &[Format::Text, Format::Jsonl, Format::Csv];
    type Row = Self;
    const COLUMNS: &[Column<Self>] = &[
        ("seconds", |estimate| estimate.seconds.to_string().into()),
        ("threads", |estimate| estimate.threads.into()),
        ("core_hours", |estimate| estimate.core_hours.to_string().into()),
        ("margin", |estimate| estimate.margin.to_string().into()),
        ("plan", |estimate| estimate.plan.as_str().into()),
    ];

    fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
        let Self { seconds, threads, core_hours, margin, plan } = self;
        let plural = if *threads == 1 { "" } else { "s" };
        writeln!(text, "{} on {threads} thread{plural}, ±{:.0}%", in_words(*seconds), (100.0 * margin).ceil())?;
        writeln!(text, "{core_hours} core-hours")?;
        writeln!(text, "plan {plan}")
    }

    fn write_rows(&self, table: &mut Table<Self>) {
        table.push(self);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_has_three_digits_and_a_fitting_unit() {
        let words = [0.012_345, 119.0, 150.0, 9000.0, 1e6, 1e12].map(in_words);
        assert_eq!(words, ["0.0123 seconds", "119 seconds", "2.5 minutes", "2.5 hours", "11.6 days", "31700 years"]);
    }
}
