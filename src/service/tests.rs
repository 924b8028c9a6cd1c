//! No real solver panics on request, so these tests serve one that does, through a real socket.

use std::{ops::Range, time::Duration};

use bytes::Bytes;
use futures_util::{StreamExt, stream::BoxStream};
use prost::Message;
use tonic::{
    Code, Response, Status,
    transport::{Server, server::TcpIncoming},
};

use super::{
    routes::{
        Worker,
        servers::safe_squares_service_server::{SafeSquaresService, SafeSquaresServiceServer},
    },
    *,
};
use crate::{
    api::safe_squares_service_client::SafeSquaresServiceClient,
    engine::{Capacity, Engine, MIB},
    work::{Cursor, Divisible, Slice},
};

/// Panics in every stream and on a missing board, and is the real service otherwise.
struct Faulty(Worker);

/// It is read from the bytes of a `MarkBoardRequest`.
#[derive(Message, serde::Deserialize)]
struct Panics {
    /// As its next slices are planned, which is not on the pool.
    #[prost(bool, tag = "2")]
    in_reach: bool,
}

impl Divisible for Panics {
    type Output = ();

    fn end(&self) -> Cursor {
        100
    }

    fn reach(&self, from: Cursor, _: u64) -> Cursor {
        assert!(!self.in_reach, "a fault, on purpose");
        from + 1
    }

    async fn run(&self, span: Range<Cursor>, _: u64) -> Slice<()> {
        assert!(span.start < 50, "a fault, on purpose");
        Slice { output: (), records: 1, steps: 1, next: span.start + 1 }
    }
}

impl Request for Panics {
    const NAME: &str = "MarkBoardRequest";
    const EXPANSION: usize = 1;
}

impl Unary for Panics {
    type Response = api::CountSafeSquaresResponse;

    fn memory(&self) -> usize {
        0
    }

    async fn answer(self, _: &mut Context) -> Result<Self::Response, Error> {
        panic!("a fault, on purpose")
    }
}

impl Streaming for Panics {
    type Response = api::ListSolutionsResponse;

    fn memory(&self) -> usize {
        0
    }

    async fn open(self, context: &mut Context) -> Result<Source<Self::Response>, Error> {
        list::Options::unsharded(api::Encoding::Readable, None)
            .list_all(context, self, 1, |()| Encoded::default())
            .await
    }
}

#[tonic::async_trait]
impl SafeSquaresService for Faulty {
    type MarkBoardStream = BoxStream<'static, Result<Encoded<api::MarkBoardResponse>, Status>>;

    async fn count_safe_squares(
        &self,
        request: tonic::Request<Bytes>,
    ) -> Result<Response<Encoded<api::CountSafeSquaresResponse>>, Status> {
        match request.get_ref().is_empty() {
            true => Ok(Response::new(self.0.unary::<Panics>(request).await?)),
            false => self.0.count_safe_squares(request).await,
        }
    }

    async fn mark_board(&self, request: tonic::Request<Bytes>) -> Result<Response<Self::MarkBoardStream>, Status> {
        let responses = self.0.streaming::<Panics>(request).await?;
        Ok(Response::new(responses.map(|response| response.map(|_| Encoded::default())).boxed()))
    }
}

#[tokio::test]
async fn a_panic_in_a_solver_is_internal_and_the_worker_carries_on() {
    let capacity = Capacity { threads: 1, jobs: 4, buffer_bytes: 64 * MIB, table_bytes: 0, stall: Duration::MAX };
    let service = SafeSquaresServiceServer::new(Faulty(Worker(Engine::new(capacity).unwrap())));
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = format!("http://{}", incoming.local_addr().unwrap());
    tokio::spawn(Server::builder().add_service(service).serve_with_incoming(incoming));
    let mut client = SafeSquaresServiceClient::connect(address).await.unwrap();

    // More rounds than there are permits for jobs, so a permit that leaked would show.
    for _ in 0..6 {
        let status = client.count_safe_squares(api::CountSafeSquaresRequest { board: None }).await.unwrap_err();
        assert_eq!(status.code(), Code::Internal);

        let responses: Vec<_> =
            client.mark_board(api::MarkBoardRequest::default()).await.unwrap().into_inner().collect().await;
        assert!(responses[0].is_ok());
        assert_eq!(responses.last().unwrap().as_ref().unwrap_err().code(), Code::Internal);

        let request = api::MarkBoardRequest { plain: true, ..Default::default() };
        let status = client.mark_board(request).await.unwrap().into_inner().message().await.unwrap_err();
        assert_eq!(status.code(), Code::Internal);

        let board = Some(api::ChessBoard { rows: 3, columns: 4, ..Default::default() });
        assert_eq!(
            client.count_safe_squares(api::CountSafeSquaresRequest { board }).await.unwrap().into_inner().count,
            12
        );
    }
}
