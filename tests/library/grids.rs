//! Klotski grids as people write them.

use proptest::prelude::*;
use puzzled::klotski::{CommonCode, Error, Goal, GridNotation, Layout, Metric, Shapes, Tables};

use crate::reference::{
    klotski::{Block, Case, Shape, any_case},
    seeded,
};

const DIGITS: &str = "1=2x2,2=1x2,3=2x1,4=1x1";

pub fn shapes(text: &str) -> GridNotation {
    GridNotation::Shapes(text.parse().unwrap())
}

fn labels(layout: &Layout) -> String {
    layout.blocks().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_classic_layout_is_read_from_every_notation_with_its_labels() {
    let letters = "A B C D E F G H I J";
    let numbers = "1 2 3 4 5 6 7 8 9 10";
    let grids = [
        ("31133113322334434004\n", "1 3 3 3 2 3 4 4 4 4"),
        ("2113\n2113\n4665\n4775\n7007\n", "1 2 3 4 6 5 7 7 7 7"),
        ("^11^\nv11v\n^<>^\nv22v\n2..2\n", "1 ^ ^ ^ < ^ 2 2 2 2"),
        ("张曹曹赵\n张曹曹赵\n马关关黄\n马卒卒黄\n卒　　卒\n", "曹 张 赵 马 关 黄 卒 卒 卒 卒"),
        ("张曹曹马/张曹曹马/黄关关赵/黄甲乙赵/丙一一丁\n", "曹 张 马 黄 关 赵 甲 乙 丙 丁"),
        ("张曹曹马/张曹曹马/黄关关赵/黄一二赵/三--四", "曹 张 马 黄 关 赵 一 二 三 四"),
        ("[[2,1,1,3],[2,1,1,3],[4,5,5,6],[4,7,8,6],[9,0,0,10]]\n", numbers),
        ("((2,1,1,3), (2,1,1,3), (4,5,5,6), (4,7,8,6), (9,None,null,10.0),)", numbers),
        ("[[ 2.  1.  1.  3.]\n [ 2.  1.  1.  3.]\n [ 4 5 5 6]\n [ 4 7 8 6]\n [ 9.  0.  0. 10.]]", numbers),
        ("[2,1,1,3,2,1,1,3,4,5,5,6,4,7,8,6,9,0,0,10]", numbers),
        ("2 1 1 3\n2 1 1 3\n4 5 5 6\n4 7 8 6\n9 0 0 10\n", numbers),
        ("B,A,A,C\nB,A,A,C\nD,E,E,F\nD,G,H,F\nI,.,.,J\n", letters),
        ("\u{FEFF}B,A,A,C\r\nB,A,A,C\r\nD,E,E,F\r\nD,G,H,F\r\nI,,,J\r\n", letters),
        ("BAAC\nBAAC\nDEEF\nDGHF\nI  J\n", letters),
        ("BAAC/BAAC/DEEF/DGHF/I--J\n", letters),
        ("BAAC BAAC DEEF DGHF I..J", letters),
        ("[[2,1,1,3],[2,1,1,3],[4,5,5,6],[4,7,8,6],[9,-1,-1,10]]", numbers),
        // Neither mark can be a block, which would leave one empty cell.
        ("BAAC/BAAC/DEEF/DGHF/I.0J", letters),
        ("```\nBAAC\nBAAC\nDEEF\nDGHF\nI..J\n```\n", letters),
        ("```python\n['BAAC', 'B A A C',\n \"DEEF\", 'DGHF', 'I..J']\n```", letters),
        (r#"["\u5f20AA\ud83d\ude00", "张AA😀", "DEEF", "DGHF", "\"..J"]"#, "A 张 😀 D E F G H \" J"),
        // Punctuation makes labels too.
        ("[AA]/[AA]/,--`/,'\"`/(..)", "A [ ] , - ` ' \" ( )"),
    ];
    for (text, expected) in grids {
        let layout = Layout::read(text).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(layout.case().to_string(), "1A9BF0C00", "{text}");
        assert_eq!(labels(&layout), expected, "{text}");
    }
    assert_eq!(labels(&Layout::from("1A9BF0C00".parse::<CommonCode>().unwrap())), letters);
}

#[test]
fn a_block_keeps_the_label_that_the_caller_gave_it() {
    let layout = Layout::read("ABBC/ABBC/DEEF/DGHF/I..J").unwrap();
    let blocks: Vec<_> =
        layout.blocks().map(|(block, label)| format!("{label} {} {}", block.shape, block.corner)).collect();
    assert_eq!(blocks[..2], ["B 2×2 (0,1)", "A vertical domino (0,0)"]);
}

#[test]
fn digits_that_may_be_blocks_or_shapes_are_refused_with_each_reading() {
    let text = "3110/3110/0440/0220/0000";
    let Err(Error::AmbiguousGrid(readings)) = Layout::read(text) else { panic!("{:?}", Layout::read(text)) };
    let tables = Tables::default();
    let moves = |notation: GridNotation| {
        let case = Layout::read_as(text, &notation).unwrap().case();
        assert!(readings.iter().any(|reading| reading.notation == notation && reading.case == case), "{readings:?}");
        tables.solve(case, Metric::Moves, Goal::STANDARD, false).unwrap().moves().len()
    };
    assert_eq!(moves(GridNotation::LabelPerBlock), 5);
    assert_eq!(moves(shapes(DIGITS)), 4);
    assert_eq!(CommonCode::from_grid(text), Ok(readings[0].case));
    // Letters are never taken for shapes if they can be blocks.
    assert_eq!(Layout::read("CAA./CAA./.DD./.BB./....").unwrap().case(), readings[0].case);
}

#[test]
fn a_refusal_names_its_cause() {
    let long = "A".repeat(1 << 20);
    let faults = [
        ("", "20 cells, but this has 0; write it like BAAC/"),
        (&long, "more than 1000 cells"),
        ("2 1 1 3\n2 1 1 3\n4 5 5\n4 7 8 6\n9 0 0 10", "row 2 (from 0) has 3"),
        ("[[2,1,1,3],[2,1,1,3],[4,5,5,6],[4,7,8,6],[9,0,0,10]", "a closing bracket at character 51"),
        ("[[2,1,1,3],[2,1,1,3],[4,5,5,6],[4,7,8,6],[9,0,0,10]] 7", "needs nothing more"),
        ("[[2,1,1,3],[2,1,1,3],[4,5,5,6],[4,7,8,6],[9,,0,10]]", "needs a cell"),
        ("{{2,1,1,3},{2,1,1,3},{4,5,5,6},{4,7,8,6},{9,0,0,10}}", "'{{2' is no label"),
        ("board = [[2,1,1,3],[2,1,1,3],[4,5,5,6],[4,7,8,6],[9,0,0,10]]", "give only the list"),
        ("array([[2,1,1,3],\n[2,1,1,3],\n[4,5,5,6],\n[4,7,8,6],\n[9,0,0,10]])", "give only the list"),
        ("['BAAC', 'BAAC", "a closing quote"),
        ("['BAAC', 7]", "needs a string"),
        (r"['\ud83d']", "needs an escape"),
        ("// saved today\nBAAC/BAAC/DEEF/DGHF/I..J", "remove the comment"),
        ("n/a,1,1,3\n2,1,1,3\n4,5,5,6\n4,7,8,6\n9,0,0,10", "'n/a' is no label"),
        ("NaN,1,1,3/2,1,1,3/4,5,5,6/4,7,8,6/9,0,0,10", "'NaN' stands for a missing or broken number"),
        ("２113/2113/4556/4786/900A", "'２' and '2' may be one label or two"),
        (" AAB \n AAB \n C D \n E F \n G H ", "a grid's rows have 4 cells"),
        ("BAAC/BAAC/DEEF/DGHF/I..B", "label 'B' covers cells [0, 4, 19]"),
        ("BAAC/BAAC/DEEF/DGHF/I. J", "both '.' and a blank or null could mark the empty cells"),
        ("BAAC/BAAC/DEEF/DGHF/IxxJ", "write '.' for each empty cell"),
        ("2113/2113/4556/4786/9..0", "'0' marks empty cells, or it is a block and only '.' does"),
        (".11./.11./..../..../.0..", "'0' marks empty cells, or it is a block and only '.' does"),
        ("BAAC/BAAC/DEEF/DGHF/@..J", "'@' marks empty cells, or it is a block and only '.' does"),
        ("0112/0112/3445/3675/8--9", "'0' marks empty cells, or it is a block and only '-' does"),
        ("[[0,1,1,2],[0,1,1,2],[3,4,4,5],[3,6,7,5],[8,-1,-1,9]]", "or it is a block and only '-1' does"),
        ("BAAC/BAAC/DEEF/D一一F/I--J", "both '-' and '一'"),
        ("^11^/v11v/^><^/v22v/2..2", "'>' is out of place in a grid of arrows"),
        ("^11^/v11v/^<>^/v22v/^..2", "'^' is out of place"),
        ("11../11../<>../..../....", "AA../AA../BC../..../.... with a label for each block, or AA../AA../BB"),
        ("11../11../22../..../22..", "with the shapes 1=2x2,2=1x1"),
    ];
    for (text, cause) in faults {
        let error = Layout::read(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{text:.40}: {error}");
    }

    let with = |text| Layout::read_as("31133113322334434004", &shapes(text)).unwrap_err().to_string();
    assert_eq!(with("1=2x2,2=1x2,3=2x1"), "no shape is given for label '4'");
    assert!(with("1=2x2,2=2x1,3=2x1,4=1x1").contains("'2' stands for a vertical domino, but its cells [9, 10]"));
    for (text, cause) in [("", "has ''"), ("1=3x1", "has '1=3x1'"), ("=1x1", "has '=1x1'"), ("1=2x2,1=1x1", "twice")] {
        assert!(text.parse::<Shapes>().unwrap_err().to_string().contains(cause), "{text}");
    }
}

#[test]
fn blanks_after_the_rows_and_blank_lines_are_padding() {
    for text in [
        "BAAC \nBAAC \nDEEF \nDGHF \nI  J \n",
        "BAAC\nBAAC\n  \nDEEF\nDGHF\nI　　J\n \n",
        "B,A,A,C,\nB,A,A,C,\nD,E,E,F,\nD,G,H,F,\nI,,,J,\n,,,,\n",
    ] {
        assert_eq!(Layout::read(text), Layout::read("BAAC/BAAC/DEEF/DGHF/I..J"), "{text}");
    }
}

#[test]
fn a_label_with_a_shape_is_not_an_empty_cell() {
    let layout = Layout::read_as("3113/3113/3223/3003/0..0", &shapes("1=2x2, 2=1X2, 3=2×1, 0=1x1")).unwrap();
    assert_eq!(layout.case().to_string(), "1A9BF0C00");
}

#[test]
fn shapes_can_name_the_labels_that_are_their_own_punctuation() {
    let text = ",=2x2,==1x2,x=1x1";
    assert_eq!(text.parse::<Shapes>().unwrap().to_string(), text);
    let layout = Layout::read_as(",,==/,,x./..../..../....", &shapes("x=1x1, ,=2x2,==1x2")).unwrap();
    assert_eq!(layout.case().grid(), "AABB/AAC./..../..../....");
}

/// The case's 20 labels. `label` is given a block's number, the block, and whether the cell is its first.
pub fn draw(case: &Case, empty: &str, label: impl Fn(usize, Block, bool) -> String) -> Vec<String> {
    let mut cells = vec![empty.to_owned(); 20];
    for (number, &block) in case.blocks().iter().enumerate() {
        for (row, column) in block.cells() {
            cells[(4 * row + column) as usize] = label(number, block, (row, column) == block.corner);
        }
    }
    cells
}

/// Every way to write down cells whose labels are single characters.
fn texts(cells: &[String]) -> Vec<String> {
    let rows =
        |within: &str, between: &str| cells.chunks(4).map(|row| row.join(within)).collect::<Vec<_>>().join(between);
    vec![
        rows("", ""),
        rows("", "/"),
        rows("", "_"),
        rows("", "\r\n") + "\r\n",
        rows(",", "\n"),
        rows(", ", "/"),
        format!("```text\n{}\n```\n", rows("", "\n")),
        format!("['{}']", rows("", "', '")),
        format!("[[\"{}\"]]", rows("\", \"", "\"], [\"")),
    ]
}

/// Reading with no notation given finds the case, or refuses and offers it.
fn is_found_or_offered(text: &str, case: &Case) -> bool {
    match Layout::read(text) {
        Ok(layout) => layout.case().value() == case.code(),
        Err(Error::AmbiguousGrid(readings)) => {
            assert!(readings.iter().all(|one| Layout::read_as(text, &one.notation).unwrap().case() == one.case));
            readings.iter().any(|reading| reading.case.value() == case.code())
        }
        Err(_) => false,
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_case_with_a_label_for_each_block_reads_back(
        case in any_case(),
        empty in prop::sample::select(&[".", "@", "0", "-", "一", " ", "　"][..]),
    ) {
        let cells = draw(&case, empty, |number, _, _| char::from(b'a' + number as u8).into());
        for text in texts(&cells) {
            let layout = Layout::read(&text).map_err(|error| TestCaseError::fail(format!("{text:?}: {error}")))?;
            prop_assert_eq!(layout.case().value(), case.code(), "{}", text);
            prop_assert_eq!(CommonCode::from_grid(&text), Ok(layout.case()));
            for (block, label) in layout.blocks() {
                prop_assert_eq!(label, &cells[(4 * block.corner.row + block.corner.column) as usize]);
            }
        }
        let numbered = draw(&case, "0", |number, _, _| (10 + number).to_string());
        prop_assert!(is_found_or_offered(&numbered.join(" "), &case));
    }

    #[test]
    fn a_case_with_a_label_for_each_shape_reads_back(case in any_case()) {
        let digit = |shape| [Shape::Big, Shape::Horizontal, Shape::Vertical, Shape::Single].iter().position(|&s| s == shape);
        for text in texts(&draw(&case, "0", |_, block, _| (1 + digit(block.shape).unwrap()).to_string())) {
            prop_assert_eq!(Layout::read_as(&text, &shapes(DIGITS))?.case().value(), case.code());
            prop_assert!(is_found_or_offered(&text, &case), "{}", text);
        }
    }

    #[test]
    fn a_case_with_one_label_for_all_singles_reads_back(case in any_case()) {
        let cells = draw(&case, ".", |number, block, _| match block.shape {
            Shape::Single => "卒".into(),
            _ => char::from(b'a' + number as u8).into(),
        });
        // Two singles side by side, and no others, are by the first rule a domino.
        let singles: Vec<_> = case.blocks().iter().filter(|block| block.shape == Shape::Single).collect();
        prop_assume!(!matches!(singles[..], [a, b] if (a.corner.0 - b.corner.0).abs() + (a.corner.1 - b.corner.1).abs() == 1));
        for text in texts(&cells) {
            prop_assert!(is_found_or_offered(&text, &case), "{}", text);
        }
    }

    #[test]
    fn a_case_with_arrows_reads_back(case in any_case()) {
        let cells = draw(&case, ".", |_, block, is_first| match block.shape {
            Shape::Big => "1",
            Shape::Single => "2",
            Shape::Horizontal => if is_first { "<" } else { ">" },
            Shape::Vertical => if is_first { "^" } else { "v" },
        }.into());
        for text in texts(&cells) {
            prop_assert_eq!(Layout::read_as(&text, &GridNotation::Arrows)?.case().value(), case.code());
            prop_assert!(is_found_or_offered(&text, &case), "{}", text);
        }
    }
}
