//! Packs a position into a key of a few words, most often one.
//!
//! Each block has a field that holds the number of its place. The blocks of a class fill their fields in ascending
//! order, so a position has only one key. One class of single cells may be the *filler* instead: it has one bit for
//! each cell that the other blocks leave free. Lists of keys are flat slices of words.

use super::classes::Classes;

/// The top bit of every word of a key is set, so that a word of zero can mark a free slot.
pub(super) const MARK: u64 = 1 << 63;

/// Some bits of one word of a key.
#[derive(Clone, Copy)]
pub(super) struct Field {
    word: u8,
    shift: u8,
    mask: u64,
}

impl Field {
    #[inline(always)]
    fn word(self, key: &[u64]) -> usize {
        // Where the length is known to be one, this lets the key stay in a register.
        if key.len() == 1 { 0 } else { self.word.into() }
    }

    #[inline(always)]
    pub fn get(self, key: &[u64]) -> u64 {
        (key[self.word(key)] & self.mask) >> self.shift
    }

    #[inline(always)]
    pub fn set(self, key: &mut [u64], value: u64) {
        let word = &mut key[self.word(key)];
        *word = *word & !self.mask | value << self.shift;
    }
}

pub(super) struct Layout {
    pub words: usize,
    /// The fields of each class. The filler has none here.
    pub fields: Vec<Vec<Field>>,
    /// The filler's class and its field.
    pub filler: Option<(usize, Field)>,
}

impl Layout {
    pub fn new(Classes { classes, is_open, .. }: &Classes) -> Self {
        let width = |class: usize| classes[class].places.len().next_power_of_two().ilog2();
        let covered: usize = classes.iter().map(|class| class.blocks.len() * class.shape.len()).sum();
        let empty = is_open.iter().filter(|&&is_open| is_open).count() - covered;
        let filler_width = |class: usize| (empty + classes[class].blocks.len()) as u32;
        let saving =
            |class: usize| (classes[class].blocks.len() as u32 * width(class)).saturating_sub(filler_width(class));
        let singles = (0..classes.len()).filter(|&class| classes[class].shape.len() == 1 && filler_width(class) < 64);
        let filler = singles.filter(|&class| saving(class) > 0).max_by_key(|&class| saving(class));

        let mut free_bits = vec![63];
        let mut allocate = |width: u32| {
            let word = free_bits.iter().position(|&free| free >= width).unwrap_or_else(|| {
                free_bits.push(63);
                free_bits.len() - 1
            });
            free_bits[word] -= width;
            Field { word: word as u8, shift: free_bits[word] as u8, mask: ((1 << width) - 1) << free_bits[word] }
        };
        let filler_field = filler.map(|class| allocate(filler_width(class)));
        let fields_of = |class: usize| {
            let count = if filler == Some(class) { 0 } else { classes[class].blocks.len() };
            (0..count).map(|_| allocate(width(class))).collect()
        };
        let fields = (0..classes.len()).map(fields_of).collect();
        Self { words: free_bits.len(), fields, filler: filler.zip(filler_field) }
    }
}

/// Evaluates an expression with the number of words in a key as a constant, if it is one of the usual ones.
macro_rules! with_words {
    ($words:ident => $body:expr) => {
        match $words {
            1 => {
                let $words = 1;
                $body
            }
            2 => {
                let $words = 2;
                $body
            }
            _ => $body,
        }
    };
}
pub(super) use with_words;

/// Every bit depends on the whole key. The high bits choose a part of a level, and the low ones a slot.
#[inline(always)]
pub(super) fn hash(key: &[u64]) -> u64 {
    key.iter().fold(0, |hash, word| {
        let product = u128::from(hash ^ word) * 0x9E37_79B9_7F4A_7C15;
        (product ^ product >> 64) as u64
    })
}

/// Which of so many parts a key belongs to.
#[inline(always)]
pub(super) fn part_of(key: &[u64], parts: usize) -> usize {
    (((hash(key) >> 32) * parts as u64) >> 32) as usize
}
