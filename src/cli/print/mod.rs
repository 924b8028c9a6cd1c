//! The printer, which owns the output formats.
//!
//! A command never asks which format is wanted. A result implements [`Record`], which gives its text, columns and
//! pictures. A list that may have billions of records is a [`PackedList`] instead: it names the columns of the
//! packed responses, and is printed straight from those. For Arrow and Parquet the worker sends the columns itself.

mod bulk;
mod columnar;
mod gallery;
pub(super) mod label;
mod packed;
mod parquet;
mod picture;
mod record;
mod sums;
mod svg;
mod terminal;
mod tile;

use std::{fmt, io::Write};

use arrow_array::RecordBatch;
use serde::{Deserialize, Serialize};

use self::{bulk::BulkEncoder, columnar::ColumnarWriter, gallery::Gallery, parquet::ParquetWriter};
pub(super) use self::{
    gallery::{MAX_NOTES, check_drawing_size},
    packed::{ColumnType, PackedColumn, PackedList},
    picture::{Picture, Style},
    record::{Column, Node, Record, Table, Value, as_string, encode, write_json, write_named},
    sums::{Count, Eighths},
    tile::{Colour, Paint},
};
use super::{
    error::{Result, garbled},
    output::Output,
};
use crate::api::{ArrowBatch, BulkPage, Encoding};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Text,
    Jsonl,
    Csv,
    Packed,
    Arrow,
    Parquet,
    Draw,
    Svg,
    Graphml,
}

impl Format {
    pub fn is_drawing(self) -> bool {
        matches!(self, Self::Draw | Self::Svg)
    }

    pub fn is_columnar(self) -> bool {
        matches!(self, Self::Arrow | Self::Parquet)
    }

    /// What to ask a worker for. Even for text, packed records are many times faster than readable ones.
    pub fn encoding(self) -> Encoding {
        if self.is_columnar() { Encoding::Arrow } else { Encoding::Packed }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

pub(super) const PACKED_LIST_FORMATS: &[Format] = &[
    Format::Text,
    Format::Jsonl,
    Format::Csv,
    Format::Packed,
    Format::Arrow,
    Format::Parquet,
    Format::Draw,
    Format::Svg,
];

/// Writes results in one format. Whatever it is given is passed on at once, except pictures that wait for others.
///
/// A header waits for the first results, even if they are none, so that a refused request writes nothing.
pub(super) struct Printer {
    pub out: Output,
    format: Format,
    gallery: Gallery,
    /// Made for a packed list's first page.
    bulk: Option<BulkEncoder>,
    /// Made for the first record batch.
    columnar: Option<ColumnarWriter>,
    /// A Parquet file that lacks only its footer.
    parquet: Option<ParquetWriter>,
    buffer: Vec<u8>,
    has_begun: bool,
    has_ended: bool,
}

impl Printer {
    pub fn new(format: Format, out: Output) -> Self {
        let gallery = Gallery::new(format, out.has_colour());
        Self {
            out,
            format,
            gallery,
            bulk: None,
            columnar: None,
            parquet: None,
            buffer: Vec::new(),
            has_begun: false,
            has_ended: false,
        }
    }

    pub fn format(&self) -> Format {
        self.format
    }

    pub fn print<R: Record>(&mut self, records: impl IntoIterator<Item = R>) -> Result {
        if self.format.is_drawing() {
            for record in records {
                record.pictures()?.into_iter().try_for_each(|picture| self.draw(picture))?;
            }
        } else {
            encode(self.format, !self.has_begun, records, &mut self.buffer)?;
        }
        self.flush()
    }

    /// Prints a command's only record, and finishes.
    pub fn print_last(mut self, record: impl Record) -> Result {
        self.print([record])?;
        self.finish()
    }

    /// Prints a page that is in the format's [encoding](Format::encoding).
    pub fn print_page<P: BulkPage>(&mut self, list: &PackedList<P>, mut page: P) -> Result {
        if !self.format.is_columnar() {
            return self.print_packed(list, &page);
        }
        self.print_arrow(&page.arrow_mut().take().unwrap_or_default())
    }

    pub fn print_arrow(&mut self, arrow: &ArrowBatch) -> Result {
        self.print_batch(columnar::decode(arrow).map_err(garbled)?)
    }

    pub fn print_batch(&mut self, batch: RecordBatch) -> Result {
        let writer = match &mut self.columnar {
            Some(writer) => writer,
            none => none.insert(ColumnarWriter::new(self.format, batch.schema())?),
        };
        writer.write(batch, &mut self.out)
    }

    fn print_packed<P>(&mut self, list: &PackedList<P>, page: &P) -> Result {
        let columns = list.columns_of(page)?;
        let first_values = columns[0].chunks_exact(list.columns[0].kind.width());
        let encoder = self.bulk.get_or_insert_with(|| BulkEncoder::new(self.format, &list.columns));
        match self.format {
            Format::Packed if columns.len() == 1 || columns[0].is_empty() => self.out.write_all(columns[0])?,
            Format::Packed => bulk::interleave(&columns, first_values.len(), &mut self.buffer),
            Format::Draw | Format::Svg => {
                // A picture's caption is its record's line of text.
                let mut text = Vec::new();
                encoder.encode(&columns, &mut text)?;
                for (value, caption) in first_values.zip(String::from_utf8_lossy(&text).lines()) {
                    self.draw((list.draw)(value, caption.into())?)?;
                }
            }
            _ => {
                if self.format == Format::Csv && !self.has_begun {
                    self.out.write_all((list.csv_header() + "\n").as_bytes())?;
                }
                encoder.encode(&columns, &mut self.out)?;
            }
        }
        self.flush()
    }

    pub fn draw(&mut self, picture: Picture) -> Result {
        self.gallery.add(picture, &mut self.buffer)?;
        if self.buffer.len() >= bulk::CHUNK_BYTES { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result {
        self.has_begun = true;
        Ok(self.out.write_all(self.buffer.drain(..).as_slice())?)
    }

    /// Writes whatever ends the format, except for a Parquet file's footer.
    pub fn end(&mut self) -> Result {
        if std::mem::replace(&mut self.has_ended, true) {
            return Ok(());
        }
        match self.format {
            Format::Draw | Format::Svg => self.gallery.finish(&mut self.buffer)?,
            Format::Graphml => self.buffer.extend(record::GRAPHML_END.bytes()),
            _ => self.parquet = self.columnar.take().map_or(Ok(None), |writer| writer.end(&mut self.out))?,
        }
        self.flush()
    }

    pub fn finish(self) -> Result {
        self.finish_with(None)
    }

    /// `metadata` is a key and its value, for a Parquet file's footer.
    pub fn finish_with(mut self, metadata: Option<(&str, String)>) -> Result {
        self.end()?;
        self.parquet.map_or(Ok(()), |file| file.write_footer(metadata, &mut self.out))?;
        self.out.finish()
    }
}
