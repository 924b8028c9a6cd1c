//! The blocks of a [`Space`] that a search has met, and the moves of outer cars between them.

use std::ops::Range;

use fearless_simd::{Simd, u64x4};

use super::{
    block::{Block, all_if, any},
    keys::Keys,
    layout::Layout,
    space::{Index, Space},
};
use crate::puzzles::ones;

/// What a search has done with the positions of one key.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Node {
    /// The positions that it has arrived at.
    pub reached: Block,
    /// Those of them that it has moved on from, or is about to.
    pub seen: Block,
}

/// What a node gets when it is first opened.
#[derive(Clone)]
struct Links {
    /// The positions in which no cars overlap.
    legal: Block,
    edges: Range<u32>,
}

/// A move of an outer car.
#[derive(Clone, Copy)]
struct Edge {
    to: u32,
    halfway: u8,
    slot: u8,
}

/// Where a position is in a graph.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub node: usize,
    pub bit: u8,
}

const UNOPENED: Range<u32> = u32::MAX..u32::MAX;
const NODE_BYTES: usize = size_of::<Node>() + size_of::<Links>() + Keys::ENTRY_BYTES;

pub(super) struct Graph {
    pub space: Space,
    pub nodes: Vec<Node>,
    pub keys: Keys,
    links: Vec<Links>,
    edges: Vec<Edge>,
    /// The memory that the nodes and edges may take.
    most_bytes: usize,
    /// Whether memory ran out, so that the search has missed some positions.
    pub is_cut_short: bool,
}

impl Graph {
    pub fn new(most_bytes: usize) -> Self {
        Self {
            space: Space::new(),
            nodes: Vec::new(),
            keys: Keys::new(),
            links: Vec::new(),
            edges: Vec::new(),
            most_bytes,
            is_cut_short: false,
        }
    }

    /// Sets some of the graph's memory aside for good, and says whether there was enough.
    #[inline(always)]
    pub fn take_memory(&mut self, bytes: usize) -> bool {
        self.most_bytes = self.most_bytes.saturating_sub(bytes);
        self.is_cut_short |= self.nodes.len() * NODE_BYTES + size_of_val(&self.edges[..]) > self.most_bytes;
        !self.is_cut_short
    }

    /// Starts again, with this one position reached.
    #[inline(always)]
    pub fn reset<S: Simd>(&mut self, simd: S, layout: &Layout) {
        self.keys.clear();
        self.nodes.clear();
        self.links.clear();
        self.edges.clear();
        self.space.reset(simd, layout);
        let Index { key, bit } = self.space.index(layout).expect("the tracks were laid for this layout");
        self.keys.find_or_add(key);
        self.grow();
        self.nodes[0].reached = Block::single(bit);
    }

    /// Makes a node for each new key.
    #[inline(always)]
    fn grow(&mut self) {
        self.nodes.resize(self.keys.len(), Node::default());
        self.links.resize(self.keys.len(), Links { legal: Block::EMPTY, edges: UNOPENED });
    }

    /// Whether the search has arrived at a position with the same cars.
    #[inline(always)]
    pub fn has_reached(&self, layout: &Layout) -> bool {
        let has = |Index { key, bit }| self.keys.find(key).is_some_and(|node| self.nodes[node].reached.has(bit));
        self.space.index(layout).is_some_and(has)
    }

    /// The number of positions reached.
    #[inline(always)]
    pub fn positions(&self) -> u32 {
        self.nodes.iter().map(|node| node.reached.0.map(u64::count_ones).iter().sum::<u32>()).sum()
    }

    #[inline(always)]
    pub fn layout(&self, place: Place) -> Layout {
        self.space.layout(Index { key: self.keys.get(place.node), bit: place.bit })
    }

    /// The bits of a node at which nothing stands between the red car and the exit.
    #[inline(always)]
    pub fn clear_way<S: Simd>(&self, simd: S, node: usize) -> u64x4<S> {
        let key = self.keys.get(node);
        let way = self.space.way(key);
        way.vacant.load(simd) & all_if(key & way.crossing == 0)
    }

    /// The legal positions of a node. The first call also finds its edges, and adds the nodes that they lead to.
    #[inline(always)]
    pub fn open<S: Simd>(&mut self, simd: S, node: usize) -> u64x4<S> {
        if self.links[node].edges.start == UNOPENED.start {
            self.link(simd, node);
        }
        self.links[node].legal.load(simd)
    }

    #[inline(always)]
    fn link<S: Simd>(&mut self, simd: S, node: usize) {
        let key = self.keys.get(node);
        let (legal, slots) = self.space.survey(simd, key);
        let slots = slots & all_if(self.take_memory(0));
        // This is a loop of its own so that it needs no branch.
        let mut passable = 0_u64;
        for slot in ones(slots) {
            passable |= u64::from(any(legal & self.space.vacant(simd, slot))) << slot;
        }
        let start = self.edges.len() as u32;
        for slot in ones(passable) {
            let (key, halfway) = self.space.go(key, slot);
            self.edges.push(Edge { to: self.keys.find_or_add(key) as u32, halfway: halfway as u8, slot: slot as u8 });
        }
        self.grow();
        self.links[node].legal = Block::of(legal);
        self.links[node].edges = start..self.edges.len() as u32;
    }

    /// Marks as reached what a move of an outer car leads to, from these positions of an open node.
    #[inline(always)]
    pub fn slide_outer<S: Simd>(&mut self, simd: S, node: usize, from: u64x4<S>) {
        let Range { start, end } = self.links[node].edges;
        let nodes = &mut self.nodes[..];
        for edge in &self.edges[start as usize..end as usize] {
            let moved = from & self.space.passable(simd, edge.halfway.into(), edge.slot.into());
            let reached = &mut nodes[edge.to as usize].reached;
            *reached = Block::of(reached.load(simd) | moved);
        }
    }

    /// A position that has been seen, and is one move from this one.
    #[inline(always)]
    pub fn seen_neighbour<S: Simd>(&mut self, simd: S, Place { node, bit }: Place) -> Option<Place> {
        let legal = self.open(simd, node);
        let moved = self.space.inner.slide::<S, false>(Block::single(bit).load(simd), legal);
        if let Some(bit) = Block::of(moved & self.nodes[node].seen.load(simd)).bits().next() {
            return Some(Place { node, bit });
        }
        let Range { start, end } = self.links[node].edges;
        for edge in &self.edges[start as usize..end as usize] {
            let passable = self.space.passable(simd, edge.halfway.into(), edge.slot.into());
            if Block::of(passable & self.nodes[edge.to as usize].seen.load(simd)).has(bit) {
                return Some(Place { node: edge.to as usize, bit });
            }
        }
        None
    }
}
