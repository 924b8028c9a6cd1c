//! `puzzled sliding explore`.

use std::io::{self, Write};

use clap::Args;
use futures_util::TryStreamExt;
use serde::Serialize;

use super::{Problem, positions::Board, show};
use crate::{
    api,
    cli::{
        Session,
        error::Result,
        print::{Column, Format, PACKED_LIST_FORMATS, Record, Table, Value},
        progress::Progress,
    },
};

/// List or count the positions that can be reached from the start, nearest first
///
/// It needs no goal. Blocks of one shape are not told apart, unless the goal names them.
#[derive(Args)]
#[command(after_help = "\
Examples:
  echo AAB./ACD./EFGH | puzzled sliding explore --input - --count
  echo AAB./ACD./EFGH | puzzled sliding explore --input - --depth 1 --format draw
  echo 123/456/780 | puzzled sliding explore --input - --hardest")]
pub struct Explore {
    #[command(flatten)]
    problem: Problem,
    /// Go no further than this; 1 gives the next moves
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    /// Only the positions at the greatest distance
    #[arg(long)]
    furthest: bool,
    /// Only the positions that are hardest to solve, with the length of their solutions as their distance
    #[arg(long, conflicts_with = "furthest")]
    hardest: bool,
    /// Stop after this many positions
    #[arg(long, value_name = "N", conflicts_with_all = ["count", "by_distance"])]
    limit: Option<u64>,
    /// Print only how many there are
    #[arg(long)]
    count: bool,
    /// Print only how many there are at each distance
    #[arg(long)]
    by_distance: bool,
}

impl Explore {
    pub async fn run(self, session: &Session) -> Result {
        let is_count = self.count || self.by_distance;
        let mut printer = session.printer(if is_count { Count::FORMATS } else { PACKED_LIST_FORMATS })?;
        let (puzzle, given) = self.problem.read(self.hardest)?;
        let keep = match self {
            Self { furthest: true, .. } => api::Keep::Furthest,
            Self { hardest: true, .. } => api::Keep::Hardest,
            _ => api::Keep::Unspecified,
        };
        let metric = self.problem.metric as i32;
        let exploration =
            Some(api::Exploration { puzzle: Some(given), metric, max_depth: self.depth, keep: keep.into() });
        let client = session.client().await?;
        // The line would garble positions that go to the same screen.
        let mut line = Progress::of_search(is_count || keep != api::Keep::Unspecified || !printer.out.is_terminal());
        if is_count {
            let read = move |response: api::TrackPositionCountResponse| {
                show(&mut line, response.progress);
                response.answer
            };
            let response = client.search(api::TrackPositionCountRequest { exploration }, read).await?;
            return printer.print_last(Count { response, by_distance: self.by_distance });
        }

        let encoding = session.format.encoding().into();
        let mut pages = client.stream(api::ListPositionsRequest { exploration, limit: self.limit, encoding });
        let board = Board::new(puzzle.setup());
        while let Some(page) = pages.try_next().await? {
            show(&mut line, page.search);
            if printer.out.is_terminal() && !page.packed_distances.is_empty() {
                line = Progress::of_search(false);
            }
            match page.arrow {
                Some(arrow) => printer.print_arrow(&arrow)?,
                None => printer.print(board.positions(&page)?)?,
            }
        }
        drop(line);
        printer.finish()
    }
}

#[derive(Serialize)]
#[serde(transparent)]
struct Count {
    response: api::CountPositionsResponse,
    #[serde(skip)]
    by_distance: bool,
}

impl Record for Count {
    const FORMATS: &[Format] = &[Format::Text, Format::Jsonl, Format::Csv];
    type Row = api::DistanceCount;
    const COLUMNS: &[Column<Self::Row>] =
        &[("distance", |row| row.distance.into()), ("count", |row| Value::Number(row.count))];

    fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
        if !self.by_distance {
            return writeln!(text, "{}", self.response.count);
        }
        self.response.distances.iter().try_for_each(|row| writeln!(text, "{} {}", row.distance, row.count))
    }

    fn write_rows(&self, table: &mut Table<Self::Row>) {
        self.response.distances.iter().for_each(|row| table.push(row));
    }
}
