//! A text file as one article.

use newsjury_text::Article;

use crate::error::Result;
use crate::lines::{Lines, MAX_ROW_BYTES, too_long};

const MAX_HEADLINE_CHARACTERS: usize = 200;

pub(super) fn header() -> Vec<String> {
    vec!["title".into(), "text".into()]
}

pub(super) fn whole(mut lines: Lines) -> Result<String> {
    let mut text = String::new();
    while let Some(line) = lines.read()? {
        text.push_str(&line);
        if text.len() > MAX_ROW_BYTES {
            return Err(too_long(1));
        }
    }
    Ok(text)
}

/// A short first line with a blank one under it is the headline.
pub(super) fn take_headline(article: &mut Article) {
    article.file_offsets = Some([0, 0]);
    let whole = &article.text;
    if let Some((title, body)) = split_headline(whole) {
        let start = |rest: &str| whole[..whole.len() - rest.len()].chars().count();
        article.file_offsets = Some([start(whole.trim_start()), start(body)]);
        (article.title, article.text) = (title.to_owned(), body.to_owned());
    }
}

pub(super) fn split_headline(text: &str) -> Option<(&str, &str)> {
    let (first, rest) = text.trim_start().split_once(['\n', '\r'])?;
    let body = rest.trim_start();
    let gap = &text[text.len() - rest.len() - 1..text.len() - body.len()];
    let has_blank_line = ['\n', '\r'].iter().any(|&ending| gap.matches(ending).count() > 1);
    let is_short = first.chars().count() <= MAX_HEADLINE_CHARACTERS;
    (is_short && has_blank_line && !body.is_empty()).then_some((first.trim_end(), body))
}
