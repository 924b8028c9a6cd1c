//! The commands of the puzzles. Each module has a clap type with a method `run`.

mod block_moves;

use super::{Session, error::Result};

macro_rules! puzzles {
    ($($(#[$kind:meta])? $module:ident::$command:ident,)*) => {
        $(pub(super) mod $module;)*

        #[derive(clap::Subcommand)]
        pub(super) enum Puzzle {
            $($(#[$kind])? $command($module::$command),)*
        }

        impl Puzzle {
            pub async fn run(self, session: &Session) -> Result {
                match self {
                    $(Self::$command(command) => command.run(session).await,)*
                }
            }
        }
    };
}

// `--help` lists them in this order. A puzzle that has several commands is marked `subcommand`.
puzzles! {
    #[command(subcommand)] moves::Moves,
    #[command(subcommand)] queens::Queens,
    #[command(subcommand)] klotski::Klotski,
    #[command(subcommand)] sliding::Sliding,
    #[command(subcommand)] rush_hour::RushHour,
    #[command(subcommand)] blokus::Blokus,
    safe_squares::SafeSquares,
}

/// An enum value of the API without its prefix, like `FULL` for `MIRROR_TYPE_FULL`.
fn without_prefix(name: &str) -> &str {
    name.rsplit('_').next().unwrap_or(name)
}
