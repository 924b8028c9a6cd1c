//! Reads files as people save them: with any line ends, a byte-order mark, and stray spaces.

use std::{
    fmt::Display,
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use serde::{Deserialize, de::DeserializeOwned};

use super::error::{CommandError, Result, file_error, refused};

/// No line or JSON file that makes a legal request is longer.
const MAX_BYTES: usize = 16 << 20;
/// This also bounds the size of [`Lines::ready`].
const READ_AHEAD: usize = 1 << 18;

/// A line, or why it cannot be read.
pub(super) type Line = std::result::Result<String, &'static str>;

pub(super) fn name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".into() } else { path.display().to_string() }
}

/// Opens a file, or standard input for `-`.
fn open(path: &Path) -> Result<Box<dyn Read + Send>> {
    if path == Path::new("-") {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).map_err(|error| file_error(name(path), error))?))
}

fn decode(source: impl Read + Send) -> impl Read + Send {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

/// A small file, whole.
pub(super) fn text(path: &Path) -> Result<String> {
    let text = io::read_to_string(decode(open(path)?).take(MAX_BYTES as u64));
    let text = text.map_err(|error| file_error(name(path), error))?;
    if text.len() == MAX_BYTES { Err(refused("the file is larger than 16 MiB").at(name(path))) } else { Ok(text) }
}

/// Serde's own words for bad syntax, like "expected ident", do not say what was wanted.
pub(super) fn json_error(error: &serde_json::Error) -> String {
    if error.is_data() { error.to_string() } else { format!("this is not valid JSON: {error}") }
}

/// Parses JSON that this program stored. The version is checked first, since a later one may have other fields.
pub(super) fn parse_stored<T: DeserializeOwned>(name: &str, text: &str, latest_version: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let damaged = |error| refused(format_args!("{name} is damaged: {}", json_error(&error)));
    let Versioned { version } = serde_json::from_str(text).map_err(damaged)?;
    if !(1..=latest_version).contains(&version) {
        let known = format!("this release reads up to {latest_version}");
        return Err(refused(format_args!("{name} has format version {version}, but {known}")));
    }
    serde_json::from_str(text).map_err(damaged)
}

/// The lines of a file that are not blank, trimmed and numbered.
pub(super) struct Lines {
    name: String,
    reader: BufReader<Box<dyn Read + Send>>,
    /// The number of the last line given.
    number: usize,
    line_ends: usize,
    /// Whether the rest of a line that is too long is still to be skipped.
    is_in_long_line: bool,
}

impl Lines {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self::new(name(path), open(path)?))
    }

    pub fn new(name: String, source: impl Read + Send + 'static) -> Self {
        let reader = BufReader::with_capacity(READ_AHEAD, Box::new(decode(source)) as _);
        Self { name, reader, number: 0, line_ends: 0, is_in_long_line: false }
    }

    pub fn number(&self) -> usize {
        self.number
    }

    /// The file and the last line given, if any was.
    pub fn location(&self) -> String {
        if self.number == 0 { self.name.clone() } else { format!("{}, line {}", self.name, self.number) }
    }

    pub fn refuse(&self, reason: impl Display) -> CommandError {
        refused(reason).at(self.location())
    }

    pub fn next(&mut self) -> Result<Option<String>> {
        self.next_line()?.transpose().map_err(|reason| self.refuse(reason))
    }

    /// The next lines with their numbers, for files in which a bad line spoils only itself. It waits for the first
    /// line only, so that a caller who sends one and waits gets its answer. A file with no lines is refused.
    pub fn ready(&mut self, most: usize) -> Result<Vec<(usize, Line)>> {
        let mut ready = Vec::new();
        while ready.is_empty() || ready.len() < most && self.has_line_at_hand() {
            let Some(line) = self.next_line()? else { break };
            ready.push((self.number, line));
        }
        if self.number == 0 { Err(self.refuse("there is nothing in it")) } else { Ok(ready) }
    }

    fn has_line_at_hand(&self) -> bool {
        !self.is_in_long_line && memchr::memchr2(b'\n', b'\r', self.reader.buffer().trim_ascii_start()).is_some()
    }

    fn next_line(&mut self) -> Result<Option<Line>> {
        loop {
            let bytes = self.read().map_err(|error| file_error(self.location(), error))?;
            let Some(bytes) = bytes else { return Ok(None) };
            let line = match String::from_utf8(bytes) {
                _ if self.is_in_long_line => Err("the line is longer than 16 MiB"),
                Err(_) => Err("this is not UTF-8 text"),
                Ok(line) if line.trim().is_empty() => continue,
                Ok(line) if line.trim().len() == line.len() => Ok(line),
                Ok(line) => Ok(line.trim().into()),
            };
            self.number = self.line_ends + 1;
            return Ok(Some(line));
        }
    }

    /// The next line that is not empty, or its start if it is too long. Its end is left unread, because after a
    /// carriage return only the next byte tells whether the line end is over.
    fn read(&mut self) -> io::Result<Option<Vec<u8>>> {
        while self.is_in_long_line {
            self.read_to_line_end()?;
        }
        // Returns before a line feed belong to it. Others each end a line.
        let mut returns = 0;
        loop {
            match self.reader.fill_buf()?.first() {
                None => return Ok(None),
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
        self.read_to_line_end().map(Some)
    }

    fn read_to_line_end(&mut self) -> io::Result<Vec<u8>> {
        let mut line = Vec::new();
        loop {
            let buffer = self.reader.fill_buf()?;
            let len = memchr::memchr2(b'\n', b'\r', buffer).unwrap_or(buffer.len());
            let has_ended = len < buffer.len() || buffer.is_empty();
            line.extend_from_slice(&buffer[..len]);
            self.reader.consume(len);
            self.is_in_long_line = line.len() > MAX_BYTES;
            if has_ended || self.is_in_long_line {
                return Ok(line);
            }
        }
    }
}
