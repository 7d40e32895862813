//! A passage: an article as a model is to read it, sentence by sentence.

mod quotes;
mod shortcuts;
#[cfg(test)]
mod tests;
mod windows;

use std::ops::Range;

use serde::Deserialize;

use self::shortcuts::Shortcuts;
use crate::article::Article;
use crate::sentences::{Paragraphs, opening_sentences};
use crate::traced::Traced;
use crate::{first_characters, markup};

/// The published method reads this much of the text, and no headline.
const CLASSIC_CHARACTERS: usize = 1500;
/// Prose has four or five characters to a token, so a passage this long fills any token budget.
const CHARACTERS_PER_TOKEN: usize = 8;
const MAX_HEADLINE_CHARACTERS: usize = 300;
/// Some 16,000 words. Only a longer text is cut when the whole is asked for.
const WHOLE_CHARACTERS: usize = 100_000;

/// How much of an article is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Enough to fill this many tokens.
    Start(usize),
    /// All of it. Where shortcuts are removed, so is markup.
    Whole {
        /// Whether it is read in small letters, so that a text in capitals reads like any other.
        ignores_case: bool,
    },
}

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

/// An article, or its start, as a model is to read it.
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
    /// `None` is the published method: the start of the text as it is.
    extent: Option<Extent>,
}

impl Editor {
    /// That of the published method.
    pub const CLASSIC: Self = Self { shortcuts: None, extent: None };

    pub fn new(rules: &ShortcutRules, extent: Extent) -> Result<Self, OutletsError> {
        let shortcuts = rules.remove.then(|| Shortcuts::new(&rules.outlets, extent.ignores_case()));
        Ok(Self { shortcuts: shortcuts.transpose().map_err(OutletsError)?, extent: Some(extent) })
    }

    pub fn passage(&self, article: &Article) -> Result<Passage, Blank> {
        if article.text.trim().is_empty() {
            return Err(Blank::Empty);
        }
        let Some(extent) = self.extent else { return Ok(verbatim(&article.text)) };
        let max_characters = match extent {
            Extent::Start(tokens) => tokens.saturating_mul(CHARACTERS_PER_TOKEN),
            Extent::Whole { .. } => WHOLE_CHARACTERS,
        };
        // Cleaning only shortens, so a start with room to spare spares a long text's tail.
        let start = first_characters(&article.text, max_characters.saturating_mul(3).max(4000));
        let title = first_characters(&article.title, MAX_HEADLINE_CHARACTERS);
        let (headline, _) = self.cleaned(title, extent, Shortcuts::remove_from_headline);
        let (mut body, paragraphs) = self.cleaned(start, extent, Shortcuts::remove);
        if !body.as_str().contains(char::is_alphanumeric) {
            return Err(Blank::NoWords);
        }
        drop_repeated_headline(&mut body, headline.as_str(), extent);

        let kept = first_characters(body.as_str(), max_characters);
        let bounds = match extent {
            Extent::Start(_) => opening_sentences(kept),
            Extent::Whole { .. } => (paragraphs.sentences(&body, kept.len()).into_iter())
                .flat_map(|sentence| windows::short_parts(kept, sentence))
                .collect(),
        };
        let sentence = |from: &Traced, bytes: Range<usize>, is_headline| Sentence {
            text: from.as_str()[bytes.clone()].to_owned(),
            is_headline,
            origin: from.origin(bytes),
        };
        let headline_bytes = Some(0..headline.as_str().len()).filter(|bytes| !bytes.is_empty());
        let sentences = (headline_bytes.map(|bytes| sentence(&headline, bytes, true)).into_iter())
            .chain(bounds.into_iter().map(|bytes| sentence(&body, bytes, false)))
            .collect();
        let is_cut = kept.len() < body.as_str().len() || start.len() < article.text.len();
        Ok(Passage { sentences, is_cut })
    }

    fn cleaned(
        &self,
        text: &str,
        extent: Extent,
        remove: fn(&Shortcuts, &mut Traced),
    ) -> (Traced, Paragraphs) {
        let mut text = Traced::new(text);
        if self.shortcuts.is_some() && matches!(extent, Extent::Whole { .. }) {
            markup::remove(&mut text);
        }
        let paragraphs = Paragraphs::of(&text);
        if extent.ignores_case() {
            text.fold_case();
        }
        match &self.shortcuts {
            Some(shortcuts) => remove(shortcuts, &mut text),
            None => text.even_spacing(),
        }
        (text, paragraphs)
    }
}

impl Extent {
    fn ignores_case(self) -> bool {
        self == Self::Whole { ignores_case: true }
    }
}

fn verbatim(text: &str) -> Passage {
    let start = first_characters(text, CLASSIC_CHARACTERS);
    let whole =
        Sentence { text: start.to_owned(), is_headline: false, origin: 0..start.chars().count() };
    Passage { sentences: vec![whole], is_cut: start.len() < text.len() }
}

/// Scraped pages often repeat the headline as the text's first line.
fn drop_repeated_headline(body: &mut Traced, headline: &str, extent: Extent) {
    let rest = body.as_str().strip_prefix(headline).and_then(|rest| rest.strip_prefix(' '));
    let starts_anew = |rest: &str| extent.ignores_case() || !rest.starts_with(char::is_lowercase);
    if !headline.is_empty() && rest.is_some_and(starts_anew) {
        body.splice(Some(0..headline.len() + 1).as_slice(), "");
    }
}
