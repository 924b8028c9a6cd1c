//! A bounded load benchmark of `puzzled serve` on loopback. It reads `/proc`, so it needs Linux.
//!
//! `cargo bench --bench load -- --help` lists its sections and options.

#[path = "../../tests/common/mod.rs"]
mod common;
#[path = "../../tests/worker/support/mod.rs"]
mod support;

mod latency;
mod memory;
mod report;
mod shards;
mod soak;
mod streams;

use std::{process::ExitCode, time::Duration};

use clap::{Parser, ValueEnum};

use self::report::Report;

/// Prints each figure beside its target, and fails if one is missed.
#[derive(Parser)]
struct Arguments {
    /// The sections to run [default: all]
    sections: Vec<Section>,
    /// The length of the mixed load
    #[arg(long, default_value_t = 600)]
    soak_seconds: u64,
    /// The side of the board for the sharded queens count
    #[arg(long, default_value_t = 19)]
    queens: u32,
    /// The number of pieces for the sharded moves count
    #[arg(long, default_value_t = 9)]
    pieces: u32,
    /// Passed by `cargo bench`, and not by `cargo test --all-targets`
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Section {
    /// Small calls while long jobs fill the pool
    Latency,
    /// Time until the pool is idle after a cancel or a deadline
    Stopping,
    /// Memory held by one stalled reader
    Stalled,
    /// 1,000 streams at once
    Streams,
    /// Memory with every Klotski table built
    Tables,
    /// The largest requests of every method, under memory limits of 1 GiB and 256 MiB
    Limits,
    /// A new list among idle batch streams, and among slow readers
    Newcomer,
    /// The balance of 64 shards of a count
    Shards,
    /// The skew of 64 shards of a list
    Skew,
    /// Memory, tasks and descriptors over a long mixed load
    Soak,
}

#[tokio::main]
async fn main() -> ExitCode {
    let Arguments { sections, soak_seconds, queens, pieces, bench } = Arguments::parse();
    let sections = if sections.is_empty() && bench { Section::value_variants() } else { &sections };
    let mut report = Report::default();
    for section in sections {
        let about = section.to_possible_value().expect("no section is hidden");
        println!("\n{}: {}", about.get_name(), about.get_help().expect("each section is described"));
        match section {
            Section::Latency => latency::small_calls(&mut report).await,
            Section::Stopping => latency::stopping(&mut report).await,
            Section::Stalled => memory::stalled_reader(&mut report).await,
            Section::Streams => streams::a_thousand(&mut report).await,
            Section::Tables => memory::every_table(&mut report).await,
            Section::Limits => memory::under_limits(&mut report).await,
            Section::Newcomer => latency::newcomer(&mut report).await,
            Section::Shards => shards::of_counts(&mut report, queens, pieces).await,
            Section::Skew => shards::of_lists(&report).await,
            Section::Soak => soak::mixed_load(&mut report, Duration::from_secs(soak_seconds)).await,
        }
    }
    report.exit_code()
}
