//! Calls whose request and answer are JSON in place of protobuf.

use bytes::Bytes;
use prost::Message;

use super::{Context, Error, Unary, respond};
use crate::api::{self, JsonError};

/// The extension that marks such a call. Only the port for browsers sets it.
#[derive(Clone, Copy)]
pub(crate) struct JsonCall;

/// What a byte of protobuf can take as JSON, in a vector that grows.
const EXPANSION: usize = 16;

pub(super) async fn answer<R: Unary>(request: Bytes, context: &mut Context) -> Result<Vec<u8>, Error> {
    // An editor may have saved the file with a byte-order mark.
    let text = request.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&request);
    context.reserve(api::json_memory(text)).await?;
    let request: R = api::from_json(R::NAME, text).map_err(invalid)?;
    let response = respond(request, context).await?;
    context.reserve(EXPANSION * response.encoded_len()).await?;
    Ok(serde_json::to_vec(&response).expect("an answer has only known values"))
}

/// Serde quotes a misplaced string whole, and a status must fit in a header.
fn invalid(error: JsonError) -> Error {
    match error {
        JsonError::Syntax(error) => Error::invalid("body", format_args!("this is not valid JSON: {error}")),
        JsonError::Content { field, reason } => {
            let field = if field.is_empty() { "body" } else { &field };
            Error::invalid(format_args!("{field:.100}"), format_args!("{reason:.500}"))
        }
    }
}
