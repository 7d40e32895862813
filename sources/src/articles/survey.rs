//! What the first pass notices: doubtful labels, empty rows, repeated texts and repeated ids.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use newsjury_text::{Article, text_digest};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use tracing::{info, warn};

use super::labels::{Meaning, normal};
use crate::error::{ReadError, Result, listed, quoted};

/// Later rows are compared with this many, but not remembered, so that memory stays flat.
const REMEMBERED_ROWS: usize = 200_000;
/// A text is sometimes printed twice. More often than that, it is usually a banner or an error page.
const MANY_REPEATS: u32 = 3;
const MAX_EXAMPLES: usize = 5;
const MAX_TEXTS_NAMED: usize = 3;

/// A count of rows, with the first few different values that stand for them.
#[derive(Default)]
struct Tally {
    rows: usize,
    examples: Vec<String>,
}

impl Tally {
    fn add(&mut self, example: &str) {
        self.rows += 1;
        if self.examples.len() < MAX_EXAMPLES && !self.examples.iter().any(|it| it == example) {
            self.examples.push(example.to_owned());
        }
    }

    /// Warns "3 rows have `what`", with the examples, each of which is a `noun`.
    fn warn(&self, what: &str, noun: &str) {
        match (self.rows, listed(&self.examples)) {
            (0, _) => {}
            (1, example) => warn!("1 row has {what} ({noun} {example})"),
            (rows, examples) => warn!("{rows} rows have {what} ({noun}s such as {examples})"),
        }
    }
}

/// What the label columns held.
#[derive(Default)]
pub(super) struct LabelSurvey {
    known: usize,
    assumed: BTreeMap<String, usize>,
    unknown: Tally,
    overruled: Tally,
}

impl LabelSurvey {
    pub(super) fn add(&mut self, value: &str, meaning: Meaning) {
        match meaning {
            Meaning::Unknown => self.unknown.add(value.trim()),
            Meaning::Unlabelled => {}
            Meaning::Label(_) => self.known += 1,
            Meaning::Assumed(label) => {
                self.known += 1;
                self.assumed.insert(normal(value), label);
            }
        }
    }

    /// A row whose own label is not the one given to its whole file.
    pub(super) fn add_overruled(&mut self, id: &str) {
        self.overruled.add(id);
    }

    pub(super) fn report(&self, names: &[String]) -> Result<()> {
        let is_number = |value: &String| value.parse::<f64>().is_ok();
        // Beside 2 or -1, there is no telling what 0 and 1 mean.
        let is_other_scale =
            self.assumed.keys().any(is_number) && self.unknown.examples.iter().any(is_number);
        let labels = listed(names);
        if self.unknown.rows > 0 && (self.known == 0 || is_other_scale) {
            return Err(ReadError::new(format!(
                "the label values {} are not among the labels {labels}. Say what each value means \
                 with --label-map VALUE=LABEL, or ignore them with --no-labels",
                listed(&self.unknown.examples)
            )));
        }
        if !self.assumed.is_empty() {
            let readings =
                self.assumed.iter().map(|(value, &it)| format!("{value} as {}", names[it]));
            let reversed =
                self.assumed.iter().map(|(value, it)| format!("{value}={}", names[1 - it]));
            info!(
                "Reading the label {}. For the opposite, add --label-map {}",
                readings.collect::<Vec<_>>().join(" and "),
                reversed.collect::<Vec<_>>().join(",")
            );
        }
        let unknown =
            format!("a label other than {labels}, left blank unless --label-map names it");
        self.unknown.warn(&unknown, "value");
        self.overruled.warn("a label that --real or --fake overrules", "id");
        Ok(())
    }
}

/// What the ids and texts were like.
#[derive(Default)]
pub(super) struct RowSurvey {
    empty: Tally,
    headline_only: Tally,
    cut: Tally,
    /// By cause.
    unread: BTreeMap<String, Tally>,
    repeated_ids: Tally,
    ids: FxHashSet<u64>,
    texts: FxHashMap<u64, u32>,
    often_repeated: FxHashMap<u64, String>,
}

impl RowSurvey {
    pub(super) fn add(&mut self, article: &Article) {
        let id = FxBuildHasher.hash_one(&article.id);
        if self.ids.contains(&id) {
            self.repeated_ids.add(&article.id);
        } else if self.ids.len() < REMEMBERED_ROWS {
            self.ids.insert(id);
        }
        if let Some(cause) = &article.unread {
            let is_new = self.unread.len() >= MAX_EXAMPLES && !self.unread.contains_key(cause);
            let cause = if is_new { "other causes" } else { cause };
            return self.unread.entry(cause.to_owned()).or_default().add(&article.id);
        }
        // NewsAPI ends its first 200 characters with "[+1234 chars]".
        if article.text.trim_end().ends_with(" chars]") {
            self.cut.add(&article.id);
        }
        match (article.text.trim(), article.title.trim()) {
            ("", "") => self.empty.add(&article.id),
            ("", _) => self.headline_only.add(&article.id),
            (text, _) => self.add_text(text),
        }
    }

    fn add_text(&mut self, text: &str) {
        let digest = text_digest(text);
        if let Some(count) = self.texts.get_mut(&digest) {
            *count = count.saturating_add(1);
            if *count == MANY_REPEATS {
                self.often_repeated.insert(digest, quoted(text));
            }
        } else if self.texts.len() < REMEMBERED_ROWS {
            self.texts.insert(digest, 1);
        }
    }

    pub(super) fn report(&self) {
        for (cause, rows) in &self.unread {
            rows.warn(&format!("no text: {cause}"), "id");
        }
        self.cut.warn("only the start of a text; --full-text fetches the whole", "id");
        self.empty.warn("an empty text", "id");
        self.headline_only.warn("a headline and an empty text", "id");
        self.repeated_ids.warn("an id that an earlier row has", "id");
        let mut repeated: Vec<_> =
            self.often_repeated.iter().map(|(digest, text)| (self.texts[digest], text)).collect();
        repeated.sort_unstable_by(|left, right| right.cmp(left));
        for (rows, text) in repeated.iter().take(MAX_TEXTS_NAMED) {
            warn!("{rows} rows hold the same text: {text}");
        }
        if repeated.len() > MAX_TEXTS_NAMED {
            let texts = repeated.len();
            warn!("{texts} texts fill {MANY_REPEATS} rows or more; `newsjury audit` lists them");
        }
    }
}
