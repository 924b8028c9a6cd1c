//! The requests for safe squares in wire form. Their board may hold 100,000 squares.

use super::{
    ChessBoard, CountSafeSquaresRequest, MarkBoardRequest,
    encoded::Encoded,
    wire::{Content, Wire},
};

fn board_field(board: &Option<ChessBoard>) -> Wire {
    let Some(ChessBoard { rows, columns, queens, knights, pawns }) = board else { return Wire::default() };
    let mut wire = Wire(Vec::with_capacity(32 + 10 * (queens.len() + knights.len() + pawns.len())));
    wire.nest(1, |wire| {
        ChessBoard { rows: *rows, columns: *columns, ..Default::default() }.write(wire);
        for (number, squares) in [(3, queens), (4, knights), (5, pawns)] {
            wire.squares(number, squares.iter().map(Into::into));
        }
    });
    wire
}

pub fn encode_count(CountSafeSquaresRequest { board }: &CountSafeSquaresRequest) -> Encoded<CountSafeSquaresRequest> {
    Encoded::from_wire(board_field(board))
}

pub fn encode_mark(&MarkBoardRequest { ref board, plain, limit }: &MarkBoardRequest) -> Encoded<MarkBoardRequest> {
    Encoded::new(board_field(board), MarkBoardRequest { board: None, plain, limit })
}
