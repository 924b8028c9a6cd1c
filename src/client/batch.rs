//! Batches in which no item's trouble costs another its answer.

use futures_util::{Stream, StreamExt};
use tokio_util::task::AbortOnDropHandle;
use tonic::{Code, Status};

use super::{
    Client, Error,
    error::{cut_short, is_refusal, is_transient},
    retry::{Call, Retry},
};
use crate::api::{BatchAnswer, BatchItem, EntryError, RunBatchRequest, batch_answer::Response};

impl Client {
    /// Answers each item, in order.
    ///
    /// An item that fails has an error for its answer. Only the items that a worker turned away for now, or never
    /// answered, are sent again. The batch fails as a whole only if some item never reaches a worker.
    pub async fn batch(&self, items: Vec<BatchItem>) -> Result<Vec<BatchAnswer>, Error> {
        let answers = vec![BatchAnswer::default(); items.len()];
        let mut batch = Batch { unsettled: (0..items.len()).collect(), message_items: items.len(), items, answers };
        match Retry::new(self).run(&mut batch).await {
            Err(error) if batch.unsettled.iter().any(|&index| batch.answers[index].response.is_none()) => Err(error),
            _ => Ok(batch.answers),
        }
    }

    /// Answers a stream of batches, in order, with enough of them under way to keep every worker busy.
    ///
    /// Each batch comes with a note of the caller's, which comes back with its answers.
    pub fn batches<N>(
        &self,
        batches: impl Stream<Item = (Vec<BatchItem>, N)>,
    ) -> impl Stream<Item = Result<(Vec<BatchAnswer>, N), Error>> {
        let answering = batches.map(|(items, note)| {
            let client = self.clone();
            let task = AbortOnDropHandle::new(tokio::spawn(async move { client.batch(items).await }));
            async { Ok((task.await??, note)) }
        });
        answering.buffered(2 * self.pool.size() + 1)
    }
}

struct Batch {
    items: Vec<BatchItem>,
    /// The latest answer to each item, which for an unsettled one is empty or a passing error.
    answers: Vec<BatchAnswer>,
    /// The indexes of the items that are still to be sent.
    unsettled: Vec<usize>,
    /// The most items to send in one message.
    message_items: usize,
}

impl Call for Batch {
    type Output = ();

    async fn attempt(&mut self, retry: &mut Retry) -> Result<(), Status> {
        while let Some(&first) = self.unsettled.first() {
            let sent = self.unsettled[..self.message_items.min(self.unsettled.len())].to_vec();
            match self.exchange(&sent, retry).await {
                // The message is too large for this worker, or one item spoils it. Halving finds out which.
                Err(status) if is_refusal(&status) && sent.len() > 1 => self.message_items = sent.len() / 2,
                Err(status) if is_refusal(&status) => {
                    let field = Error::from(status.clone()).field().unwrap_or_default().into();
                    let error = EntryError { code: status.code().into(), message: status.message().into(), field };
                    let id = self.items[first].id.clone();
                    self.answers[first] = BatchAnswer { id, response: Some(Response::Error(error)) };
                    self.unsettled.remove(0);
                }
                outcome => outcome?,
            }
        }
        Ok(())
    }
}

impl Batch {
    /// Sends the first unsettled items in one message, and keeps whatever answers come, even if the stream breaks.
    async fn exchange(&mut self, sent: &[usize], retry: &mut Retry) -> Result<(), Status> {
        let request = RunBatchRequest { items: sent.iter().map(|&index| self.items[index].clone()).collect() };
        let mut responses = retry.send(&request).await?;
        let mut waiting = sent.iter().copied();
        let mut turned_away = Vec::new();
        let mut outcome = Ok(());
        loop {
            let answers = match responses.message().await {
                Ok(Some(response)) => response.answers,
                _ if waiting.len() == 0 => break,
                ended => {
                    outcome = Err(ended.err().unwrap_or_else(cut_short));
                    break;
                }
            };
            for (answer, index) in answers.into_iter().zip(&mut waiting) {
                if let Some(status) = passing_error(&answer) {
                    turned_away.push(index);
                    outcome = Err(status);
                }
                self.answers[index] = answer;
            }
        }
        let answered = sent.len() - waiting.len();
        if answered > turned_away.len() {
            retry.note_progress();
        }
        // An item that stays turned away goes to the back, so that the others are not kept waiting behind it.
        self.unsettled.drain(..answered);
        self.unsettled.extend(turned_away);
        outcome
    }
}

/// An item's error, if another try may mend it.
fn passing_error(answer: &BatchAnswer) -> Option<Status> {
    let Some(Response::Error(error)) = &answer.response else { return None };
    Some(Status::new(Code::from(error.code), &error.message)).filter(is_transient)
}
