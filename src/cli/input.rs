//! Reads files as people save them: with any line ends, a byte-order mark, and stray spaces.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use super::failure::{Failure, Outcome, file_fault, refused};

/// No line or JSON file that makes a legal request is longer.
const MAX_BYTES: u64 = 16 << 20;

/// A line, or why it cannot be read.
pub(super) type Line = Result<String, &'static str>;

/// The numbered lines of a file, or of standard input for `-`.
pub(super) struct Lines {
    name: String,
    reader: BufReader<Box<dyn Read + Send>>,
    /// Lines that ended in a lone carriage return, last first.
    ahead: Vec<Vec<u8>>,
    number: usize,
}

pub(super) fn name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".into() } else { path.display().to_string() }
}

fn open(path: &Path) -> Outcome<Box<dyn Read + Send>> {
    let source: Box<dyn Read + Send> = match path == Path::new("-") {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(path).map_err(|error| file_fault(name(path), error))?),
    };
    Ok(Box::new(encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)))
}

/// A small file, whole.
pub(super) fn text(path: &Path) -> Outcome<String> {
    let text = io::read_to_string(open(path)?.take(MAX_BYTES)).map_err(|error| file_fault(name(path), error))?;
    if text.len() as u64 == MAX_BYTES {
        Err(refused("the file is larger than 16 MiB").at(name(path)))
    } else {
        Ok(text)
    }
}

/// Serde's own words for bad syntax, like "expected ident", do not say what was wanted.
pub(super) fn json_fault(error: &serde_json::Error) -> String {
    if error.is_data() { error.to_string() } else { format!("this is not valid JSON: {error}") }
}

impl Lines {
    pub fn open(path: &Path) -> Outcome<Self> {
        Self::reading_ahead(path, 1 << 16)
    }

    pub fn reading_ahead(path: &Path, bytes: usize) -> Outcome<Self> {
        Ok(Self {
            name: name(path),
            reader: BufReader::with_capacity(bytes, open(path)?),
            ahead: Vec::new(),
            number: 0,
        })
    }

    /// The file and the last line read.
    pub fn place(&self) -> String {
        format!("{}, line {}", self.name, self.number)
    }

    pub fn number(&self) -> usize {
        self.number
    }

    pub fn refuse(&self, reason: impl std::fmt::Display) -> Failure {
        refused(reason).at(self.place())
    }

    /// Whether a whole line can be had without waiting for the source.
    pub fn has_line_ready(&self) -> bool {
        !self.ahead.is_empty() || self.reader.buffer().trim_ascii_start().contains(&b'\n')
    }

    /// The next line that is not blank, trimmed.
    pub fn next(&mut self) -> Outcome<Option<String>> {
        self.next_item()?.transpose().map_err(|reason| self.refuse(reason))
    }

    /// The same, for files in which a line that is no text spoils only itself.
    pub fn next_item(&mut self) -> Outcome<Option<Line>> {
        loop {
            self.number += 1;
            let Some(bytes) = self.ahead.pop().map_or_else(|| self.read(), |line| Ok(Some(line)))? else {
                self.number -= 1;
                return Ok(None);
            };
            let Ok(mut line) = String::from_utf8(bytes) else { return Ok(Some(Err("this is not UTF-8 text"))) };
            line.truncate(line.trim_end().len());
            line.drain(..line.len() - line.trim_start().len());
            if !line.is_empty() {
                return Ok(Some(Ok(line)));
            }
        }
    }

    /// Reads the next line over `last` if it is at hand, as long, and plain.
    /// That spares most rows of a board the work of `next`.
    pub fn next_like(&mut self, last: &mut [u8], is_plain: impl Fn(&[u8]) -> bool) -> bool {
        let (line, end) = match self.reader.buffer().split_at_checked(last.len()) {
            Some((line, [b'\n', ..])) => (line, 1),
            Some((line, [b'\r', b'\n', ..])) => (line, 2),
            _ => return false,
        };
        let is_like = self.ahead.is_empty() && !line.is_empty() && is_plain(line);
        if is_like {
            last.copy_from_slice(line);
            self.reader.consume(last.len() + end);
            self.number += 1;
        }
        is_like
    }

    fn read(&mut self) -> Outcome<Option<Vec<u8>>> {
        let mut line = Vec::new();
        let read = (&mut self.reader).take(MAX_BYTES).read_until(b'\n', &mut line);
        match read.map_err(|error| file_fault(self.place(), error))? as u64 {
            0 => return Ok(None),
            MAX_BYTES => return Err(self.refuse("the line is longer than 16 MiB")),
            _ => while line.pop_if(|last| matches!(last, b'\r' | b'\n')).is_some() {},
        }
        if !line.contains(&b'\r') {
            return Ok(Some(line));
        }
        self.ahead.extend(line.rsplit(|&byte| byte == b'\r').map(Vec::from));
        Ok(self.ahead.pop())
    }
}
