//! A passage: the start of an article as a model is to read it, sentence by sentence.

mod shortcuts;
mod traced;

use std::ops::Range;

use serde::Deserialize;

use self::shortcuts::{Shortcuts, even_spacing};
use self::traced::Traced;
use crate::article::Article;
use crate::first_characters;
use crate::sentences::sentence_ranges;

/// The published method reads this much of the text, and no headline.
const CLASSIC_CHARACTERS: usize = 1500;
/// Prose has four or five characters to a token, so a passage this long fills any token budget.
const CHARACTERS_PER_TOKEN: usize = 8;
const MAX_HEADLINE_CHARACTERS: usize = 300;

/// A panel's rules for removing what tells a text's outlet and not its quality.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ShortcutRules {
    /// Without this, only the spacing is evened out.
    pub remove: bool,
    /// Names that all become one.
    pub outlets: Vec<String>,
}

/// The outlets are too many to search for.
#[derive(Debug, thiserror::Error)]
#[error("`outlets` cannot be used: {0}")]
pub struct OutletsError(regex::Error);

/// Why an article gives no passage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Blank {
    #[error("the text is empty")]
    Empty,
    #[error("the text holds no words, once links, credits and tags are left out")]
    NoWords,
}

/// One sentence of a passage, as it is after cleaning.
#[derive(Clone, Debug, PartialEq)]
pub struct Sentence {
    pub text: String,
    pub is_headline: bool,
    /// Characters of the article's title or text.
    pub origin: Range<usize>,
}

/// The start of an article, as a model is to read it.
#[derive(Clone, Debug)]
pub struct Passage {
    /// The headline, if there is one, and then at least one sentence of the text.
    pub sentences: Vec<Sentence>,
    pub is_cut: bool,
}

impl Passage {
    /// Each sentence with the white space that goes before it, as tokenizers expect.
    pub fn pieces(&self) -> impl Iterator<Item = String> {
        self.sentences.iter().enumerate().map(|(index, sentence)| {
            let gap = match index.checked_sub(1).map(|before| &self.sentences[before]) {
                None => "",
                Some(before) if before.is_headline => "\n\n",
                Some(_) => " ",
            };
            format!("{gap}{}", sentence.text)
        })
    }
}

/// Turns articles into passages.
#[derive(Clone, Debug)]
pub struct Editor {
    shortcuts: Option<Shortcuts>,
    /// `None` is the published method: the text as it is.
    max_characters: Option<usize>,
}

impl Editor {
    /// That of the published method.
    pub const CLASSIC: Self = Self { shortcuts: None, max_characters: None };

    /// Its passages fill `max_tokens`.
    pub fn new(rules: &ShortcutRules, max_tokens: usize) -> Result<Self, OutletsError> {
        let shortcuts = rules.remove.then(|| Shortcuts::new(&rules.outlets));
        Ok(Self {
            shortcuts: shortcuts.transpose().map_err(OutletsError)?,
            max_characters: Some(max_tokens.saturating_mul(CHARACTERS_PER_TOKEN)),
        })
    }

    pub fn passage(&self, article: &Article) -> Result<Passage, Blank> {
        if article.text.trim().is_empty() {
            return Err(Blank::Empty);
        }
        let Some(max_characters) = self.max_characters else {
            return Ok(verbatim(&article.text));
        };
        // Cleaning only shortens, so a window with room to spare spares a long text's tail.
        let window = first_characters(&article.text, max_characters.saturating_mul(3).max(4000));
        let mut headline = Traced::new(first_characters(&article.title, MAX_HEADLINE_CHARACTERS));
        let mut body = Traced::new(window);
        if let Some(shortcuts) = &self.shortcuts {
            shortcuts.remove_from_headline(&mut headline);
            shortcuts.remove(&mut body);
        } else {
            even_spacing(&mut headline);
            even_spacing(&mut body);
        }
        if !body.as_str().contains(char::is_alphanumeric) {
            return Err(Blank::NoWords);
        }
        drop_repeated_headline(&mut body, headline.as_str());

        let kept = first_characters(body.as_str(), max_characters);
        let sentence = |from: &Traced, bytes: Range<usize>, is_headline| Sentence {
            text: from.as_str()[bytes.clone()].to_owned(),
            is_headline,
            origin: from.origin(bytes),
        };
        let headline_bytes = Some(0..headline.as_str().len()).filter(|bytes| !bytes.is_empty());
        let sentences = (headline_bytes.map(|bytes| sentence(&headline, bytes, true)).into_iter())
            .chain(sentence_ranges(kept).into_iter().map(|bytes| sentence(&body, bytes, false)))
            .collect();
        let is_cut = kept.len() < body.as_str().len() || window.len() < article.text.len();
        Ok(Passage { sentences, is_cut })
    }
}

fn verbatim(text: &str) -> Passage {
    let start = first_characters(text, CLASSIC_CHARACTERS);
    let whole =
        Sentence { text: start.to_owned(), is_headline: false, origin: 0..start.chars().count() };
    Passage { sentences: vec![whole], is_cut: start.len() < text.len() }
}

/// Scraped pages often repeat the headline as the text's first line.
fn drop_repeated_headline(body: &mut Traced, headline: &str) {
    let rest = body.as_str().strip_prefix(headline).and_then(|rest| rest.strip_prefix(' '));
    if !headline.is_empty() && rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase)) {
        body.splice(Some(0..headline.len() + 1).as_slice(), "");
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn passage(title: &str, text: &str) -> Result<Passage, Blank> {
        let rules = ShortcutRules { remove: true, outlets: vec!["Reuters".into()] };
        Editor::new(&rules, 32).unwrap().passage(&Article::new(title, text))
    }

    #[test]
    fn offsets_count_characters_of_the_text_as_it_was_given() {
        let text = "MÁLAGA (Reuters) - Dr. Peña said “no”.\n\n  Café prices   rose.";
        let found: Vec<String> = (passage("", text).unwrap().sentences.iter())
            .map(|sentence| {
                text.chars().take(sentence.origin.end).skip(sentence.origin.start).collect()
            })
            .collect();
        assert_eq!(found, ["Dr. Peña said “no”.", "Café prices   rose."]);
    }

    #[test]
    fn the_headline_is_read_once() {
        let read: String =
            passage("Dam opens", "Dam opens\n\nIt took years.").unwrap().pieces().collect();
        assert_eq!(read, "Dam opens\n\nIt took years.");
    }

    #[test]
    fn nothing_to_read_is_no_passage() {
        assert_eq!(passage("A headline", " \n").unwrap_err(), Blank::Empty);
        assert_eq!(passage("", "https://example.org/clip").unwrap_err(), Blank::NoWords);
    }

    #[test]
    fn the_published_method_keeps_the_dateline_and_cuts_at_1500_characters() {
        let text = format!("OSLO (Reuters) - {}", "é".repeat(2000));
        let passage = Editor::CLASSIC.passage(&Article::new("Headline", &text)).unwrap();
        let read: String = passage.pieces().collect();
        assert!(read.starts_with("OSLO (Reuters)") && passage.is_cut);
        assert_eq!(read.chars().count(), 1500);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..Default::default() })]
        #[test]
        fn sentences_lie_in_order_inside_any_text(text in "[a-cA-C .!'“”()\n—é…|s-]{0,400}") {
            let sentences = passage("", &text).map_or(Vec::new(), |passage| passage.sentences);
            let mut done = 0;
            for Sentence { origin, .. } in sentences {
                prop_assert!(done <= origin.end && origin.start < origin.end);
                done = origin.end;
            }
            prop_assert!(done <= text.chars().count());
        }
    }
}
