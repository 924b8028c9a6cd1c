//! What the list commands share. They ask for packed records, and word them here.

use std::io::Write;

use clap::Args;
use futures_util::{Stream, StreamExt};

use super::{
    Session,
    failure::{Outcome, refused},
    manifest::{Contents, Kind, ShardOutput},
    output::Output,
    picture::{Gallery, Picture},
    progress::Progress,
    session::Format,
};
use crate::{
    Shard,
    api::{self, ListEnd, ListProgress, Page},
    client::{self, Listing},
};

pub(super) const FORMATS: [Format; 6] =
    [Format::Text, Format::Jsonl, Format::Csv, Format::Packed, Format::Draw, Format::Svg];

#[derive(Args)]
pub(super) struct ListOptions {
    /// List only shard I of K, from 0; in order, the shards join to the whole
    #[arg(long, value_name = "I/K")]
    shard: Option<Shard>,
    /// Stop after this many records
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
}

/// Words the packed records of one of the big lists.
pub(super) trait Records<P> {
    /// The CSV header.
    fn columns(&self) -> String;

    /// Gives `take` a page, in parts, in the session's format unless that is a picture.
    fn word(&self, page: &P, take: impl FnMut(&[u8]) -> Outcome) -> Outcome;

    fn pictures(&self, page: &P) -> impl Iterator<Item = Outcome<Picture>>;
}

/// Takes each page of a stream under a progress bar, and gives the last progress.
pub(super) async fn each_page<P: Page>(
    mut pages: impl Stream<Item = Result<P, client::Error>> + Unpin,
    to_terminal: bool,
    mut take: impl FnMut(&P) -> Outcome,
) -> Outcome<ListProgress> {
    let (mut bar, mut last) = (Progress::new(!to_terminal), ListProgress::default());
    while let Some(mut page) = pages.next().await.transpose()? {
        last = std::mem::take(page.progress_mut());
        take(&page)?;
        bar.show(last.fraction, Some(last.records));
    }
    Ok(last)
}

/// Draws the pictures of each page of a stream.
pub(super) async fn draw_pages<P: Page>(
    pages: impl Stream<Item = Result<P, client::Error>> + Unpin,
    format: Format,
    mut out: Output,
    mut draw: impl FnMut(&P, &mut dyn FnMut(Picture) -> Outcome) -> Outcome,
) -> Outcome {
    let mut gallery = Gallery::new(format);
    each_page(pages, out.is_terminal(), |page| {
        draw(page, &mut |picture| gallery.add(picture, &mut out))?;
        Ok(out.flush()?)
    })
    .await?;
    gallery.finish(&mut out)?;
    out.finish()
}

impl ListOptions {
    pub async fn run<L: Listing>(self, session: &Session, mut request: L, records: impl Records<L::Page>) -> Outcome {
        let format = session.format_among(&FORMATS)?;
        *request.options() =
            api::ListOptions { limit: self.limit, encoding: api::Encoding::Packed.into(), ..Default::default() };
        let (workers, out) = (session.workers().await?, session.open()?);
        let pages = client::list(&workers, request, self.shard.unwrap_or(Shard::WHOLE));
        if format.is_picture() {
            if self.shard.is_some() && out.path().is_some() {
                return Err(refused("drawings cannot be merged, so --shard with --output needs another format"));
            }
            return draw_pages(pages, format, out, |page, add| {
                records.pictures(page).try_for_each(|picture| add(picture?))
            })
            .await;
        }

        let (columns, mut output) = (records.columns(), ShardOutput::new(out, self.shard));
        let mut header = if format == Format::Csv { format!("{columns}\n") } else { String::new() };
        let header_bytes = header.len();
        // The header waits for the first page, so that a refused request writes nothing.
        let last = each_page(pages, output.out.is_terminal(), |page| {
            output.write(std::mem::take(&mut header).as_bytes())?;
            records.word(page, |text| output.write(text))
        })
        .await?;
        let whole = last.end() == ListEnd::Exhausted;
        output.finish(
            format,
            Contents { kind: Kind::List, plan: last.plan, columns, count: last.records, whole, header_bytes },
        )
    }
}
