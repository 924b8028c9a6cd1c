//! `puzzled klotski explore`.

use std::io;

use clap::Args;
use serde::{Serialize, Serializer};

use super::{Metric, draw_packed, notation};
use crate::{
    api,
    cli::{
        Session,
        error::Result,
        list::each_page,
        print::{Column, ColumnType, Format, Node, PACKED_LIST_FORMATS, PackedColumn, PackedList, Record, Table},
    },
    digits::hex_digits,
};

/// List the cases that can be reached from a case, nearest first
#[derive(Args)]
#[command(after_help = "\
Examples:
  puzzled klotski explore 1A9BF0C00 --depth 1 --format draw
  puzzled klotski explore 1A9BF0C00 --furthest
  puzzled klotski explore 1A9BF0C00 --format graphml --output graph.graphml")]
pub struct Explore {
    #[command(flatten)]
    start: notation::OneCase,
    /// The unit of distance
    #[arg(long, value_enum, default_value = "moves")]
    metric: Metric,
    /// Go no further than this; 1 gives the next moves
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    /// Only the cases at the greatest distance
    #[arg(long)]
    furthest: bool,
    /// Add the moves between the listed cases, as graphml always does; csv then has a row for each move
    #[arg(long)]
    edges: bool,
    /// Stop after this many cases
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
}

impl Explore {
    pub async fn run(self, session: &Session) -> Result {
        let with_edges = self.edges || !PACKED_LIST_FORMATS.contains(&session.format);
        // Packed records have no room for edges.
        let is_graph = with_edges && !session.format.is_columnar();
        let mut printer = session.printer(if is_graph { Reached::FORMATS } else { PACKED_LIST_FORMATS })?;
        let request = api::ExploreRequest {
            start: Some(self.start.read()?.case),
            metric: self.metric as i32,
            max_depth: self.depth,
            furthest_only: self.furthest,
            with_edges,
            limit: self.limit,
            encoding: session.format.encoding().into(),
        };
        let list = PackedList::<api::ExploreResponse> {
            columns: vec![
                PackedColumn { name: "common_code", kind: ColumnType::Code, values: |page| &page.packed_codes },
                PackedColumn { name: "distance", kind: ColumnType::U16, values: |page| &page.packed_distances },
            ],
            draw: Box::new(draw_packed),
        };
        let pages = session.client().await?.stream(request);
        each_page(pages, printer.out.is_terminal(), |page| {
            if is_graph { printer.print(reached(&page)) } else { printer.print_page(&list, page) }
        })
        .await?;
        printer.finish()
    }
}

/// The digits of a common code. A graph has tens of millions of edges, which is too many for a `String` each.
#[derive(Clone, Copy)]
struct Code([u8; 9]);

impl Code {
    fn new(packed: &[u8; 8]) -> Self {
        Self(hex_digits(u64::from_le_bytes(*packed)))
    }

    fn as_str(&self) -> &str {
        str::from_utf8(&self.0).expect("hex digits are ASCII")
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// A case, with its edges to the cases that were listed before it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Reached {
    common_code: Code,
    distance: u32,
    neighbors: Vec<Code>,
}

fn reached(page: &api::ExploreResponse) -> impl Iterator<Item = Reached> {
    let mut edges = page.packed_edges.as_chunks::<8>().0.as_chunks::<2>().0;
    page.packed_codes.as_chunks().0.iter().zip(page.packed_distances.as_chunks().0).map(move |(code, &distance)| {
        let own = edges.split_off(..edges.iter().take_while(|[from, _]| from == code).count()).unwrap_or_default();
        let neighbors = own.iter().map(|[_, to]| Code::new(to)).collect();
        Reached { common_code: Code::new(code), distance: u16::from_le_bytes(distance).into(), neighbors }
    })
}

impl Record for Reached {
    const FORMATS: &[Format] =
        &[Format::Text, Format::Jsonl, Format::Csv, Format::Arrow, Format::Parquet, Format::Graphml];
    type Row = (Code, Code, u32);
    const COLUMNS: &[Column<Self::Row>] = &[
        ("source", |edge| edge.0.as_str().into()),
        ("target", |edge| edge.1.as_str().into()),
        ("source_distance", |edge| edge.2.into()),
    ];

    fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
        text.extend(self.common_code.0);
        text.push(b' ');
        text.extend_from_slice(itoa::Buffer::new().format(self.distance).as_bytes());
        for other in &self.neighbors {
            text.push(b' ');
            text.extend(other.0);
        }
        text.push(b'\n');
        Ok(())
    }

    fn write_rows(&self, table: &mut Table<Self::Row>) {
        self.neighbors.iter().for_each(|&other| table.push(&(self.common_code, other, self.distance)));
    }

    fn node(&self) -> Option<Node<'_>> {
        let neighbours = self.neighbors.iter().map(Code::as_str).collect();
        Some(Node { id: self.common_code.as_str(), distance: self.distance, neighbours })
    }
}
