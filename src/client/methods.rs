//! The API's methods, by their requests, so that retries can be written once.

use http::uri::PathAndQuery;
use prost::Message;
use tonic::{Request, Status, Streaming, client::Grpc, codec::CompressionEncoding};

use super::workers::Connection;
use crate::api::{codec::Codec, encoded::Encoded, track_solution_count_response::Sum, *};

/// A request that knows its method. The generated clients would need a whole copy of it for each try.
pub trait Method: Message + Clone + Default + 'static {
    type Response: Send;

    fn encoded(&self) -> Encoded<Self> {
        Encoded::of(self)
    }

    fn call(
        request: Encoded<Self>,
        connection: Connection,
    ) -> impl Future<Output = Result<Self::Response, Status>> + Send;
}

async fn client(connection: Connection) -> Result<Grpc<Connection>, Status> {
    let client = Grpc::new(connection).accept_compressed(CompressionEncoding::Zstd);
    let mut client = client.accept_compressed(CompressionEncoding::Gzip);
    client.ready().await?;
    Ok(client)
}

macro_rules! methods {
    ($($request:ty => $kind:ident($name:literal) -> $response:ty $(, $encoded:expr)?;)*) => {$(
        impl Method for $request {
            type Response = $response;

            $(fn encoded(&self) -> Encoded<Self> {
                $encoded(self)
            })?

            async fn call(request: Encoded<Self>, connection: Connection) -> Result<$response, Status> {
                let path = PathAndQuery::from_static(concat!("/puzzled.v1.", $name));
                Ok(client(connection).await?.$kind(Request::new(request), path, Codec::default()).await?.into_inner())
            }
        }
    )*};
}

methods! {
    TrackCombinationCountRequest => server_streaming("MovesService/TrackCombinationCount") -> Streaming<TrackCombinationCountResponse>;
    ListCombinationsRequest => server_streaming("MovesService/ListCombinations") -> Streaming<ListCombinationsResponse>;
    TrackSolutionCountRequest => server_streaming("QueensService/TrackSolutionCount") -> Streaming<TrackSolutionCountResponse>;
    ListSolutionsRequest => server_streaming("QueensService/ListSolutions") -> Streaming<ListSolutionsResponse>;
    ListCasesRequest => server_streaming("KlotskiService/ListCases") -> Streaming<ListCasesResponse>;
    CountCasesRequest => unary("KlotskiService/CountCases") -> CountCasesResponse;
    ListTypesRequest => unary("KlotskiService/ListTypes") -> ListTypesResponse;
    ListGroupsRequest => server_streaming("KlotskiService/ListGroups") -> Streaming<ListGroupsResponse>;
    DescribeGroupRequest => unary("KlotskiService/DescribeGroup") -> DescribeGroupResponse;
    DescribeCasesRequest => unary("KlotskiService/DescribeCases") -> DescribeCasesResponse;
    SolveRequest => unary("KlotskiService/Solve") -> SolveResponse;
    ExploreRequest => server_streaming("KlotskiService/Explore") -> Streaming<ExploreResponse>;
    ValidateBoardRequest => unary("BlokusService/ValidateBoard") -> ValidateBoardResponse;
    ListPlacementsRequest => server_streaming("BlokusService/ListPlacements") -> Streaming<ListPlacementsResponse>;
    CountSafeSquaresRequest => unary("SafeSquaresService/CountSafeSquares") -> CountSafeSquaresResponse, chess_board::encode_count;
    MarkBoardRequest => server_streaming("SafeSquaresService/MarkBoard") -> Streaming<MarkBoardResponse>, chess_board::encode_mark;
    RunBatchRequest => server_streaming("BatchService/RunBatch") -> Streaming<RunBatchResponse>;
}

/// The request of a list that shards and resumes.
pub trait Listing: Method<Response = Streaming<Self::Page>> {
    type Page: Page;

    fn options(&mut self) -> &mut ListOptions;
}

macro_rules! listings {
    ($($request:ty => $page:ty),*) => {$(
        impl Listing for $request {
            type Page = $page;

            fn options(&mut self) -> &mut ListOptions {
                self.options.get_or_insert_default()
            }
        }
    )*};
}

listings!(ListCombinationsRequest => ListCombinationsResponse, ListSolutionsRequest => ListSolutionsResponse, ListCasesRequest => ListCasesResponse);

/// The request of a count that shards and resumes.
pub trait Tracking: Method<Response = Streaming<Self::Report>> {
    type Report: Send;

    fn options(&mut self) -> &mut CountOptions;

    /// The sum so far, whether it is in eighths, and the progress.
    fn read(report: Self::Report) -> (u64, bool, Option<CountProgress>);
}

impl Tracking for TrackCombinationCountRequest {
    type Report = TrackCombinationCountResponse;

    fn options(&mut self) -> &mut CountOptions {
        self.options.get_or_insert_default()
    }

    fn read(report: Self::Report) -> (u64, bool, Option<CountProgress>) {
        (report.count, false, report.progress)
    }
}

impl Tracking for TrackSolutionCountRequest {
    type Report = TrackSolutionCountResponse;

    fn options(&mut self) -> &mut CountOptions {
        self.options.get_or_insert_default()
    }

    fn read(report: Self::Report) -> (u64, bool, Option<CountProgress>) {
        match report.sum {
            Some(Sum::Count(count)) => (count, false, report.progress),
            Some(Sum::Eighths(eighths)) => (eighths, true, report.progress),
            None => (0, false, None),
        }
    }
}
