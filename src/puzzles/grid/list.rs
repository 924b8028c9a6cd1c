//! Grids written as JSON or Python lists. Commas are optional, since NumPy prints none.

use super::{BLANK, Error, Grid};

pub(super) enum Rows {
    /// `["AB", "CD"]`. The rows are yet to be split into cells.
    Strings(Vec<String>),
    /// `[[1, 2], [3, 4]]`, or the one row `[1, 2, 3, 4]`.
    Cells(Grid),
}

/// Reads text that starts with `[` or `(`.
pub(super) fn parse(text: &str, max_cells: usize) -> Result<Rows, Error> {
    let mut parser = Parser { text, rest: text };
    let rows = match text[1..].trim_start().chars().next() {
        Some('"' | '\'') => {
            let mut rows = Vec::new();
            parser.list(|parser| {
                rows.push(parser.string()?);
                if rows.len() > max_cells { Err(Error::TooLarge(max_cells)) } else { Ok(()) }
            })?;
            Rows::Strings(rows)
        }
        first => {
            let mut grid = Grid::new(max_cells);
            match first {
                Some('[' | '(') => parser.list(|parser| parser.row(&mut grid))?,
                _ => parser.row(&mut grid)?,
            }
            Rows::Cells(grid)
        }
    };
    if parser.rest.is_empty() { Ok(rows) } else { Err(parser.expected("to end")) }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
}

impl Parser<'_> {
    fn expected(&self, expected: &'static str) -> Error {
        Error::List { expected, position: self.text[..self.text.len() - self.rest.len()].chars().count() }
    }

    /// Skips white space, and then `wanted` if it is next.
    fn take(&mut self, wanted: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(wanted).map(|rest| self.rest = rest).is_some()
    }

    /// Reads a list or a tuple, calling `item` at the start of each item.
    fn list(&mut self, mut item: impl FnMut(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        let brackets = [('[', ']'), ('(', ')')].into_iter().find(|&(opening, _)| self.take(opening));
        let (_, closing) = brackets.ok_or_else(|| self.expected("an opening bracket"))?;
        while !self.take(closing) {
            if self.rest.is_empty() {
                return Err(self.expected("a closing bracket"));
            }
            item(self)?;
            self.take(',');
        }
        Ok(())
    }

    fn row(&mut self, grid: &mut Grid) -> Result<(), Error> {
        self.list(|parser| parser.cell(grid))?;
        grid.end_row()
    }

    fn cell(&mut self, grid: &mut Grid) -> Result<(), Error> {
        if self.rest.starts_with(['"', '\'']) {
            return grid.push_label(&self.string()?);
        }
        let end = self.rest.find(|c: char| c.is_whitespace() || "[](),".contains(c));
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        // Data frames write whole numbers as `2.0`, and NumPy as `2.`.
        let is_number = |digits: &&str| digits.parse::<i64>().is_ok();
        let whole_number = word.strip_suffix(".0").or(word.strip_suffix('.')).filter(is_number);
        let label = match word {
            "" => return Err(self.expected("a cell")),
            "null" | "None" => BLANK,
            _ => whole_number.unwrap_or(word),
        };
        self.rest = rest;
        grid.push_label(label)
    }

    fn string(&mut self) -> Result<String, Error> {
        let quote = ['"', '\''].into_iter().find(|&quote| self.take(quote));
        let quote = quote.ok_or_else(|| self.expected("a string"))?;
        let mut string = String::new();
        loop {
            match self.character().ok_or_else(|| self.expected("a closing quote"))? {
                '\\' => string.push(self.escape().ok_or_else(|| self.expected("an escape such as \\u5f20"))?),
                character if character == quote => return Ok(string),
                character => string.push(character),
            }
        }
    }

    fn character(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    /// What follows a backslash. Python's `json.dumps` escapes every character that is not ASCII.
    fn escape(&mut self) -> Option<char> {
        match self.character()? {
            literal @ ('\\' | '/' | '"' | '\'') => Some(literal),
            'u' => {
                let first = self.utf16_unit()?;
                char::from_u32(first.into()).or_else(|| {
                    self.rest = self.rest.strip_prefix("\\u")?;
                    char::decode_utf16([first, self.utf16_unit()?]).next()?.ok()
                })
            }
            _ => None,
        }
    }

    fn utf16_unit(&mut self) -> Option<u16> {
        (0..4).try_fold(0, |unit, _| Some(unit << 4 | self.character()?.to_digit(16)? as u16))
    }
}
