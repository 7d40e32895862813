//! An article as numbered sentences, the headline first.

use newsjury_agents::Unscored;
use newsjury_agents::articles::Article;
use newsjury_text::Span;

/// A longer headline or sentence is read up to here.
const SENTENCE_CHARACTERS: usize = 600;

pub(super) struct Outline {
    pub sentences: Vec<Span>,
    pub has_headline: bool,
    pub is_cut: bool,
}

impl Outline {
    /// Takes whole sentences, as many as `most_characters` have room for.
    pub(super) fn new(article: &Article, most_characters: usize) -> Result<Self, String> {
        let title = article.title.trim();
        let indent = article.title.chars().take_while(|c| c.is_whitespace()).count();
        let has_headline = title.contains(char::is_alphanumeric);
        let headline = has_headline.then(|| (true, indent..indent + title.chars().count()));
        let body = article.sentences().map(|characters| (false, characters));
        let mut outline = Self { sentences: Vec::new(), has_headline, is_cut: false };
        let mut room = most_characters;
        for (is_headline, whole) in headline.into_iter().chain(body) {
            let length = whole.len().min(SENTENCE_CHARACTERS);
            outline.is_cut |= length < whole.len() || length > room;
            // Each costs a number and a line besides.
            let Some(left) = room.checked_sub(length) else { break };
            room = left.saturating_sub(8);
            let span = Span::new(article, is_headline, whole.start..whole.start + length);
            outline
                .sentences
                .extend(Some(span).filter(|it| it.text.contains(char::is_alphanumeric)));
        }
        match outline.sentences.len() > usize::from(has_headline) {
            true => Ok(outline),
            false if article.text.trim().is_empty() => Err(Unscored::Empty.to_string()),
            false => Err("the text holds no words".into()),
        }
    }

    pub(super) fn text(&self, sentence: usize) -> &str {
        &self.sentences[sentence].text
    }

    /// With no headline, the first of several sentences stands in for one.
    pub(super) fn as_article(&self) -> Article {
        let texts: Vec<_> = self.sentences.iter().map(|it| it.text.as_str()).collect();
        let (title, text) = texts.split_at(usize::from(texts.len() > 1));
        Article::new(title.concat(), text.join(" "))
    }

    /// The text's first sentence.
    pub(super) fn lead(&self) -> usize {
        usize::from(self.has_headline)
    }
}
