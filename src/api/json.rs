//! Reads the API's messages from protobuf's JSON form.

use std::sync::LazyLock;

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage};
use serde::de::DeserializeOwned;

/// Why some text is not the message that it should be.
pub(crate) enum JsonError {
    /// It is no JSON at all.
    Syntax(serde_json::Error),
    /// `field` is a path like `pieces[0].row`, or empty.
    Content { field: String, reason: String },
}

/// Reads the message of `puzzled.v1` that has this name.
pub(crate) fn from_json<M: Message + Default + DeserializeOwned>(name: &str, text: &[u8]) -> Result<M, JsonError> {
    // The generated parser is several times faster, but takes only the usual spellings: not `8.0`, nor most nulls.
    serde_json::from_slice(text).or_else(|error| {
        let message = parse_in_full(name, text, &error)?;
        message.transcode_to().map_err(|error| JsonError::Content { field: String::new(), reason: error.to_string() })
    })
}

/// The most memory that [`from_json`] takes. It may hold each object as a map, and each value as an enum.
pub(crate) fn json_memory(text: &[u8]) -> usize {
    let count = |byte| memchr::memchr_iter(byte, text).count();
    4 * text.len() + 1024 * count(b'{') + 192 * count(b',')
}

/// Parses by the whole of protobuf's specification for JSON.
fn parse_in_full(name: &str, text: &[u8], quick_error: &serde_json::Error) -> Result<DynamicMessage, JsonError> {
    static POOL: LazyLock<DescriptorPool> =
        LazyLock::new(|| DescriptorPool::decode(super::DESCRIPTORS).expect("the build made the descriptors"));
    let descriptor = POOL.get_message_by_name(&format!("puzzled.v1.{name}")).expect("the protos declare it");
    let mut json = serde_json::Deserializer::from_slice(text);
    let mut track = serde_path_to_error::Track::new();
    let message =
        DynamicMessage::deserialize(descriptor, serde_path_to_error::Deserializer::new(&mut json, &mut track));
    message.and_then(|message| json.end().map(|()| message)).map_err(|error| {
        let path = track.path();
        if !error.is_data() {
            JsonError::Syntax(error)
        } else if error.column() == quick_error.column() && quick_error.to_string().starts_with("unknown") {
            // The generated parser lists the names that it knows, which helps with a typing mistake.
            JsonError::Content { field: String::new(), reason: quick_error.to_string() }
        } else {
            let field = if path.iter().len() == 0 { String::new() } else { path.to_string() };
            JsonError::Content { field, reason: error.to_string() }
        }
    })
}
