//! The columns of a list whose pages hold packed records, with the values of each column back to back.

use super::Picture;
use crate::cli::error::{Result, garbled};

/// All that the printer needs to know of a list whose pages are of type `P`.
pub struct PackedList<P> {
    /// There is at least one.
    pub columns: Vec<PackedColumn<P>>,
    /// Draws a record from the bytes of its first column, with the given caption.
    pub draw: Box<Draw>,
}

type Draw = dyn Fn(&[u8], String) -> Result<Picture>;

pub struct PackedColumn<P> {
    /// The field's name in the API's readable records, like `common_code`.
    pub name: &'static str,
    pub kind: ColumnType,
    pub values: fn(&P) -> &[u8],
}

/// Writes text that needs no quoting in CSV or JSON, and gives its length, or nothing for a bad value.
pub type WriteText = fn(&[u8], &mut [u8; 32]) -> Option<usize>;

pub enum ColumnType {
    /// 8 bytes, shown as nine hex digits.
    Code,
    /// So many bytes, shown as the text that a function writes.
    Text { width: usize, write: WriteText },
    /// So many ASCII letters, shown as they are.
    Letters { len: usize },
    /// A number of 1 byte, which text shows with at least two digits, so that lines sort by it.
    PaddedU8,
    /// A number of 2 bytes.
    U16,
    /// A number of 4 bytes.
    U32,
    /// A number of 1 byte, where `null` stands for none. Text shows that as `null_text`.
    OptionalU8 { csv_name: String, null: u8, null_text: &'static str },
    /// So many numbers of 1 byte. CSV has a column for each, like `row_0` for the name `row`.
    U8s { len: usize, csv_name: &'static str },
    /// So many squares of a chess board, each in 1 byte as row × side + column.
    Squares { len: usize, side: u8 },
}

impl ColumnType {
    /// The bytes of one value.
    pub(super) fn width(&self) -> usize {
        match *self {
            Self::Code => 8,
            Self::Text { width, .. } => width,
            Self::U16 => 2,
            Self::U32 => 4,
            Self::PaddedU8 | Self::OptionalU8 { .. } => 1,
            Self::Letters { len } | Self::U8s { len, .. } | Self::Squares { len, .. } => len,
        }
    }
}

impl<P> PackedList<P> {
    pub fn csv_header(&self) -> String {
        let names = self.columns.iter().flat_map(|column| match &column.kind {
            ColumnType::OptionalU8 { csv_name, .. } => vec![csv_name.clone()],
            ColumnType::U8s { len, csv_name } => (0..*len).map(|index| format!("{csv_name}_{index}")).collect(),
            ColumnType::Squares { len, .. } => (0..*len).map(|index| format!("row_{index},column_{index}")).collect(),
            _ => vec![column.name.into()],
        });
        names.collect::<Vec<_>>().join(",")
    }

    /// The bytes of each column of a page, which are checked to hold the same number of values.
    pub(super) fn columns_of<'a>(&self, page: &'a P) -> Result<Vec<&'a [u8]>> {
        let values: Vec<_> = self.columns.iter().map(|column| (column.values)(page)).collect();
        let records = values[0].len().checked_div(self.columns[0].kind.width());
        let is_whole = |(column, values): (&PackedColumn<P>, &&[u8])| {
            records.is_some_and(|records| values.len() == records * column.kind.width())
        };
        if self.columns.iter().zip(&values).all(is_whole) {
            Ok(values)
        } else {
            Err(garbled("its columns differ in length"))
        }
    }
}
