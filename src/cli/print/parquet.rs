//! Writes a Parquet file, with each row group encoded on a thread of its own.

use std::{collections::VecDeque, io::Write, thread};

use arrow_array::RecordBatch;
use arrow_schema::{DataType, SchemaRef};
use parquet::{
    arrow::{
        ArrowWriter,
        arrow_writer::{ArrowColumnChunk, ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves},
    },
    basic::{Compression, Encoding},
    errors::ParquetError,
    file::{
        metadata::KeyValue,
        properties::{EnabledStatistics, WriterProperties},
        writer::SerializedFileWriter,
    },
};

use crate::cli::error::Result;

/// The most row groups that are encoded at once, which bounds the memory on a machine of any size.
const MOST_THREADS: usize = 4;
/// Pages of the default 20,000 rows compress less well.
const PAGE_ROWS: usize = 1 << 17;

type RowGroup = std::result::Result<Vec<ArrowColumnChunk>, ParquetError>;

pub(super) struct ParquetWriter {
    /// Its bytes are passed on after each row group.
    file: SerializedFileWriter<Vec<u8>>,
    columns: ArrowRowGroupWriterFactory,
    under_way: VecDeque<thread::JoinHandle<RowGroup>>,
    threads: usize,
}

/// Only encodings that Spark, DuckDB and Polars all read.
fn properties(schema: &SchemaRef) -> WriterProperties {
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(Default::default()))
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_data_page_row_count_limit(PAGE_ROWS);
    // Wide numbers are codes and ranks, which seldom repeat but mostly rise.
    for field in schema.fields().iter().filter(|field| matches!(field.data_type(), DataType::Int64 | DataType::UInt32))
    {
        properties = properties
            .set_column_dictionary_enabled(field.name().as_str().into(), false)
            .set_column_encoding(field.name().as_str().into(), Encoding::DELTA_BINARY_PACKED);
    }
    properties.build()
}

fn encode(batch: &RecordBatch, writers: Vec<ArrowColumnWriter>) -> RowGroup {
    let mut writers = writers.into_iter();
    let mut chunks = Vec::new();
    for (field, values) in batch.schema_ref().fields().iter().zip(batch.columns()) {
        for (leaf, mut writer) in compute_leaves(field, values)?.into_iter().zip(&mut writers) {
            writer.write(&leaf)?;
            chunks.push(writer.close()?);
        }
    }
    Ok(chunks)
}

impl ParquetWriter {
    pub fn new(schema: SchemaRef) -> Result<Self> {
        let properties = properties(&schema);
        let (file, columns) = ArrowWriter::try_new(Vec::new(), schema, Some(properties))?.into_serialized_writer()?;
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        Ok(Self { file, columns, under_way: VecDeque::new(), threads })
    }

    pub fn write_row_group(&mut self, batch: RecordBatch, out: &mut impl Write) -> Result {
        self.wait_until(self.threads - 1, out)?;
        let writers =
            self.columns.create_column_writers(self.file.flushed_row_groups().len() + self.under_way.len())?;
        self.under_way.push_back(thread::Builder::new().spawn(move || encode(&batch, writers))?);
        Ok(())
    }

    pub fn wait_for_all(&mut self, out: &mut impl Write) -> Result {
        self.wait_until(0, out)
    }

    /// Writes the earliest row groups, until only so many are under way.
    fn wait_until(&mut self, most: usize, out: &mut impl Write) -> Result {
        for thread in self.under_way.drain(..self.under_way.len().saturating_sub(most)) {
            let chunks = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            let mut group = self.file.next_row_group()?;
            chunks.into_iter().try_for_each(|chunk| chunk.append_to_row_group(&mut group))?;
            group.close()?;
        }
        self.file.flush()?;
        Ok(out.write_all(self.file.inner_mut().drain(..).as_slice())?)
    }

    /// `metadata` is a key and its value.
    pub fn write_footer(mut self, metadata: Option<(&str, String)>, out: &mut impl Write) -> Result {
        if let Some((key, value)) = metadata {
            self.file.append_key_value_metadata(KeyValue::new(key.into(), value));
        }
        Ok(out.write_all(&self.file.into_inner()?)?)
    }
}
