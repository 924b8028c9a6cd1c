//! Batches that survive their workers. Each goes by a call of its own, so any can be sent again.

use futures_util::{Stream, StreamExt, TryStreamExt};
use tokio_util::task::AbortOnDropHandle;
use tonic::{Code, Status};

use super::{
    Error, Workers,
    retry::{Retry, cut_short},
};
use crate::api::{BatchAnswer, BatchItem, RunBatchRequest, batch_answer::Response};

/// Answers each batch, in order, and hands back the note that came with it.
pub fn batch<N: Send + 'static>(
    workers: &Workers,
    batches: impl Stream<Item = (Vec<BatchItem>, N)>,
) -> impl Stream<Item = Result<(Vec<BatchAnswer>, N), Error>> {
    let in_flight = 2 * workers.count() + 1;
    let answering = batches.map(|(items, note)| {
        let task = AbortOnDropHandle::new(tokio::spawn(answer(workers.clone(), RunBatchRequest { items })));
        async { Ok((task.await.map_err(|panic| Error::Failed(panic.to_string()))??, note)) }
    });
    answering.buffered(in_flight)
}

async fn answer(workers: Workers, request: RunBatchRequest) -> Result<Vec<BatchAnswer>, Error> {
    let mut retry = Retry::new(&workers);
    loop {
        let responses = retry.call(&request).await?;
        let failure = match responses.map_ok(|response| response.answers).try_concat().await {
            Ok(answers) if answers.len() != request.items.len() => cut_short(),
            Ok(answers) => match answers.iter().find_map(passing_fault) {
                Some(status) => status,
                None => {
                    retry.note_progress();
                    return Ok(answers);
                }
            },
            Err(status) => status,
        };
        retry.recover(failure).await?;
    }
}

/// An item's error that is the worker's and not the item's.
fn passing_fault(answer: &BatchAnswer) -> Option<Status> {
    let Some(Response::Error(error)) = &answer.response else { return None };
    matches!(error.code.into(), Code::Unavailable | Code::ResourceExhausted)
        .then(|| Status::new(error.code.into(), &error.message))
}
