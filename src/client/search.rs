//! Follows a search that reports its progress until it has an answer.

use tonic::{Status, Streaming};

use super::{
    Client, Error, Method,
    error::cut_short,
    retry::{Call, Retry},
};

impl Client {
    /// Runs a search on one worker, and gives `read` each response until it finds the answer in one.
    ///
    /// A search cannot be resumed. If its worker is lost, it starts again on another.
    pub async fn search<R: Send, T: Send>(
        &self,
        request: impl Method<Response = Streaming<R>>,
        read: impl FnMut(R) -> Option<T> + Send,
    ) -> Result<T, Error> {
        Retry::new(self).run(&mut Search { request, read }).await
    }
}

struct Search<M, F> {
    request: M,
    read: F,
}

impl<R: Send, T: Send, M: Method<Response = Streaming<R>>, F: FnMut(R) -> Option<T> + Send> Call for Search<M, F> {
    type Output = T;

    async fn attempt(&mut self, retry: &mut Retry) -> Result<T, Status> {
        let mut responses = retry.send(&self.request).await?;
        loop {
            let response = responses.message().await?.ok_or_else(cut_short)?;
            if let Some(answer) = (self.read)(response) {
                retry.note_progress();
                // Reading the status lets the worker see the call end well.
                _ = responses.message().await;
                return Ok(answer);
            }
        }
    }
}
