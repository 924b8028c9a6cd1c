//! Runs and times other processes.

use std::{
    io::{Read, Write},
    process::{Command, Stdio},
};

use super::{PUZZLED, Sample, workers::memory};

pub fn puzzled<'a>(arguments: impl IntoIterator<Item = &'a str>) -> Command {
    let mut command = Command::new(PUZZLED);
    command.args(arguments);
    command
}

/// This program, in another of its roles.
pub fn this(role: &str, argument: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([role, argument]);
    command
}

/// Times a command from start to exit, and hands over its output as it comes. The answer is its exit status.
pub fn run(command: &mut Command, input: &[u8], mut output: impl FnMut(&[u8])) -> Sample {
    let mut buffer = vec![0; 1 << 20];
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    Sample::of(|| {
        let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let mut stdin = child.stdin.take().unwrap();
        let mut stdout = child.stdout.take().unwrap();
        std::thread::scope(|scope| {
            // A command that fails may leave its input unread. Its exit status tells.
            scope.spawn(move || _ = stdin.write_all(input));
            while let length @ 1.. = stdout.read(&mut buffer).unwrap() {
                output(&buffer[..length]);
            }
        });
        child.wait().unwrap().code().map_or(u64::MAX, |code| code as u64)
    })
}

/// Runs a command that prints `ANSWER [SECONDS [PEAK_BYTES]]`. Without seconds, the whole command is timed.
pub fn report(command: &mut Command, input: &str) -> Sample {
    let mut output = Vec::new();
    let whole = run(command, input.as_bytes(), |bytes| output.extend(bytes));
    let output = String::from_utf8_lossy(&output);
    let parse = || {
        let mut words = output.split_whitespace();
        Some(Sample {
            answer: words.next()?.parse().ok()?,
            seconds: words.next().map_or(Ok(whole.seconds), str::parse).ok()?,
            bytes: words.next().map_or(Ok(0), str::parse).ok()?,
        })
    };
    let status = whole.answer;
    parse().filter(|_| status == 0).unwrap_or_else(|| panic!("{command:?} printed {output:?} and exited {status}"))
}

/// The other end of [`report`].
pub fn print_report(Sample { answer, seconds, .. }: Sample) {
    println!("{answer} {seconds} {}", memory(std::process::id(), "VmHWM"));
}

pub fn first_number(output: &str) -> u64 {
    output.split_whitespace().next().unwrap().parse().unwrap()
}
