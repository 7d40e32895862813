//! Users' text, made safe to show.

use newsjury_text::first_characters;

const LINE_CHARACTERS: usize = 110;

/// A terminal would obey control characters, so they become spaces.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// All of it, without its line breaks.
pub(crate) fn unbroken(text: &str) -> String {
    printable(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Its start, to fit one line.
pub(crate) fn one_line(text: &str) -> String {
    let words = text.split_whitespace().take(LINE_CHARACTERS).collect::<Vec<_>>().join(" ");
    let start = first_characters(&words, LINE_CHARACTERS);
    printable(start) + if start.len() < words.len() { "…" } else { "" }
}
