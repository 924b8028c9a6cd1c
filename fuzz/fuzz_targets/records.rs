//! A Blokus record gives a review or a short refusal, and a position's bytes read back as they were.

#![no_main]

use puzzled::blokus::game::{Game, Position};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let game = Game::read(&String::from_utf8_lossy(bytes)).map_err(|error| error.to_string());
    let review = game.and_then(|game| game.review().map_err(|error| error.to_string()));
    let reviewed =
        review.inspect_err(|refusal| assert!(refusal.len() < 600, "{refusal}")).map(|review| review.position);
    for position in reviewed.into_iter().chain(Position::from_bytes(bytes)) {
        let again = Position::from_bytes(&position.to_bytes()).unwrap();
        assert_eq!((again.legal_moves(), again.scores()), (position.legal_moves(), position.scores()));
    }
});
