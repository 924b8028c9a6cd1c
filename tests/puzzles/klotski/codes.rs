//! `DescribeCases` and `ConvertCases`: the notations of a case, and what is wrong with a bad one.

use bytes::Bytes;
use fastrand::Rng;
use puzzled::api::{
    self, CaseDescription, ConvertCasesRequest, DescribeCasesRequest, ExploreRequest, ListCasesRequest, Notation,
    SolveRequest,
    case::Notation::{CommonCode, Grid, Info, RawCode, ShortCode},
    described_case::Outcome,
};

use super::{CASES, CLASSIC, by_code, case, pack_info, random_case, random_number, text, unpack};
use crate::{
    client::{Client, assert_entry_invalid, message, packed},
    reference::klotski::{Case, Shape},
};

async fn describe(client: &Client, cases: impl IntoIterator<Item = api::case::Notation>) -> Vec<Outcome> {
    let cases = cases.into_iter().map(|notation| api::Case { notation: Some(notation) }).collect();
    client.ask(DescribeCasesRequest { cases }).await.cases.into_iter().map(|case| case.outcome.unwrap()).collect()
}

fn convert_request(source: Notation, target: Notation, cases: impl Into<Bytes>) -> ConvertCasesRequest {
    ConvertCasesRequest { source: source.into(), target: target.into(), packed_cases: cases.into() }
}

fn classic() -> Outcome {
    Outcome::Description(message!(CaseDescription {
        "grid": "BAAC/BAAC/DEEF/DGHF/I..J", "common_code": "1A9BF0C00", "short_code": "4WVE1",
        "raw_code": "603EDF5CAFFF5E2", "info": "169-0u-7472", "blocks": { "horizontal": 1, "vertical": 4, "single": 4 },
        "type_id": 169, "pattern_id": 0, "toward": "TOWARD_C", "case_id": 7472, "group": "169-0u", "group_size": 25_955,
        "mirrors": { "horizontal": "1A9BF0C00", "vertical": "DC3BE6800", "half_turn": "DC3BE6800" }
    }))
}

#[tokio::test]
async fn every_way_of_writing_the_classic_layout_gives_its_description() {
    let grids = [
        "BAAC/BAAC/DEEF/DGHF/I..J",
        "BAACBAACDEEFDGHFI00J",
        "baac_baac_deef_dghf_i@@j",
        "\n1 2 2 3\r\n1 2 2 3\r\n4 5 5 6\r\n4 7 8 6\r\n9 . . x\r\n",
        "张曹曹马/张曹曹马/赵关关黄/赵一二黄/三..四",
    ];
    let mut ways = grids.map(|grid| Grid(grid.into())).to_vec();
    ways.extend(["1A9BF0C00", "1a9bf0c", " 1A9BF0C0\n"].map(|code| CommonCode(code.into())));
    ways.extend(["4WVE1", "4wve1"].map(|code| ShortCode(code.into())));
    ways.extend(["0x0603EDF5CAFFF5E2", "603edf5cafff5e2"].map(|code| RawCode(code.into())));
    ways.extend(["169-0u-7472", "169-0U-7472"].map(|info| Info(info.into())));
    assert_eq!(describe(&Client::start(), ways.clone()).await, vec![classic(); ways.len()]);
}

#[tokio::test]
async fn the_field_decides_how_an_ambiguous_code_is_read() {
    let outcomes = describe(&Client::start(), [CommonCode("1A9BF".into()), ShortCode("1A9BF".into())]).await;
    let [Outcome::Description(common), Outcome::Description(short)] = &outcomes[..] else { panic!("{outcomes:?}") };
    assert_eq!((&*common.common_code, &*short.short_code), ("1A9BF0000", "1A9BF"));
    assert_ne!(common, short);
}

#[tokio::test]
async fn random_cases_are_described_as_the_grid_has_them_from_every_notation() {
    let client = Client::start();
    let mut rng = Rng::with_seed(17);
    let mut cases = vec![case(0), case(0xE_FFFF_FFF0)];
    cases.resize_with(5000, || random_case(&mut rng));
    let outcomes = describe(&client, cases.iter().map(|case| CommonCode(text(case.code())))).await;
    assert_eq!(outcomes.len(), cases.len());

    let mut descriptions = Vec::new();
    for (case, outcome) in cases.iter().zip(&outcomes) {
        let Outcome::Description(found) = outcome else { panic!("{outcome:?}") };
        assert_eq!((&found.grid, &found.raw_code), (&case.drawing(), &format!("{:015X}", case.raw_code())));
        let [horizontal, vertical, single] = [Shape::Horizontal, Shape::Vertical, Shape::Single].map(|s| case.count(s));
        assert_eq!(found.blocks, Some(api::BlockCounts { horizontal, vertical, single }));
        let [horizontal, vertical, half_turn] =
            [(true, false), (false, true), (true, true)].map(|(across, down)| text(case.mirrored(across, down).code()));
        assert_eq!(found.mirrors, Some(api::MirrorImages { horizontal, vertical, half_turn }));
        assert_eq!(found.info, format!("{}-{}", found.group, found.case_id));
        assert!(found.group.starts_with(&format!("{}-{}", found.type_id, found.pattern_id)));
        assert!(found.case_id < found.group_size);
        descriptions.push(found);
    }
    let notations: [fn(&&CaseDescription) -> _; 4] = [
        |found| Grid(found.grid.clone()),
        |found| ShortCode(found.short_code.clone()),
        |found| RawCode(found.raw_code.clone()),
        |found| Info(found.info.clone()),
    ];
    for notation in notations {
        assert!(describe(&client, descriptions.iter().map(notation)).await == outcomes);
    }
}

#[tokio::test]
async fn a_number_is_taken_as_a_code_only_if_it_is_one() {
    let client = Client::start();
    let mut rng = Rng::with_seed(18);
    let numbers: Vec<_> = (0..5000).map(|_| random_number(&mut rng)).collect();
    let outcomes = describe(&client, numbers.iter().map(|&number| CommonCode(text(number)))).await;
    for (&number, outcome) in numbers.iter().zip(outcomes) {
        assert_eq!(matches!(outcome, Outcome::Description(_)), Case::from_code(number).is_some(), "{number:X}");
    }

    // A raw code with one bit flipped is refused, or is that of the case it is read as.
    let raws: Vec<_> = (0..5000).map(|_| random_case(&mut rng).raw_code() ^ 1 << rng.u32(..64)).collect();
    let outcomes = describe(&client, raws.iter().map(|raw| RawCode(format!("{raw:X}")))).await;
    for (raw, outcome) in raws.into_iter().zip(outcomes) {
        if let Outcome::Description(found) = outcome {
            assert_eq!(case(super::code(&found.common_code)).raw_code(), raw);
        }
    }
}

#[tokio::test]
async fn every_case_converts_to_each_notation_and_back() {
    let client = Client::start();
    let mut rank = 0;
    let there_and_back = async |codes: &Bytes, notation| {
        let there = client.ask(convert_request(Notation::CommonCode, notation, codes.clone())).await.packed_cases;
        let back = client.ask(convert_request(notation, Notation::CommonCode, there.clone())).await.packed_cases;
        assert!(back == codes, "through {notation:?}");
        there
    };
    let convert = async |page: api::ListCasesResponse| {
        let codes = &page.packed_codes;
        let (shorts, raws, infos) = tokio::join!(
            there_and_back(codes, Notation::ShortCode),
            there_and_back(codes, Notation::RawCode),
            there_and_back(codes, Notation::Info),
        );
        let ranks = rank..rank + codes.len() as u32 / 8;
        rank = ranks.end;
        assert!(shorts.as_chunks().0.iter().map(|&short| u32::from_le_bytes(short)).eq(ranks));
        assert!(infos == page.packed_infos);
        assert!(unpack(codes).zip(unpack(&raws)).step_by(997).all(|(code, raw)| case(code).raw_code() == raw));
    };
    client.each_page(ListCasesRequest { with_info: true, options: packed(), ..Default::default() }, convert).await;
    assert_eq!(rank, CASES);
}

#[tokio::test]
async fn any_packed_notation_converts_to_any_other_and_a_bad_entry_is_named() {
    let client = Client::start();
    let bytes = |number: u64| number.to_le_bytes().to_vec();
    let forms = [
        (Notation::CommonCode, bytes(CLASSIC), bytes(1 << 36), "36 bits"),
        (Notation::ShortCode, 4_091_296u32.to_le_bytes().into(), CASES.to_le_bytes().into(), "past the last"),
        (Notation::RawCode, bytes(0x0603_EDF5_CAFF_F5E2), bytes(0), "one 2×2"),
        (Notation::Info, pack_info("169-0u-7472").into(), pack_info("169-0u-25955").into(), "0 to 25954"),
    ];
    for (source, good, bad, cause) in &forms {
        for (target, expected, ..) in &forms {
            for cases in [0, 1, 262_144] {
                let converted = client.ask(convert_request(*source, *target, good.repeat(cases))).await;
                assert!(converted.packed_cases == expected.repeat(cases), "{source:?} to {target:?}");
            }
        }
        let request = |cases: Vec<u8>| convert_request(*source, Notation::CommonCode, cases);
        client.refuses(request([&good.repeat(5000)[..], bad, good].concat()), "packed_cases[5000]", cause).await;
        client.refuses(request(good[1..].into()), "packed_cases", "no whole number").await;
        client
            .refuses(request(good.repeat(262_145)), "packed_cases", "262145 cases are more than the limit of 262144")
            .await;
    }
}

#[tokio::test]
async fn a_bad_case_is_refused_with_its_cause_wherever_it_is_given() {
    let client = Client::start();
    let faults = [
        ("common_code", "", "1 to 9 hex digits"),
        ("common_code", "1A9BF0C000", "has 10 characters"),
        ("common_code", "1A9BG", "'G' is not a hex digit"),
        ("common_code", "+1A9BF", "'+' is not a hex digit"),
        ("common_code", "1é", "'é' is not a hex digit"),
        ("common_code", "3", "at cell 3 would leave the board"),
        ("common_code", "14", "at cell 0 would leave the board or overlap"),
        ("common_code", "1A9BF0CFF", "more blocks than"),
        ("common_code", "1A9BFCC00", "two empty cells, but this has 1"),
        ("short_code", "4WVE", "has 4"),
        ("short_code", "4WVE0", "'0' is not in the short code alphabet"),
        ("short_code", "4WVEI", "'I' is not in the short code alphabet"),
        ("short_code", "VZ7Z3", "29334498 is past the last"),
        ("raw_code", "0x", "1 to 16 hex digits"),
        ("raw_code", "1603EDF5CAFFF5E2", "top 4 bits"),
        ("raw_code", "603EDF5CAFFF5E3", "cell 4 of the raw code holds 7"),
        ("raw_code", "0", "one 2×2 block, but this has 0"),
        ("grid", "", "20 cells, but this has 0"),
        ("grid", "BAAC/BAAC/DEEF/DGHF", "20 cells, but this has 16"),
        ("grid", "BAAC/BAAC/DEE/FDGHF/I..J", "row 2 (from 0) has 3"),
        ("grid", "AABB/AABB/..../..../....", "one 2×2 block, but this has 2"),
        ("grid", "BAAC/BAAC/DEEF/DGHF/IKLJ", "two empty cells, but this has 0"),
        ("grid", "AA../AA../BBB./..../....", "label 'B' covers cells [8, 9, 10]"),
        ("grid", "AA.B/AA../...C/C.../....", "label 'C' covers cells [11, 12]"),
        // Other programs use one digit for each shape.
        ("grid", "2442/2442/2332/2112/1001", "give each block its own label"),
        ("info", "169-0u", "like 169-0u-7472"),
        ("info", "169-0u--1", "like 169-0u"),
        ("info", "203-0x-0", "types are 0 to 202"),
        ("info", "164-665a-0", "its patterns are 0 to 664"),
        ("info", "169-0x-0", "169-0n"),
        ("info", "169-0u-25955", "its cases are 0 to 25954"),
    ];
    for (notation, text, cause) in faults {
        let bad = Some(message!(api::Case { notation: text }));
        let cases = [by_code(CLASSIC), bad.clone(), by_code(CLASSIC)].into_iter().flatten().collect();
        let outcomes = client.ask(DescribeCasesRequest { cases }).await.cases.into_iter().map(|case| case.outcome);
        let [first, Outcome::Error(error), last] = &Vec::from_iter(outcomes.flatten())[..] else { panic!("{text}") };
        assert_entry_invalid(error, &format!("cases[1].{notation}"), cause);
        assert_eq!([first, last], [&classic(); 2]);

        let field = format!("start.{notation}");
        client.refuses(SolveRequest { start: bad.clone(), ..Default::default() }, &field, cause).await;
        client.refuses(ExploreRequest { start: bad.clone(), ..Default::default() }, &field, cause).await;
        let to_bad = message!(SolveRequest { "start": by_code(CLASSIC), "goal_case": bad });
        client.refuses(to_bad, &format!("goal_case.{notation}"), cause).await;
    }
}
