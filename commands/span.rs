//! A stretch of an article, with offsets that count in what the user gave.

use std::ops::Range;

use newsjury_agents::articles::Article;
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Span {
    field: &'static str,
    start: usize,
    end: usize,
    pub text: String,
}

impl Span {
    /// `characters` count in the article's title or its text.
    pub(crate) fn new(article: &Article, is_headline: bool, characters: Range<usize>) -> Self {
        let (field, whole) =
            if is_headline { ("title", &article.title) } else { ("text", &article.text) };
        let text = whole.chars().take(characters.end).skip(characters.start).collect();
        let (field, shift) = match article.file_offsets {
            Some([title, text]) => ("file", if is_headline { title } else { text }),
            None => (field, 0),
        };
        Self { field, start: characters.start + shift, end: characters.end + shift, text }
    }
}
