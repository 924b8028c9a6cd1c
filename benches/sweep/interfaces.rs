//! The ways to reach a feature, each with the time that it has an excuse for.

use std::{cell::LazyCell, hint::black_box, net::SocketAddr, process::Command, time::Instant};

use bytes::Bytes;
use puzzled::api::{self, Encoding};

use crate::{
    common::{
        Sample,
        ceiling::Ceiling,
        client::{Client, decode, encode, packed},
        command,
        questions::{Question, RUN_BATCH, Unary, batches, figure, figures},
    },
    feature::{Call, Feature, List, Track},
    line::Line,
};

/// A short piece of work is repeated for about this many seconds.
const PATIENCE: f64 = 0.03;

/// The median of at least `runs` runs. The fastest would say little: a small call takes half as long when all its
/// threads happen to share a core.
fn typical(runs: usize, run: impl Fn() -> Sample) -> Sample {
    let start = Instant::now();
    let samples = (0..).take_while(|&done| done < runs || start.elapsed().as_secs_f64() < PATIENCE).map(|_| run());
    let mut samples: Vec<_> = samples.collect();
    samples.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    samples[(samples.len() - 1) / 2]
}

/// Two runs at least, since the first may build tables.
fn typical_warm(run: impl Fn() -> Sample) -> Sample {
    typical(2, run)
}

/// The seconds that no implementation can save. They are measured beside each case, since a shared machine's
/// speed drifts within seconds.
#[derive(Clone, Copy)]
struct Costs {
    call: f64,
    byte: f64,
    piped_byte: f64,
    process: f64,
}

impl Costs {
    fn measure(ceiling: &Ceiling) -> Self {
        let bytes = 1 << 27;
        let pipe = command::run(Command::new("head").args(["-c", &bytes.to_string(), "/dev/zero"]), &[], |_| {});
        Self {
            byte: ceiling.deliver(bytes).seconds / bytes as f64,
            piped_byte: pipe.seconds / bytes as f64,
            call: typical(100, || ceiling.deliver(8)).seconds,
            process: typical(20, || command::run(&mut command::puzzled(["--version"]), &[], |_| {})).seconds,
        }
    }
}

/// The seconds that the libraries take to read a question and write its answer.
struct Coding {
    protobuf: f64,
    json: f64,
}

pub struct Timing {
    pub line: Line,
    pub interface: String,
    pub sample: Sample,
    pub records: u64,
    /// None for the library, which is the yardstick.
    pub accounted: Option<f64>,
}

impl Timing {
    pub fn ratio(&self) -> Option<f64> {
        self.accounted.map(|accounted| self.sample.seconds / accounted)
    }
}

pub struct Bench {
    pub ceiling: Ceiling,
    pub worker: SocketAddr,
    pub client: Client,
}

/// One line's timings, as they are taken.
struct Case<'a> {
    bench: &'a Bench,
    line: Line,
    feature: &'a Feature,
    is_wanted: &'a dyn Fn(&str) -> bool,
    costs: LazyCell<Costs, Box<dyn Fn() -> Costs + 'a>>,
    /// The library in this process, and in a new one.
    warm: LazyCell<Sample, Box<dyn Fn() -> Sample + 'a>>,
    cold: LazyCell<Sample, Box<dyn Fn() -> Sample + 'a>>,
    timings: Vec<Timing>,
}

impl Bench {
    pub fn time(&self, line: Line, feature: &Feature, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Timing> {
        let warm = LazyCell::new(Box::new(|| typical_warm(|| Sample::of(&feature.library))) as Box<_>);
        let cold = || typical(1, || command::report(&mut command::this("--child", line.0), ""));
        let cold = LazyCell::new(Box::new(cold) as Box<_>);
        let costs = LazyCell::new(Box::new(|| Costs::measure(&self.ceiling)) as Box<_>);
        let mut case = Case { bench: self, line, feature, is_wanted, costs, warm, cold, timings: Vec::new() };

        if let Some(avx2) = &feature.avx2 {
            case.add("library, AVX2", 1, |case| (typical_warm(|| Sample::of(avx2)), case.warm.seconds));
        }
        match &feature.call {
            Call::List(list) => list.encodings.iter().for_each(|&encoding| case.list(list, encoding)),
            Call::Question { question, fits_batch, track } => {
                case.question(question, track.as_ref());
                if *fits_batch {
                    case.batch(question);
                }
            }
        }
        case.commands();

        let Case { mut timings, warm, .. } = case;
        if !timings.is_empty() || is_wanted("library") {
            let records = records(feature, warm.answer, 1);
            timings.push(Timing { line, interface: "library".into(), sample: *warm, records, accounted: None });
        }
        timings
    }
}

fn records(feature: &Feature, answer: u64, copies: usize) -> u64 {
    if let Call::List(_) = feature.call { answer } else { copies as u64 }
}

impl Case<'_> {
    /// `run` gives a sample, and the seconds that it is allowed besides those for its bytes.
    fn add(&mut self, interface: &str, copies: usize, run: impl FnOnce(&Self) -> (Sample, f64)) {
        if (self.is_wanted)(interface) {
            let ((sample, allowed), line) = (run(self), self.line);
            assert_eq!(sample.answer, self.warm.answer, "{}: {interface} and the library differ", line.0);
            let Costs { byte, piped_byte, .. } = *self.costs;
            let accounted =
                Some(allowed + sample.bytes as f64 * if interface.starts_with("command") { piped_byte } else { byte });
            let records = records(self.feature, sample.answer, copies);
            self.timings.push(Timing { line, interface: interface.into(), sample, records, accounted });
        }
    }

    /// Times a call without decoding it. `answer` then reads the responses.
    fn call(&self, method: &str, requests: &[Bytes], keep_all: bool, answer: impl Fn(Vec<Bytes>) -> u64) -> Sample {
        typical_warm(|| {
            let (mut bytes, mut kept) = (requests.iter().map(Bytes::len).sum::<usize>(), Vec::new());
            let timed = Sample::of(|| {
                self.bench.client.call(method, requests.to_vec(), |response| {
                    bytes += response.len();
                    kept.truncate(if keep_all { usize::MAX } else { 0 });
                    kept.push(response);
                });
                0
            });
            Sample { answer: answer(kept), bytes: bytes as u64, ..timed }
        })
    }

    /// A call whose last response tells the answer.
    fn single(&self, method: &str, request: Bytes, answer: impl Fn(Bytes) -> u64) -> (Sample, f64) {
        let sample = self.call(method, &[request], false, |mut last| answer(last.pop().unwrap()));
        (sample, self.costs.call + self.warm.seconds)
    }

    fn coding(&self, question: &Question) -> Coding {
        let (Unary { method, request, read }, mut response) = (Unary::new(question), None);
        self.bench.client.call(method, [request], |bytes| response = Some(read(bytes)));
        let item = api::BatchItem { id: String::new(), request: Some(question.clone()) };
        let answer = api::BatchAnswer { id: String::new(), response };
        let (bytes, text) = (encode(&item), serde_json::to_string(&item).unwrap());
        let protobuf = || {
            black_box(decode::<api::BatchItem>(bytes.clone()));
            encode(&answer).len() as u64
        };
        let json = || {
            black_box(serde_json::from_str::<api::BatchItem>(&text).unwrap());
            serde_json::to_string(&answer).unwrap().len() as u64
        };
        Coding {
            protobuf: typical_warm(|| Sample::of(protobuf)).seconds,
            json: typical_warm(|| Sample::of(json)).seconds,
        }
    }

    fn question(&mut self, question: &Question, track: Option<&Track>) {
        let Unary { method, request, read } = Unary::new(question);
        self.add("gRPC, unary", 1, |case| {
            let (sample, allowed) = case.single(method, request.clone(), |bytes| figure(&read(bytes)));
            (sample, allowed + case.coding(question).protobuf)
        });
        if let Some(Track(method, sum)) = track {
            self.add("gRPC, tracked", 1, |case| case.single(method, request, sum));
        }
    }

    fn list(&mut self, list: &List, encoding: Encoding) {
        let interface = if encoding == Encoding::Packed { "gRPC, packed" } else { "gRPC, readable" };
        self.add(interface, 1, |case| {
            let shard = Some(case.line.shard().into());
            let mut last = Bytes::new();
            if let limit @ Some(_) = case.line.get("after") {
                let request = (list.request)(api::ListOptions { shard, limit, ..packed() });
                case.bench.client.call(list.method, [request], |response| last = response);
            }
            let (resume_token, limit) = ((list.progress)(last).resume_token, case.line.get("--limit"));
            let request = (list.request)(api::ListOptions { shard, resume_token, limit, encoding: encoding.into() });
            case.single(list.method, request, |last| (list.progress)(last).records)
        });
    }

    /// Many copies of the question, through the API and through `puzzled batch`.
    fn batch(&mut self, question: &Question) {
        if !["gRPC, batch", "command, batch"].into_iter().any(self.is_wanted) {
            return;
        }
        let each = self.warm.seconds + 20e-9 * Unary::new(question).request.len() as f64;
        let copies = ((PATIENCE / each) as usize).clamp(1, 5000);
        self.add("gRPC, batch", copies, |case| {
            let requests: Vec<_> = batches(vec![question.clone(); copies]).collect();
            let mean = |responses: Vec<_>| responses.into_iter().flat_map(figures).sum::<u64>() / copies as u64;
            let each = case.warm.seconds + case.coding(question).protobuf;
            (case.call(RUN_BATCH, &requests, true, mean), case.costs.call + copies as f64 * each)
        });
        self.add("command, batch", copies, |case| {
            let item = serde_json::to_string(&api::BatchItem { id: String::new(), request: Some(question.clone()) });
            let sample = case.command(&["batch", "--input", "-"], &(item.unwrap() + "\n").repeat(copies));
            let Coding { protobuf, json } = case.coding(question);
            let computing = case.cold.seconds + (copies - 1) as f64 * case.warm.seconds;
            (sample, case.costs.process + computing + copies as f64 * (protobuf + json))
        });
    }

    /// The command in each format with its own worker, and in the first with a warm one.
    fn commands(&mut self) {
        // The command takes no resume token.
        if self.line.get::<u64>("after").is_some() {
            return;
        }
        let mut arguments: Vec<_> = self.line.arguments().collect();
        if self.feature.input.is_some() {
            // A drawn board takes the place of its side.
            arguments.retain(|&word| Some(word) != self.line.operands().next());
            arguments.extend(["--input", "-"]);
        }
        let (input, also) = (self.feature.input.as_deref().unwrap_or_default(), self.line.list("also"));
        for format in self.feature.formats.iter().copied().chain(also.iter().map(String::as_str)) {
            self.add(&format!("command, {format}"), 1, |case| {
                let sample = case.command(&[&arguments[..], &["--format", format]].concat(), input);
                (sample, case.costs.process + case.cold.seconds)
            });
        }
        if !self.feature.formats.is_empty() {
            self.add("command, text, --server", 1, |case| {
                let address = case.bench.worker.to_string();
                let arguments = [&arguments[..], &["--server", &address]].concat();
                let sample = typical_warm(|| case.command_once(&arguments, input));
                (sample, case.costs.process + case.costs.call + case.warm.seconds)
            });
        }
    }

    fn command(&self, arguments: &[&str], input: &str) -> Sample {
        typical(1, || self.command_once(arguments, input))
    }

    /// The output is counted, not read: the tests check it.
    fn command_once(&self, arguments: &[&str], input: &str) -> Sample {
        let (mut command, mut bytes) = (command::puzzled(arguments.iter().copied()), input.len());
        let sample = command::run(&mut command, input.as_bytes(), |output| bytes += output.len());
        assert!(sample.answer <= 1, "{command:?} exited {}", sample.answer);
        Sample { answer: self.warm.answer, bytes: bytes as u64, ..sample }
    }
}
