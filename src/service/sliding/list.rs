//! `ListPositions`. Each level is a list of its own, which is sent before the next is made.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use arrow_array::UInt32Array;

use super::{Searcher, puzzle::Exploring, puzzle_bytes};
use crate::{
    api::{self, Encoding, ListPositionsResponse},
    engine::{Call, Sink, Slices},
    service::{
        Context, Encoded, Error, Source, Streaming,
        arrow::{self, Column},
        error::InField,
        list::{Map, progress},
        search::with_reports,
        source,
    },
    sliding::{Exploration, Positions},
    work::Divisible,
};

type Page = Encoded<ListPositionsResponse>;

impl Streaming for api::ListPositionsRequest {
    type Response = ListPositionsResponse;

    fn memory(&self) -> usize {
        puzzle_bytes(self)
    }

    async fn open(self, context: &mut Context) -> Result<Source<Self::Response>, Error> {
        let exploring = Exploring::new(self.exploration)?;
        let encoding = Encoding::try_from(self.encoding).in_field("encoding")?;
        let labels = exploring.puzzle.setup().blocks.iter().map(|block| block.label.clone()).collect();
        let searcher = Searcher::new(context);
        let exploration = searcher.explore(&exploring).await?;
        let encoder = Encoder { encoding, labels };
        let list = List { call: context.call.clone(), searcher, encoder, limit: self.limit.unwrap_or(u64::MAX) };
        Ok(source(move |sink| list.send(exploration, sink)))
    }
}

struct List {
    call: Call,
    searcher: Searcher,
    encoder: Encoder,
    limit: u64,
}

impl List {
    async fn send(self, mut exploration: Exploration, sink: Sink<Page>) -> Result<(), Error> {
        let mut records = 0;
        let mut first = self.no_records(records, false, false);
        first.labels = self.encoder.labels.to_vec();
        sink.send(Encoded::unencoded(first)).await?;
        while records < self.limit {
            let next = async move { (exploration.next_list().await, exploration) };
            let level;
            (level, exploration) =
                with_reports(&self.call, &sink, next, || self.no_records(records, false, false)).await?;
            let Some(level) = level.map_err(|error| self.searcher.exploring_error(error))? else { break };
            records = self.send_level(level, records, &sink).await?;
        }
        Ok(sink.send(Encoded::unencoded(self.no_records(records, records < self.limit, true))).await?)
    }

    /// Takes the number of records so far, and gives the new one.
    async fn send_level(&self, level: Positions, mut records: u64, sink: &Sink<Page>) -> Result<u64, Error> {
        let span = 0..level.end();
        let distance = level.distance;
        let encoder = self.encoder.clone();
        let job = Map::new(level, move |positions| encoder.encode(positions, distance));
        let limit = Some(self.limit - records);
        let mut slices = Slices::of_list(self.call.clone(), job, span, self.encoder.record_bytes(), limit);
        while let Some((slice, memory)) = slices.next().await? {
            records += slice.records;
            self.call.account.records.fetch_add(slice.records, Relaxed);
            let mut page = slice.output;
            page.rest.progress = Some(progress(records, false, false));
            page.rest.search = self.searcher.progress();
            page.keep(memory);
            sink.send(page).await?;
            slices.wait_for_reader(sink).await?;
        }
        Ok(records)
    }

    fn no_records(&self, records: u64, is_exhausted: bool, is_last: bool) -> ListPositionsResponse {
        let progress = api::ListProgress { fraction: is_exhausted.into(), ..progress(records, is_exhausted, is_last) };
        let arrow = self.encoder.encode(Vec::new(), 0).rest.arrow;
        ListPositionsResponse {
            progress: Some(progress),
            search: self.searcher.progress(),
            arrow,
            ..Default::default()
        }
    }
}

#[derive(Clone)]
struct Encoder {
    encoding: Encoding,
    labels: Arc<[String]>,
}

impl Encoder {
    fn record_bytes(&self) -> usize {
        match self.encoding {
            Encoding::Packed => 4 + 2 * self.labels.len(),
            Encoding::Arrow => 5 + 3 * self.labels.len(),
            _ => 9 + 6 * self.labels.len(),
        }
    }

    fn encode(&self, positions: Vec<u8>, distance: u32) -> Page {
        let records = positions.chunks_exact(2 * self.labels.len());
        match self.encoding {
            Encoding::Packed => Encoded::unencoded(ListPositionsResponse {
                packed_distances: distance.to_le_bytes().repeat(records.len()).into(),
                packed_positions: positions.into(),
                ..Default::default()
            }),
            Encoding::Arrow => {
                let distances = Column::new("distance", UInt32Array::from_value(distance, records.len()));
                let names = self.labels.iter().flat_map(|label| [format!("{label}_row"), format!("{label}_column")]);
                let column = |(byte, name)| Column::of_bytes(name, records.clone().map(|record: &[u8]| record[byte]));
                let columns = [distances].into_iter().chain(names.enumerate().map(column)).collect();
                Encoded::unencoded(ListPositionsResponse { arrow: Some(arrow::encode(columns)), ..Default::default() })
            }
            _ => Encoded::records(records, self.record_bytes(), |position: &mut api::SlidingPosition, record| {
                position.distance = distance;
                position.blocks.clear();
                position.blocks.extend(Positions::squares(record).map(api::Square::from));
            }),
        }
    }
}
