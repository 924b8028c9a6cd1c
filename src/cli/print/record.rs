//! Results that are ordinary values, and how each format writes them.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use serde::{Serialize, Serializer};

use super::{Format, Picture};
use crate::cli::error::Result;

/// A result. Its JSON is what it serializes to, and it needs only the methods of the formats that it lists.
pub trait Record: Serialize {
    const FORMATS: &[Format];
    /// A row of its table. Most records are one row, but a solution has a row for each move.
    type Row: 'static;
    const COLUMNS: &[Column<Self::Row>] = &[];

    fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()>;

    fn write_rows(&self, _: &mut Table<Self::Row>) {}

    fn write_packed(&self, _: &mut Vec<u8>) {}

    fn pictures(&self) -> Result<Vec<Picture>> {
        Ok(Vec::new())
    }

    fn node(&self) -> Option<Node<'_>> {
        None
    }
}

/// A column's name, and how to get its value from a row.
pub type Column<R> = (&'static str, fn(&R) -> Value<'_>);

pub enum Value<'a> {
    Text(Cow<'a, str>),
    Number(u64),
    Null,
}

/// A node of a graph, with its edges to the nodes that came earlier. Ids must need no escaping in XML.
pub struct Node<'a> {
    pub id: &'a str,
    pub distance: u32,
    pub neighbours: Vec<&'a str>,
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<u32> for Value<'_> {
    fn from(number: u32) -> Self {
        Self::Number(number.into())
    }
}

impl<T: Into<Self>> From<Option<T>> for Value<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl Value<'_> {
    fn text<'a>(&'a self, digits: &'a mut itoa::Buffer) -> &'a str {
        match self {
            Self::Text(text) => text,
            Self::Number(number) => digits.format(*number),
            Self::Null => "",
        }
    }
}

/// Takes the rows of records, and writes them as CSV.
pub struct Table<'a, R: 'static> {
    columns: &'static [Column<R>],
    csv: csv::Writer<&'a mut Vec<u8>>,
}

impl<R> Table<'_, R> {
    pub fn push(&mut self, row: &R) {
        self.push_values(|(_, value)| value(row));
    }

    /// Stands for an input that has no answer, so that the rows still line up with the inputs.
    pub fn push_nulls(&mut self) {
        self.push_values(|_| Value::Null);
    }

    fn push_values<'a>(&mut self, value: impl Fn(&Column<R>) -> Value<'a>) {
        let mut digits = itoa::Buffer::new();
        let written = self.columns.iter().try_for_each(|column| self.csv.write_field(value(column).text(&mut digits)));
        written.and_then(|()| self.csv.write_record([""; 0])).expect("the rows are equally long, and go to memory");
    }
}

const GRAPHML_START: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="distance" for="node" attr.name="distance" attr.type="int"/>
<graph edgedefault="undirected">
"#;
pub(super) const GRAPHML_END: &str = "</graph>\n</graphml>\n";

/// Appends records in a format that is no drawing. The first records of an output come after its header.
pub fn encode<R: Record>(
    format: Format,
    is_first: bool,
    records: impl IntoIterator<Item = R>,
    bytes: &mut Vec<u8>,
) -> io::Result<()> {
    let mut records = records.into_iter();
    match format {
        Format::Text | Format::Draw | Format::Svg => records.try_for_each(|record| record.write_text(bytes))?,
        Format::Jsonl => records.try_for_each(|record| write_json(&record, bytes))?,
        Format::Packed => records.for_each(|record| record.write_packed(bytes)),
        Format::Csv => {
            let mut table = Table { columns: R::COLUMNS, csv: csv::Writer::from_writer(bytes) };
            if is_first {
                table.push_values(|&(name, _)| name.into());
            }
            records.for_each(|record| record.write_rows(&mut table));
            table.csv.flush()?;
        }
        Format::Arrow | Format::Parquet => return Err(io::Error::other(format!("only a list can be {format}"))),
        Format::Graphml => {
            bytes.extend(if is_first { GRAPHML_START } else { "" }.bytes());
            records.for_each(|record| record.node().iter().for_each(|node| write_node(node, bytes)));
        }
    }
    Ok(())
}

fn write_node(Node { id, distance, neighbours }: &Node, text: &mut Vec<u8>) {
    // A graph may have tens of millions of edges, which is too many for `write!`.
    let mut put = |parts: [&str; 5]| parts.iter().for_each(|part| text.extend_from_slice(part.as_bytes()));
    put(["<node id=\"", id, "\"><data key=\"distance\">", itoa::Buffer::new().format(*distance), "</data></node>\n"]);
    neighbours.iter().for_each(|other| put(["<edge source=\"", id, "\" target=\"", other, "\"/>\n"]));
}

pub fn write_json(value: &impl Serialize, text: &mut Vec<u8>) -> io::Result<()> {
    serde_json::to_writer(&mut *text, value)?;
    text.write_all(b"\n")
}

/// Writes a line of text with the first column's value, and then `name=value` for each other column.
pub fn write_named<R: Record<Row = R> + 'static>(record: &R, text: &mut Vec<u8>) -> io::Result<()> {
    for (index, (name, value)) in R::COLUMNS.iter().enumerate() {
        if index > 0 {
            write!(text, " {name}=")?;
        }
        text.write_all(value(record).text(&mut itoa::Buffer::new()).as_bytes())?;
    }
    text.write_all(b"\n")
}

/// Serializes a count as protobuf's JSON does, since many readers would round a number past 2^53.
pub fn as_string<S: Serializer>(count: &u64, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_str(count)
}
