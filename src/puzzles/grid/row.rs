//! Splits one row into its cells.

use std::borrow::Cow;

use super::{Parser, ROW_SEPARATOR, is_list};

/// The cells of a row that a spreadsheet wrote, with commas or semicolons, if it is one. A cell may be empty.
pub(super) fn fields(row: &str) -> Option<impl Iterator<Item = &str>> {
    let first = memchr::memchr2(b',', b';', row.as_bytes())?;
    let separator = if row[first..].contains(',') { ',' } else { ';' };
    Some(row.split(separator).map(str::trim).map(|field| whole_number(unquoted(field))))
}

pub(super) fn unquoted(field: &str) -> &str {
    field.strip_circumfix('"', '"').unwrap_or(field)
}

/// Data frames write whole numbers as `2.0`, and NumPy as `2.`. Any other word is left as it is.
pub(super) fn whole_number(word: &str) -> &str {
    word.strip_suffix(".0").or(word.strip_suffix('.')).filter(|digits| digits.parse::<i64>().is_ok()).unwrap_or(word)
}

/// The first `most` labels of a text that is a single row: a line, or a list that holds no rows. Only a null in a
/// list is [blank](super::BLANK).
pub(crate) fn only_row(text: &str, most: usize) -> Option<Vec<String>> {
    let text = text.trim();
    if is_list(text) {
        let mut labels = Vec::new();
        let mut push = |label: Cow<str>| labels.extend((labels.len() < most).then(|| label.into_owned()));
        Parser::whole(text, |parser| parser.list(|parser| parser.cell().map(&mut push))).ok()?;
        // Labels that are all long are rows.
        return labels.iter().any(|label| label.len() == 1).then_some(labels);
    }
    Some(match fields(text) {
        _ if text.contains(['\n', ROW_SEPARATOR]) => return None,
        Some(fields) => fields.take(most).map(String::from).collect(),
        None if text.contains(char::is_whitespace) => text.split_whitespace().take(most).map(String::from).collect(),
        None => unquoted(text).chars().take(most).map(String::from).collect(),
    })
}
