//! Names a family's groups by their patterns and towards.

use std::cmp::Reverse;

use super::{CommonCode, GroupId, groups::Found};

/// Which mirror image of its pattern a group is. A *pattern* is a group together with its mirror images.
///
/// In a symmetric pattern some images are the same group, which then has the earliest of their letters. If left
/// and right can be swapped, for example, A is also B and C is also D, so the pattern has just A and C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Toward {
    /// The group with the least seed.
    A,
    /// Its horizontal mirror.
    B,
    /// Its vertical mirror.
    C,
    /// Its half turn.
    D,
}

/// Which mirrors leave a group as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MirrorType {
    /// Both mirrors.
    Full,
    /// The horizontal mirror only.
    Horizontal,
    /// The half turn only.
    Centro,
    /// The vertical mirror only.
    Vertical,
    /// None.
    Ordinary,
}

impl MirrorType {
    /// The letter of each toward, and `-` for those that do not occur.
    fn letters(self) -> &'static [u8; 4] {
        [b"x---", b"n-u-", b"so--", b"pq--", b"abcd"][self as usize]
    }
}

/// Cases that reach each other by sliding blocks.
#[derive(Clone, Debug)]
pub struct Group {
    /// Its name, like `169-0u`.
    pub id: GroupId,
    /// Which mirror image of its pattern it is.
    pub toward: Toward,
    /// Which mirrors leave it as it is.
    pub mirror_type: MirrorType,
    /// The number of cases.
    pub size: u32,
    /// The case with the least code.
    pub seed: CommonCode,
    /// Its horizontal mirror, vertical mirror and half turn.
    pub mirrors: [GroupId; 3],
    /// Its index in its family's tables.
    pub(super) number: usize,
}

/// Describes the groups in the order found. `group_of` gives the index of a case's group.
pub(super) fn name(found: &[Found], group_of: impl Fn(CommonCode) -> usize) -> Vec<Group> {
    let images: Vec<[usize; 3]> = found.iter().map(|group| group.seed.mirrors().map(&group_of)).collect();
    let mirror_type = |group: usize| match images[group].map(|image| image == group) {
        [true, true, _] => MirrorType::Full,
        [true, ..] => MirrorType::Horizontal,
        [_, true, _] => MirrorType::Vertical,
        [.., true] => MirrorType::Centro,
        _ => MirrorType::Ordinary,
    };

    // Each pattern, by its group of toward A.
    let is_least = |&group: &usize| images[group].iter().all(|&image| found[group].seed <= found[image].seed);
    let mut patterns: Vec<_> = (0..found.len())
        .filter(is_least)
        .map(|group| {
            let Found { seed, size } = found[group];
            let groups = mirror_type(group).letters().iter().filter(|&&letter| letter != b'-').count();
            (seed.type_id(), Reverse(size * groups as u32), mirror_type(group), seed, group)
        })
        .collect();
    patterns.sort_unstable();

    let mut names = vec![None; found.len()];
    for of_one_type in patterns.chunk_by(|a, b| a.0 == b.0) {
        for (&(type_id, _, mirror_type, _, a), pattern_id) in of_one_type.iter().zip(0..) {
            let [b, c, d] = images[a];
            for (group, toward) in [(a, Toward::A), (b, Toward::B), (c, Toward::C), (d, Toward::D)] {
                let letter = mirror_type.letters()[toward as usize];
                names[group].get_or_insert((GroupId { type_id, pattern_id, letter }, toward));
            }
        }
    }

    let name = |group: usize| names[group].expect("every group is in a pattern");
    let describe = |(number, &Found { seed, size })| {
        let (id, toward) = name(number);
        Group {
            id,
            toward,
            mirror_type: mirror_type(number),
            size,
            seed,
            mirrors: images[number].map(|image| name(image).0),
            number,
        }
    };
    found.iter().enumerate().map(describe).collect()
}
