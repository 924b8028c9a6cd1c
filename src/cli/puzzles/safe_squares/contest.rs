//! The contest format of safe squares: many boards, with rows and columns from 1, and a line of answer for each.

use std::io::{self, Write};

use futures_util::{TryStreamExt, stream};
use serde::Serialize;

use crate::{
    api::{self, BatchAnswer, ChessBoard, batch_answer::Response, batch_item::Request},
    cli::{
        error::{CommandError, Result, garbled},
        input::Lines,
        print::{Column, Count, Format, Printer, Record, Table, Value, as_string},
    },
    client::{self, Client},
    safe_squares::{MAX_PIECES, MAX_SIDE},
};

/// The pieces in one batch of boards, counting each board as one more.
const BATCH_PIECES: usize = 8192;

/// The numbers of a contest file, however they are spread over lines.
struct Numbers {
    lines: Lines,
    ahead: std::vec::IntoIter<u32>,
}

impl Numbers {
    fn next(&mut self) -> Result<Option<u32>> {
        if let Some(number) = self.ahead.next() {
            return Ok(Some(number));
        }
        let Some(line) = self.lines.next()? else { return Ok(None) };
        let number = |text: &str| {
            text.parse().map_err(|_| self.lines.refuse(format_args!("{text:.20} is not a count, row or column")))
        };
        self.ahead = line.split_whitespace().map(number).collect::<Result<Vec<_>>>()?.into_iter();
        self.next()
    }

    fn within(&mut self, what: &str, least: u32, most: u32) -> Result<u32> {
        match self.next()? {
            Some(number) if (least..=most).contains(&number) => Ok(number),
            Some(number) => Err(self.lines.refuse(format_args!("{what} is {number}, but must be {least} to {most}"))),
            None => Err(self.lines.refuse(format_args!("the file ends where {what} should be, without 0 0"))),
        }
    }

    fn board(&mut self, rows: u32) -> Result<ChessBoard> {
        if rows > MAX_SIDE {
            return Err(self.lines.refuse(format_args!("the number of rows is {rows}, but must be 1 to {MAX_SIDE}")));
        }
        let columns = self.within("the number of columns", 1, MAX_SIDE)?;
        let mut taken = rustc_hash::FxHashSet::default();
        let mut squares = |what: &str| -> Result<Vec<api::Square>> {
            let count = self.within(what, 0, (MAX_PIECES - taken.len()) as u32)?;
            taken.reserve(count as usize);
            let square = |_| {
                let row = self.within("a piece's row", 1, rows)?;
                let column = self.within("a piece's column", 1, columns)?;
                match taken.insert(row << 16 | column) {
                    true => Ok(api::Square { row: row - 1, column: column - 1 }),
                    false => Err(self.lines.refuse(format_args!("two pieces stand on row {row}, column {column}"))),
                }
            };
            (0..count).map(square).collect()
        };
        Ok(ChessBoard {
            rows,
            columns,
            queens: squares("the number of queens")?,
            knights: squares("the number of knights")?,
            pawns: squares("the number of pawns")?,
            ..ChessBoard::default()
        })
    }
}

/// The closing `0 0` is required, since nothing else shows that the file's last number is whole.
pub(in crate::cli) fn read(lines: Lines) -> Result<Vec<ChessBoard>> {
    let mut numbers = Numbers { lines, ahead: Vec::new().into_iter() };
    let mut boards = Vec::new();
    let reason = loop {
        match numbers.next()? {
            None if boards.is_empty() => break "there is no board in it",
            Some(rows @ 1..) => boards.push(numbers.board(rows)?),
            _ => match numbers.next()? {
                None => break "the file ends without 0 0, so it may be cut off",
                Some(1..) => break "a board has no rows; only 0 0 ends the file",
                Some(0) if numbers.next()?.is_some() => break "the file goes on after the 0 0 that ends it",
                Some(0) => return Ok(boards),
            },
        }
    };
    Err(numbers.lines.refuse(reason))
}

pub(super) async fn count(client: &Client, boards: Vec<ChessBoard>, printer: &mut Printer) -> Result {
    // A file with no boards still gets its header.
    if boards.is_empty() {
        return printer.print(None::<BoardCount>);
    }
    let mut boards = boards.into_iter();
    let batches = std::iter::from_fn(|| {
        let mut items = Vec::new();
        let mut size = 0;
        while size < BATCH_PIECES
            && let Some(board) = boards.next()
        {
            size += 1 + board.queens.len() + board.knights.len() + board.pawns.len();
            let request = Request::CountSafeSquares(api::CountSafeSquaresRequest { board: Some(board) });
            items.push(api::BatchItem { id: String::new(), request: Some(request) });
        }
        (!items.is_empty()).then_some((items, ()))
    });
    let mut answered = client.batches(stream::iter(batches));
    let mut numbers = 1..;
    while let Some((answers, ())) = answered.try_next().await? {
        let mut error = None;
        let counts = answers.into_iter().zip(&mut numbers).map(BoardCount::new);
        printer.print(counts.map_while(|count| count.map_err(|found| error = Some(found)).ok()))?;
        error.map_or(Ok(()), Err)?;
    }
    Ok(())
}

#[derive(Serialize)]
struct BoardCount {
    board: u32,
    #[serde(serialize_with = "as_string")]
    count: u64,
}

impl BoardCount {
    fn new((answer, board): (BatchAnswer, u32)) -> Result<Self> {
        let error: CommandError = match answer.response {
            Some(Response::CountSafeSquares(response)) => return Ok(Self { board, count: response.count }),
            Some(Response::Error(error)) => client::Error::from(&error).into(),
            _ => garbled("it has no count"),
        };
        Err(error.at(format_args!("board {board}")))
    }
}

impl Record for BoardCount {
    const FORMATS: &[Format] = Count::FORMATS;
    type Row = Self;
    const COLUMNS: &[Column<Self>] = &[("board", |row| row.board.into()), ("count", |row| Value::Number(row.count))];

    fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
        writeln!(text, "Board {} has {} safe squares.", self.board, self.count)
    }

    fn write_rows(&self, table: &mut Table<Self>) {
        table.push(self);
    }

    fn write_packed(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.count.to_le_bytes());
    }
}
