//! The commands. All but `serve` and `merge` read people's input, call the API, and print or draw.

mod batch;
mod blokus;
mod byte_records;
mod contest;
mod count;
mod drawing;
mod failure;
mod input;
mod klotski;
mod list;
mod manifest;
mod merge;
mod moves;
mod output;
mod picture;
mod progress;
mod queens;
mod safe_squares;
mod serve;
mod session;
mod signal;

use std::{num::NonZeroUsize, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};

use self::{
    failure::{Failure, Outcome},
    session::Session,
};

/// Counts, lists, solves and checks five board puzzles.
///
/// Each command runs a private worker, or calls the workers given with --server.
#[derive(Parser)]
#[command(
    name = "puzzled",
    version,
    after_help = "\
Examples:
  puzzled queens count 12
  puzzled klotski solve 1A9BF0C00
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
    #[command(subcommand)]
    Moves(moves::Moves),
    #[command(subcommand)]
    Queens(queens::Queens),
    #[command(subcommand)]
    Klotski(klotski::Klotski),
    #[command(subcommand)]
    Blokus(blokus::Blokus),
    SafeSquares(safe_squares::SafeSquares),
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
    let outcome = runtime(&command, &session).map_err(Failure::from).and_then(|runtime| {
        let outcome = runtime.block_on(run(command, session));
        // The process ends here, and a thread may still be waiting for standard input.
        std::mem::forget(runtime);
        outcome
    });
    outcome.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

/// A command's own thread reads and writes. These move messages and leave long work to the pool, so a client needs few.
fn runtime(command: &Command, session: &Session) -> std::io::Result<tokio::runtime::Runtime> {
    const MOST_CLIENT_THREADS: usize = 4;
    let other_cores = || std::thread::available_parallelism().map_or(0, |cores| cores.get() - 1);
    let threads = match command {
        Command::Serve(_) => session.threads.map(NonZeroUsize::get),
        _ if session.has_client_options() => Some(other_cores().clamp(1, MOST_CLIENT_THREADS)),
        _ => Some(1),
    };
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    if let Some(threads) = threads {
        builder.worker_threads(threads);
    }
    builder.enable_all().build()
}

async fn run(command: Command, session: Session) -> Outcome {
    match command {
        Command::Serve(serve) => serve.run(&session).await,
        Command::Moves(moves) => moves.run(&session).await,
        Command::Queens(queens) => queens.run(&session).await,
        Command::Klotski(klotski) => klotski.run(&session).await,
        Command::Blokus(blokus) => blokus.run(&session).await,
        Command::SafeSquares(safe_squares) => safe_squares.run(&session).await,
        Command::Batch(batch) => batch.run(&session).await,
        Command::Merge(merge) => merge.run(&session),
        Command::Completions { shell } => {
            let (mut script, mut out) = (Vec::new(), session.open()?);
            clap_complete::generate(shell, &mut Arguments::command(), "puzzled", &mut script);
            std::io::Write::write_all(&mut out, &script)?;
            out.finish()
        }
    }
}

/// An enum value of the API without its prefix, like `FULL` for `MIRROR_TYPE_FULL`.
fn last_word(name: &str) -> &str {
    name.rsplit('_').next().unwrap_or(name)
}
