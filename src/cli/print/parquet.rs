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
    schema::types::ColumnPath,
};

use crate::cli::error::Result;

/// The most row groups that are encoded at once, which bounds the memory on a machine of any size.
const MOST_THREADS: usize = 4;
/// Pages of the default 20,000 rows compress less well.
const PAGE_ROWS: usize = 1 << 17;
/// A column's writer takes some tens of bytes for each value that it is given at once.
const ROWS_AT_ONCE: usize = 1 << 13;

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
    for field in schema.fields() {
        let column = ColumnPath::from(field.name().as_str());
        let encoding = match field.data_type() {
            // Wide numbers are codes and ranks, which seldom repeat but mostly rise.
            DataType::Int64 | DataType::UInt32 => Encoding::DELTA_BINARY_PACKED,
            // These come in long runs, which zstd finds sooner than a dictionary.
            DataType::UInt16 => Encoding::PLAIN,
            // No list is sorted by its text, so its bounds would rule out no row group.
            DataType::Utf8 => {
                properties = properties.set_column_statistics_enabled(column, EnabledStatistics::None);
                continue;
            }
            _ => continue,
        };
        properties =
            properties.set_column_dictionary_enabled(column.clone(), false).set_column_encoding(column, encoding);
    }
    properties.build()
}

fn encode(batch: &RecordBatch, mut writers: Vec<ArrowColumnWriter>) -> RowGroup {
    for start in (0..batch.num_rows()).step_by(ROWS_AT_ONCE) {
        let rows = batch.slice(start, ROWS_AT_ONCE.min(batch.num_rows() - start));
        let mut writers = writers.iter_mut();
        for (field, values) in rows.schema_ref().fields().iter().zip(rows.columns()) {
            for (leaf, writer) in compute_leaves(field, values)?.iter().zip(&mut writers) {
                writer.write(leaf)?;
            }
        }
    }
    writers.into_iter().map(ArrowColumnWriter::close).collect()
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
