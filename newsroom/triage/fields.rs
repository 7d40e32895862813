//! The six fields of one article, and the two tables that hold them.

use std::io::Write;

use newsjury_sources::output::text_cell;

use crate::newsroom::error::Result;
use crate::newsroom::finding::Match;
use crate::newsroom::forms::matches;

const NAMES: [&str; 6] = [
    "veracity",
    "manipulation_type",
    "target_group",
    "confidence_score",
    "harm_level",
    "needs_fact_check",
];
/// A real verdict with less confidence still goes to a fact-checker.
const TRUSTED_CONFIDENCE: f64 = 0.7;

/// What is wrong with an article that is judged fake.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Manipulation {
    Opinion,
    Political,
    Headline,
    Satire,
    Fabricated,
}

impl Manipulation {
    pub(super) const ALL: [Self; 5] =
        [Self::Opinion, Self::Political, Self::Headline, Self::Satire, Self::Fabricated];

    pub fn name(self) -> &'static str {
        match self {
            Self::Opinion => "Opinion-as-fact",
            Self::Political => "Politically-motivated fabrication",
            Self::Headline => "Misleading-headline",
            Self::Satire => "Satire-as-fact",
            Self::Fabricated => "Fabricated",
        }
    }
}

/// What the rules or a model say of an article, whatever its veracity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Traits {
    pub manipulation: Manipulation,
    pub targets_politician: bool,
    pub is_very_harmful: bool,
}

/// Whether an article reads as unreliable.
#[derive(Debug)]
pub enum Veracity {
    /// The note says what it had to do without.
    Found {
        is_fake: bool,
        confidence: f64,
        note: Option<String>,
    },
    /// There are no grounds for a verdict, for this reason.
    Withheld(String),
    Failed(String),
}

impl Veracity {
    pub(super) fn found(label: &str, confidence: f64, note: Option<String>) -> Self {
        Self::Found { is_fake: label.eq_ignore_ascii_case("fake"), confidence, note }
    }

    /// `None` without a verdict.
    pub fn is_fake(&self) -> Option<bool> {
        if let Self::Found { is_fake, .. } = self { Some(*is_fake) } else { None }
    }

    pub(super) fn add_note(&mut self, words: &str) {
        if let Self::Found { note, .. } = self {
            *note = Some(note.take().map_or(words.to_owned(), |note| format!("{note}; {words}")));
        }
    }
}

/// One article's triage.
#[derive(Debug)]
pub struct Row {
    pub id: String,
    pub model: Option<String>,
    pub veracity: Veracity,
    /// `None` where nothing could tell them.
    pub traits: Option<Traits>,
    /// As in its [finding](crate::Finding::matches).
    pub matches: Option<Vec<Match>>,
}

impl Row {
    /// Whether it asserts a claim that a fact-check has refuted.
    pub fn is_refuted(&self) -> bool {
        self.matches.iter().flatten().any(Match::asserts_refuted)
    }

    /// The six fields, as the tables spell them.
    pub fn cells(&self) -> [String; NAMES.len()] {
        let Veracity::Found { is_fake, confidence, .. } = self.veracity else {
            // Nobody has judged it, so somebody must.
            return ["", "", "", "", "", "Yes"].map(String::from);
        };
        let (veracity, manipulation, harm) = match (is_fake, self.traits) {
            (false, _) => ("Real", "Authentic", "None"),
            (true, None) => ("Fake", "", ""),
            (true, Some(it)) => {
                ("Fake", it.manipulation.name(), if it.is_very_harmful { "High" } else { "Medium" })
            }
        };
        let target = |it: Traits| if it.targets_politician { "Political-figure" } else { "None" };
        let is_doubted = is_fake || self.matches.iter().flatten().any(Match::needs_review);
        let check = if !is_doubted && confidence >= TRUSTED_CONFIDENCE { "No" } else { "Yes" };
        let (target, confidence) = (self.traits.map_or("", target), format!("{confidence:.6}"));
        [veracity, manipulation, target, &confidence, harm, check].map(String::from)
    }

    /// Its `note` and its `error`.
    pub fn remarks(&self) -> [&str; 2] {
        match &self.veracity {
            Veracity::Found { note, .. } => [note.as_deref().unwrap_or_default(), ""],
            Veracity::Withheld(reason) => [reason, ""],
            Veracity::Failed(error) => ["", error],
        }
    }
}

/// A row for each article, in order, but with those that assert a refuted claim at the top.
pub fn write_wide(file: &mut dyn Write, rows: &[Row]) -> Result<()> {
    let mut table = csv::Writer::from_writer(file);
    let has_archive = rows.iter().any(|row| row.matches.is_some());
    let header = [&["id"][..], &NAMES, &["note", "error", "model"]].concat();
    header.iter().try_for_each(|name| table.write_field(name))?;
    table.write_record(matches::columns().iter().filter(|_| has_archive))?;
    let (refuted, others): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.is_refuted());
    for row in refuted.into_iter().chain(others) {
        table.write_field(&*text_cell(&row.id))?;
        row.cells().iter().try_for_each(|cell| table.write_field(cell))?;
        let cited = matches::cells(&serde_json::json!(row.matches));
        let last = row.remarks().into_iter().chain([row.model.as_deref().unwrap_or_default()]);
        let last = last.chain(cited.iter().map(String::as_str).filter(|_| has_archive));
        table.write_record(last.map(|cell| text_cell(cell).into_owned()))?;
    }
    Ok(table.flush()?)
}

/// `RowId,Prediction`, with six rows for each article.
pub fn write_long(file: &mut dyn Write, rows: &[Row]) -> Result<()> {
    let mut table = csv::Writer::from_writer(file);
    table.write_record(["RowId", "Prediction"])?;
    for row in rows {
        for (name, cell) in NAMES.iter().zip(row.cells()) {
            table.write_record([&*text_cell(&format!("{}_{name}", row.id)), &cell])?;
        }
    }
    Ok(table.flush()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TRAITS: Traits = Traits {
        manipulation: Manipulation::Satire,
        targets_politician: true,
        is_very_harmful: true,
    };

    fn cells(label: &str, confidence: f64, traits: Option<Traits>) -> String {
        let veracity = Veracity::found(label, confidence, None);
        Row { id: String::new(), model: None, veracity, traits, matches: None }.cells().join(",")
    }

    #[test]
    fn the_verdict_rules_over_what_a_model_chose() {
        let cells = |label, confidence| cells(label, confidence, Some(TRAITS));
        assert_eq!(cells("real", 0.7), "Real,Authentic,Political-figure,0.700000,None,No");
        assert_eq!(cells("real", 0.69), "Real,Authentic,Political-figure,0.690000,None,Yes");
        assert_eq!(cells("fake", 0.9), "Fake,Satire-as-fact,Political-figure,0.900000,High,Yes");
    }

    #[test]
    fn what_nothing_could_tell_is_blank() {
        assert_eq!(cells("real", 0.9, None), "Real,Authentic,,0.900000,None,No");
        assert_eq!(cells("fake", 0.9, None), "Fake,,,0.900000,,Yes");
    }
}
