//! Writes record batches as an Arrow stream or a Parquet file.

use std::io::Write;

use arrow_array::RecordBatch;
use arrow_buffer::Buffer;
use arrow_ipc::{reader::StreamDecoder, writer::StreamEncoder};
use arrow_schema::{ArrowError, SchemaRef};
use arrow_select::coalesce::BatchCoalescer;

use super::{Format, parquet::ParquetWriter};
use crate::{api, cli::error::Result};

/// The rows of each batch of an Arrow stream, and of each row group of a Parquet file.
const ARROW_ROWS: usize = 1 << 16;
const PARQUET_ROWS: usize = 1 << 19;

pub(super) struct ColumnarWriter {
    /// Makes batches of one size, so that the output is the same however the workers cut the list.
    batches: BatchCoalescer,
    file: File,
}

enum File {
    Arrow(StreamEncoder),
    Parquet(ParquetWriter),
}

/// A response's records, which may be none.
pub(super) fn decode(message: &api::ArrowBatch) -> std::result::Result<RecordBatch, ArrowError> {
    let mut decoder = StreamDecoder::new();
    decoder.decode(&mut Buffer::from(message.schema.clone()))?;
    let batch = decoder.decode(&mut Buffer::from(message.record_batch.clone()))?;
    decoder.finish()?;
    let empty = || decoder.schema().map(RecordBatch::new_empty);
    batch.or_else(empty).ok_or_else(|| ArrowError::IpcError("it has no schema".into()))
}

impl ColumnarWriter {
    pub fn new(format: Format, schema: SchemaRef) -> Result<Self> {
        let (file, rows) = match format {
            Format::Parquet => (File::Parquet(ParquetWriter::new(schema.clone())?), PARQUET_ROWS),
            _ => (File::Arrow(StreamEncoder::try_new(&schema)?), ARROW_ROWS),
        };
        Ok(Self { batches: BatchCoalescer::new(schema, rows), file })
    }

    pub fn write(&mut self, batch: RecordBatch, out: &mut impl Write) -> Result {
        if batch.schema_ref().fields() != self.batches.schema().fields() {
            return Err(ArrowError::SchemaError("the columns change within the list".into()).into());
        }
        self.batches.push_batch(batch)?;
        self.write_whole_batches(out)
    }

    fn write_whole_batches(&mut self, out: &mut impl Write) -> Result {
        while let Some(batch) = self.batches.next_completed_batch() {
            match &mut self.file {
                File::Arrow(stream) => write_buffers(stream.encode(&batch)?, out)?,
                File::Parquet(file) => file.write_row_group(batch, out)?,
            }
        }
        Ok(())
    }

    /// Writes all that is left but a Parquet file's footer, whose writer it returns.
    pub fn end(mut self, out: &mut impl Write) -> Result<Option<ParquetWriter>> {
        self.batches.finish_buffered_batch()?;
        self.write_whole_batches(out)?;
        match self.file {
            File::Arrow(stream) => write_buffers(stream.finish()?, out).map(|()| None),
            File::Parquet(mut file) => file.wait_for_all(out).map(|()| Some(file)),
        }
    }
}

fn write_buffers(buffers: Vec<Buffer>, out: &mut impl Write) -> Result {
    Ok(buffers.iter().try_for_each(|buffer| out.write_all(buffer))?)
}
