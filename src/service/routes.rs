//! Serves every method of the protos: admits the call, and has the pool answer it.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::{StreamExt, stream::BoxStream};
use tonic::{Request, Response, Status, codec::CompressionEncoding, service::Routes};

use super::{Context, Encoded, Error, JsonCall, Source, Streaming, Unary, answer, batch, json, open};
use crate::{
    api,
    engine::{self, Account, Call, Engine, Reservation},
};

/// HTTP/2's window: what a caller may send on a stream beyond what the worker has read.
pub(crate) const WINDOW_BYTES: usize = 256 * 1024;

#[allow(clippy::all)]
pub(super) mod servers {
    tonic::include_proto!("servers/puzzled.v1");
}

type Responses<M> = BoxStream<'static, Result<Encoded<M>, Status>>;

#[derive(Clone)]
pub(super) struct Worker(pub Arc<Engine>);

impl Worker {
    /// A command's own worker has no transport to open an account for the call.
    fn call<T>(&self, request: &Request<T>) -> Call {
        let account = request.extensions().get::<Arc<Account>>().cloned();
        let account = account.unwrap_or_else(|| self.0.budget.internal_account());
        let deadline = timeout(request).and_then(|timeout| account.began.checked_add(timeout));
        Call::new(self.0.clone(), account, deadline)
    }

    /// Admits a call. The reservation is for its request's bytes, which the transport has just handed over.
    async fn admit(&self, request: &Request<Bytes>) -> Result<(Context, Reservation), Error> {
        let call = self.call(request);
        let mut received = call.account.reservation();
        received.set(request.get_ref().len());
        Ok((Context::new(call.guard(call.admit()).await?, received.bytes()), received))
    }

    pub async fn unary<R: Unary>(&self, request: Request<Bytes>) -> Result<Encoded<R::Response>, Error> {
        let (mut context, _received) = self.admit(&request).await?;
        let call = context.call.clone();
        let work = call.spawn(async move {
            let mut response = Encoded::from_bytes(match request.extensions().get() {
                Some(JsonCall) => Box::pin(json::answer::<R>(request.into_inner(), &mut context)).await?,
                None => answer::<R>(request.into_inner(), &mut context).await?,
            });
            response.keep(context.into_memory());
            Ok(response)
        });
        call.guard(async { work.await? }).await
    }

    pub async fn streaming<R: Streaming>(&self, request: Request<Bytes>) -> Result<Responses<R::Response>, Error> {
        let (mut context, _received) = self.admit(&request).await?;
        let call = context.call.clone();
        let work = call.spawn(async move { (open::<R>(request.into_inner(), &mut context).await, context) });
        let (source, context) = call.guard(work).await?;
        Ok(respond(call, source?, context))
    }

    /// A batch is a job only while it has items to answer.
    #[expect(clippy::extra_unused_type_parameters, reason = "`service!` calls every kind of method alike")]
    async fn bidirectional<R>(
        &self,
        request: Request<tonic::Streaming<Bytes>>,
    ) -> Result<Responses<api::RunBatchResponse>, Error> {
        let call = self.call(&request);
        // A full worker refuses it before the response headers, like any other call.
        call.guard(call.admit()).await?;
        Ok(respond(call.clone(), batch::open(call, request.into_inner()), ()))
    }
}

/// `held` lasts as long as the source sends.
fn respond<M: Send + 'static>(call: Call, source: Source<M>, held: impl Send + 'static) -> Responses<M> {
    let responses = engine::stream(call, |sink| async move {
        let _held = held;
        source(sink).await
    });
    responses.map(|response| response.map_err(Status::from)).boxed()
}

/// The caller's `grpc-timeout`, less a margin. Tonic would enforce it on the handler only, and as
/// CANCELLED, so ours must come first.
fn timeout<T>(request: &Request<T>) -> Option<Duration> {
    let text = request.metadata().get("grpc-timeout")?.to_str().ok()?;
    let (amount, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_hours(1),
        "M" => Duration::from_mins(1),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    let timeout = unit * amount.parse().ok()?;
    Some(timeout - (timeout / 10).min(Duration::from_millis(5)))
}

/// The types in a stub's method, by its kind.
macro_rules! stub {
    (input bidirectional) => { tonic::Streaming<Bytes> };
    (input $kind:ident) => { Bytes };
    (output unary $response:ident) => { Encoded<api::$response> };
    (output $kind:ident $response:ident) => { Responses<api::$response> };
    (stream unary $name:ident $response:ident) => {};
    (stream $kind:ident $name:ident $response:ident) => { type $name = Responses<api::$response>; };
}

/// Implements a service's stub. Each of its methods calls the function of [`Worker`] that is named for its kind.
macro_rules! service {
    (
        $_client_module:ident::$_client:ident, $module:ident::{$service:ident, $_server:ident};
        $($kind:ident $method:ident($request:ident) -> $response:ident as $stream:ident;)*
    ) => {
        #[tonic::async_trait]
        impl servers::$module::$service for Worker {$(
            stub!(stream $kind $stream $response);

            async fn $method(
                &self,
                request: Request<stub!(input $kind)>,
            ) -> Result<Response<stub!(output $kind $response)>, Status> {
                Ok(Response::new(self.$kind::<api::$request>(request).await?))
            }
        )*}
    };
}

include!(concat!(env!("OUT_DIR"), "/services.rs"));

macro_rules! routes {
    ($($module:ident::$server:ident,)*) => {
        pub(crate) const SERVICE_NAMES: &[&str] = &[$(servers::$module::SERVICE_NAME),*];

        /// Requests may always come compressed. Responses do if `compression` is set and the caller takes it.
        pub(crate) fn routes(engine: &Arc<Engine>, compression: Option<CompressionEncoding>) -> Routes {
            Routes::default()$(.add_service({
                let server = servers::$module::$server::new(Worker(engine.clone()));
                let server = server.accept_compressed(CompressionEncoding::Gzip);
                let server = server.accept_compressed(CompressionEncoding::Zstd);
                compression.into_iter().fold(server, |server, encoding| server.send_compressed(encoding))
            }))*
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/routes.rs"));
