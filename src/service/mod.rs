//! The gRPC services. Each turns a request into a checked type, runs it on the engine, and words the answer.

mod batch;
mod blokus;
mod context;
mod count;
mod fault;
mod klotski;
mod list;
mod moves;
mod queens;
mod records;
mod resume;
mod safe_squares;
#[cfg(test)]
mod tests;

#[allow(clippy::all)]
pub(crate) mod servers {
    tonic::include_proto!("servers/puzzled.v1");
}

use std::{
    sync::{Arc, OnceLock, atomic::AtomicU64},
    time::Duration,
};

use futures_util::{StreamExt, stream::BoxStream};
use prost::Message;
use tokio::{sync::Semaphore, time::Instant};
use tonic::{Request, Response, Status, codec::CompressionEncoding, service::Routes};

use self::{
    context::{Context, TableCache},
    fault::Fault,
    records::Records,
};
use crate::{
    api::{self, encoded::Encoded, wire::Content},
    engine::{self, Cache, Capacity, Engine, MIB, Reservation, Sink},
};

/// What a stream holds besides the slices that it works ahead: one slice, one response in its channel,
/// and two in the transport.
const STREAM_BYTES: usize = 3 * MIB;

/// The most that a sweep of the largest Klotski family holds, its results included.
const SWEEP_BYTES: usize = 16 * MIB;

type Answer<T> = Result<Response<Encoded<T>>, Status>;
type Answers<T> = BoxStream<'static, Result<Encoded<T>, Status>>;
type Opened<S> = Result<Response<S>, Status>;

/// What the transport and a call know of each other. It lives as long as the response.
pub(crate) struct Tally {
    /// When the request's headers arrived.
    pub began: Instant,
    /// The records returned.
    pub records: AtomicU64,
    /// The memory that the response may take, which is in use until the transport lets it go.
    pub memory: OnceLock<Reservation>,
}

impl Default for Tally {
    fn default() -> Self {
        Self { began: Instant::now(), records: AtomicU64::new(0), memory: OnceLock::new() }
    }
}

/// A request with one answer, which a call or an item of a batch may ask.
trait Question: Message + 'static {
    type Answer: Content;

    /// About how much memory the request, the work and the answer take.
    fn memory(&self) -> usize {
        16 * self.encoded_len() + 16 * 1024
    }

    /// Runs in the call's turns.
    fn answer(&self, context: &Context) -> impl Future<Output = Result<Self::Answer, Fault>> + Send;
}

/// Implements every service.
#[derive(Clone)]
pub(crate) struct Worker {
    pub engine: Arc<Engine>,
    pub tables: Arc<TableCache>,
    /// For solves that sweep. Without a bound, the items of one batch could take all memory from each other.
    sweeps: Arc<Semaphore>,
}

impl Worker {
    pub fn new(capacity: Capacity, table_bytes: usize) -> Self {
        let engine = Engine::new(capacity);
        let sweeps = (capacity.buffer_bytes / 3 / SWEEP_BYTES).clamp(1, capacity.threads);
        Self {
            tables: Cache::new(engine.clone(), table_bytes, |table| Arc::strong_count(table) > 1),
            sweeps: Semaphore::new(sweeps).into(),
            engine,
        }
    }

    /// Requests may always come compressed. Responses do if `compression` is set and the caller takes it.
    pub fn routes(&self, compression: Option<CompressionEncoding>) -> Routes {
        macro_rules! routes {
            ($($server:ty),*) => {
                Routes::default()$(.add_service({
                    let server = <$server>::new(self.clone());
                    let server = server.accept_compressed(CompressionEncoding::Gzip).accept_compressed(CompressionEncoding::Zstd);
                    compression.into_iter().fold(server, <$server>::send_compressed)
                }))*
            };
        }
        routes!(
            servers::moves_service_server::MovesServiceServer<Self>,
            servers::queens_service_server::QueensServiceServer<Self>,
            servers::klotski_service_server::KlotskiServiceServer<Self>,
            servers::blokus_service_server::BlokusServiceServer<Self>,
            servers::safe_squares_service_server::SafeSquaresServiceServer<Self>,
            servers::batch_service_server::BatchServiceServer<Self>
        )
    }

    /// Memory for a request that is still arriving.
    pub fn reserve(&self, bytes: usize) -> Result<Reservation, Status> {
        Ok(self.engine.reserve(bytes).map_err(Fault::from)?)
    }

    fn admit<T>(&self, request: &Request<T>, memory: usize) -> Result<Context, Fault> {
        let tally = request.extensions().get::<Arc<Tally>>().cloned().unwrap_or_default();
        let call = self.engine.admit(timeout(request).and_then(|timeout| tally.began.checked_add(timeout)))?;
        _ = tally.memory.set(call.reserve(memory)?);
        Ok(Context::new(self.clone(), call, tally))
    }

    async fn ask<R: Default + Send + 'static>(
        &self,
        request: Request<impl Question<Answer: Content<Form = R>>>,
    ) -> Answer<R> {
        let context = self.admit(&request, request.get_ref().memory())?;
        let (call, question) = (context.call.clone(), request.into_inner());
        Ok(Response::new(
            call.run(async move { question.answer(&context).await.map(|answer| Encoded::of(&answer)) }).await?,
        ))
    }

    /// Admits a streamed call and prepares it. Both come before the response headers, which
    /// end a client's own retries.
    async fn open<T: Message, S: Source, F>(
        &self,
        request: Request<T>,
        prepare: impl FnOnce(T, Context) -> F,
    ) -> Opened<Answers<S::Response>>
    where
        F: Future<Output = Result<S, Fault>> + Send + 'static,
    {
        let context = self.admit(&request, STREAM_BYTES + 4 * request.get_ref().encoded_len())?;
        let source = context.call.run(prepare(request.into_inner(), context.fork())).await?;
        Ok(respond(context, source))
    }
}

/// A checked request whose responses are ready to be made.
trait Source: Send + 'static {
    type Response: Send + 'static;

    fn pour(
        self,
        context: Context,
        sink: Sink<Encoded<Self::Response>>,
    ) -> impl Future<Output = Result<(), Fault>> + Send + 'static;
}

fn respond<S: Source>(context: Context, source: S) -> Response<Answers<S::Response>> {
    let responses = engine::stream(context.call.clone(), |sink| source.pour(context, sink));
    Response::new(responses.map(|response| response.map_err(Status::from)).boxed())
}

/// The caller's `grpc-timeout`, less a margin. Tonic would enforce it on the handler only, and as
/// CANCELLED, so ours must come first.
fn timeout<T>(request: &Request<T>) -> Option<Duration> {
    let text = request.metadata().get("grpc-timeout")?.to_str().ok()?;
    let (amount, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    let timeout = unit * amount.parse().ok()?;
    Some(timeout - (timeout / 10).min(Duration::from_millis(5)))
}

fn squares(squares: &[api::Square]) -> Vec<crate::Square> {
    squares.iter().map(Into::into).collect()
}
