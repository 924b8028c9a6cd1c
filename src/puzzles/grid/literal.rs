//! Lists, tuples, strings and numbers as Python and NumPy print them, which a JSON parser would refuse.

use std::borrow::Cow;

use super::{BLANK, Error, row::whole_number};

/// A cursor in a text of literals. Commas are optional, since NumPy prints none.
pub(crate) struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Parser<'a> {
    /// Runs `parse`, which must leave nothing of the text.
    pub fn whole<T>(text: &'a str, parse: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        let mut parser = Self { text, rest: text };
        let value = parse(&mut parser)?;
        if parser.rest.trim_start().is_empty() { Ok(value) } else { Err(parser.expected("nothing more")) }
    }

    fn expected(&self, expected: &'static str) -> Error {
        Error::List { expected, position: self.text[..self.text.len() - self.rest.len()].chars().count() }
    }

    /// What is left, without the white space at its start.
    pub fn rest(&mut self) -> &'a str {
        self.rest = self.rest.trim_start();
        self.rest
    }

    /// Skips white space, and then `wanted` if it is next.
    fn take(&mut self, wanted: char) -> bool {
        self.rest().strip_prefix(wanted).map(|rest| self.rest = rest).is_some()
    }

    pub fn after_comma(&mut self) -> &mut Self {
        self.take(',');
        self
    }

    /// Skips a name in either case and the sign after it, as in `side =`, if they are next.
    pub fn take_name(&mut self, name: &str, sign: char) -> bool {
        let found = self.rest().split_at_checked(name.len()).filter(|(found, _)| found.eq_ignore_ascii_case(name));
        found.and_then(|(_, rest)| rest.trim_start().strip_prefix(sign)).map(|rest| self.rest = rest).is_some()
    }

    /// Takes the start of a statement such as `letting n =` or `letting n be`, and returns the name in it.
    pub fn binding(&mut self, keyword: &'static str) -> Result<&'a str, Error> {
        self.word().filter(|word| word.eq_ignore_ascii_case(keyword)).ok_or_else(|| self.expected(keyword))?;
        let name = self.word().ok_or_else(|| self.expected("a name"))?;
        let has_sign = self.take('=') || self.word().is_some_and(|word| word.eq_ignore_ascii_case("be"));
        if has_sign { Ok(name) } else { Err(self.expected("=")) }
    }

    fn word(&mut self) -> Option<&'a str> {
        let end = self.rest().find(|c: char| !c.is_alphanumeric() && c != '_');
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        (!word.is_empty()).then_some(word)
    }

    pub fn skip_rest(&mut self) {
        self.rest = "";
    }

    /// Takes an opening bracket, and returns the one that closes it.
    fn open(&mut self) -> Result<char, Error> {
        let brackets = [('[', ']'), ('(', ')')].into_iter().find(|&(opening, _)| self.take(opening));
        brackets.map(|(_, closing)| closing).ok_or_else(|| self.expected("an opening bracket"))
    }

    /// Reads brackets around any number of items, calling `item` at the start of each.
    pub fn list(&mut self, mut item: impl FnMut(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        let closing = self.open()?;
        while !self.take(closing) {
            if self.rest.is_empty() {
                return Err(self.expected("a closing bracket"));
            }
            item(self)?;
            self.take(',');
        }
        Ok(())
    }

    /// Reads brackets around a fixed run of items.
    pub fn tuple<T>(&mut self, items: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        let closing = self.open()?;
        let value = items(self)?;
        if self.after_comma().take(closing) { Ok(value) } else { Err(self.expected("a closing bracket")) }
    }

    /// A string or a bare word. A null is [`BLANK`].
    pub fn cell(&mut self) -> Result<Cow<'a, str>, Error> {
        if self.rest().starts_with(['"', '\'']) {
            return self.string().map(Cow::Owned);
        }
        let end = self.rest.find(|c: char| c.is_whitespace() || "[](),".contains(c));
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        let label = match word {
            "" => return Err(self.expected("a cell")),
            "null" | "None" => BLANK,
            _ => whole_number(word),
        };
        self.rest = rest;
        Ok(label.into())
    }

    pub fn number(&mut self) -> Result<u32, Error> {
        let start = self.rest();
        self.cell().ok().and_then(|digits| digits.parse().ok()).ok_or_else(|| {
            self.rest = start;
            self.expected("a whole number that is not negative")
        })
    }

    pub fn string(&mut self) -> Result<String, Error> {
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
            'b' => Some('\u{8}'),
            'f' => Some('\u{C}'),
            'n' => Some('\n'),
            'r' => Some('\r'),
            't' => Some('\t'),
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
