//! The records of a count's answer.

use std::io::{self, Write};

use serde::Serialize;

use super::{Column, Format, Record, Table, Value, as_string};

/// Declares a record that is one number.
macro_rules! number_record {
    ($(#[$doc:meta])* $record:ident { $field:ident }, $text:literal) => {
        $(#[$doc])*
        #[derive(Serialize)]
        pub struct $record {
            #[serde(serialize_with = "as_string")]
            pub $field: u64,
        }

        impl Record for $record {
            const FORMATS: &[Format] = &[Format::Text, Format::Jsonl, Format::Csv, Format::Packed];
            type Row = Self;
            const COLUMNS: &[Column<Self>] = &[(stringify!($field), |record| Value::Number(record.$field))];

            fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
                writeln!(text, $text, self.$field)
            }

            fn write_rows(&self, table: &mut Table<Self>) {
                table.push(self);
            }

            fn write_packed(&self, bytes: &mut Vec<u8>) {
                bytes.extend(self.$field.to_le_bytes());
            }
        }
    };
}

number_record! {
    /// The answer of a count.
    Count { count }, "{}"
}
number_record! {
    /// One shard of a count whose total is to be divided by 8.
    Eighths { eighths }, "{}/8"
}
