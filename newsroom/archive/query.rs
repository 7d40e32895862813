//! The parts of an article that are looked up: all of a post, or else each sentence.

use std::ops::Range;

use newsjury_agents::articles::Article;
use newsjury_text::{Span, first_characters, sentences, without_markup};

use super::terms::{Term, prose, terms};

/// A text of up to this many characters makes one claim, if any.
const POST_CHARACTERS: usize = 500;
/// As much as the agents read.
const ARTICLE_CHARACTERS: usize = 100_000;
/// A shorter sentence leans on its neighbours, and would match by chance.
const LEAST_TERMS: usize = 3;

pub(super) struct Query {
    pub is_headline: bool,
    characters: Range<usize>,
    pub text: String,
    pub terms: Vec<Term>,
    /// It is one of a longer text's many, and so far less likely to have been checked.
    pub is_sentence: bool,
}

impl Query {
    /// The headline first.
    pub(super) fn all_in(article: &Article) -> Vec<Self> {
        let text = first_characters(&article.text, ARTICLE_CHARACTERS);
        let is_long = cleaned(text).chars().count() > POST_CHARACTERS;
        let start = |text: &str| text.len() - text.trim_start().len();
        let whole = |text: &str| start(text)..text.trim_end().len().max(start(text));
        let mut passed = (0, 0);
        let mut part = |is_headline, field: &str, bytes: Range<usize>| {
            let own = &field[bytes.clone()];
            let (passed_bytes, passed_characters) = if is_headline { (0, 0) } else { passed };
            let first = passed_characters + field[passed_bytes..bytes.start].chars().count();
            let characters = first..first + own.chars().count();
            passed = if is_headline { passed } else { (bytes.end, characters.end) };
            let text = first_characters(&cleaned(own), 2 * POST_CHARACTERS).to_owned();
            Self { is_headline, characters, terms: terms(&text), text, is_sentence: is_long }
        };
        let title = first_characters(&article.title, POST_CHARACTERS);
        let mut queries = vec![part(true, title, whole(title))];
        let parts = if is_long { sentences(text) } else { vec![whole(text)] };
        queries.extend(parts.into_iter().map(|bytes| part(false, text, bytes)));
        queries.retain(|query| query.terms.len() >= if is_long { LEAST_TERMS } else { 1 });
        queries
    }

    pub(super) fn span(&self, article: &Article) -> Span {
        Span::new(article, self.is_headline, self.characters.clone())
    }
}

fn cleaned(text: &str) -> String {
    prose(&without_markup(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn looked_up(title: &str, text: &str) -> Vec<String> {
        let article = Article::new(title, text);
        Query::all_in(&article).iter().map(|query| query.span(&article).text).collect()
    }

    #[test]
    fn a_post_is_looked_up_whole_and_an_article_by_its_sentences() {
        assert_eq!(
            looked_up(" Owls ", "\nOwls vote. Très bien!\n"),
            ["Owls", "Owls vote. Très bien!"]
        );
        assert_eq!(looked_up(" ", "https://a.example ?!"), [""; 0]);
        let long = looked_up("Café owls vote", &"Café prices rose again. Why? ".repeat(20));
        assert_eq!((long.len(), long[0].as_str()), (21, "Café owls vote"));
        assert!(long[1..].iter().all(|sentence| sentence == "Café prices rose again."));
    }
}
