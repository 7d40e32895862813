//! A text file as one article.

use super::error::Result;
use super::lines::{Lines, MAX_ROW_BYTES, too_long};

const MAX_HEADLINE_CHARACTERS: usize = 200;

pub(super) fn header() -> Vec<String> {
    vec!["title".into(), "text".into()]
}

/// The headline and the text. A short first line with a blank one under it is the headline.
pub(super) fn cells(mut lines: Lines) -> Result<Vec<String>> {
    let mut text = String::new();
    while let Some(line) = lines.read()? {
        text.push_str(&line);
        if text.len() > MAX_ROW_BYTES {
            return Err(too_long(1));
        }
    }
    Ok(match split_headline(&text) {
        Some((title, body)) => vec![title.to_owned(), body.to_owned()],
        None => vec![String::new(), text],
    })
}

fn split_headline(text: &str) -> Option<(&str, &str)> {
    let (first, rest) = text.trim_start().split_once(['\n', '\r'])?;
    let body = rest.trim_start();
    let gap = &text[text.len() - rest.len() - 1..text.len() - body.len()];
    let has_blank_line = ['\n', '\r'].iter().any(|&ending| gap.matches(ending).count() > 1);
    let is_short = first.chars().count() <= MAX_HEADLINE_CHARACTERS;
    (is_short && has_blank_line && !body.is_empty()).then_some((first.trim_end(), body))
}
