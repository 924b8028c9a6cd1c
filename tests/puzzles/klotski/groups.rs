//! Types, groups and patterns against known figures and their definitions.

use std::{cmp::Reverse, collections::HashMap};

use fastrand::Rng;
use puzzled::api::{
    DescribeGroupRequest, Group, ListCasesRequest, ListGroupsRequest, ListTypesRequest, MirrorType, Toward,
};

use super::{CASES, case, code};
use crate::{
    client::{Client, assert_limited, message},
    reference::klotski::{Case, Metric, Shape, distances},
};

async fn all_groups(client: &Client) -> Vec<Group> {
    client.list(ListGroupsRequest::default()).await.groups
}

#[tokio::test]
async fn types_are_in_order_and_sum_up_their_groups() {
    let client = Client::start();
    let types = client.ask(ListTypesRequest {}).await.types;
    let groups = all_groups(&client).await;
    assert_eq!((types.len(), groups.len()), (203, 25_422));
    assert_eq!(types.iter().map(|summary| summary.cases).sum::<u32>(), CASES);
    assert_eq!(types.iter().map(|summary| summary.patterns).sum::<u32>(), 6577);
    assert_eq!(types.iter().map(|summary| (summary.patterns, summary.type_id)).max(), Some((665, 164)));
    assert_eq!(groups.iter().map(|group| (group.size, &*group.id)).max(), Some((964_656, "58-0x")));

    let mixes = types.iter().map(|summary| summary.blocks.unwrap());
    assert!(mixes.map(|mix| (mix.horizontal + mix.vertical, mix.vertical, mix.single)).is_sorted_by(|a, b| a < b));
    for ((summary, groups), type_id) in types.iter().zip(groups.chunk_by(|a, b| a.type_id == b.type_id)).zip(0..) {
        assert_eq!([summary.type_id, groups[0].type_id], [type_id; 2]);
        let sizes = || groups.iter().map(|group| group.size);
        assert_eq!((summary.cases, Some(summary.largest_group_size)), (sizes().sum(), sizes().max()));
        assert_eq!((summary.groups, summary.patterns), (groups.len() as u32, groups.last().unwrap().pattern_id + 1));
        let mix = summary.blocks.unwrap();
        let seed = case(code(&groups[0].seed));
        let counts = [Shape::Horizontal, Shape::Vertical, Shape::Single].map(|shape| seed.count(shape));
        assert_eq!([mix.horizontal, mix.vertical, mix.single], counts);
        assert_eq!(client.list(message!(ListGroupsRequest { "type_id": type_id })).await.groups, groups);
    }
}

#[tokio::test]
async fn patterns_are_numbered_and_lettered_by_their_definitions() {
    use Toward::{A, B, C, D};
    let groups = all_groups(&Client::start()).await;
    for of_type in groups.chunk_by(|a, b| a.type_id == b.type_id) {
        let patterns: Vec<_> = of_type.chunk_by(|a, b| a.pattern_id == b.pattern_id).collect();
        let rank = |pattern: &&[Group]| {
            (Reverse(pattern.len() as u32 * pattern[0].size), pattern[0].mirror_type, pattern[0].seed.clone())
        };
        assert!(patterns.is_sorted_by_key(rank));
        for (pattern, pattern_id) in patterns.into_iter().zip(0..) {
            // The last are the positions of A's horizontal mirror, vertical mirror and half turn.
            let (letters, towards, images): (_, &[_], _) = match pattern[0].mirror_type() {
                MirrorType::Full => ("x", &[A], [0, 0, 0]),
                MirrorType::Horizontal => ("nu", &[A, C], [0, 1, 1]),
                MirrorType::Centro => ("so", &[A, B], [1, 1, 0]),
                MirrorType::Vertical => ("pq", &[A, B], [1, 0, 1]),
                MirrorType::Ordinary => ("abcd", &[A, B, C, D], [1, 2, 3]),
                MirrorType::Unspecified => panic!("{pattern:?}"),
            };
            assert_eq!(Vec::from_iter(pattern.iter().map(Group::toward)), towards);
            for (index, (group, letter)) in pattern.iter().zip(letters.chars()).enumerate() {
                assert_eq!(group.id, format!("{}-{pattern_id}{letter}", group.type_id));
                assert_eq!((group.pattern_id, &group.toward_letter), (pattern_id, &letter.into()));
                assert!(group.seed >= pattern[0].seed && group.size == pattern[0].size);
                let mirrors = group.mirrors.as_ref().unwrap();
                let expected = images.map(|image| &pattern[index ^ image].id);
                assert_eq!([&mirrors.horizontal, &mirrors.vertical, &mirrors.half_turn], expected);
                assert_eq!((group.own_horizontal_mirror, group.own_vertical_mirror), (images[0] == 0, images[1] == 0));
            }
        }
    }
}

fn reached(start: Case) -> Vec<u64> {
    let mut codes: Vec<_> = distances([start], Metric::Steps).keys().map(Case::code).collect();
    codes.sort();
    codes
}

#[tokio::test]
async fn a_group_is_what_its_seed_reaches() {
    let client = Client::start();
    let mut rng = Rng::with_seed(19);
    let groups = all_groups(&client).await;
    let by_id: HashMap<_, _> = groups.iter().map(|group| (&group.id, group)).collect();
    let samples = (1..=5).flat_map(|mirror_type| {
        rng.choose_multiple(groups.iter().filter(|group| group.mirror_type == mirror_type && group.size < 5000), 25)
    });
    for group in samples {
        let seed = case(code(&group.seed));
        let members = reached(seed.clone());
        assert_eq!((members.len() as u32, members[0]), (group.size, seed.code()), "{}", group.id);
        let listed = client.list(message!(ListCasesRequest { "group": group.id, "with_info": true })).await.cases;
        let expected = members.into_iter().zip(0..).map(|(code, case_id)| (code, format!("{}-{case_id}", group.id)));
        assert!(listed.into_iter().map(|case| (code(&case.common_code), case.info)).eq(expected), "{}", group.id);

        let mirrors = group.mirrors.as_ref().unwrap();
        assert_eq!(reached(seed.mirrored(true, false))[0], code(&by_id[&mirrors.horizontal].seed));
        assert_eq!(reached(seed.mirrored(false, true))[0], code(&by_id[&mirrors.vertical].seed));

        let described = client.ask(DescribeGroupRequest { group: group.id.to_uppercase() }).await.group;
        assert_eq!(described.as_ref(), Some(group));
        let request = message!(ListGroupsRequest { "type_id": group.type_id, "pattern_id": group.pattern_id });
        let pattern =
            groups.iter().filter(|other| (other.type_id, other.pattern_id) == (group.type_id, group.pattern_id));
        assert!(client.list(request).await.groups.iter().eq(pattern));
    }
}

#[tokio::test]
async fn a_limit_cuts_the_groups_short() {
    let client = Client::start();
    let groups = all_groups(&client).await;
    for limit in [0, 1, 9999, 25_422, u64::MAX].map(Some) {
        let list = client.list(ListGroupsRequest { limit, ..Default::default() }).await;
        assert!(list.groups == groups[..assert_limited(&list.progress.unwrap(), limit, groups.len())]);
    }
}
