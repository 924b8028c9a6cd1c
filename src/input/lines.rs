//! Reads text a line at a time, as people save it: with any line ends, stray spaces, or a Markdown fence around it.

use std::{
    io::{self, BufRead},
    mem,
};

use super::ReadError;

/// The most that is held at once: a line, or a text that cannot be read by lines. No legal request needs more.
pub(crate) const MAX_BYTES: usize = 16 << 20;

const FENCES: [&str; 2] = ["```", "~~~"];

/// The text inside a Markdown fence, or all of it if there is none.
pub(crate) fn without_fence(text: &str) -> &str {
    let inside = |fence| {
        let inner = text.trim().strip_prefix(fence)?.strip_suffix(fence)?.trim_matches(['`', '~']);
        // The rest of the opening line names a language.
        Some(inner.split_once(['\n', '\r']).map_or(inner, |(_, rows)| rows))
    };
    FENCES.into_iter().find_map(inside).unwrap_or(text)
}

/// Whether the line is a fence and at most the name of a language.
pub(crate) fn is_fence(line: &str) -> bool {
    let rest = FENCES.into_iter().find_map(|fence| line.trim().strip_prefix(fence));
    rest.is_some_and(|rest| rest.trim_start_matches(['`', '~', ' ']).bytes().all(|byte| byte.is_ascii_alphabetic()))
}

#[derive(Clone, Copy, PartialEq)]
enum Fence {
    /// No line has come yet.
    Unknown,
    Absent,
    Open,
    Closed,
}

/// A cursor over the lines that are not blank. It holds one at a time.
pub(crate) struct Lines<R> {
    reader: R,
    line: String,
    number: usize,
    line_ends: usize,
    /// Whether the rest of a line that is too long is still to be skipped.
    is_in_long_line: bool,
    fence: Fence,
}

impl<R: BufRead> Lines<R> {
    /// Starts before the first line.
    pub fn new(reader: R) -> Self {
        Self { reader, line: String::new(), number: 0, line_ends: 0, is_in_long_line: false, fence: Fence::Unknown }
    }

    /// Starts on the first line of a board.
    pub fn of_board(reader: R) -> Result<Self, ReadError> {
        let mut lines = Self::new(reader);
        if lines.advance()? { Ok(lines) } else { Err(ReadError::new("there is no board in it")) }
    }

    /// The current line, trimmed.
    pub fn line(&self) -> &str {
        self.line.trim()
    }

    /// The current line, with the white space at its ends.
    pub fn untrimmed(&self) -> &str {
        &self.line
    }

    /// The number of the current line from 1, or of the last one once they have ended.
    pub fn number(&self) -> usize {
        self.number
    }

    /// The reader, if it stands at the end of a line.
    pub fn reader(&self) -> Option<&R> {
        (!self.is_in_long_line).then_some(&self.reader)
    }

    /// Goes to the next line, and says whether there is one. It can go on after a line that is invalid.
    pub fn advance(&mut self) -> Result<bool, ReadError> {
        loop {
            let mut bytes = mem::take(&mut self.line).into_bytes();
            if !self.read(&mut bytes)? {
                return match mem::replace(&mut self.fence, Fence::Closed) {
                    Fence::Open => Err(self.refuse("the Markdown fence is never closed, so the text may be cut off")),
                    _ => Ok(false),
                };
            }
            self.line = match String::from_utf8(bytes) {
                _ if self.is_in_long_line => return Err(self.refuse("the line is longer than 16 MiB")),
                Err(_) => return Err(self.refuse("this is not UTF-8 text")),
                Ok(line) => line,
            };
            if self.fence == Fence::Unknown {
                self.line = without_fence(self.line.trim_start_matches('\u{FEFF}')).into();
            }
            match (self.fence, is_fence(&self.line)) {
                _ if self.line().is_empty() => {}
                (Fence::Unknown, true) => self.fence = Fence::Open,
                (Fence::Open, true) => self.fence = Fence::Closed,
                (Fence::Closed, _) => return Err(self.refuse("the text goes on after its Markdown fence has closed")),
                _ => {
                    if self.fence == Fence::Unknown {
                        self.fence = Fence::Absent;
                    }
                    self.number = self.line_ends + 1;
                    return Ok(true);
                }
            }
        }
    }

    /// The current line and all that follow, each on the line that it had.
    pub fn into_text(mut self) -> Result<String, ReadError> {
        let mut text = String::new();
        let mut number = 1;
        loop {
            let line_ends = self.number - number;
            number = self.number;
            if text.len() + line_ends + self.line.len() > MAX_BYTES {
                return Err(self.refuse("the text is larger than 16 MiB, which is the limit in this notation"));
            }
            text.extend(std::iter::repeat_n('\n', line_ends));
            text.push_str(&self.line);
            if !self.advance()? {
                return Ok(text);
            }
        }
    }

    fn refuse(&mut self, reason: &str) -> ReadError {
        self.number = self.line_ends + 1;
        ReadError::at(self.number, reason)
    }

    /// Reads the next line that is not empty, or its start if it is too long. Its end is left unread, because after
    /// a carriage return only the next byte tells whether the line end is over.
    fn read(&mut self, line: &mut Vec<u8>) -> io::Result<bool> {
        while self.is_in_long_line {
            self.read_to_line_end(line)?;
        }
        // Returns before a line feed belong to it. Others each end a line.
        let mut returns = 0;
        loop {
            match self.reader.fill_buf()?.first() {
                None => return Ok(false),
                Some(b'\r') => returns += 1,
                Some(b'\n') => {
                    returns = 0;
                    self.line_ends += 1;
                }
                Some(_) => break,
            }
            self.reader.consume(1);
        }
        self.line_ends += returns;
        self.read_to_line_end(line).map(|()| true)
    }

    fn read_to_line_end(&mut self, line: &mut Vec<u8>) -> io::Result<()> {
        line.clear();
        loop {
            let buffer = self.reader.fill_buf()?;
            let buffer = &buffer[..buffer.len().min(MAX_BYTES)];
            let len = memchr::memchr2(b'\n', b'\r', buffer).unwrap_or(buffer.len());
            let has_ended = len < buffer.len() || buffer.is_empty();
            line.extend_from_slice(&buffer[..len]);
            self.reader.consume(len);
            self.is_in_long_line = line.len() > MAX_BYTES;
            if has_ended || self.is_in_long_line {
                return Ok(());
            }
        }
    }
}
