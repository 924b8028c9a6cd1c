//! `puzzled blokus`.

mod board;
mod colours;
mod games;
mod moves;
mod review;

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};

use crate::{
    Square,
    api::{self, blokus_game::Start},
    blokus::{
        Placement,
        game::{Game, Position, Review},
    },
    cli::{
        Session,
        count::CountOptions,
        error::{Result, refused},
        input,
        print::{Colour, Format, Paint, Picture, Style},
    },
};

/// Blokus: review and play whole games, or check a board
///
/// A game is a .blksgf record of Classic or Duo, as Pentobi saves it: (;GM[Blokus Duo];B[f9,e10,f10,g10,f11])
#[derive(Subcommand)]
pub enum Blokus {
    Review(review::Review),
    Moves(moves::Moves),
    /// Count the sequences of so many turns; a colour that has no move passes
    #[command(after_help = "Example:\n  echo '(;GM[Blokus Duo])' | puzzled blokus perft 2 --input -")]
    Perft {
        /// The number of turns
        depth: u32,
        #[command(flatten)]
        game: GameFile,
        #[command(flatten)]
        options: CountOptions,
    },
    Games(games::Games),
    Check(board::Check),
    Placements(board::Placements),
}

impl Blokus {
    pub async fn run(self, session: &Session) -> Result {
        match self {
            Self::Review(review) => review.run(session).await,
            Self::Moves(moves) => moves.run(session).await,
            Self::Perft { depth, game, options } => {
                let game = game_from(&position_in(&game.input)?);
                options.run(session, api::TrackSequenceCountRequest { game, depth, options: None }).await
            }
            Self::Games(games) => games.run(session).await,
            Self::Check(check) => check.run(session).await,
            Self::Placements(placements) => placements.run(session).await,
        }
    }
}

const FORMATS: &[Format] = &[Format::Text, Format::Jsonl, Format::Csv, Format::Draw, Format::Svg];
const COLOURS: [Colour; 4] = [Colour::BLUE, Colour::AMBER, Colour::RED, Colour::GREEN];

#[derive(Args)]
pub struct GameFile {
    /// A game record; - is standard input
    #[arg(long, short, value_name = "FILE")]
    input: PathBuf,
}

/// A record's game, and what it comes to.
fn read_game(path: &Path, text: &str) -> Result<(Game, Review)> {
    let name = input::name(path);
    let game = Game::read(text).map_err(|error| input::read_error(&name, error))?;
    let review = game.review().map_err(|error| refused(error).at(name))?;
    Ok((game, review))
}

/// Where the game in a file ends, if all its moves are legal.
fn position_in(path: &Path) -> Result<Position> {
    let (_, Review { position, fault }) = read_game(path, &input::board_text(path)?)?;
    fault.map_or(Ok(position), |fault| Err(refused(fault).at(input::name(path))))
}

fn game_from(position: &Position) -> Option<api::BlokusGame> {
    Some(api::BlokusGame { start: Some(Start::Position(position.to_bytes().into())), ..Default::default() })
}

/// Numbers with spaces between.
fn spaced(numbers: impl IntoIterator<Item: ToString>) -> String {
    numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(" ")
}

/// Draws each piece by itself, so that it has its own outline. A start cell is framed until its colour has a piece.
fn picture(position: &Position, caption: String) -> Picture {
    let variant = position.variant();
    let mut picture = Picture::new(Style::Lettered, variant.side(), variant.side(), caption);
    for (colour, &start) in variant.start_cells().iter().enumerate() {
        position.pieces(colour).for_each(|piece| put(&mut picture, position, colour, piece));
        picture.put(position.pieces(colour).next().is_none().then_some(start), Paint::Frame, "");
    }
    picture
}

fn put(picture: &mut Picture, position: &Position, colour: usize, piece: Placement) {
    picture.put(piece.cells(), Paint::Block(COLOURS[colour]), position.variant().colour_name(colour));
}

fn squares(cells: &[api::Square]) -> Vec<Square> {
    cells.iter().map(Square::from).collect()
}
