//! No real solver panics on request, so these tests serve one that does, through a real socket.

use std::ops::Range;

use tonic::{
    Code,
    transport::{Server, server::TcpIncoming},
};

use super::*;
use crate::{
    api::safe_squares_service_client::SafeSquaresServiceClient,
    service::servers::safe_squares_service_server::{SafeSquaresService, SafeSquaresServiceServer},
    work::{Cursor, Divisible, Slice},
};

/// Panics in every stream and on a missing board, and is the real service otherwise.
struct Faulty(Worker);

struct PanicsMidway {
    /// As its next slices are planned, which is not on the pool.
    in_reach: bool,
}

impl Divisible for PanicsMidway {
    type Output = Encoded<api::MarkBoardResponse>;

    fn end(&self) -> Cursor {
        100
    }

    fn reach(&self, from: Cursor, _: u64) -> Cursor {
        assert!(!self.in_reach, "a fault, on purpose");
        from + 1
    }

    async fn run(&self, span: Range<Cursor>, _: u64) -> Slice<Self::Output> {
        assert!(span.start < 50, "a fault, on purpose");
        let output = Encoded::as_it_is(api::MarkBoardResponse { rows: vec![".".into()], progress: None });
        Slice { output, records: 1, steps: 1, next: span.start + 1 }
    }
}

impl Question for () {
    type Answer = api::CountSafeSquaresResponse;

    async fn answer(&self, _: &Context) -> Result<Self::Answer, Fault> {
        panic!("a fault, on purpose")
    }
}

#[tonic::async_trait]
impl SafeSquaresService for Faulty {
    type MarkBoardStream = Answers<api::MarkBoardResponse>;

    async fn count_safe_squares(
        &self,
        request: Request<api::CountSafeSquaresRequest>,
    ) -> Answer<api::CountSafeSquaresResponse> {
        if request.get_ref().board.is_none() { self.0.ask(request.map(drop)).await } else { self.0.ask(request).await }
    }

    async fn mark_board(&self, request: Request<api::MarkBoardRequest>) -> Opened<Self::MarkBoardStream> {
        self.0
            .open(request, |request, _| async move {
                Ok(list::List::whole(PanicsMidway { in_reach: request.plain }, 1, None))
            })
            .await
    }
}

#[tokio::test]
async fn a_panic_in_a_solver_is_internal_and_the_worker_carries_on() {
    let capacity = Capacity { threads: 1, jobs: 4, buffer_bytes: 64 * MIB, stall: Duration::from_secs(60) };
    let service = SafeSquaresServiceServer::new(Faulty(Worker::new(capacity, 0)));
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = format!("http://{}", incoming.local_addr().unwrap());
    tokio::spawn(Server::builder().add_service(service).serve_with_incoming(incoming));
    let mut client = SafeSquaresServiceClient::connect(address).await.unwrap();

    // More rounds than there are places for jobs, so a place that leaked would show.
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
