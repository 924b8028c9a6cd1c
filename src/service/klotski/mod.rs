//! `KlotskiService`.

mod cases;
mod columns;
mod describe;
mod groups;
mod hint_cases;
mod notation;
mod packed;
mod solve;

use std::{fmt, sync::Arc, time::Duration};

use self::notation::{case, layout};
use super::{Context, Error};
use crate::{
    api,
    digits::hex_digits,
    engine::Engine,
    klotski::{BlockCounts, CommonCode, TableKey, Tables},
};

/// Builds the tables in the background, as far as they fit their budget.
pub(crate) fn preload(engine: &Arc<Engine>) {
    engine.preload(TableKey::all().collect(), Duration::ZERO);
}

/// Takes tables from the worker's cache. They stay there for as long as they are held.
async fn tables(context: &Context, keys: impl IntoIterator<Item = TableKey>) -> Result<Tables, Error> {
    Ok(Tables::holding(context.call.tables(keys).await?))
}

/// The name of an entry's field, written only if it is needed.
#[derive(Clone, Copy)]
struct Entry(&'static str, usize);

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]", self.0, self.1)
    }
}

fn blocks(BlockCounts { horizontal, vertical, single }: BlockCounts) -> Option<api::BlockCounts> {
    Some(api::BlockCounts { horizontal: horizontal.into(), vertical: vertical.into(), single: single.into() })
}

fn mirrors([horizontal, vertical, half_turn]: [String; 3]) -> Option<api::MirrorImages> {
    Some(api::MirrorImages { horizontal, vertical, half_turn })
}

/// The same as `to_string`, at a fraction of the cost.
fn text(code: CommonCode) -> String {
    let mut text = String::new();
    write_over(&mut text, &hex_digits(code.value()));
    text
}

/// Replaces a string's text, and keeps its memory.
fn write_over(text: &mut String, ascii: &[u8]) {
    text.clear();
    text.push_str(str::from_utf8(ascii).expect("codes and ids are ASCII"));
}

fn pack<T, const LEN: usize>(values: &[T], bytes: impl Fn(&T) -> [u8; LEN]) -> bytes::Bytes {
    values.iter().map(bytes).collect::<Vec<_>>().into_flattened().into()
}

fn pack_codes(codes: &[CommonCode]) -> bytes::Bytes {
    pack(codes, |code| code.value().to_le_bytes())
}
