//! `Explore` against the obvious search.

use fastrand::Rng;
use puzzled::api::{Encoding, ExploreRequest, ExploreResponse, ListCasesRequest};

use super::{CLASSIC, HARDEST, by_code, case, code, metric_number, random_crowded_case, unpack};
use crate::{
    client::{Client, assert_limited, message, packed},
    reference::klotski::{Case, METRICS, Metric, distances},
};

/// A case's distance and code, and the codes of its neighbours.
type Node = (u32, u64, Vec<u64>);

/// By distance and code, each with all its neighbours.
fn graph(start: &Case, metric: Metric) -> Vec<Node> {
    let node = |(case, distance): (Case, u32)| {
        let mut neighbors: Vec<_> = case.next_cases(metric).iter().map(Case::code).collect();
        neighbors.sort();
        (distance, case.code(), neighbors)
    };
    let mut nodes: Vec<_> = distances([start.clone()], metric).into_iter().map(node).collect();
    nodes.sort();
    nodes
}

/// What the request asks for, before its limit.
fn expected(graph: &[Node], request: &ExploreRequest) -> Vec<Node> {
    let furthest = graph[graph.len() - 1].0.min(request.max_depth.unwrap_or(u32::MAX));
    let depths = if request.furthest_only { furthest } else { 0 }..=furthest;
    let mut listed = std::collections::HashSet::new();
    let with_earlier_neighbors = |(distance, code, neighbors): &Node| {
        listed.insert(*code);
        let earlier = neighbors.iter().filter(|neighbor| request.with_edges && listed.contains(neighbor));
        (*distance, *code, earlier.copied().collect())
    };
    graph.iter().filter(|node| depths.contains(&node.0)).map(with_earlier_neighbors).collect()
}

fn readable_nodes(page: &ExploreResponse) -> Vec<Node> {
    let codes = |texts: &[String]| texts.iter().map(|text| code(text)).collect();
    page.cases.iter().map(|case| (case.distance, code(&case.common_code), codes(&case.neighbors))).collect()
}

fn packed_nodes(page: &ExploreResponse) -> Vec<Node> {
    assert_eq!(4 * page.packed_distances.len(), page.packed_codes.len());
    let ends: Vec<_> = unpack(&page.packed_edges).collect();
    let mut edges = ends.chunks(2).peekable();
    let node = |(code, &distance): (u64, &[u8; 2])| {
        let neighbors = std::iter::from_fn(|| edges.next_if(|edge| edge[0] == code)).map(|edge| edge[1]);
        (u16::from_le_bytes(distance).into(), code, neighbors.collect())
    };
    let nodes = unpack(&page.packed_codes).zip(page.packed_distances.as_chunks().0).map(node).collect();
    assert_eq!(edges.next(), None, "an edge comes without its case");
    nodes
}

async fn assert_matches_search(client: &Client, rng: &mut Rng, start: &Case, metric: Metric) {
    let graph = graph(start, metric);
    let furthest = graph[graph.len() - 1].0;
    let size = graph.len() as u64;
    let mut extents = vec![(None, false, None), (None, true, None), (None, true, Some(1)), (Some(1), false, None)];
    extents.extend([0, rng.u32(..=furthest), furthest + 1].map(|depth| (Some(depth), rng.bool(), None)));
    extents.extend([0, 1, rng.u64(..=size), size].map(|limit| (None, false, Some(limit))));
    extents.push((Some(rng.u32(..=furthest)), rng.bool(), Some(rng.u64(..=size))));
    for (max_depth, furthest_only, limit) in extents {
        let start = by_code(start.code());
        let metric = metric_number(metric);
        let with_edges = rng.u8(..4) > 0;
        let request = ExploreRequest { start, metric, max_depth, furthest_only, with_edges, limit, encoding: 0 };
        let expected = expected(&graph, &request);
        for (encoding, read) in [(Encoding::Readable, readable_nodes as fn(&_) -> _), (Encoding::Packed, packed_nodes)]
        {
            let request = ExploreRequest { encoding: encoding.into(), ..request.clone() };
            let mut nodes = Vec::new();
            let progress = client.each_page(request.clone(), async |page| nodes.extend(read(&page))).await;
            assert!(nodes == expected[..assert_limited(&progress, limit, expected.len())], "{request:?}");
        }
    }
}

#[tokio::test]
async fn random_explorations_match_the_obvious_search() {
    let client = Client::start();
    let mut rng = Rng::with_seed(22);
    for metric in METRICS {
        // Two singles on an otherwise empty board have many neighbours.
        for start in [case(0xF), random_crowded_case(&mut rng), random_crowded_case(&mut rng)] {
            assert_matches_search(&client, &mut rng, &start, metric).await;
        }
    }
}

/// The hardest layout's group is too large for the search that a worker tries first.
#[tokio::test]
async fn explorations_of_large_groups_match_the_obvious_search() {
    let client = Client::start();
    let mut rng = Rng::with_seed(23);
    for (start, metric) in [(HARDEST, Metric::Moves), (CLASSIC, Metric::Slides), (HARDEST, Metric::Steps)] {
        assert_matches_search(&client, &mut rng, &case(start), metric).await;
    }
}

#[tokio::test]
async fn a_case_of_the_largest_group_reaches_all_of_it() {
    let client = Client::start();
    let request = message!(ExploreRequest { "start": { "info": "58-0x-500000" }, "encoding": "ENCODING_PACKED" });
    let nodes = packed_nodes(&client.list(request).await);
    assert!(nodes.len() == 964_656 && nodes.is_sorted());

    let mut codes: Vec<_> = nodes.into_iter().map(|(_, code, _)| code).collect();
    codes.sort_unstable();
    let group = client.list(message!(ListCasesRequest { "group": "58-0x", "options": packed() })).await;
    assert!(unpack(&group.packed_codes).eq(codes));
}
