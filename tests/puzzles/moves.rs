//! Move combinations against known counts and the simulation.

use fastrand::Rng;
use puzzled::{
    Job, Square,
    api::{self, CountCombinationsRequest, ListCombinationsRequest, PieceKind},
    moves,
};

use crate::{
    client::{Client, from_api, packed},
    levels::levels,
    reference::{
        moves::{
            Kind::{self, Bishop, Queen, Rook},
            Piece, combinations, destinations,
        },
        random_squares, squares,
    },
};

/// A queen and three rooks, with 82,251 combinations on a chess board.
pub const FOUR_PIECES: [Piece; 4] = [(Queen, (3, 3)), (Rook, (0, 1)), (Rook, (6, 7)), (Rook, (7, 2))];

pub fn pieces(pieces: &[Piece]) -> Vec<api::Piece> {
    let piece = |&(kind, (row, column)): &Piece| {
        let kind = match kind {
            Rook => PieceKind::Rook,
            Bishop => PieceKind::Bishop,
            Queen => PieceKind::Queen,
        };
        api::Piece { kind: kind.into(), row: row as u32, column: column as u32 }
    };
    pieces.iter().map(piece).collect()
}

pub fn count_request(side: i32, position: &[Piece]) -> CountCombinationsRequest {
    CountCombinationsRequest { pieces: pieces(position), side: Some(side as u32), options: None }
}

pub fn list_request(side: i32, position: &[Piece]) -> ListCombinationsRequest {
    ListCombinationsRequest { pieces: pieces(position), side: Some(side as u32), options: None }
}

/// A side, and as many pieces as keep the tuples of destinations within a bound.
pub fn random_position(rng: &mut Rng, most_tuples: usize) -> (i32, Vec<Piece>) {
    let (side, mut tuples) = (rng.i32(1..=16), 1);
    let squares = random_squares(rng, side, side, 10);
    let pieces = squares.into_iter().map(|square| (rng.choice([Rook, Bishop, Queen]).unwrap(), square));
    let within_bound = |&piece: &Piece| {
        tuples *= destinations(side, piece).len();
        tuples <= most_tuples
    };
    (side, pieces.take_while(within_bound).collect())
}

async fn assert_matches_simulation(client: &Client, side: i32, position: &[Piece]) {
    let expected = combinations(side, position);
    let count = client.ask(count_request(side, position)).await.count;
    assert_eq!(count, expected.len() as u64, "{side} {position:?}");
    let listed = client.list(list_request(side, position)).await.combinations;
    let listed = listed.iter().map(|combination| combination.destinations.iter().map(from_api).collect::<Vec<_>>());
    assert!(listed.eq(expected), "{side} {position:?}");
}

/// The first five are the examples of LeetCode 2056.
#[tokio::test]
async fn known_positions_have_their_counts_on_the_default_board() {
    let client = Client::start();
    let known: [(&[Piece], u64); 6] = [
        (&[(Rook, (0, 0))], 15),
        (&[(Queen, (0, 0))], 22),
        (&[(Bishop, (3, 2))], 12),
        (&[(Rook, (0, 0)), (Rook, (7, 7))], 223),
        // It would be 285 if a piece that has stopped could start again.
        (&[(Queen, (4, 6)), (Bishop, (2, 3))], 281),
        (&FOUR_PIECES, 82_251),
    ];
    for (position, count) in known {
        let request = CountCombinationsRequest { pieces: pieces(position), ..Default::default() };
        assert_eq!(client.ask(request).await.count, count);
        assert_matches_simulation(&client, 8, position).await;
    }
}

#[tokio::test]
async fn random_positions_match_the_simulation() {
    let (client, mut rng) = (Client::start(), Rng::with_seed(1));
    for most_tuples in [[100; 50], [3000; 50], [3000; 50], [100_000; 50]].concat() {
        let (side, position) = random_position(&mut rng, most_tuples);
        assert_matches_simulation(&client, side, &position).await;
    }
}

/// The API does not choose the width, so the narrower ones are asked of the library.
#[test]
fn lists_match_the_simulation_at_every_vector_width() {
    let mut rng = Rng::with_seed(3);
    for most_tuples in [[70; 20], [4000; 20], [50_000; 20]].concat() {
        let (side, pieces) = random_position(&mut rng, most_tuples);
        let byte = |(row, column)| (row * side + column) as u8;
        let expected: Vec<_> = combinations(side, &pieces).into_iter().flatten().map(byte).collect();
        let piece = |&(kind, (row, column)): &Piece| {
            let kind = match kind {
                Rook => moves::Kind::Rook,
                Bishop => moves::Kind::Bishop,
                Queen => moves::Kind::Queen,
            };
            moves::Piece { kind, square: Square::new(row as u32, column as u32) }
        };
        let position = moves::Position::new(side as u32, pieces.iter().map(piece).collect()).unwrap();
        for level in levels() {
            assert!(position.clone().with_level(level).list().whole() == expected, "{level:?} {side} {pieces:?}");
        }
    }
}

#[tokio::test]
async fn crowded_positions_match_the_simulation() {
    let client = Client::start();
    let fill = |kind: Kind, side| squares(side, side).map(move |square| (kind, square));
    assert_matches_simulation(&client, 2, &Vec::from_iter(fill(Queen, 2))).await;
    assert_matches_simulation(&client, 3, &Vec::from_iter(fill(Bishop, 3))).await;
    assert_matches_simulation(&client, 3, &Vec::from_iter(fill(Rook, 3).take(8))).await;
    let border = fill(Bishop, 4).filter(|&(_, (row, column))| row % 3 == 0 || column % 3 == 0);
    assert_matches_simulation(&client, 4, &Vec::from_iter(border.take(10))).await;
}

/// The count takes short cuts that the list cannot, and these positions are past the simulation's reach.
#[tokio::test]
async fn large_counts_are_the_lengths_of_their_lists() {
    let (client, mut rng) = (Client::start(), Rng::with_seed(2));
    for _ in 0..12 {
        let (side, position) = random_position(&mut rng, 30_000_000);
        let mut bytes = 0;
        let request = ListCombinationsRequest { options: packed(), ..list_request(side, &position) };
        client.each_page(request, async |page| bytes += page.packed_combinations.len()).await;
        let count = client.ask(count_request(side, &position)).await.count;
        assert_eq!(count as usize * position.len(), bytes, "{side} {position:?}");
    }
}
