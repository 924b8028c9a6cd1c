//! What the characters of one board stand for.

use super::{Alphabet, BLANK, Meaning};
use crate::Square;

/// A large board is nearly all empty, and is passed over this many cells at a time.
const CHUNK: usize = 32;

/// Looks marks up, and holds one board to one mark for each meaning. Whoever writes both `K` and `N` more likely
/// means a king and a knight than two knights.
pub(crate) struct Marks<'a, T: 'static> {
    alphabet: &'a Alphabet<T>,
    /// The index of the meaning of each mark that has come.
    known: [Option<u8>; 128],
    /// Two marks that have come and have no value, or one twice.
    background: Option<[u8; 2]>,
}

impl<'a, T: Copy> Marks<'a, T> {
    pub fn new(alphabet: &'a Alphabet<T>) -> Self {
        Self { alphabet, known: [None; _], background: None }
    }

    /// The value of the cell at `square`, which has this label.
    pub fn of_label(&mut self, label: &str, square: Square) -> Result<Option<T>, String> {
        let label = if label.is_empty() { BLANK } else { label };
        self.of(label.parse().map_err(|_| self.alphabet.unknown(label, square))?, square)
    }

    #[inline(always)]
    pub(super) fn of(&mut self, mark: char, square: Square) -> Result<Option<T>, String> {
        let mark = mark.to_ascii_uppercase();
        match self.known.get(mark as usize) {
            Some(&Some(index)) => Ok(self.alphabet.meanings[usize::from(index)].value),
            _ => self.learn(mark, square),
        }
    }

    #[cold]
    fn learn(&mut self, mark: char, square: Square) -> Result<Option<T>, String> {
        let index = self.alphabet.meanings.iter().position(|meaning| meaning.marks.contains(mark));
        let index = index.ok_or_else(|| self.alphabet.unknown(&mark.to_string(), square))?;
        let Meaning { name, marks, value } = self.alphabet.meanings[index];
        if let Some(earlier) = marks.chars().find(|&other| self.known[other as usize].is_some()) {
            let [mark, earlier] = [mark, earlier].map(|mark| match mark {
                ' ' => "a blank field".into(),
                _ => format!("'{mark}'"),
            });
            return Err(format!(
                "{mark} at {square} and {earlier} before it may both be {name}, or one may be something else: write \
                 '{marks:.1}' for both, or replace or remove the one that is not",
            ));
        }
        self.known[mark as usize] = Some(index as u8);
        if value.is_none() && mark != ' ' {
            self.background = Some([self.background.map_or(mark as u8, |[first, _]| first), mark as u8]);
        }
        Ok(value)
    }

    /// Whether a mark for an empty cell has come.
    pub(super) fn has_empty_mark(&self) -> bool {
        self.known.iter().flatten().any(|&index| self.alphabet.meanings[usize::from(index)].value.is_none())
    }

    /// How many bytes at the start are known to have no value.
    pub(super) fn background_len(&self, bytes: &[u8]) -> usize {
        let Some([a, b]) = self.background else { return 0 };
        // The fold has no branch, so it runs in vectors.
        let is_background =
            |chunk: &&[u8; CHUNK]| chunk.iter().fold(true, |all, &byte| all & ((byte == a) | (byte == b)));
        let chunks = CHUNK * bytes.as_chunks().0.iter().take_while(is_background).count();
        chunks + bytes[chunks..].iter().take_while(|&&byte| byte == a || byte == b).count()
    }
}
