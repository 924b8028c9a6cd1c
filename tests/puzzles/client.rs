//! A worker and the calls to it.

use std::{fmt::Debug, num::NonZeroUsize, time::Duration};

use puzzled::{api::*, client::Method, server::Settings};
use tonic::{Code, Status, Streaming, transport::Channel};
use tonic_types::StatusExt;
use tower::{ServiceExt, util::BoxCloneSyncService};

use crate::{common::Worker, reference};

/// A message from its JSON form: `message!(Shard { "index": 1, "count": 4 })`.
macro_rules! message {
    ($message:ty { $($fields:tt)* }) => {
        serde_json::from_value::<$message>(serde_json::json!({ $($fields)* })).unwrap()
    };
}
pub(crate) use message;

/// A request, which knows its method.
pub trait Request: Clone + Debug {
    type Reply;

    async fn send(self, channel: Channel) -> Result<Self::Reply, Status>;
}

impl<M: Method + Debug> Request for M {
    type Reply = M::Response;

    /// Makes one try and no more, so that a test sees the worker's own status.
    async fn send(self, channel: Channel) -> Result<M::Response, Status> {
        let connection = BoxCloneSyncService::new(channel.map_err(|error| Status::from_error(error.into())));
        Method::send(self, connection).await
    }
}

/// A page that can take the records of the next.
pub trait Join: Page {
    fn join(&mut self, later: Self);
}

macro_rules! join {
    ($($page:ty { $($field:ident),* })*) => {$(
        impl Join for $page {
            fn join(&mut self, later: Self) {
                $(let mut all = Vec::from(std::mem::take(&mut self.$field));
                all.extend(Vec::from(later.$field));
                self.$field = all.into();)*
            }
        }
    )*};
}

join! {
    ListCombinationsResponse { combinations, packed_combinations }
    ListSolutionsResponse { solutions, packed_solutions }
    ListCasesResponse { cases, packed_codes, packed_infos, packed_lengths, packed_grids }
    ListRushHourResponse { puzzles, packed_moves, packed_boards, packed_positions }
    ExploreResponse { cases, packed_codes, packed_distances, packed_edges }
    ListPositionsResponse { positions, packed_positions, packed_distances, labels }
    ListGamesResponse { games, packed_games }
    ListGroupsResponse { groups }
    ListPlacementsResponse { placements }
    MarkBoardResponse { rows }
}

/// A new worker, with no tables built, and a connection to it with the default limits on messages.
pub struct Client {
    pub channel: Channel,
    pub worker: Worker,
}

impl Client {
    pub fn start() -> Self {
        Self::with(|_| {})
    }

    pub fn with_threads(threads: usize) -> Self {
        Self::with(|settings| settings.server.threads = NonZeroUsize::new(threads))
    }

    pub fn with(configure: impl FnOnce(&mut Settings)) -> Self {
        let worker = Worker::with(|settings| {
            // An obvious solver may keep the test's thread from answering pings and reading.
            settings.server.keepalive = Duration::from_secs(3600);
            settings.limits.stall = Duration::from_secs(3600);
            configure(settings);
        });
        Self { channel: worker.channel(), worker }
    }

    pub async fn send<Q: Request>(&self, request: Q) -> Result<Q::Reply, Status> {
        request.send(self.channel.clone()).await
    }

    /// The reply to a request that must succeed.
    pub async fn ask<Q: Request>(&self, request: Q) -> Q::Reply {
        self.send(request.clone()).await.unwrap_or_else(|status| panic!("{status} for {request:?}"))
    }

    /// Gives each response of a list to `take`, checks their progress, and returns the last progress.
    pub async fn each_page<R: Page>(
        &self,
        request: impl Request<Reply = Streaming<R>>,
        mut take: impl AsyncFnMut(R),
    ) -> ListProgress {
        let mut pages = self.ask(request).await;
        let mut last = ListProgress::default();
        while let Some(mut page) = pages.message().await.unwrap() {
            let progress = page.progress_mut().clone();
            assert_eq!(last.end(), ListEnd::Unspecified, "a response follows the last");
            assert!(progress.records >= last.records && (last.fraction..=1.0).contains(&progress.fraction));
            last = progress;
            take(page).await;
        }
        assert_ne!(last.end(), ListEnd::Unspecified, "the last response says why it is");
        assert!(last.end() == ListEnd::LimitReached || last.fraction == 1.0);
        last
    }

    /// A whole list as one response, with the last progress.
    pub async fn list<R: Join>(&self, request: impl Request<Reply = Streaming<R>>) -> R {
        let mut whole = R::default();
        *whole.progress_mut() = self.each_page(request, async |page| whole.join(page)).await;
        whole
    }

    /// Checks that a request is invalid. A stream must be refused before it opens.
    pub async fn refuses(&self, request: impl Request, field: &str, cause: &str) {
        let Err(status) = self.send(request).await else { panic!("not refused: {field}: {cause}") };
        assert_invalid(&status, field, cause);
    }
}

pub fn assert_invalid(status: &Status, field: &str, cause: &str) {
    assert_eq!(status.code(), Code::InvalidArgument, "{status}");
    let [violation] = &status.get_details_bad_request().unwrap().field_violations[..] else { panic!("{status}") };
    assert_eq!(violation.field, field, "{status}");
    assert!(violation.description.contains(cause), "{:?} lacks {cause:?}", violation.description);
    assert_eq!(status.message(), format!("{field}: {}", violation.description));
}

pub fn assert_entry_invalid(error: &EntryError, field: &str, cause: &str) {
    assert_eq!((Code::from(error.code), &*error.field), (Code::InvalidArgument, field), "{error:?}");
    assert!(error.message.contains(cause), "{:?} lacks {cause:?}", error.message);
}

/// Checks how a list of `total` records says that it ended, and returns how many it must have given.
pub fn assert_limited(progress: &ListProgress, limit: Option<u64>, total: usize) -> usize {
    let records = limit.unwrap_or(u64::MAX).min(total as u64);
    assert_eq!(progress.records, records);
    match limit {
        Some(limit) if limit < total as u64 => assert_eq!(progress.end(), ListEnd::LimitReached),
        // A search that stops on the last record need not know that it is the last.
        Some(limit) if limit == total as u64 => {}
        _ => assert_eq!(progress.end(), ListEnd::Exhausted),
    }
    records as usize
}

pub fn packed() -> Option<ListOptions> {
    Some(ListOptions { encoding: Encoding::Packed.into(), ..Default::default() })
}

pub fn arrow_reader(arrow: &ArrowBatch) -> arrow_ipc::reader::StreamReader<impl std::io::Read + use<>> {
    let stream = [&arrow.schema[..], &arrow.record_batch].concat();
    arrow_ipc::reader::StreamReader::try_new(std::io::Cursor::new(stream), None).unwrap()
}

pub fn to_api(squares: &[reference::Square]) -> Vec<Square> {
    squares.iter().map(|&(row, column)| Square { row: row as u32, column: column as u32 }).collect()
}

pub fn from_api(square: &Square) -> reference::Square {
    (square.row as i32, square.column as i32)
}
