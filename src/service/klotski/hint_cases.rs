//! `HintCases`.

use std::sync::Arc;

use arrow_array::{ArrayRef, StringArray, StructArray, UInt8Array};
use arrow_buffer::OffsetBuffer;

use super::{columns, packed, tables};
use crate::{
    api,
    klotski::{CommonCode, LabelledMove, Layout, Metric, TableKey, Tables, UNSOLVABLE},
    service::{
        Context, Error, Unary,
        arrow::{self, Column, lists},
        metric,
    },
    work::pause,
};

/// The largest hint takes under 1 KiB, so an answer stays below half of the 4 MiB that clients accept.
const MAX_HINTED: usize = 2048;
/// Cases between pauses.
const STRETCH: usize = 128;

/// The hints of some cases, as columns.
#[derive(Default)]
struct Hints {
    lengths: Vec<u8>,
    move_counts: Vec<u8>,
    /// Each one's label, source, target, and number of cells in `paths`.
    moves: Vec<[u8; 4]>,
    paths: Vec<u8>,
}

impl Hints {
    fn add(&mut self, tables: &Tables, codes: &[CommonCode], metric: Metric) {
        for (&code, hint) in codes.iter().zip(tables.hints(codes, metric)) {
            self.lengths.push(hint.as_ref().map_or(UNSOLVABLE, |hint| hint.length() as u8));
            self.move_counts.push(hint.as_ref().map_or(0, |hint| hint.cases().len() as u8));
            let Some(hint) = hint else { continue };
            for LabelledMove { label, path, .. } in hint.labelled_moves(&Layout::from(code)) {
                let cells = path.cells();
                self.moves.push([label.as_bytes()[0], cells[0], cells[cells.len() - 1], cells.len() as u8]);
                self.paths.extend(cells);
            }
        }
    }

    fn packed(self) -> api::HintCasesResponse {
        api::HintCasesResponse {
            packed_lengths: self.lengths.into(),
            packed_move_counts: self.move_counts.into(),
            packed_moves: self.moves.into_flattened().into(),
            packed_paths: self.paths.into(),
            arrow: None,
        }
    }

    fn arrow(self, codes: Vec<CommonCode>) -> api::HintCasesResponse {
        let [labels, sources, targets, path_lens] =
            std::array::from_fn(|part| self.moves.iter().map(|parts| parts[part]).collect::<Vec<_>>());
        let labels = StringArray::new(OffsetBuffer::from_repeated_length(1, labels.len()), labels.into(), None);
        let fields: [(_, ArrayRef); _] = [
            ("label", Arc::new(labels)),
            ("source", Arc::new(UInt8Array::from(sources))),
            ("target", Arc::new(UInt8Array::from(targets))),
            ("path", Arc::new(lists(path_lens.into_iter().map(usize::from), UInt8Array::from(self.paths)))),
        ];
        let moves = StructArray::try_from(Vec::from(fields)).expect("each move has every field");
        let columns = vec![
            Column::new("common_code", columns::codes(codes)),
            columns::lengths(self.lengths),
            Column::new("moves", lists(self.move_counts.into_iter().map(usize::from), moves)),
        ];
        api::HintCasesResponse { arrow: Some(arrow::encode(columns)), ..Default::default() }
    }
}

impl Unary for api::HintCasesRequest {
    type Response = api::HintCasesResponse;

    fn memory(&self) -> usize {
        // A hint exists up to four times on its way into a message, and the solver needs as much as 64 more.
        4096 * ((self.packed_cases.len() / 8).min(MAX_HINTED) + 64)
    }

    async fn answer(self, context: &mut Context) -> Result<Self::Response, Error> {
        let metric = metric(self.metric, "metric")?;
        packed::check_size(&self.packed_cases, 8, MAX_HINTED)?;
        let codes = packed::common_codes(&self.packed_cases, 0)?;
        let tables = tables(context, codes.iter().map(|code| TableKey::Distances(code.family(), metric))).await?;
        let mut hints = Hints::default();
        for codes in codes.chunks(STRETCH) {
            hints.add(&tables, codes, metric);
            pause().await;
        }
        Ok(if self.as_arrow { hints.arrow(codes) } else { hints.packed() })
    }
}
