//! The commands. All but `serve` and `merge` read people's input, call the API, and print or draw.

mod batch;
mod count;
mod error;
mod estimate;
pub mod fuzz;
mod input;
mod list;
mod manifest;
mod merge;
mod output;
mod print;
mod progress;
mod puzzles;
mod serve;
mod session;
mod shard_printer;
mod signal;

use std::{io::Write, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};

use self::{
    error::{CommandError, Result},
    session::Session,
};

/// Counts, lists, solves and checks board puzzles.
///
/// Each command does the work in its own process, or sends it to the workers given with --server.
#[derive(Parser)]
#[command(
    name = "puzzled",
    version,
    after_help = "\
Examples:
  puzzled queens count 12
  puzzled klotski solve BAAC/BAAC/DEEF/DGHF/I..J
  puzzled moves list Ra8 Bb7 --limit 5
  puzzled serve

Exit status: 0 done, 1 the answer is no, 2 bad input or usage, 3 any other failure."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    session: Session,
}

#[derive(Subcommand)]
enum Command {
    Serve(serve::Serve),
    #[command(flatten)]
    Puzzle(puzzles::Puzzle),
    Batch(batch::Batch),
    Merge(merge::Merge),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(puzzled completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    let Arguments { command, session } = Arguments::parse();
    let outcome = match command {
        Command::Serve(serve) => serve.run(&session),
        Command::Puzzle(puzzle) => run_client(&session, puzzle.run(&session)),
        Command::Batch(batch) => run_client(&session, batch.run(&session)),
        Command::Merge(merge) => run_client(&session, async { merge.run(&session) }),
        Command::Completions { shell } => run_client(&session, async { completions(shell, &session) }),
    };
    outcome.map_or_else(CommandError::report, |()| ExitCode::SUCCESS)
}

/// Runs a command on this thread, which does its reading and writing. Tokio's threads only move messages.
fn run_client(session: &Session, command: impl Future<Output = Result>) -> Result {
    const MOST_THREADS: usize = 4;
    let other_cores = || std::thread::available_parallelism().map_or(0, |cores| cores.get() - 1);
    let threads = if session.has_client_options() { other_cores().clamp(1, MOST_THREADS) } else { 1 };
    block_on(threads, async {
        // The kernel gives process 1, as in a container, only the signals that it has a handler for.
        if std::process::id() == 1 {
            signal::exit_when_stopped()?;
        }
        command.await
    })
}

fn block_on(threads: usize, command: impl Future<Output = Result>) -> Result {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()?;
    let outcome = runtime.block_on(command);
    // The process ends here. Dropping the runtime would wait for a thread that may be reading standard input.
    std::mem::forget(runtime);
    outcome
}

fn completions(shell: clap_complete::Shell, session: &Session) -> Result {
    let mut out = session.open()?;
    // The generator would panic at a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "puzzled", &mut script);
    out.write_all(&script)?;
    out.finish()
}
