//! `puzzled klotski explore`.

use std::io::Write;

use clap::Args;

use super::{Metric, notation, picture, unpack};
use crate::{
    api,
    cli::{
        Session,
        failure::Outcome,
        list::{draw_pages, each_page},
        session::Format,
    },
    client,
    digits::hex_digits,
};

/// List the cases that a case reaches, by distance
#[derive(Args)]
#[command(after_help = "\
Examples:
  puzzled klotski explore 1A9BF0C00 --depth 1 --format draw
  puzzled klotski explore 1A9BF0C00 --furthest
  puzzled klotski explore 1A9BF0C00 --format graphml --output graph.graphml")]
pub(in crate::cli) struct Explore {
    #[command(flatten)]
    start: notation::OneCase,
    /// What distances count
    #[arg(long, value_enum, default_value = "moves")]
    metric: Metric,
    /// Go no further than this; 1 gives the next moves
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
    /// Only the cases at the greatest distance
    #[arg(long)]
    furthest: bool,
    /// Give the edges too; csv then has a row an edge. graphml always has them
    #[arg(long)]
    edges: bool,
    /// Stop after this many cases
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
}

const FORMATS: [Format; 7] =
    [Format::Text, Format::Jsonl, Format::Csv, Format::Graphml, Format::Packed, Format::Draw, Format::Svg];
const GRAPHML_START: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="distance" for="node" attr.name="distance" attr.type="int"/>
<graph edgedefault="undirected">
"#;

impl Explore {
    pub async fn run(self, session: &Session) -> Outcome {
        let format = session.format_among(if self.edges { &FORMATS[..4] } else { &FORMATS })?;
        let with_edges = self.edges || format == Format::Graphml;
        let request = api::ExploreRequest {
            start: Some(self.start.read()?),
            metric: self.metric as i32,
            max_depth: self.depth,
            furthest_only: self.furthest,
            with_edges,
            limit: self.limit,
            encoding: api::Encoding::Packed.into(),
        };
        let (mut out, pages) = (session.open()?, client::plain_list(&session.workers().await?, request));
        if format.is_picture() {
            return draw_pages(pages, format, out, |page, add| {
                cases(page).try_for_each(|(code, distance)| {
                    add(picture(unpack(code)?.blocks(), format!("{} {distance}", unpack(code)?)))
                })
            })
            .await;
        }

        let (start, end) = match format {
            Format::Graphml => (GRAPHML_START, "</graph>\n</graphml>\n"),
            Format::Csv if with_edges => ("source,target,source_distance\n", ""),
            Format::Csv => ("common_code,distance\n", ""),
            _ => ("", ""),
        };
        let mut text = start.as_bytes().to_vec();
        each_page(pages, out.is_terminal(), |page| {
            word(page, format, with_edges, &mut text);
            Ok(out.write_all(text.drain(..).as_slice())?)
        })
        .await?;
        out.write_all(end.as_bytes())?;
        out.finish()
    }
}

fn cases(page: &api::ExploreResponse) -> impl Iterator<Item = (&[u8; 8], u16)> {
    page.packed_codes
        .as_chunks()
        .0
        .iter()
        .zip(page.packed_distances.as_chunks().0.iter().map(|&distance| u16::from_le_bytes(distance)))
}

fn word(page: &api::ExploreResponse, format: Format, with_edges: bool, text: &mut Vec<u8>) {
    // There may be tens of millions of edges, which is too many for `write!`.
    macro_rules! put {
        ($($part:expr),*) => {{ $(text.extend_from_slice(AsRef::<[u8]>::as_ref(&$part));)* }};
    }
    let digits = |code: &[u8; 8]| hex_digits(u64::from_le_bytes(*code));
    let (mut edges, mut number) = (page.packed_edges.as_chunks::<8>().0.as_chunks::<2>().0, itoa::Buffer::new());
    for (packed, distance) in cases(page) {
        let own = edges.split_off(..edges.iter().take_while(|[from, _]| from == packed).count()).unwrap_or_default();
        let (code, depth, neighbours) = (digits(packed), number.format(distance), own.iter().map(|[_, to]| digits(to)));
        match format {
            Format::Packed => put!(packed, distance.to_le_bytes()),
            Format::Csv if with_edges => neighbours.for_each(|other| put!(code, ",", other, ",", depth, "\n")),
            Format::Csv => put!(code, ",", depth, "\n"),
            Format::Graphml => {
                put!("<node id=\"", code, "\"><data key=\"distance\">", depth, "</data></node>\n");
                neighbours.for_each(|other| put!("<edge source=\"", code, "\" target=\"", other, "\"/>\n"));
            }
            Format::Jsonl if with_edges => {
                put!("{\"commonCode\":\"", code, "\",\"distance\":", depth, ",\"neighbors\":[");
                neighbours
                    .enumerate()
                    .for_each(|(index, other)| put!(if index == 0 { "\"" } else { ",\"" }, other, "\""));
                put!("]}\n");
            }
            Format::Jsonl => put!("{\"commonCode\":\"", code, "\",\"distance\":", depth, "}\n"),
            _ => {
                put!(code, " ", depth);
                neighbours.for_each(|other| put!(" ", other));
                put!("\n");
            }
        }
    }
}
