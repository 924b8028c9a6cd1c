//! A user's label may be any text. These functions keep it from acting on whatever shows it.

use std::borrow::Cow;

use unicode_width::UnicodeWidthStr;

use super::Value;

/// With escapes like `\n` for control characters, for those that turn text around, and for those that XML forbids.
pub(super) fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let escape = |character: char| match is_unprintable(character) {
        true => character.escape_default().to_string(),
        false => character.into(),
    };
    text.chars().map(escape).collect()
}

fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}' | '\u{FFFF}')
}

/// Printable, and cut to so many columns of a terminal.
pub(super) fn shorten(label: &str, width: usize) -> Cow<'_, str> {
    let mut label = printable(label);
    if label.width() > width {
        while label.width() >= width {
            label.to_mut().pop();
        }
        label.to_mut().push('…');
    }
    label
}

/// A label as one word of a line of text, in quotes if it would be several.
pub fn as_word(label: &str) -> Cow<'_, str> {
    let needs_quotes = label.contains(|character: char| character.is_whitespace() || is_unprintable(character));
    if needs_quotes { format!("{label:?}").into() } else { label.into() }
}

/// A label as a value of a table. The apostrophe keeps a spreadsheet from running it as a formula.
pub fn as_value(label: &str) -> Value<'_> {
    let label = printable(label);
    Value::Text(if label.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{label}").into() } else { label })
}
