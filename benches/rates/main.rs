//! Prints a Markdown table of each feature's rate through each interface, on a small and a large input.
//!
//! ```text
//! cargo bench --bench rates                             every row
//! cargo bench --bench rates -- "queens list" batch      the rows whose `feature: interface` holds one of these
//! BASELINE=old/puzzled cargo bench --bench rates        also time that build's worker and command
//! ```
//!
//! A rate is the records of a list, or the answers, in a second, and the median of some rounds. With a baseline,
//! the two builds alternate within each round. A gRPC row has a warm worker, and includes the client's encoding
//! and decoding. A command starts afresh each time, with a worker of its own.
//!
//! Every interface is held to the library's answer: see [`answers`] and [`lists`].

mod answers;
#[path = "../common/mod.rs"]
mod common;
mod lists;

use std::{
    io::{BufRead, BufReader},
    path::PathBuf,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use common::{Filter, PUZZLED, client::Client, command, median, rounded};

const ROUNDS: usize = 7;
/// Within a round, short work is repeated for this long.
const ROUND: Duration = Duration::from_millis(50);

/// The interface that has no baseline, since it is this program itself.
const LIBRARY: &str = "library";

/// One feature on one input through one interface.
struct Row {
    feature: String,
    interface: &'static str,
    run: Run,
}

/// Does the work once, checks it, and gives the number of records or answers. Only a run that is not timed is
/// asked to be `thorough`.
type Run = Box<dyn Fn(&Build, bool) -> u64>;

/// A `puzzled` binary, and a worker of it that runs until this is dropped.
struct Build {
    program: PathBuf,
    worker: Child,
    client: Client,
}

impl Build {
    fn start(program: PathBuf) -> Self {
        let ports = ["LISTEN", "HEALTH_LISTEN", "METRICS_LISTEN"].map(|port| format!("PUZZLED__SERVER__{port}"));
        let mut serve = Command::new(&program);
        serve.arg("serve").envs(ports.map(|port| (port, "127.0.0.1:0"))).env("PUZZLED__LOG__FORMAT", "json");
        // The client answers no pings while a command is timed.
        serve.envs(["KEEPALIVE", "MAX_CONNECTION_AGE"].map(|key| (format!("PUZZLED__SERVER__{key}"), "12h")));
        let mut worker = serve.stderr(Stdio::piped()).spawn().unwrap_or_else(|error| panic!("{program:?}: {error}"));
        let mut log = BufReader::new(worker.stderr.take().unwrap()).lines().map_while(Result::ok);
        let address = log
            .find_map(|line| serde_json::from_str::<serde_json::Value>(&line).ok()?["address"].as_str()?.parse().ok());
        std::thread::spawn(move || log.count());
        Self { program, worker, client: Client::connect(address.expect("the worker logs its address")) }
    }

    /// Whether the build knows a row's command, options and encoding. A feature with a comma is no command.
    fn has(&self, Row { feature, interface, .. }: &Row) -> bool {
        let knows = |arguments: &str| {
            Command::new(&self.program).args(arguments.split(' ')).arg("--help").output().unwrap().status.success()
        };
        let is_columnar = interface.ends_with("Arrow") || interface.ends_with("Parquet");
        (feature.contains(',') || knows(feature)) && (!is_columnar || knows("queens list --format arrow"))
    }

    /// Runs a command, whose arguments are separated by spaces, and hands over its output as it comes.
    fn command(&self, arguments: &str, input: &str, output: impl FnMut(&[u8])) {
        let status = command::run(Command::new(&self.program).args(arguments.split(' ')), input.as_bytes(), output);
        // Status 1 is an answer, such as that a board is invalid.
        assert!(status.answer <= 1, "`{arguments}` exited {}", status.answer);
    }
}

impl Drop for Build {
    fn drop(&mut self) {
        _ = self.worker.kill();
        _ = self.worker.wait();
    }
}

fn main() {
    common::main(benchmark, |_| unreachable!("this benchmark starts no copy of itself"));
}

fn benchmark(filter: &Filter) {
    let baseline = std::env::var_os("BASELINE").filter(|path| !path.is_empty()).map(PathBuf::from);
    let builds: Vec<_> = [PUZZLED.into()].into_iter().chain(baseline).map(Build::start).collect();
    let columns = ["Feature", "Interface", "Records or answers", "Each second", "Baseline", "Ours ÷ baseline"];
    common::print_header(&columns[..2 + 2 * builds.len()]);

    let rows = answers::rows().into_iter().chain(lists::rows());
    for row in rows.filter(|row| filter.keeps(&format!("{}: {}", row.feature, row.interface))) {
        let is_compared = row.interface != LIBRARY && builds.iter().all(|build| build.has(&row));
        let timed = if is_compared { &builds } else { &builds[..1] };
        let (items, rates) = measure(&row, timed);
        let comparison = match rates[..] {
            [ours, baseline] => format!(" {} | {:.2} |", with_prefix(baseline), ours / baseline),
            _ => " – | – |".repeat(builds.len() - 1),
        };
        println!("| {} | {} | {items} | {} |{comparison}", row.feature, row.interface, with_prefix(rates[0]));
    }
}

/// The records or answers of one run, and each build's rate.
fn measure(row: &Row, builds: &[Build]) -> (u64, Vec<f64>) {
    // This run also builds the worker's tables.
    let items = builds.iter().map(|build| (row.run)(build, true)).max().unwrap();
    let mut rates = vec![Vec::new(); builds.len()];
    for round in 0..ROUNDS {
        // Neither build always goes first.
        for turn in (round..round + builds.len()).map(|turn| turn % builds.len()) {
            let start = Instant::now();
            let mut done = 0;
            while start.elapsed() < ROUND {
                done += (row.run)(&builds[turn], false);
            }
            rates[turn].push(done as f64 / start.elapsed().as_secs_f64());
        }
    }
    (items, rates.into_iter().filter_map(median).collect())
}

fn with_prefix(rate: f64) -> String {
    let prefixes = [(1e9, " G"), (1e6, " M"), (1e3, " k")];
    let (size, prefix) = prefixes.into_iter().find(|&(size, _)| rate >= size).unwrap_or((1.0, ""));
    rounded(rate / size) + prefix
}
