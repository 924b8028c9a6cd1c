//! What the list commands share: shards, limits, samples and progress.

use clap::Args;
use futures_util::TryStreamExt;

use super::{
    Session,
    error::Result,
    manifest::Kind,
    print::{PACKED_LIST_FORMATS, PackedList, Printer},
    progress::Progress,
    shard_printer::ShardPrinter,
};
use crate::{
    Shard,
    api::{self, BulkPage, ListEnd, ListProgress, Page},
    client::{Listing, Pages},
};

#[derive(Args, Default)]
pub(super) struct ListOptions {
    /// List only part I of K parts, with I from 0; joined in order, the parts are the whole list
    #[arg(long, value_name = "I/K")]
    shard: Option<Shard>,
    /// Stop after this many records
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// List only N records, chosen uniformly at random; they keep the list's order
    #[arg(long, value_name = "N")]
    sample: Option<u64>,
    /// Choose another sample; the same seed always gives the same records [default: 0]
    #[arg(long, value_name = "S", requires = "sample")]
    seed: Option<u64>,
}

/// Gives `take` each page under a progress bar, and returns the last progress.
pub(super) async fn each_page<P: Page>(
    mut pages: Pages<P>,
    to_terminal: bool,
    mut take: impl FnMut(P) -> Result,
) -> Result<ListProgress> {
    // A bar would garble results that go to the same screen.
    let mut bar = Progress::new(!to_terminal);
    let mut last = ListProgress::default();
    while let Some(mut page) = pages.try_next().await? {
        last.clone_from(page.progress_mut());
        take(page)?;
        bar.show(last.fraction, Some(last.records));
    }
    Ok(last)
}

impl ListOptions {
    pub fn of_shard(shard: Option<Shard>) -> Self {
        Self { shard, ..Self::default() }
    }

    pub async fn run<L: Listing<Page: BulkPage>>(
        self,
        session: &Session,
        request: L,
        list: PackedList<L::Page>,
    ) -> Result {
        self.run_with(session, request, list.csv_header(), |printer, page| printer.print_page(&list, page)).await
    }

    /// The same for a list that prints its own pages.
    pub async fn run_with<L: Listing>(
        self,
        session: &Session,
        mut request: L,
        csv_header: String,
        print: impl Fn(&mut Printer, L::Page) -> Result,
    ) -> Result {
        let mut output = ShardPrinter::new(session.printer(PACKED_LIST_FORMATS)?, self.shard, csv_header)?;
        *request.options() = api::ListOptions {
            shard: self.shard.map(Into::into),
            limit: self.limit,
            sample: self.sample,
            seed: self.seed.unwrap_or_default(),
            encoding: session.format.encoding().into(),
            ..Default::default()
        };
        let pages = session.client().await?.list(request);
        let mut may_be_finished = self.limit.is_none();
        let last = each_page(pages, output.printer.out.is_terminal(), |mut page| {
            if std::mem::take(&mut may_be_finished) {
                output.stop_if_finished(&page.progress_mut().plan)?;
            }
            print(&mut output.printer, page)
        })
        .await?;
        let is_whole = last.end() == ListEnd::Exhausted;
        output.finish(Kind::List, last.plan, last.records, is_whole)
    }
}
