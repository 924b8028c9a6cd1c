//! The progress bar. It shows only on a terminal, and only once a job has proved slow.

use std::time::{Duration, Instant};

use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

const STEPS: u64 = 100_000;
const DELAY: Duration = Duration::from_millis(200);

pub(super) struct Progress {
    bar: ProgressBar,
    /// Where the job stood when the bar appeared. A resumed job did not get there in this run.
    start: Option<(Instant, f64)>,
}

impl Progress {
    pub fn new(is_wanted: bool) -> Self {
        Self::with_template(is_wanted, "{bar:24} {percent_precise}% {elapsed_precise}{wide_msg}")
    }

    /// A line without a bar, since a search does not know how much is left.
    pub fn of_search(is_wanted: bool) -> Self {
        Self::with_template(is_wanted, "{elapsed_precise} {wide_msg}")
    }

    fn with_template(is_wanted: bool, template: &str) -> Self {
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let bar = if is_wanted { ProgressBar::new(STEPS) } else { ProgressBar::hidden() };
        Self { bar: bar.with_style(style).with_finish(ProgressFinish::AndClear), start: None }
    }

    fn is_shown(&self) -> bool {
        !self.bar.is_hidden() && self.bar.elapsed() >= DELAY
    }

    /// Says where a search stands.
    pub fn tell(&mut self, message: impl ToString) {
        if self.is_shown() {
            self.bar.set_message(message.to_string());
        }
    }

    pub fn show(&mut self, fraction: f64, records: Option<u64>) {
        if !self.is_shown() {
            return;
        }
        let (since, from) = *self.start.get_or_insert((Instant::now(), fraction));
        // The bar's own estimate goes by whole steps, and a job of years takes an hour for each.
        let left = Duration::try_from_secs_f64(since.elapsed().as_secs_f64() * (1.0 - fraction) / (fraction - from));
        let left = left.map(|left| format!(", {} left", HumanDuration(left))).unwrap_or_default();
        let records = records.map(|records| format!(", {} records", HumanCount(records))).unwrap_or_default();
        self.bar.set_position((fraction * STEPS as f64) as u64);
        self.bar.set_message(records + &left);
    }
}
