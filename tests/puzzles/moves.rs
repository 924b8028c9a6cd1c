//! Move combinations against known counts and the simulation.

use fastrand::Rng;
use proptest::prelude::*;
use puzzled::{
    Job, Square,
    api::{self, CountCombinationsRequest, ListCombinationsRequest, PieceKind},
    moves,
};

use crate::{
    client::{Client, from_api, packed},
    levels::levels,
    property::Checker,
    reference::{
        moves::{
            Kind::{self, Bishop, Queen, Rook},
            Piece, combinations, destinations,
        },
        sample, seeded, squares,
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
fn any_position(most_tuples: usize) -> impl Strategy<Value = (i32, Vec<Piece>)> {
    let on_board = |side: i32| {
        let all: Vec<_> = squares(side, side).collect();
        let most = all.len().min(10);
        let starts = prop::sample::subsequence(all, most).prop_shuffle();
        // The last number lets a failing position shrink to fewer pieces. Most of its values keep all.
        (Just(side), starts, prop::collection::vec(prop::sample::select(&[Rook, Bishop, Queen][..]), most), 1..200usize)
    };
    (1..=16).prop_flat_map(on_board).prop_map(move |(side, starts, kinds, most_pieces)| {
        let mut tuples = 1;
        let within_bound = |&piece: &Piece| {
            tuples *= destinations(side, piece).len();
            tuples <= most_tuples
        };
        (side, kinds.into_iter().zip(starts).take(most_pieces).take_while(within_bound).collect())
    })
}

pub fn random_position(rng: &mut Rng, most_tuples: usize) -> (i32, Vec<Piece>) {
    sample(any_position(most_tuples), rng)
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

#[test]
fn random_positions_match_the_simulation() {
    let checker = Checker::start();
    for (cases, most_tuples) in [(50, 100), (100, 3000), (50, 100_000)] {
        checker.check(cases, any_position(most_tuples), async |client, (side, position)| {
            assert_matches_simulation(client, side, &position).await;
        });
    }
}

fn assert_lists_at_every_width(side: i32, pieces: &[Piece]) {
    let byte = |(row, column)| (row * side + column) as u8;
    let expected: Vec<_> = combinations(side, pieces).into_iter().flatten().map(byte).collect();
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

proptest! {
    #![proptest_config(seeded(20))]

    /// The API does not choose the width, so the narrower ones are asked of the library.
    #[test]
    fn lists_match_the_simulation_at_every_vector_width(
        small in any_position(70),
        medium in any_position(4000),
        large in any_position(50_000),
    ) {
        for (side, pieces) in [small, medium, large] {
            assert_lists_at_every_width(side, &pieces);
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
#[test]
fn large_counts_are_the_lengths_of_their_lists() {
    Checker::start().check(12, any_position(30_000_000), async |client, (side, position)| {
        let mut bytes = 0;
        let request = ListCombinationsRequest { options: packed(), ..list_request(side, &position) };
        client.each_page(request, async |page| bytes += page.packed_combinations.len()).await;
        let count = client.ask(count_request(side, &position)).await.count;
        assert_eq!(count as usize * position.len(), bytes);
    });
}
