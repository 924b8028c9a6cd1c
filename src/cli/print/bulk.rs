//! The fast path that turns packed columns into text, JSON or CSV, at a few nanoseconds a record.
//!
//! All punctuation, and the text of every value that fits a byte, is worked out once. A record is then a few copies
//! of such fragments, each of a fixed size.

use std::io::Write;

use super::{ColumnType, Format, PackedColumn, packed::WriteText};
use crate::{
    cli::error::{Result, garbled},
    digits::hex_digits,
};

/// Output is written in chunks of about this size, which stay in the processor's cache.
pub(super) const CHUNK_BYTES: usize = 64 << 10;
const FRAGMENT_BYTES: usize = 32;

/// A short text. Copying all its 32 bytes is one store, where copying the exact length would be a call.
#[derive(Clone, Copy)]
struct Fragment {
    bytes: [u8; FRAGMENT_BYTES],
    len: usize,
}

impl Fragment {
    fn new(text: impl AsRef<[u8]>) -> Self {
        let text = text.as_ref();
        let mut bytes = [0; FRAGMENT_BYTES];
        bytes[..text.len()].copy_from_slice(text);
        Self { bytes, len: text.len() }
    }
}

/// How the values of one column are written.
enum Cell {
    Hex,
    Text(WriteText),
    U16,
    U32,
    /// Each byte is looked up: the last in the second table, and the others in the first, which adds a separator.
    Lookup(Box<[[Fragment; 256]; 2]>),
}

impl Cell {
    fn lookup(separator: &str, text: impl Fn(u8) -> String) -> Self {
        let table = |after| std::array::from_fn(|byte| Fragment::new(text(byte as u8) + after));
        Self::Lookup(Box::new([table(separator), table("")]))
    }
}

struct Step {
    before: Fragment,
    cell: Cell,
    width: usize,
}

pub(super) struct BulkEncoder {
    steps: Vec<Step>,
    end: Fragment,
    /// A chunk, and room for one more record and the unused end of its last fragment.
    buffer: Vec<u8>,
}

/// `common_code` as `commonCode`.
fn json_name(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}

/// The text before a column's value, the value, and the text after it.
fn layout<P>(format: Format, column: &PackedColumn<P>, is_first: bool) -> (String, Cell, &'static str) {
    let is_json = format == Format::Jsonl;
    let separator = if is_json || format == Format::Csv { "," } else { " " };
    let mut start = String::from(if is_first { "" } else { separator });
    if is_json {
        start += &format!("\"{}\":", json_name(column.name));
    }
    let [quote, open, close] = if is_json { ["\"", "[", "]"] } else { [""; 3] };
    match column.kind {
        ColumnType::Code => (start + quote, Cell::Hex, quote),
        ColumnType::Text { write, .. } => (start + quote, Cell::Text(write), quote),
        ColumnType::U16 => (start, Cell::U16, ""),
        ColumnType::U32 => (start, Cell::U32, ""),
        ColumnType::PaddedU8 => {
            let digits = if separator == " " { 2 } else { 1 };
            (start, Cell::lookup("", |byte| format!("{byte:0digits$}")), "")
        }
        ColumnType::Letters { .. } => {
            let letter = |byte: u8| if byte.is_ascii_alphabetic() { char::from(byte) } else { '?' };
            (start + quote, Cell::lookup("", |byte| letter(byte).into()), quote)
        }
        ColumnType::U8s { .. } => (start + open, Cell::lookup(separator, |byte| byte.to_string()), close),
        ColumnType::OptionalU8 { null, null_text, .. } => {
            // JSON leaves out a null together with its name, so the name is part of each value's text.
            let text = |byte| match format {
                _ if byte != null => format!("{start}{byte}"),
                Format::Jsonl => String::new(),
                Format::Csv => start.clone(),
                _ => format!("{start}{null_text}"),
            };
            (String::new(), Cell::lookup("", text), "")
        }
        ColumnType::Squares { side, .. } => {
            let text = |byte: u8| {
                let row = byte / side % side;
                let column = byte % side;
                match format {
                    Format::Jsonl => format!("{{\"row\":{row},\"column\":{column}}}"),
                    Format::Csv => format!("{row},{column}"),
                    _ => format!("{}{}", char::from(b'a' + column), side - row),
                }
            };
            (start + open, Cell::lookup(separator, text), close)
        }
    }
}

impl BulkEncoder {
    /// Any format but JSON and CSV gets text.
    pub fn new<P>(format: Format, columns: &[PackedColumn<P>]) -> Self {
        let [mut pending, end] = if format == Format::Jsonl { ["{", "}\n"] } else { ["", "\n"] };
        let mut steps = Vec::new();
        for column in columns {
            let (before, cell, after) = layout(format, column, steps.is_empty());
            steps.push(Step { before: Fragment::new([pending, &before].concat()), cell, width: column.kind.width() });
            pending = after;
        }
        let most_fragments = steps.iter().map(|step| 1 + step.width).sum::<usize>() + 1;
        let buffer = vec![0; CHUNK_BYTES + most_fragments * FRAGMENT_BYTES];
        Self { steps, end: Fragment::new([pending, end].concat()), buffer }
    }

    /// Writes the records of columns that hold equally many values.
    pub fn encode(&mut self, columns: &[&[u8]], out: &mut dyn Write) -> Result {
        let records = 0..columns[0].len() / self.steps[0].width;
        let writer = Writer { bytes: &mut self.buffer, len: 0 };
        match &self.steps[..] {
            // These records are the shortest, so they get a loop that makes no choices.
            [Step { before, cell: Cell::Lookup(tables), width }] => {
                writer.write_records(columns[0].chunks_exact(*width), self.end, out, |writer, value| {
                    writer.put(before);
                    writer.put_lookups(tables, value)
                })
            }
            [step] => writer.write_records(columns[0].chunks_exact(step.width), self.end, out, |writer, value| {
                writer.put_value(step, value)
            }),
            steps => writer.write_records(records, self.end, out, |writer, record| {
                for (step, values) in steps.iter().zip(columns) {
                    writer.put_value(step, &values[record * step.width..][..step.width])?;
                }
                Some(())
            }),
        }
    }
}

/// Appends packed records, each with its value of every column.
pub(super) fn interleave(columns: &[&[u8]], records: usize, bytes: &mut Vec<u8>) {
    let record_width = columns.iter().map(|values| values.len() / records).sum::<usize>();
    let mut offset = bytes.len();
    bytes.resize(offset + records * record_width, 0);
    for values in columns {
        let width = values.len() / records;
        let slots = bytes[offset..].chunks_mut(record_width);
        // A copy of a known length is a store, and any other a call.
        match width {
            1 => slots.zip(*values).for_each(|(slot, &value)| slot[0] = value),
            8 => slots.zip(values.as_chunks::<8>().0).for_each(|(slot, value)| slot[..8].copy_from_slice(value)),
            _ => slots.zip(values.chunks(width)).for_each(|(slot, value)| slot[..width].copy_from_slice(value)),
        }
        offset += width;
    }
}

struct Writer<'a> {
    bytes: &'a mut [u8],
    len: usize,
}

impl Writer<'_> {
    #[inline(always)]
    fn write_records<T>(
        mut self,
        records: impl Iterator<Item = T>,
        end: Fragment,
        out: &mut dyn Write,
        put_record: impl Fn(&mut Self, T) -> Option<()>,
    ) -> Result {
        for record in records {
            put_record(&mut self, record).ok_or_else(|| garbled("a value is malformed"))?;
            self.put(&end);
            if self.len >= CHUNK_BYTES {
                out.write_all(&self.bytes[..std::mem::take(&mut self.len)])?;
            }
        }
        Ok(out.write_all(&self.bytes[..self.len])?)
    }

    #[inline(always)]
    fn put_value(&mut self, step: &Step, value: &[u8]) -> Option<()> {
        self.put(&step.before);
        match &step.cell {
            Cell::Hex => self.put_bytes(&hex_digits(u64::from_le_bytes(*value.first_chunk()?))),
            Cell::Text(write) => self.len += write(value, self.bytes[self.len..].first_chunk_mut()?)?,
            Cell::U16 => {
                self.put_bytes(itoa::Buffer::new().format(u16::from_le_bytes(*value.first_chunk()?)).as_bytes());
            }
            Cell::U32 => {
                self.put_bytes(itoa::Buffer::new().format(u32::from_le_bytes(*value.first_chunk()?)).as_bytes());
            }
            Cell::Lookup(tables) => self.put_lookups(tables, value)?,
        }
        Some(())
    }

    #[inline(always)]
    fn put_lookups(&mut self, [within, at_end]: &[[Fragment; 256]; 2], value: &[u8]) -> Option<()> {
        let (&last, others) = value.split_last()?;
        for &byte in others {
            self.put(&within[usize::from(byte)]);
        }
        self.put(&at_end[usize::from(last)]);
        Some(())
    }

    #[inline(always)]
    fn put(&mut self, fragment: &Fragment) {
        self.bytes[self.len..self.len + FRAGMENT_BYTES].copy_from_slice(&fragment.bytes);
        self.len += fragment.len;
    }

    #[inline(always)]
    fn put_bytes(&mut self, bytes: &[u8]) {
        self.bytes[self.len..self.len + bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
    }
}
