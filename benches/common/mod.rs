//! What `speed` and `rates` share.

// Each of them uses a part of this module.
#![allow(dead_code, unused_imports)]

pub mod ceiling;
pub mod client;
pub mod command;
pub mod inputs;
pub mod questions;
#[path = "../../tests/reference/mod.rs"]
pub mod reference;
#[path = "../../tests/common/mod.rs"]
mod workers;

use std::time::Instant;

pub use workers::{PUZZLED, Process};

/// The allocator of the `puzzled` command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// One run of some work.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    /// A count or checksum, on which every way of doing the work must agree.
    pub answer: u64,
    pub seconds: f64,
    /// The peak memory, or 0 if it is not known.
    pub bytes: u64,
}

impl Sample {
    pub fn of(work: impl FnOnce() -> u64) -> Self {
        let start = Instant::now();
        let answer = std::hint::black_box(work());
        Self { answer, seconds: start.elapsed().as_secs_f64(), bytes: 0 }
    }

    /// The mean time of several runs, one straight after another.
    pub fn mean_of(repeats: usize, mut work: impl FnMut() -> u64) -> Self {
        Self::of(|| (0..repeats).fold(0, |_, _| std::hint::black_box(work()))).per(repeats)
    }

    /// The time for each of so many items.
    pub fn per(self, items: usize) -> Self {
        Self { seconds: self.seconds / items as f64, ..self }
    }
}

/// Picks the lines whose names hold any of the arguments, or all if there are none.
pub struct Filter(Vec<String>);

impl Filter {
    pub fn keeps(&self, name: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|part| name.to_lowercase().contains(&part.to_lowercase()))
    }
}

/// Runs the benchmark, or one of the parts that it starts as a process of their own.
pub fn main(benchmark: fn(&Filter), child: fn(&str)) {
    let (flags, arguments): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word == "--bench");
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--ceiling", address] => ceiling::serve(address.parse().expect("--ceiling takes IP:PORT")),
        ["--child", task] => child(task),
        // `cargo test --all-targets` runs this program too.
        _ if flags.is_empty() => eprintln!("nothing is timed without --bench, which `cargo bench` passes"),
        _ => benchmark(&Filter(arguments)),
    }
}

/// None if there are no figures.
pub fn median(mut figures: Vec<f64>) -> Option<f64> {
    figures.sort_by(f64::total_cmp);
    let upper = *figures.get(figures.len() / 2)?;
    Some(upper.midpoint(figures[(figures.len() - 1) / 2]))
}

/// Three significant digits.
pub fn rounded(value: f64) -> String {
    let decimals = [100.0, 10.0].iter().filter(|&&bound| value < bound).count();
    format!("{value:.decimals$}")
}

pub fn duration(seconds: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units.into_iter().find(|&(size, _)| seconds >= size).unwrap_or((1e-9, "ns"));
    format!("{} {unit}", rounded(seconds / size))
}

/// Starts a Markdown table.
pub fn print_header(columns: &[&str]) {
    if cfg!(debug_assertions) {
        println!("This is not an optimised build: its figures mean nothing.\n");
    }
    println!("| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}
