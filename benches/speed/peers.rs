//! The peers: outside programs, each named by an environment variable.
//!
//! A peer prints `ANSWER [SECONDS [PEAK_BYTES]]` and exits 0. If it gives no seconds, its whole run is timed.
//!
//! | Variable | Arguments | Answer |
//! |---|---|---|
//! | `PEER_QUEENS_COUNTER`, `PEER_QUEENS_BACKTRACKER` | `N` | the number of solutions, found on all cores |
//! | `BASELINE` | those of `puzzled`, of which it is release 0.1.0 | |
//! | `PEER_QUEENS_SAT` | none, with a grid of `.` and `#` on each line of standard input | a bit for each board, from the lowest: 1 if it can be solved |
//! | `PEER_QUEENS_REGIONS` | none, with a grid of regions on each line of standard input | the sum of their counts |
//! | `PEER_QUEENS_LOCAL_SEARCH` | `N` | `N`, once it has a solution |
//! | `PEER_MOVES` | `REPEATS queen 4 4 rook 1 2 …`, 1-based | the count; the seconds are of all repeats |
//! | `PEER_BLOKUS` | `perft DEPTH` or `games N`, on one thread from each of the four positions of `SET_UPS` | the sequences, or the games |
//! | `PEER_SLIDING` | `THREADS`, with a Jimslide file on standard input | the fewest moves |
//! | `PEER_RUSH_HOUR` | `solve`, with lines of Fogleman's database on standard input | the sum of the fewest moves, found on all cores |
//! | | `catalogue SIDE` | the number of puzzles without walls, found on all cores |
//! | | `estimate SIDE` | 0; the seconds are those of the whole catalogue, going by a part of it |
//! | `PEER_KLOTSKI` | a task, with common codes on standard input, one a line | below |
//!
//! | Klotski task | Timed, on one thread | Answer |
//! |---|---|---|
//! | `cases` | making every case, from nothing | the sum of their codes |
//! | `infos` | making every case's info, from nothing | the sum of their type, pattern and case ids |
//! | `identify` | finding each input's info, on the second pass | the same sum |
//! | `locate` | finding each input from its info, on the second pass | the sum of their codes |
//! | `solve` | finding a path of fewest moves for each input | the sum of the lengths of those that have one |
//! | `distances` | finding every case that the input reaches, from nothing | the sum of their distances in moves |

use std::process::Command;

use crate::{
    common::{Sample, command},
    row::Row,
};

pub struct Peer {
    name: &'static str,
    variable: &'static str,
}

pub const KLOTSKI: Peer = Peer { name: "dnomd343/klotski", variable: "PEER_KLOTSKI" };
pub const BLOKUS: Peer = Peer { name: "nikohass/rust-socha2021", variable: "PEER_BLOKUS" };
pub const SLIDING: Peer = Peer { name: "Xuth/js2", variable: "PEER_SLIDING" };
pub const RUSH_HOUR: Peer = Peer { name: "fogleman/rush", variable: "PEER_RUSH_HOUR" };
pub const QUEENS_COUNTER: Peer = Peer { name: "EvgenyKluev/N-Queens-Count-Sol", variable: "PEER_QUEENS_COUNTER" };
pub const QUEENS_BACKTRACKER: Peer = Peer { name: "sudden6/m-queens, counting", variable: "PEER_QUEENS_BACKTRACKER" };
pub const QUEENS_SAT_SOLVER: Peer = Peer { name: "Kissat", variable: "PEER_QUEENS_SAT" };
pub const QUEENS_CONSTRAINT_SOLVER: Peer = Peer { name: "OR-Tools CP-SAT", variable: "PEER_QUEENS_REGIONS" };
pub const QUEENS_LOCAL_SEARCH: Peer = Peer { name: "FrozenVoid/NQ.c", variable: "PEER_QUEENS_LOCAL_SEARCH" };
pub const MOVES: Peer = Peer { name: "EFanZh/LeetCode", variable: "PEER_MOVES" };

impl Peer {
    /// A row against this peer, whose time is divided by `items`.
    pub fn row(&self, arguments: String, input: impl Fn() -> String + 'static, items: usize) -> Row {
        let Some(program) = std::env::var_os(self.variable).filter(|program| !program.is_empty()) else {
            return Row::without_peer(format!("absent: set `{}`", self.variable));
        };
        let run = move || -> Sample { command::report(Command::new(&program).args(arguments.split(' ')), &input()) };
        Row::against(self.name, move || run().per(items))
    }
}
