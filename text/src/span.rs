//! A stretch of an article, with offsets that count in what the user gave.

use std::ops::Range;

use serde::Serialize;

use crate::article::Article;

/// Serialised, it names the field that it is in, the characters at which it starts and ends, and
/// the text between those.
#[derive(Clone, Debug, Serialize)]
pub struct Span {
    field: &'static str,
    start: usize,
    end: usize,
    #[serde(rename = "text")]
    as_given: String,
    /// As the article has it, which may have lost its markup.
    #[serde(skip)]
    pub text: String,
    #[serde(skip)]
    pub is_headline: bool,
    /// In the article's title or text, whatever they were read from.
    #[serde(skip)]
    pub characters: Range<usize>,
}

impl Span {
    /// `characters` count in the article's title or its text.
    pub fn new(article: &Article, is_headline: bool, characters: Range<usize>) -> Self {
        let (field, whole) =
            if is_headline { ("title", &article.title) } else { ("text", &article.text) };
        let part = |whole: &str, part: &Range<usize>| {
            whole.chars().take(part.end).skip(part.start).collect::<String>()
        };
        let text = part(whole, &characters);
        let in_html = article.given[usize::from(!is_headline)].as_ref().and_then(|given| {
            let own = given.origins.get(characters.clone())?;
            let place = own.first()?.start..own.last()?.end;
            Some((part(&given.text, &place), place))
        });
        let (as_given, place) = in_html.unwrap_or_else(|| (text.clone(), characters.clone()));
        let (field, shift) = match article.file_offsets {
            Some([title, text]) => ("file", if is_headline { title } else { text }),
            None => (field, 0),
        };
        let (start, end) = (place.start + shift, place.end + shift);
        Self { field, start, end, as_given, text, is_headline, characters }
    }
}
