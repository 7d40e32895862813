//! An article's sentences, cleaned, each with its stems and how much of it is quoted.

use std::collections::BTreeSet;

use newsjury_agents::articles::Article;
use newsjury_text::{Editor, Extent, Sentence, ShortcutRules, Span};

use super::terms::terms;

pub(super) type Stems = BTreeSet<String>;

pub(super) fn stems(text: &str) -> Stems {
    terms(text).into_iter().map(|term| term.stem).collect()
}

pub(super) struct Line {
    pub sentence: Sentence,
    pub stems: Stems,
    /// The share of it that stands between quotation marks.
    pub quoted: f64,
}

impl Line {
    /// The headline first. An article without a text has none.
    pub(super) fn all_in(article: &Article) -> Vec<Self> {
        let rules = ShortcutRules { remove: true, outlets: Vec::new() };
        let editor = Editor::new(&rules, Extent::Whole { ignores_case: false });
        let Ok(passage) = editor.expect("there are no outlets").passage(article) else {
            return Vec::new();
        };
        let line = |(quoted, sentence): (f32, Sentence)| Self {
            stems: stems(&sentence.text),
            sentence,
            quoted: quoted.into(),
        };
        passage.quoted_shares().into_iter().zip(passage.sentences).map(line).collect()
    }

    pub(super) fn text(&self) -> &str {
        &self.sentence.text
    }

    pub(super) fn span(&self, article: &Article) -> Span {
        Span::new(article, self.sentence.is_headline, self.sentence.origin.clone())
    }
}

pub(super) fn joined<'a>(lines: impl IntoIterator<Item = &'a Line>) -> String {
    Vec::from_iter(lines.into_iter().map(Line::text)).join(" ")
}
