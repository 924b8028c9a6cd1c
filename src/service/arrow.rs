//! The Arrow encoding of a list: named, typed columns, as one record batch for each response.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, ListArray, RecordBatch, UInt8Array};
use arrow_buffer::OffsetBuffer;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::{ArrowError, Field, Schema};

use crate::api;

/// A column's description, and its values for some records.
pub(super) struct Column(Field, ArrayRef);

impl Column {
    pub fn new(name: impl Into<String>, values: impl Array + 'static) -> Self {
        Self(Field::new(name, values.data_type().clone(), false), Arc::new(values))
    }

    /// A column that has nulls in any batch must be nullable in all.
    pub fn nullable(self) -> Self {
        Self(self.0.with_nullable(true), self.1)
    }

    /// A column of small numbers.
    pub fn of_bytes(name: impl Into<String>, values: impl Iterator<Item = u8>) -> Self {
        Self::new(name, UInt8Array::from(values.collect::<Vec<_>>()))
    }
}

/// Cuts values into lists of these lengths.
pub(super) fn lists(lens: impl Iterator<Item = usize>, values: impl Array + 'static) -> ListArray {
    let field = Field::new_list_field(values.data_type().clone(), false);
    ListArray::new(field.into(), OffsetBuffer::from_lengths(lens), Arc::new(values), None)
}

/// The columns must be equally long. Without records, only the schema is written.
pub(super) fn encode(columns: Vec<Column>) -> api::ArrowBatch {
    try_encode(columns).expect("the columns fit their fields, and go to memory")
}

fn try_encode(columns: Vec<Column>) -> Result<api::ArrowBatch, ArrowError> {
    let (fields, arrays): (Vec<_>, Vec<_>) = columns.into_iter().map(|Column(field, values)| (field, values)).unzip();
    let batch = RecordBatch::try_new(Arc::new(Schema::new(fields)), arrays)?;
    let mut writer = StreamWriter::try_new(Vec::new(), batch.schema_ref())?;
    let schema = std::mem::take(writer.get_mut()).into();
    if batch.num_rows() > 0 {
        // A vector that grew would take up to twice the memory. Each column also gets a bit for each value.
        writer.get_mut().reserve_exact(batch.get_array_memory_size() * 9 / 8 + 256 * (batch.num_columns() + 1));
        writer.write(&batch)?;
    }
    Ok(api::ArrowBatch { schema, record_batch: std::mem::take(writer.get_mut()).into() })
}
