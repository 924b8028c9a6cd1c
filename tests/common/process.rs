//! Workers as child processes.

use std::{
    io::{BufRead, BufReader},
    net::SocketAddr,
    ops::{Deref, DerefMut},
    process::{Child, Command, Stdio},
    sync::mpsc,
};

use tonic::transport::Channel;

use super::{PATIENCE, TABLES, channel, metric, wait_for};

/// The `puzzled` command.
pub const PUZZLED: &str = env!("CARGO_BIN_EXE_puzzled");

/// Sends a signal, such as `TERM`.
pub fn signal(child: &Child, name: &str) {
    let kill = format!("kill -s {name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

/// A figure of a process's status, such as `VmRSS` or `VmHWM`, in bytes. Linux only.
pub fn memory(process: u32, figure: &str) -> usize {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find(|line| line.starts_with(figure)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<usize>().unwrap() * 1024
}

/// The value of `key=value` in a line of a text log.
pub fn field<'a>(line: &'a str, key: &str) -> &'a str {
    line.split(' ').find_map(|field| field.strip_prefix(key)?.strip_prefix('=')).expect(line)
}

/// A `puzzled serve` that may or may not start. It is killed when dropped.
pub struct Serving {
    pub child: Child,
    /// The lines of standard error.
    pub log: mpsc::Receiver<String>,
}

impl Serving {
    /// A setting is given like `("limits.jobs", "4")`. An upper-case key is a plain variable.
    pub fn start(settings: &[(&str, &str)], flags: &[&str]) -> Self {
        Self::start_after("true", settings, flags)
    }

    /// Starts from a shell that has run a command, such as `ulimit`.
    pub fn start_after(prelude: &str, settings: &[(&str, &str)], flags: &[&str]) -> Self {
        let variable = |key: &str| match key == key.to_uppercase() {
            true => key.to_owned(),
            false => format!("PUZZLED__{}", key.replace('.', "__").to_uppercase()),
        };
        let settings = [("server.listen", "127.0.0.1:0")].iter().chain(settings);
        let variables = settings.map(|(key, value)| (variable(key), value));
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!(r#"{prelude} && exec "$0" serve "$@""#), PUZZLED]);
        let mut child = shell.args(flags).envs(variables).stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let (sender, log) = mpsc::channel();
        std::thread::spawn(move || lines.map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { child, log }
    }

    pub fn next_line(&self) -> String {
        self.log.recv_timeout(PATIENCE).unwrap()
    }

    /// The message of a worker that ends with this status instead of starting.
    pub fn failure(mut self, status: i32) -> String {
        let message = self.next_line();
        assert!(message.starts_with("puzzled: "), "{message}");
        assert_eq!(self.child.wait().unwrap().code(), Some(status), "{message}");
        message
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// A worker that listens on all its ports. Its log is JSON, from the line after `listening`.
pub struct Process {
    serving: Serving,
    pub address: SocketAddr,
    pub health_address: SocketAddr,
    pub metrics_address: SocketAddr,
    /// Only if the settings ask for it.
    pub web_address: Option<SocketAddr>,
}

impl Process {
    pub fn start(settings: &[(&str, &str)]) -> Self {
        Self::start_after("true", settings)
    }

    pub fn start_after(prelude: &str, settings: &[(&str, &str)]) -> Self {
        let ports = ["server.health_listen", "server.metrics_listen"].map(|key| (key, "127.0.0.1:0"));
        let serving = Serving::start_after(prelude, &[&ports[..], &[("log.format", "json")], settings].concat(), &[]);
        let line = serving.next_line();
        let listening: serde_json::Value = serde_json::from_str(&line).expect(&line);
        let [address, health_address, metrics_address] =
            ["address", "health", "metrics"].map(|key| listening[key].as_str().unwrap().parse().unwrap());
        let web_address = listening["web"].as_str().map(|address| address.parse().unwrap());
        Self { serving, address, health_address, metrics_address, web_address }
    }

    pub fn channel(&self) -> Channel {
        channel(self.address)
    }

    pub fn metric(&self, series: &str) -> f64 {
        metric(self.metrics_address, series)
    }

    /// Waits until a worker with `klotski.preload` has built them all.
    pub fn wait_for_tables(&self) {
        wait_for(|| (self.metric("puzzled_table_builds_total") == TABLES).then_some(()));
    }

    pub fn memory(&self, figure: &str) -> usize {
        memory(self.child.id(), figure)
    }

    pub fn signal(&self, name: &str) {
        signal(&self.child, name);
    }
}

impl Deref for Process {
    type Target = Serving;

    fn deref(&self) -> &Serving {
        &self.serving
    }
}

impl DerefMut for Process {
    fn deref_mut(&mut self) -> &mut Serving {
        &mut self.serving
    }
}
