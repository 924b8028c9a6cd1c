//! Reads files as people save them: with any line ends, a byte-order mark, and stray spaces.

use std::{
    fmt::Display,
    fs::File,
    io::{self, BufReader, Read},
    path::Path,
};

use serde::{Deserialize, de::DeserializeOwned};

use super::error::{CommandError, Result, file_error, refused};
use crate::input::{self, MAX_BYTES, ReadError, json_error, without_fence};

/// This also bounds the size of [`Lines::ready`].
const READ_AHEAD: usize = 1 << 18;

/// A line, or why it cannot be read.
pub(super) type Line = std::result::Result<String, String>;

pub(super) type Input = BufReader<Box<dyn Read + Send>>;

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

fn buffered(source: impl Read + Send + 'static) -> Input {
    BufReader::with_capacity(READ_AHEAD, Box::new(decode(source)))
}

/// A small file, whole, without a Markdown fence around it.
pub(super) fn text(path: &Path) -> Result<String> {
    let text = io::read_to_string(decode(open(path)?).take(MAX_BYTES as u64));
    let text = text.map_err(|error| file_error(name(path), error))?;
    if text.len() == MAX_BYTES {
        return Err(refused("the file is larger than 16 MiB").at(name(path)));
    }
    Ok(without_fence(&text).into())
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

/// Reads a file with one of the puzzles' readers.
pub(super) fn board<T>(path: &Path, read: impl FnOnce(Input) -> std::result::Result<T, ReadError>) -> Result<T> {
    read(buffered(open(path)?)).map_err(|error| read_error(&name(path), error))
}

/// The text of a file that may go to one of several readers. Each line keeps its number.
pub(super) fn board_text(path: &Path) -> Result<String> {
    board(path, |file| input::Lines::of_board(file)?.into_text())
}

pub(super) fn read_error(name: &str, error: ReadError) -> CommandError {
    match error {
        ReadError::Io(error) => file_error(name, error),
        ReadError::Invalid { line: Some(_), .. } => refused(format_args!("{name}, {error}")),
        ReadError::Invalid { line: None, .. } => refused(error).at(name),
    }
}

/// The lines of a file that are not blank, trimmed and numbered.
pub(super) struct Lines {
    name: String,
    lines: input::Lines<Input>,
}

impl Lines {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self::new(name(path), open(path)?))
    }

    pub fn new(name: String, source: impl Read + Send + 'static) -> Self {
        Self { name, lines: input::Lines::new(buffered(source)) }
    }

    /// Names the file and the last line given, if any was.
    pub fn refuse(&self, reason: impl Display) -> CommandError {
        let line = Some(self.lines.number()).filter(|&number| number > 0);
        read_error(&self.name, ReadError::Invalid { line, reason: reason.to_string() })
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
            ready.push((self.lines.number(), line));
        }
        if self.lines.number() == 0 { Err(self.refuse("there is nothing in it")) } else { Ok(ready) }
    }

    fn has_line_at_hand(&self) -> bool {
        let has_line = |reader: &Input| memchr::memchr2(b'\n', b'\r', reader.buffer().trim_ascii_start()).is_some();
        self.lines.reader().is_some_and(has_line)
    }

    fn next_line(&mut self) -> Result<Option<Line>> {
        match self.lines.advance() {
            Ok(has_line) => Ok(has_line.then(|| Ok(self.lines.line().into()))),
            Err(ReadError::Invalid { reason, .. }) => Ok(Some(Err(reason))),
            Err(error) => Err(read_error(&self.name, error)),
        }
    }
}
