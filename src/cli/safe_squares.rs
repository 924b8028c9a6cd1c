//! `puzzled safe-squares`.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use clap::Args;
use futures_util::{StreamExt, stream};

use super::{
    Session, contest, count,
    drawing::Drawing,
    failure::{Failure, Outcome, refused},
    list::each_page,
    output::Output,
    picture::{Gallery, Paint, Picture},
    session::Format,
};
use crate::{
    Square,
    api::{self, ChessBoard, batch_answer::Response, batch_item::Request},
    client::{self, Workers},
    safe_squares::{MAX_PIECES, MAX_SIDE},
};

/// Count the empty squares that no queen or knight attacks
#[derive(Args)]
#[command(after_help = "\
Examples:
  printf '.K.Q\\n..PQ\\n....\\n....\\n' | puzzled safe-squares --input - --marked
  puzzled safe-squares --input boards.txt --contest")]
pub(super) struct SafeSquares {
    /// A drawn board: Q queen, K knight, P pawn, . empty; - is standard input
    #[arg(long, short, value_name = "FILE")]
    input: PathBuf,
    /// The file is in the contest format, with many boards
    #[arg(long)]
    contest: bool,
    /// Print the board with * on attacked squares, in place of the count
    #[arg(long, conflicts_with = "plain")]
    marked: bool,
    /// Print the board without marks, in place of the count
    #[arg(long)]
    plain: bool,
}

/// A marked board reads as the board that it marks.
const DRAWING: Drawing<5> = Drawing {
    cells: *b"QKP.*",
    legend: "Q (queen), K (knight), P (pawn) or . (empty); the contest format needs --contest",
    is_square: false,
    max_side: MAX_SIDE as usize,
};
/// The pieces in one batch of contest boards, counting a board as one.
const BATCH_PIECES: usize = 8192;

fn pieces(board: &ChessBoard) -> usize {
    board.queens.len() + board.knights.len() + board.pawns.len()
}

fn drawn_board(path: &Path) -> Outcome<ChessBoard> {
    // Room that goes unused costs nothing, and growing would touch twice the memory.
    let mut by_kind = [(); 3].map(|()| Vec::with_capacity(MAX_PIECES));
    let (rows, columns) = DRAWING.read(path, |row, cells| {
        for column in memchr::memchr3_iter(b'Q', b'K', b'P', cells) {
            let kind = usize::from(cells[column] == b'K') + 2 * usize::from(cells[column] == b'P');
            by_kind[kind].push(api::Square { row, column: column as u32 });
        }
        match by_kind.iter().map(Vec::len).sum::<usize>() {
            ..=MAX_PIECES => Ok(()),
            _ => Err(refused(format_args!("the board has more than {MAX_PIECES} pieces"))),
        }
    })?;
    let [queens, knights, pawns] = by_kind;
    Ok(ChessBoard { rows, columns, queens, knights, pawns })
}

impl SafeSquares {
    pub async fn run(self, session: &Session) -> Outcome {
        let shows_board = self.marked || self.plain || session.format.is_picture();
        let format = match shows_board {
            true => session.format_among(&[Format::Text, Format::Jsonl, Format::Draw, Format::Svg])?,
            false => session.format_among(&count::FORMATS)?,
        };
        let boards = if self.contest { contest::boards(&self.input)? } else { vec![drawn_board(&self.input)?] };
        let (workers, mut out) = (session.workers().await?, session.open()?);
        if shows_board {
            self.show(&workers, format, boards, &mut out).await?;
        } else if self.contest {
            count_contest(&workers, format, boards, &mut out).await?;
        } else {
            let count = workers.call(api::CountSafeSquaresRequest { board: boards.into_iter().next() }).await?.count;
            out.write_all(&count::word(format, count, false))?;
        }
        out.finish()
    }

    async fn show(&self, workers: &Workers, format: Format, boards: Vec<ChessBoard>, out: &mut Output) -> Outcome {
        let mut gallery = Gallery::new(format);
        for (board, number) in boards.into_iter().zip(1..) {
            let (rows, columns) = (board.rows, board.columns);
            if format.is_picture() {
                Gallery::check_size(u64::from(rows) * u64::from(columns))?;
            } else if format == Format::Text && number > 1 {
                writeln!(out)?;
            }
            let (mut picture, mut row, mut safe) = (Picture::new(rows, columns, String::new()), 0, 0);
            let (json_start, mut digits) = (format!(r#"{{"board":{number},"row":"#), itoa::Buffer::new());
            let pages = client::plain_list(
                workers,
                api::MarkBoardRequest { board: Some(board), plain: self.plain, limit: None },
            );
            each_page(pages, out.is_terminal(), |page| {
                for text in &page.rows {
                    match format {
                        Format::Text => out.line(&[text])?,
                        Format::Jsonl => {
                            out.line(&[&json_start, digits.format(row), r#","squares":""#, text, r#""}"#])?
                        }
                        _ => safe += paint_row(&mut picture, row, text),
                    }
                    row += 1;
                }
                Ok(())
            })
            .await?;
            if format.is_picture() {
                picture.caption = if self.plain { format!("board {number}") } else { format!("{safe} safe") };
                gallery.add(picture, out)?;
            }
        }
        gallery.finish(out)
    }
}

/// Says how many of the row's squares are left bare.
fn paint_row(picture: &mut Picture, row: u32, text: &str) -> usize {
    for (column, letter) in (0..).zip(text.chars()).filter(|&(_, letter)| letter != '.') {
        let paint = match letter {
            '*' => Paint::Attacked,
            'P' => Paint::Other,
            _ => Paint::Piece,
        };
        picture.put(Square::new(row, column), paint, letter);
    }
    text.matches('.').count()
}

async fn count_contest(workers: &Workers, format: Format, boards: Vec<ChessBoard>, out: &mut Output) -> Outcome {
    let mut boards = boards.into_iter();
    let batches = std::iter::from_fn(|| {
        let (mut items, mut size) = (Vec::new(), 0);
        while let Some(board) = (size < BATCH_PIECES).then(|| boards.next()).flatten() {
            size += 1 + pieces(&board);
            items.push(api::BatchItem {
                id: String::new(),
                request: Some(Request::CountSafeSquares(api::CountSafeSquaresRequest { board: Some(board) })),
            });
        }
        (!items.is_empty()).then_some((items, ()))
    });
    if format == Format::Csv {
        writeln!(out, "board,count")?;
    }
    let (mut answered, mut numbers) = (client::batch(workers, stream::iter(batches)), 1..);
    while let Some((answers, ())) = answered.next().await.transpose()? {
        for (answer, number) in answers.into_iter().zip(&mut numbers) {
            let Some(Response::CountSafeSquares(api::CountSafeSquaresResponse { count })) = answer.response else {
                return Err(Failure::Failed(format!("board {number} got no count, but {:?}", answer.response)));
            };
            match format {
                Format::Text => writeln!(out, "Board {number} has {count} safe squares.")?,
                Format::Csv => out.csv_line(&[&number, &count])?,
                Format::Jsonl => writeln!(out, "{{\"board\":{number},\"count\":\"{count}\"}}")?,
                _ => out.write_all(&count::word(format, count, false))?,
            }
        }
    }
    Ok(())
}
