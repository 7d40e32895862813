//! An article as numbered sentences, the headline first.

use std::sync::LazyLock;

use newsjury_agents::Unscored;
use newsjury_agents::articles::Article;
use newsjury_text::{Span, without_markup};
use regex::bytes::{Regex, RegexBuilder};

use crate::newsroom::finding::Match;
use crate::newsroom::printable::unbroken;

/// A longer headline or sentence is read up to here.
const SENTENCE_CHARACTERS: usize = 600;
/// Fewer make a label, not a statement.
const LEAST_WORDS: usize = 3;
/// Without a full stop, fewer are a subheading or a caption.
const LEAST_UNSTOPPED_WORDS: usize = 20;

/// Bylines, captions, credits, and a page's appeals to its reader.
static FURNITURE: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"^\W*(?:By|BY) +[A-Z][\w.'-]* +[A-Z][\w.'-]*(?: +[A-Z][\w.'-]*)*(?:, [^,]*|\W*| +(?:and|\|) .*)$",
        r"(?i)^\W*(?:(?:additional )?(?:reporting|writing|editing)|written|posted|edited|photos?|images?) by\b",
        r"(?i)^\W*(?:(?:file )?photo(?:graph)?s?|images?|pictures?|pictured|caption|credits?|video|sources?|related|read|watch|see also|more) *[:|]",
        r"(?i)^\W*(?:published|posted|(?:last )?updated)(?: on| at|:)? +\S*,? *\d",
        r"(?i)^\W*(?:copyright|read more|related (?:links|stories|articles)|click|subscribe|sign up|follow|share this|contact|support our)\b",
        r"(?i)\b(?:getty images|ap photo|(?:file|this|undated|handout) (?:photo|image) (?:shows|made|taken|provided|released)|file photo|(?:photo|image) (?:credit|caption|courtesy)|(?:hide|toggle) caption)\b",
        r"(?i)\b(?:contributed (?:to this|reporting)|all rights reserved|by signing up|(?:our|this) newsletter|we use cookies)\b",
        r"(?i)\((?:pictured|left|right|cent(?:er|re)|above)\)|\bphoto(?:graph)?: ",
    ];
    let any = patterns.map(|it| format!("(?:{it})")).join("|");
    // ASCII patterns compile many times faster.
    RegexBuilder::new(&any).unicode(false).build().expect("the patterns are valid")
});

/// An article as both methods take it.
pub(super) struct Case<'a> {
    pub article: &'a Article,
    pub outline: Outline,
    /// `None` without an archive.
    pub matches: Option<Vec<Match>>,
}

pub(super) struct Outline {
    pub sentences: Vec<Span>,
    /// The same, with no markup, even spacing and one kind of apostrophe.
    plain: Vec<String>,
    pub has_headline: bool,
    pub is_cut: bool,
}

impl Outline {
    /// Takes whole sentences, as many as `most_characters` have room for.
    pub(super) fn new(article: &Article, most_characters: usize) -> Result<Self, String> {
        if article.text.trim().is_empty() {
            return Err(Unscored::Empty.to_string());
        }
        let title = article.title.trim();
        let indent = article.title.chars().take_while(|c| c.is_whitespace()).count();
        let has_headline = title.contains(char::is_alphanumeric);
        let headline = has_headline.then(|| (true, indent..indent + title.chars().count()));
        let body = article.sentences().map(|characters| (false, characters));
        let mut outline = Self { sentences: vec![], plain: vec![], has_headline, is_cut: false };
        let mut room = most_characters;
        for (is_headline, whole) in headline.into_iter().chain(body) {
            let length = whole.len().min(SENTENCE_CHARACTERS);
            outline.is_cut |= length < whole.len() || length > room;
            // Each costs a number and a line besides.
            let Some(left) = room.checked_sub(length) else { break };
            room = left.saturating_sub(8);
            let span = Span::new(article, is_headline, whole.start..whole.start + length);
            outline.plain.push(unbroken(&without_markup(&span.text)).replace('’', "'"));
            outline.sentences.push(span);
        }
        Ok(outline)
    }

    pub(super) fn text(&self, sentence: usize) -> &str {
        &self.plain[sentence]
    }

    pub(super) fn body(&self) -> &[String] {
        &self.plain[usize::from(self.has_headline)..]
    }

    /// The sentences that are no byline, caption or fragment.
    fn prose(&self) -> impl Iterator<Item = usize> {
        // A post may have no full stop at all.
        let uses_stops = self.body().iter().any(|text| ending(text).is_some());
        (0..self.sentences.len()).filter(move |&sentence| {
            let (text, is_headline) = (self.text(sentence), self.has_headline && sentence == 0);
            let is_word = |word: &&str| word.contains(char::is_alphabetic) && !word.contains('/');
            let words = text.split_whitespace().filter(is_word).count();
            let is_whole = ending(text).is_some() || !uses_stops || words >= LEAST_UNSTOPPED_WORDS;
            words >= LEAST_WORDS
                && (is_headline || (is_whole && !FURNITURE.is_match(text.as_bytes())))
        })
    }

    /// The body's first statement.
    pub(super) fn lead(&self) -> Option<usize> {
        self.statements().find(|&sentence| sentence >= usize::from(self.has_headline))
    }

    /// The prose that does not only ask.
    pub(super) fn statements(&self) -> impl Iterator<Item = usize> {
        self.prose().filter(|&sentence| ending(self.text(sentence)) != Some('?'))
    }
}

/// Whether a match is of this sentence, which an outline may have cut short.
pub(super) fn is_same(matched: &Span, sentence: &Span) -> bool {
    let (whole, own) = (&matched.characters, &sentence.characters);
    matched.is_headline == sentence.is_headline
        && (whole.start, whole.len().min(SENTENCE_CHARACTERS))
            == (own.start, own.len().min(SENTENCE_CHARACTERS))
}

/// The mark that ends a sentence, before any closing quotation mark or emoji.
fn ending(text: &str) -> Option<char> {
    text.chars().rev().take_while(|c| !c.is_alphanumeric()).find(|c| ".!?…".contains(*c))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn statements(title: &str, paragraphs: &[&str]) -> Vec<String> {
        let outline = Outline::new(&Article::new(title, paragraphs.join("\n\n")), 9000).unwrap();
        outline.statements().map(|it| outline.text(it).to_owned()).collect()
    }

    #[test]
    fn bylines_captions_fragments_and_questions_state_nothing() {
        let kept = ["By March the mill had shed 90 jobs.", "“It will close in May.”"];
        let dropped = [
            "By Ann Roe, Industry Editor.",
            "Updated March 3, 2021 at 9:14.",
            "The mill in 1990 (AP Photo/Ann Roe).",
            "Mayor Ann Roe (left) visits the mill.",
            "What comes next",
            "Will the mill ever open again?",
            "Not yet.",
            "https://example.org/the/mill/closes.",
            "Ann Roe contributed to this report.",
            "(Reporting by Ann Roe in Norby; editing by Tom Poe.)",
            "Sign up for the morning briefing.",
        ];
        assert_eq!(statements("Is the mill doomed?", &[&dropped[..], &kept].concat()), kept);
    }

    #[test]
    fn a_headline_or_a_post_needs_no_full_stop() {
        let all = ["Mill to close", "the mill fired 90 people today"];
        assert_eq!(statements(all[0], &all[1..]), all);
    }
}
