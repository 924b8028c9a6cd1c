//! Klotski moves in the caller's labels, replayed on the caller's own board.

use std::sync::LazyLock;

use proptest::prelude::*;
use puzzled::{
    Square,
    klotski::{self, Error, Goal, GridNotation, Layout, MAX_LABEL_BYTES, Tables},
};

use crate::{
    grids::{draw, shapes},
    reference::{
        klotski::{Block, Case, Labelled, METRICS, Shape, any_case},
        seeded,
    },
};

static TABLES: LazyLock<Tables> = LazyLock::new(Tables::default);

fn ours(Block { corner: (row, column), shape }: Block) -> klotski::Block {
    use klotski::Shape::*;
    let shape = [Horizontal, Vertical, Single, Big][shape as usize - 1];
    klotski::Block { shape, corner: Square::new(row as u32, column as u32) }
}

fn assert_replays(layout: &Layout, board: &Labelled) {
    assert_eq!(layout.case().value(), board.case().code());
    for (metric, their_metric) in klotski::Metric::ALL.into_iter().zip(METRICS) {
        let Some(solution) = TABLES.solve(layout.case(), metric, Goal::STANDARD, false) else { return };
        let mut board = board.clone();
        for (labelled, plain) in solution.labelled_moves(layout).zip(solution.moves()) {
            let path = labelled.path;
            assert_eq!((labelled.shape, path.source(), path.target()), (plain.shape, plain.source, plain.target));
            let cells: Vec<_> = path.squares().map(|square| 4 * square.row + square.column).collect();
            board.play(labelled.label, &cells, their_metric);
        }
        assert!(board.case().is_solved());
    }
}

fn assert_grid_replays(case: &Case, notation: &GridNotation, label: impl Fn(usize, Block, bool) -> String) {
    let layout = Layout::read_as(&draw(case, ".", &label).join(" "), notation).unwrap();
    let blocks = case.blocks().iter().enumerate().map(|(number, &block)| (block, label(number, block, true)));
    assert_replays(&layout, &Labelled(blocks.collect()));
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_solution_replays_on_a_grid_of_any_notation(case in any_case()) {
        assert_replays(&klotski::CommonCode::new(case.code())?.into(), &Labelled::lettered(&case));
        assert_grid_replays(&case, &GridNotation::LabelPerBlock, |number, _, _| format!("将{}", 20 - number));
        assert_grid_replays(&case, &shapes("1=1x2,2=2x1,3=1x1,4=2x2"), |_, block, _| (block.shape as u8).to_string());
        assert_grid_replays(&case, &GridNotation::Arrows, |_, block, is_first| {
            ["><", "v^", "22", "11"][block.shape as usize - 1][usize::from(is_first)..][..1].into()
        });

        let label = |number, block: Block, _| if block.shape == Shape::Single { "卒".into() } else { format!("b{number}") };
        let sizes = case.blocks().iter().enumerate().filter(|(_, block)| block.shape != Shape::Single).map(|(number, &block)| {
            let shape = ours(block).shape;
            format!("b{number}={}x{},", shape.height(), shape.width())
        });
        assert_grid_replays(&case, &shapes(&(sizes.collect::<String>() + "卒=1x1")), label);
    }

    #[test]
    fn a_list_of_blocks_reads_back_and_its_solution_replays(
        blocks in any_case().prop_flat_map(|case| Just(case.blocks().to_vec()).prop_shuffle()),
        ids in prop::collection::vec(prop::collection::vec(any::<char>(), 0..4).prop_map(String::from_iter), 15),
    ) {
        let layout = Layout::from_blocks(blocks.iter().zip(&ids).map(|(&block, id)| (ours(block), id.as_str())))?;
        let labels = ids.into_iter().enumerate().map(|(index, id)| if id.is_empty() { index.to_string() } else { id });
        let board = Labelled(blocks.into_iter().zip(labels).collect());
        prop_assert_eq!(layout.blocks().count(), board.0.len());
        for (block, label) in &board.0 {
            prop_assert!(layout.blocks().any(|found| found == (ours(*block), label)));
        }
        assert_replays(&layout, &board);
    }
}

#[test]
fn eleven_moves_of_the_classic_solution_turn_a_corner() {
    let layout = Layout::read("BAAC/BAAC/DEEF/DGHF/I..J").unwrap();
    assert_eq!(layout, Layout::from(layout.case()));
    let solution = klotski::solve(layout.case(), klotski::Metric::Moves, Goal::STANDARD).unwrap();
    let turns =
        |path: klotski::Path| path.source().row != path.target().row && path.source().column != path.target().column;
    assert_eq!(solution.labelled_moves(&layout).filter(|one| turns(one.path)).count(), 11);
}

#[test]
fn a_label_has_a_bounded_length() {
    let grid = |bytes| format!("A A . ./A A . ./. . . ./. . . ./. . . {}", "x".repeat(bytes));
    assert_eq!(Layout::read(&grid(MAX_LABEL_BYTES)).unwrap().blocks().last().unwrap().1.len(), MAX_LABEL_BYTES);
    assert!(matches!(Layout::read(&grid(MAX_LABEL_BYTES + 1)), Err(Error::LongLabel { bytes: 65, .. })));
}
