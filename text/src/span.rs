//! A stretch of an article, with offsets that count in what the user gave.

use std::ops::Range;

use serde::Serialize;

use crate::article::Article;

/// Serialised, it names the field that it is in, and the characters at which it starts and ends.
#[derive(Clone, Debug, Serialize)]
pub struct Span {
    field: &'static str,
    start: usize,
    end: usize,
    pub text: String,
    #[serde(skip)]
    pub is_headline: bool,
    /// In the article's title or text, whatever file they came from.
    #[serde(skip)]
    pub characters: Range<usize>,
}

impl Span {
    /// `characters` count in the article's title or its text.
    pub fn new(article: &Article, is_headline: bool, characters: Range<usize>) -> Self {
        let (field, whole) =
            if is_headline { ("title", &article.title) } else { ("text", &article.text) };
        let text = whole.chars().take(characters.end).skip(characters.start).collect();
        let (field, shift) = match article.file_offsets {
            Some([title, text]) => ("file", if is_headline { title } else { text }),
            None => (field, 0),
        };
        let (start, end) = (characters.start + shift, characters.end + shift);
        Self { field, start, end, text, is_headline, characters }
    }
}
