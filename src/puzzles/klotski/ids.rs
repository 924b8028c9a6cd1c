//! The names of types, groups and cases.

use std::{fmt, str::FromStr};

use super::Error;
use crate::digits::{Digits, decimal, short_decimal};

/// The blocks of a case, besides its one 2×2.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct BlockCounts {
    pub horizontal: u8,
    pub vertical: u8,
    pub single: u8,
}

/// The types that have the same dominoes, numbered in the order of their types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Family(pub(super) u8);

/// For each family: horizontal dominoes, vertical dominoes, and its first type.
const FAMILIES: [(u8, u8, u8); Family::COUNT] = {
    let mut families = [(0, 0, 0); Family::COUNT];
    let mut index = 0;
    let mut dominoes = 0;
    let mut vertical = 0;
    let mut first_type = 0;
    while index < Family::COUNT {
        families[index] = (dominoes - vertical, vertical, first_type);
        first_type += 15 - 2 * dominoes;
        (dominoes, vertical) = if vertical == dominoes { (dominoes + 1, 0) } else { (dominoes, vertical + 1) };
        index += 1;
    }
    families
};

const FAMILY_OF_TYPE: [u8; TypeId::COUNT as usize] = {
    let mut families = [0; TypeId::COUNT as usize];
    let mut type_id = 1;
    while type_id < families.len() {
        let next = families[type_id - 1] as usize + 1;
        let is_first = next < Family::COUNT && FAMILIES[next].2 as usize == type_id;
        families[type_id] = families[type_id - 1] + is_first as u8;
        type_id += 1;
    }
    families
};

impl Family {
    /// Up to seven dominoes, but not seven vertical ones.
    pub const COUNT: usize = 35;

    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT as u8).map(Self)
    }

    /// None if these dominoes leave no two cells empty.
    pub fn of(counts: BlockCounts) -> Option<Self> {
        let dominoes = counts.horizontal + counts.vertical;
        Some(Self(dominoes * (dominoes + 1) / 2 + counts.vertical)).filter(|family| family.index() < Self::COUNT)
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn dominoes(self) -> BlockCounts {
        let (horizontal, vertical, _) = FAMILIES[self.index()];
        BlockCounts { horizontal, vertical, single: 0 }
    }

    /// The number of cells that a skeleton leaves free.
    pub fn free_cells(self) -> u32 {
        let BlockCounts { horizontal, vertical, .. } = self.dominoes();
        16 - 2 * u32::from(horizontal + vertical)
    }
}

/// A mix of blocks, 0 to 202, in the order of dominoes, then vertical dominoes, then singles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(u8);

impl TypeId {
    const COUNT: u8 = 203;

    /// Checks that a number names a type.
    pub fn new(id: u32) -> Result<Self, Error> {
        if id < Self::COUNT.into() { Ok(Self(id as u8)) } else { Err(Error::UnknownType(id)) }
    }

    /// Every type, in order.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT).map(Self)
    }

    /// The type's number.
    pub fn value(self) -> u8 {
        self.0
    }

    /// The mix of blocks.
    #[inline]
    pub fn counts(self) -> BlockCounts {
        let family = self.family();
        BlockCounts { single: self.0 - FAMILIES[family.index()].2, ..family.dominoes() }
    }

    /// The type of a case's blocks.
    pub(super) fn of(counts: BlockCounts) -> Self {
        Self(FAMILIES[Family::of(counts).expect("a case has a family").index()].2 + counts.single)
    }

    pub(crate) fn family(self) -> Family {
        Family(FAMILY_OF_TYPE[usize::from(self.0)])
    }
}

impl fmt::Display for TypeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The name of a group, like `169-0u`. [`Tables::group`](super::Tables::group) says whether there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GroupId {
    pub(super) pattern_id: u16,
    pub(super) type_id: TypeId,
    pub(super) letter: u8,
}

impl GroupId {
    /// The type of the group's cases.
    pub fn type_id(self) -> TypeId {
        self.type_id
    }

    /// The pattern within the type.
    pub fn pattern_id(self) -> u16 {
        self.pattern_id
    }

    /// The letter that tells the pattern's groups apart. See [`Toward`](super::Toward).
    pub fn letter(self) -> char {
        self.letter.into()
    }

    /// The same as `to_string`, at a fraction of the cost.
    pub(crate) fn text(self) -> String {
        let mut text = CaseInfo { group: self, case_id: 0 }.text();
        text.truncate(text.len() - "-0".len());
        text
    }

    /// Writes the text and gives its length.
    #[inline(always)]
    pub(crate) fn write(self, bytes: &mut [u8; 32]) -> usize {
        CaseInfo { group: self, case_id: 0 }.write(bytes) - "-0".len()
    }
}

impl FromStr for GroupId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (type_id, rest) = text.split_once('-').ok_or(Error::MalformedGroup)?;
        let pattern_id = rest.strip_suffix(|letter: char| letter.is_ascii_alphabetic()).ok_or(Error::MalformedGroup)?;
        Ok(Self {
            type_id: TypeId::new(type_id.parse().map_err(|_| Error::MalformedGroup)?)?,
            pattern_id: pattern_id.parse().map_err(|_| Error::MalformedGroup)?,
            letter: rest.as_bytes()[pattern_id.len()].to_ascii_lowercase(),
        })
    }
}

impl fmt::Display for GroupId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text())
    }
}

/// The name of a case by its group and its rank there, like `169-0u-7472`.
/// [`Tables::code`](super::Tables::code) says whether there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct CaseInfo {
    pub case_id: u32,
    pub group: GroupId,
}

impl CaseInfo {
    /// The packed form: case id (4 bytes), pattern (2), type (1) and toward letter (1).
    pub fn to_le_bytes(self) -> [u8; 8] {
        let GroupId { pattern_id, type_id, letter } = self.group;
        let group = u32::from(pattern_id) | u32::from(type_id.0) << 16 | u32::from(letter) << 24;
        (u64::from(group) << 32 | u64::from(self.case_id)).to_le_bytes()
    }

    /// Reads the packed form.
    pub fn from_le_bytes(bytes: [u8; 8]) -> Result<Self, Error> {
        let [case_id @ .., pattern_low, pattern_high, type_id, letter] = bytes;
        if !letter.is_ascii_alphabetic() {
            return Err(Error::MalformedGroup);
        }
        let pattern_id = u16::from_le_bytes([pattern_low, pattern_high]);
        let type_id = TypeId::new(type_id.into())?;
        Ok(Self {
            case_id: u32::from_le_bytes(case_id),
            group: GroupId { pattern_id, type_id, letter: letter.to_ascii_lowercase() },
        })
    }

    /// The same as `to_string`, at a fraction of the cost.
    pub(crate) fn text(self) -> String {
        let mut bytes = [0; 32];
        let len = self.write(&mut bytes);
        String::from_utf8(bytes[..len].into()).expect("digits and letters are ASCII")
    }

    /// Writes the text and gives its length. Lists write millions, which is too many for `write!`.
    #[inline(always)]
    pub(crate) fn write(self, bytes: &mut [u8; 32]) -> usize {
        const MILLION: u32 = 1_000_000;
        let Self { group: GroupId { type_id, pattern_id, letter }, case_id } = self;
        let mut len = 0;
        let mut put = |(text, more): Digits| {
            bytes[len..len + 8].copy_from_slice(&text);
            len += usize::from(more);
        };
        put(short_decimal(type_id.0.into()));
        put(([b'-'; 8], 1));
        put(short_decimal(pattern_id));
        put(([letter, b'-', 0, 0, 0, 0, 0, 0], 2));
        if case_id < MILLION {
            put(decimal(case_id, 1));
        } else {
            put(decimal(case_id / MILLION, 1));
            put(decimal(case_id % MILLION, 6));
        }
        len
    }
}

impl FromStr for CaseInfo {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (group, case_id) =
            text.rsplit_once('-').filter(|(group, _)| group.contains('-')).ok_or(Error::MalformedInfo)?;
        Ok(Self { group: group.parse()?, case_id: case_id.parse().map_err(|_| Error::MalformedInfo)? })
    }
}

impl fmt::Display for CaseInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn info_is_written_as_it_is_read_at_every_length() {
        let edges = (0..10).flat_map(|power| [10u32.pow(power) - 1, 10u32.pow(power)]).chain([u32::MAX]);
        for case_id in edges.chain((0..100_000_000).step_by(9973)) {
            let text = format!("{}-{}u-{case_id}", case_id % 203, case_id as u16);
            assert_eq!(text.parse::<CaseInfo>().unwrap().to_string(), text);
        }
    }
}
