//! Ties each request to its generated stub, so that retrying and resuming are written once.
//!
//! `build.rs` lists the methods of the protos as calls of the macros below.

use std::future::ready;

use futures_util::stream::once;
use prost::Message;
use tonic::{Status, Streaming, codec::CompressionEncoding};

use super::pool::Connection;
use crate::api::*;

/// A request of the API, which knows its method.
pub trait Method: Message + Clone + 'static {
    /// The method's response, or its stream of responses.
    type Response: Send;

    /// Makes one try, on one worker.
    #[doc(hidden)]
    fn send(self, connection: Connection) -> impl Future<Output = Result<Self::Response, Status>> + Send;
}

macro_rules! service {
    (
        $module:ident::$client:ident, $server_module:ident::$server:tt;
        $($kind:ident $method:ident($request:ty) -> $response:ty as $stream:ident;)*
    ) => {$(
        impl Method for $request {
            type Response = service!(@response $kind $response);

            async fn send(self, connection: Connection) -> Result<Self::Response, Status> {
                let mut client = $module::$client::new(connection)
                    .accept_compressed(CompressionEncoding::Zstd)
                    .accept_compressed(CompressionEncoding::Gzip);
                Ok(client.$method(service!(@request $kind self)).await?.into_inner())
            }
        }
    )*};
    (@response unary $response:ty) => { $response };
    (@response $kind:ident $response:ty) => { Streaming<$response> };
    // Each message goes by a call of its own, so that any can be sent again.
    (@request bidirectional $request:expr) => { once(ready($request)) };
    (@request $kind:ident $request:expr) => { $request };
}

include!(concat!(env!("OUT_DIR"), "/services.rs"));

/// The request of a list that can be sharded and resumed: one that has [`ListOptions`].
pub trait Listing: Method<Response = Streaming<Self::Page>> {
    /// The method's response.
    type Page: Page;

    /// The request's options, which are set to their defaults if it has none.
    fn options(&mut self) -> &mut ListOptions;
}

macro_rules! listing {
    ($request:ty => $page:ty) => {
        impl Listing for $request {
            type Page = $page;

            fn options(&mut self) -> &mut ListOptions {
                self.options.get_or_insert_default()
            }
        }
    };
}

/// The request of a count that reports its progress, and can be sharded and resumed.
pub trait Tracking: Method<Response = Streaming<Self::Report>> {
    /// The method's response.
    type Report: Send;

    /// The request's options, which are set to their defaults if it has none.
    fn options(&mut self) -> &mut CountOptions;

    /// The sum so far, whether it is in eighths, and the progress.
    #[doc(hidden)]
    fn read(report: Self::Report) -> Option<(u64, bool, CountProgress)>;
}

macro_rules! tracking {
    ($request:ty => $report:ty $(, $sum:ident)?) => {
        impl Tracking for $request {
            type Report = $report;

            fn options(&mut self) -> &mut CountOptions {
                self.options.get_or_insert_default()
            }

            fn read(report: $report) -> Option<(u64, bool, CountProgress)> {
                tracking!(@read report $($sum)?)
            }
        }
    };
    (@read $report:ident) => { Some(($report.count, false, $report.progress?)) };
    (@read $report:ident $module:ident) => {
        match $report.sum? {
            $module::Sum::Count(count) => Some((count, false, $report.progress?)),
            $module::Sum::Eighths(eighths) => Some((eighths, true, $report.progress?)),
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/resumable.rs"));
