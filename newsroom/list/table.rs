//! The list as a table, with a line for each article.

use newsjury_sources::output::table::{Cell, Kind};
use newsjury_text::Provenance;
use serde_json::Value;

use super::brief::Brief;
use super::priority::Urgency;

const COLUMNS: [(&str, Kind); 26] = [
    ("rank", Kind::Integer),
    ("priority", Kind::Number),
    ("reason", Kind::Text),
    ("headline", Kind::Text),
    ("source", Kind::Text),
    ("url", Kind::Text),
    ("date", Kind::Text),
    ("risk", Kind::Number),
    ("worst_passage", Kind::Text),
    ("top_claim", Kind::Text),
    ("match_claim", Kind::Text),
    ("match_rating", Kind::Text),
    ("match_ruling", Kind::Text),
    ("match_stance", Kind::Text),
    ("match_publisher", Kind::Text),
    ("match_url", Kind::Text),
    ("match_probability", Kind::Number),
    ("copies", Kind::Integer),
    ("first_seen", Kind::Text),
    ("first_source", Kind::Text),
    ("first_url", Kind::Text),
    ("copy_of", Kind::Text),
    ("language", Kind::Text),
    ("verdict", Kind::Text),
    ("id", Kind::Text),
    ("error", Kind::Text),
];

/// `more` are columns of text that follow the list's own.
pub(crate) fn columns(more: &[&'static str]) -> Vec<(&'static str, Kind)> {
    COLUMNS.into_iter().chain(more.iter().map(|&name| (name, Kind::Text))).collect()
}

/// All that the list keeps of an article.
pub(crate) struct Entry {
    pub id: String,
    pub headline: String,
    pub provenance: Provenance,
    /// Of the positive one of two labels.
    pub risk: Option<f64>,
    /// `None` while it waits to be scored.
    pub brief: Option<Brief>,
    pub verdict: Option<String>,
    language: Option<String>,
    error: Option<String>,
    first_match: Value,
}

/// Copies and rewrites of one article.
pub(crate) struct Story {
    pub priority: Option<f64>,
    pub copies: usize,
    /// That of its earliest article.
    pub first: Provenance,
}

/// An article at its place in the list.
pub(crate) struct Line<'a> {
    pub rank: usize,
    pub story: &'a Story,
    pub entry: &'a Entry,
    /// The id of the article that leads its story, unless that is this one.
    pub copy_of: Option<&'a str>,
}

impl Entry {
    pub(crate) fn new(
        id: String,
        headline: String,
        provenance: Provenance,
        finding: &Value,
        brief: Option<Brief>,
    ) -> Self {
        let [verdict, language, error] =
            ["verdict", "language", "error"].map(|key| finding[key].as_str().map(String::from));
        let risk = finding["probability"].as_f64().filter(|_| finding["threshold"].is_number());
        let first_match = finding["matches"][0].clone();
        Self { id, headline, provenance, risk, brief, verdict, language, error, first_match }
    }

    pub(super) fn urgency(&self) -> Option<Urgency> {
        self.brief.as_ref()?.urgency
    }
}

impl<'a> Line<'a> {
    pub(crate) fn cells(&self, more: &[Option<&'a str>]) -> Vec<Cell<'a>> {
        let Self { rank, story, entry, copy_of } = *self;
        let text = |text: Option<&'a str>| text.map_or(Cell::Empty, |it| Cell::Text(it.into()));
        let number = |number: Option<f64>| number.map_or(Cell::Empty, Cell::Number);
        let (from, brief, found) = (&entry.provenance, entry.brief.as_ref(), &entry.first_match);
        let reason = match (brief, copy_of) {
            (None, _) => "not scored yet".into(),
            (Some(brief), None) => brief.reason(story.copies),
            (Some(brief), Some(lead)) => format!("same story as {lead}; {}", brief.reason),
        };
        let own = [
            Cell::Integer(rank as i64),
            number(story.priority.map(|it| (it * 10.0).round() / 10.0)),
            Cell::Text(reason.into()),
            text(Some(&entry.headline)),
            text(from.source.as_deref()),
            text(from.url.as_deref()),
            text(from.date.as_deref()),
            number(entry.risk),
            text(brief.and_then(|it| it.worst_passage.as_deref())),
            text(brief.and_then(|it| it.top_claim.as_deref())),
            text(found["claim"].as_str()),
            text(found["rating"].as_str()),
            text(found["ruling"].as_str()),
            text(found["stance"].as_str()),
            text(found["publisher"].as_str()),
            text(found["url"].as_str()),
            number(found["probability"].as_f64()),
            Cell::Integer(story.copies as i64),
            text(story.first.date.as_deref()),
            text(story.first.source.as_deref()),
            text(story.first.url.as_deref()),
            text(copy_of),
            text(entry.language.as_deref()),
            text(entry.verdict.as_deref()),
            text(Some(&entry.id)),
            text(entry.error.as_deref()),
        ];
        own.into_iter().chain(more.iter().copied().map(text)).collect()
    }
}
