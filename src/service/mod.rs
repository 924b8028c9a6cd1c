//! The gRPC services. A puzzle's file implements [`Unary`] or [`Streaming`] for each of its requests, and
//! `routes.rs` serves them all.

mod arrow;
mod batch;
mod context;
mod count;
mod encoded;
mod error;
mod json;
mod list;
mod plain_list;
mod resume;
mod routes;
mod search;
#[cfg(test)]
mod tests;

mod blokus;
pub(crate) mod klotski;
mod moves;
mod queens;
mod rush_hour;
mod safe_squares;
mod sliding;

use bytes::Bytes;
use prost::Message;
use serde::{Serialize, de::DeserializeOwned};

use self::{context::Context, error::InField, plain_list::plain_list};
pub(crate) use self::{
    encoded::{Codec, Encoded},
    error::{Error, PUSHBACK_HEADER},
    json::JsonCall,
    routes::{SERVICE_NAMES, WINDOW_BYTES, routes},
};
use crate::{api, engine::Sink, klotski::Metric};

/// The request of any method.
trait Request: Message + Default + DeserializeOwned + 'static {
    const NAME: &str;
    /// The most memory that one byte of it can take once it is decoded.
    const EXPANSION: usize;
}

macro_rules! request {
    ($request:ident: $($element:ty,)*) => {
        impl Request for api::$request {
            const NAME: &str = stringify!($request);
            // An element of a repeated field takes two bytes or more, and a growing vector twice its length.
            const EXPANSION: usize = 1 + largest(&[$(size_of::<$element>()),*]);
        }
    };
}

const fn largest(sizes: &[usize]) -> usize {
    match sizes {
        [] => 0,
        [first, rest @ ..] if *first > largest(rest) => *first,
        [_, rest @ ..] => largest(rest),
    }
}

include!(concat!(env!("OUT_DIR"), "/requests.rs"));

/// The request of a method with one answer. It may be a call of its own, or an item of a batch.
trait Unary: Request {
    type Response: Message + Default + Serialize + 'static;

    /// The most memory that the work and the answer take, if that is over a few KiB. It is reserved first.
    fn memory(&self) -> usize;

    /// Runs on the pool.
    fn answer(self, context: &mut Context) -> impl Future<Output = Result<Self::Response, Error>> + Send;
}

/// The request of a method that answers with a stream.
trait Streaming: Request {
    type Response: Message + Default + 'static;

    /// The most memory that the stream keeps apart from its records, if that is over a few KiB. It is reserved first.
    fn memory(&self) -> usize;

    /// Checks the request and prepares its stream, on the pool. This comes before the response headers, after
    /// which a gRPC client no longer retries by itself.
    fn open(self, context: &mut Context) -> impl Future<Output = Result<Source<Self::Response>, Error>> + Send;
}

/// Sends a stream's responses, once it is given somewhere to put them.
type Source<R> =
    Box<dyn FnOnce(Sink<Encoded<R>>) -> futures_util::future::BoxFuture<'static, Result<(), Error>> + Send>;

fn source<R, F>(send: impl FnOnce(Sink<Encoded<R>>) -> F + Send + 'static) -> Source<R>
where
    F: Future<Output = Result<(), Error>> + Send + 'static,
{
    Box::new(|sink| Box::pin(send(sink)))
}

/// The whole way from a request's bytes to its answer's, for a call and for an item of a batch alike.
async fn answer<R: Unary>(request: Bytes, context: &mut Context) -> Result<Vec<u8>, Error> {
    let request: R = context.decode(request).await?;
    Ok(respond(request, context).await?.encode_to_vec())
}

async fn respond<R: Unary>(request: R, context: &mut Context) -> Result<R::Response, Error> {
    context.reserve(request.memory()).await?;
    request.answer(context).await
}

/// The way from a request's bytes to its stream. The decoded request is gone by the end of it.
async fn open<R: Streaming>(request: Bytes, context: &mut Context) -> Result<Source<R::Response>, Error> {
    let request: R = context.decode(request).await?;
    let decoded_bytes = context.reserved();
    context.reserve(request.memory()).await?;
    let source = request.open(context).await?;
    context.release(decoded_bytes);
    Ok(source)
}

fn squares(squares: &[api::Square]) -> Vec<crate::Square> {
    squares.iter().map(Into::into).collect()
}

fn metric(metric: i32, field: &str) -> Result<Metric, Error> {
    Ok(match api::Metric::try_from(metric).in_field(field)? {
        api::Metric::Unspecified | api::Metric::Moves => Metric::Moves,
        api::Metric::Slides => Metric::Slides,
        api::Metric::Steps => Metric::Steps,
    })
}
