//! `puzzled safe-squares`.

pub mod contest;

use std::{
    io::{self, BufRead, Write},
    path::{Path, PathBuf},
};

use clap::Args;
use serde::Serialize;

use crate::{
    ReadError, Square,
    api::{self, ChessBoard},
    cli::{
        Session,
        error::Result,
        input::{self, Lines},
        list::each_page,
        print::{Colour, Count, Format, Paint, Picture, Printer, Record, Style, check_drawing_size},
    },
    client::Client,
    safe_squares::Setup,
};

/// Count the empty squares that no queen, rook, bishop or knight attacks
#[derive(Args)]
#[command(after_help = "\
Examples:
  printf '.K.Q\\n..PQ\\n....\\n....\\n' | puzzled safe-squares --input - --marked
  puzzled safe-squares --input boards.txt --contest")]
pub struct SafeSquares {
    /// A grid (Q queen, R rook, B bishop, K or N knight, P pawn, . empty), or a size and pieces like
    /// "2, 3, (('Q', 0, 0), ('K', 1, 2))"; - is standard input
    #[arg(long, short, value_name = "FILE")]
    input: PathBuf,
    /// The file lists many boards as numbers, as in programming contests, and ends with 0 0
    #[arg(long)]
    contest: bool,
    /// Print the board with * on attacked squares, in place of the count
    #[arg(long, conflicts_with = "plain")]
    marked: bool,
    /// Print the board without marks, in place of the count
    #[arg(long)]
    plain: bool,
}

/// Whether the first line has only numbers, with no comma between them.
fn starts_as_contest(text: &[u8]) -> bool {
    let line = text.trim_ascii_start().split(|byte| matches!(byte, b'\n' | b'\r')).next().unwrap_or_default();
    !line.is_empty() && line.iter().all(|byte| byte.is_ascii_digit() || byte.is_ascii_whitespace())
}

fn read_board(path: &Path) -> Result<ChessBoard> {
    let Setup { rows, columns, queens, knights, pawns, rooks, bishops } = input::board(path, |mut input| {
        let may_be_contest = starts_as_contest(input.fill_buf()?);
        Setup::read(input).map_err(|mut error| {
            if may_be_contest && let ReadError::Invalid { reason, .. } = &mut error {
                reason.push_str("; the contest format needs --contest");
            }
            error
        })
    })?;
    let [queens, knights, pawns, rooks, bishops] =
        [queens, knights, pawns, rooks, bishops].map(|squares| squares.into_iter().map(Into::into).collect());
    Ok(ChessBoard { rows, columns, queens, knights, pawns, rooks, bishops })
}

impl SafeSquares {
    pub async fn run(self, session: &Session) -> Result {
        let shows_board = self.marked || self.plain || session.format.is_drawing();
        let mut printer = session.printer(if shows_board { BoardRow::FORMATS } else { Count::FORMATS })?;
        let mut boards =
            if self.contest { contest::read(Lines::open(&self.input)?)? } else { vec![read_board(&self.input)?] };
        let client = session.client().await?;
        if shows_board {
            for (board, number) in boards.into_iter().zip(1..) {
                self.show(&client, board, number, &mut printer).await?;
            }
        } else if self.contest {
            contest::count(&client, boards, &mut printer).await?;
        } else {
            let count = client.call(api::CountSafeSquaresRequest { board: boards.pop() }).await?.count;
            printer.print([Count { count }])?;
        }
        printer.finish()
    }

    /// A board may be a gigabyte of text, so its rows are printed as they come. Only a picture waits for them all.
    async fn show(&self, client: &Client, board: ChessBoard, number: u32, printer: &mut Printer) -> Result {
        let is_drawing = printer.format().is_drawing();
        if is_drawing {
            check_drawing_size(u64::from(board.rows) * u64::from(board.columns))?;
        }
        let mut picture = Picture::new(Style::Chequered, board.rows, board.columns, format!("board {number}"));
        let mut indexes = 0..;
        let mut safe = 0;
        let pages = client.stream(api::MarkBoardRequest { board: Some(board), plain: self.plain, limit: None });
        each_page(pages, printer.out.is_terminal(), |page| {
            let rows = page.rows.into_iter().zip(&mut indexes);
            let rows = rows.map(|(squares, row)| BoardRow { board: number, row, squares });
            if is_drawing {
                for row in rows {
                    safe += row.squares.matches('.').count();
                    row.paint(&mut picture, self.plain);
                }
                return Ok(());
            }
            printer.print(rows)
        })
        .await?;
        if !self.plain {
            picture.caption = format!("{safe} safe");
        }
        if is_drawing { printer.draw(picture) } else { Ok(()) }
    }
}

#[derive(Serialize)]
struct BoardRow {
    board: u32,
    row: u32,
    squares: String,
}

impl Record for BoardRow {
    const FORMATS: &[Format] = &[Format::Text, Format::Jsonl, Format::Draw, Format::Svg];
    type Row = ();

    fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
        let gap = if self.board > 1 && self.row == 0 { "\n" } else { "" };
        [gap, &self.squares, "\n"].iter().try_for_each(|part| text.write_all(part.as_bytes()))
    }
}

impl BoardRow {
    fn paint(&self, picture: &mut Picture, is_plain: bool) {
        let squares_with = |letter| self.squares.match_indices(letter).map(|(at, _)| Square::new(self.row, at as u32));
        for (letter, figure) in [('Q', '♛'), ('R', '♜'), ('B', '♝'), ('K', '♞'), ('P', '♙'), ('*', '·')] {
            picture.put(squares_with(letter), Paint::Figure, figure);
        }
        if !is_plain {
            picture.put(squares_with('.'), Paint::Tint(Colour::GREEN), '✓');
        }
    }
}
