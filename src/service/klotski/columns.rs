//! The columns of Klotski's lists in the Arrow encoding.

use std::sync::Arc;

use arrow_array::{FixedSizeListArray, Int64Array, StringArray, UInt8Array, UInt16Array, UInt32Array};
use arrow_buffer::{BooleanBuffer, OffsetBuffer};
use arrow_schema::{DataType, Field};

use crate::{
    klotski::{CaseInfo, Cases, CommonCode, Reached, UNSOLVABLE, with_slashes},
    service::arrow::{Column, lists},
};

/// A code has 36 bits. Spark would turn an unsigned column into decimals.
pub(super) fn codes(codes: impl IntoIterator<Item = CommonCode>) -> Int64Array {
    codes.into_iter().map(|code| code.value() as i64).collect::<Vec<_>>().into()
}

pub(super) fn of_cases(cases: Cases, with_info: bool, with_length: bool, with_grid: bool) -> Vec<Column> {
    let Cases { codes: cases, infos, lengths } = cases;
    let grids = with_grid.then(|| grid_columns(&cases));
    let mut columns = vec![Column::new("common_code", codes(cases))];
    if with_info {
        columns.extend([
            Column::of_bytes("type_id", infos.iter().map(|info| info.group.type_id().value())),
            Column::new("pattern_id", UInt16Array::from_iter_values(infos.iter().map(|info| info.group.pattern_id()))),
            Column::new("group", groups(&infos)),
            Column::new("case_id", UInt32Array::from_iter_values(infos.iter().map(|info| info.case_id))),
        ]);
    }
    if with_length {
        columns.push(self::lengths(lengths));
    }
    columns.extend(grids.into_iter().flatten());
    columns
}

pub(super) fn lengths(lengths: Vec<u8>) -> Column {
    let is_solvable = BooleanBuffer::collect_bool(lengths.len(), |row| lengths[row] != UNSOLVABLE);
    Column::new("length", UInt8Array::new(lengths.into(), Some(is_solvable.into()))).nullable()
}

fn groups(infos: &[CaseInfo]) -> StringArray {
    const LONGEST: usize = "202-1000x".len();
    // Each id is written into 32 bytes, and the next one over the rest of them.
    let mut text = vec![0; infos.len() * LONGEST + 32];
    let mut len = 0;
    let ends = OffsetBuffer::from_lengths(infos.iter().map(|info| {
        let more = info.group.write(text[len..].first_chunk_mut().expect("there is room for the longest ids"));
        len += more;
        more
    }));
    text.truncate(len);
    StringArray::new(ends, text.into(), None)
}

fn grid_columns(cases: &[CommonCode]) -> [Column; 2] {
    let grids = cases.iter().map(|case| with_slashes(&case.cells())).collect::<Vec<_>>().into_flattened();
    let grids = StringArray::new(OffsetBuffer::from_repeated_length(24, cases.len()), grids.into(), None);
    let shapes = UInt8Array::from(cases.iter().map(|case| case.cell_shapes()).collect::<Vec<_>>().into_flattened());
    let cell = Field::new_list_field(DataType::UInt8, false);
    [Column::new("grid", grids), Column::new("cells", FixedSizeListArray::new(cell.into(), 20, Arc::new(shapes), None))]
}

pub(super) fn of_reached(reached: Reached, with_edges: bool) -> Vec<Column> {
    let neighbors = with_edges.then(|| {
        let values = codes(reached.edges.iter().map(|edge| edge[1]));
        Column::new("neighbors", lists(reached.edges_by_case().map(<[_]>::len), values))
    });
    let distances = UInt16Array::from(reached.distances);
    let columns = [Column::new("common_code", codes(reached.codes)), Column::new("distance", distances)];
    columns.into_iter().chain(neighbors).collect()
}
