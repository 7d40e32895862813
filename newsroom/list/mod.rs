//! The ranked list: of all that came in, what to look at first, and why.
//!
//! A [`Brief`] is what is said of one article by itself. Its story's copies then raise its priority.

mod brief;
mod first;
mod moment;
mod priority;
mod table;

use std::collections::HashMap;

use newsjury_agents::articles::Article;
use newsjury_text::{Gist, Stories, text_digest};

pub(crate) use self::brief::Brief;
pub(crate) use self::moment::moments;
pub(crate) use self::priority::Urgency;
pub(crate) use self::table::{Entry, Line, Story, columns};
use super::finding::Finding;
use super::printable::{one_line, unbroken};
use super::wording::Wording;

/// A longer headline has swallowed some text.
const HEADLINE_BYTES: usize = 400;

/// Gathers articles by story.
#[derive(Default)]
pub(crate) struct List {
    index: Stories,
    /// For each text so far, its story.
    copies: HashMap<u64, usize>,
    /// In the order of the input.
    stories: Vec<Vec<Entry>>,
}

/// The key of exact copies. Articles without a word are no copies of each other.
pub(crate) fn copy_key(article: &Article) -> Option<u64> {
    let text = article.text_or_title();
    text.contains(char::is_alphanumeric).then(|| text_digest(text))
}

/// Or else the start of the text.
pub(crate) fn headline(article: &Article) -> String {
    match article.title.trim().len() {
        0 => one_line(&article.text),
        1..=HEADLINE_BYTES => unbroken(&article.title),
        _ => one_line(&article.title),
    }
}

impl List {
    pub(crate) fn add(&mut self, article: &Article, finding: &Finding, words: &Wording) {
        let (key, gist) = (copy_key(article), Gist::of(article));
        let known = key.and_then(|key| self.copies.get(&key).copied());
        let story = known.or_else(|| self.index.find(&gist)).unwrap_or_else(|| {
            self.stories.push(Vec::new());
            self.index.start(gist)
        });
        self.copies.extend(key.map(|key| (key, story)));
        let finding = serde_json::json!(finding);
        let brief = Brief::new(article, &finding, words);
        let (id, from) = (article.id.clone(), article.provenance.clone());
        self.stories[story].push(Entry::new(id, headline(article), from, &finding, Some(brief)));
    }

    /// The stories from the first to look at, each led by its most urgent article.
    pub(crate) fn ranked(self) -> Vec<(Story, Vec<Entry>)> {
        let firsts = first::first_appearances(&self.stories);
        let told = |(mut entries, first): (Vec<Entry>, _)| {
            entries.sort_by(|a, b| Urgency::order(b.urgency(), a.urgency()));
            let priority = entries[0].urgency().map(|it| it.priority(entries.len()));
            (Story { priority, copies: entries.len(), first }, entries)
        };
        let mut ranked: Vec<_> = self.stories.into_iter().zip(firsts).map(told).collect();
        let place = |story: &Story| story.priority.unwrap_or(-1.0);
        ranked.sort_by(|a, b| place(&b.0).total_cmp(&place(&a.0)));
        ranked
    }
}
