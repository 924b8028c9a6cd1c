//! How a figure is taken: the peer and each of our lines run by turns, equally often, and the median counts.
//! Every run must give the same answer. `BENCH_RUNS` overrides the number of runs.

use crate::common::{self, Filter, Sample, duration, rounded};

type Side = Box<dyn Fn() -> Sample>;

/// One peer's work, and our ways of doing it.
pub struct Row {
    peer_name: String,
    peer: Option<Side>,
    lines: Vec<Line>,
    runs: usize,
    answer: Option<u64>,
    memory_target: Option<f64>,
}

struct Line {
    name: String,
    /// The least ratio of the peer's figure to ours.
    target: f64,
    ours: Side,
}

pub fn print_header() {
    common::print_header(&["Work", "Ours", "Peer", "Peer ÷ ours", "Target", "Result", "Runs", "Against"]);
}

impl Row {
    pub fn without_peer(reason: String) -> Self {
        Self { peer_name: reason, peer: None, lines: Vec::new(), runs: 5, answer: None, memory_target: None }
    }

    pub fn against(name: &str, peer: impl Fn() -> Sample + 'static) -> Self {
        Self { peer: Some(Box::new(peer)), ..Self::without_peer(name.into()) }
    }

    pub fn runs(self, runs: usize) -> Self {
        Self { runs, ..self }
    }

    /// The published answer.
    pub fn answer(self, answer: u64) -> Self {
        Self { answer: Some(answer), ..self }
    }

    /// Compares peak memory too.
    pub fn memory(self, target: f64) -> Self {
        Self { memory_target: Some(target), ..self }
    }

    pub fn line(mut self, name: impl Into<String>, target: f64, ours: impl Fn() -> Sample + 'static) -> Self {
        self.lines.push(Line { name: name.into(), target, ours: Box::new(ours) });
        self
    }

    pub fn measure(mut self, filter: &Filter) {
        self.lines.retain(|line| filter.keeps(&line.name));
        if self.lines.is_empty() {
            return;
        }
        if let Ok(runs) = std::env::var("BENCH_RUNS") {
            self.runs = runs.parse().ok().filter(|&runs| runs > 0).expect("BENCH_RUNS must be 1 or more");
        }

        let mut theirs = Vec::new();
        let mut ours = vec![Vec::new(); self.lines.len()];
        let mut answer = self.answer;
        let mut check = |name: &str, sample: Sample| {
            assert_eq!(sample.answer, *answer.get_or_insert(sample.answer), "{name}: the answers differ");
            sample
        };
        for _ in 0..self.runs {
            theirs.extend(self.peer.iter().map(|peer| check(&self.peer_name, peer())));
            for (line, samples) in self.lines.iter().zip(&mut ours) {
                samples.push(check(&line.name, (line.ours)()));
            }
        }

        for (Line { name, target, .. }, ours) in self.lines.iter().zip(&ours) {
            let medians = |figure| [ours, &theirs].map(|samples| median(samples, figure));
            self.print(name, *target, medians(|sample| sample.seconds), duration);
            if let Some(target) = self.memory_target {
                let mebibytes = |bytes| format!("{} MiB", rounded(bytes / f64::from(1 << 20)));
                self.print(&format!("{name}: peak memory"), target, medians(|sample| sample.bytes as f64), mebibytes);
            }
        }
    }

    fn print(&self, name: &str, target: f64, figures: [Option<f64>; 2], show: fn(f64) -> String) {
        let ratio = figures[0].zip(figures[1]).map(|(ours, theirs)| theirs / ours);
        let result = ratio.map_or("not compared", |ratio| if ratio >= target { "met" } else { "**missed**" });
        let [ours, theirs] = figures.map(|figure| figure.map_or("–".into(), show));
        let ratio = ratio.map_or("–".into(), |ratio| rounded(ratio) + "×");
        let target = (target * 100.0).round() / 100.0;
        let Self { runs, peer_name, .. } = self;
        println!("| {name} | {ours} | {theirs} | {ratio} | {target}× | {result} | {runs} | {peer_name} |");
    }
}

/// None if the figure was not reported.
fn median(samples: &[Sample], figure: fn(&Sample) -> f64) -> Option<f64> {
    common::median(samples.iter().map(figure).filter(|&figure| figure > 0.0).collect())
}
