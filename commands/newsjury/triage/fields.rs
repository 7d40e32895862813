//! The six fields of one article, and the two tables that hold them.

use std::io::Write;

use anyhow::Result;

use crate::output::text_cell;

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
pub(super) enum Manipulation {
    Opinion,
    Political,
    Headline,
    Satire,
    Fabricated,
}

impl Manipulation {
    pub(super) const ALL: [Self; 5] =
        [Self::Opinion, Self::Political, Self::Headline, Self::Satire, Self::Fabricated];

    pub(super) fn name(self) -> &'static str {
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
pub(super) struct Traits {
    pub manipulation: Manipulation,
    pub targets_politician: bool,
    pub is_very_harmful: bool,
}

pub(super) struct Fields {
    pub is_fake: bool,
    pub confidence: f64,
    pub traits: Traits,
    /// What the fields had to do without.
    pub note: Option<String>,
}

impl Fields {
    fn cells(&self) -> [String; NAMES.len()] {
        let Traits { manipulation, targets_politician, is_very_harmful } = self.traits;
        let (veracity, manipulation, harm) = match (self.is_fake, is_very_harmful) {
            (false, _) => ("Real", "Authentic", "None"),
            (true, false) => ("Fake", manipulation.name(), "Medium"),
            (true, true) => ("Fake", manipulation.name(), "High"),
        };
        let target = if targets_politician { "Political-figure" } else { "None" };
        let is_trusted = !self.is_fake && self.confidence >= TRUSTED_CONFIDENCE;
        let (confidence, check) =
            (format!("{:.6}", self.confidence), if is_trusted { "No" } else { "Yes" });
        [veracity, manipulation, target, &confidence, harm, check].map(String::from)
    }
}

/// An article's id, and its fields or the reason that it has none.
pub(super) type Row = (String, Result<Fields, String>);

fn cells(fields: &Result<Fields, String>) -> [String; NAMES.len()] {
    // Nobody has judged it, so somebody must.
    let unscored = |_| ["", "", "", "", "", "Yes"].map(String::from);
    fields.as_ref().map_or_else(unscored, Fields::cells)
}

pub(super) fn write_wide(file: &mut dyn Write, rows: &[Row]) -> Result<()> {
    let mut table = csv::Writer::from_writer(file);
    table.write_record([&["id"][..], &NAMES, &["note", "error"]].concat())?;
    for (id, fields) in rows {
        let note = fields.as_ref().ok().and_then(|fields| fields.note.as_deref());
        let error = fields.as_ref().err().map(String::as_str);
        table.write_field(&*text_cell(id))?;
        cells(fields).iter().try_for_each(|cell| table.write_field(cell))?;
        table
            .write_record([note, error].map(|it| text_cell(it.unwrap_or_default()).into_owned()))?;
    }
    Ok(table.flush()?)
}

pub(super) fn write_long(file: &mut dyn Write, rows: &[Row]) -> Result<()> {
    let mut table = csv::Writer::from_writer(file);
    table.write_record(["RowId", "Prediction"])?;
    for (id, fields) in rows {
        for (name, cell) in NAMES.iter().zip(cells(fields)) {
            table.write_record([&*text_cell(&format!("{id}_{name}")), &cell])?;
        }
    }
    Ok(table.flush()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(is_fake: bool, confidence: f64) -> String {
        let traits = Traits {
            manipulation: Manipulation::Satire,
            targets_politician: true,
            is_very_harmful: true,
        };
        Fields { is_fake, confidence, traits, note: None }.cells().join(",")
    }

    #[test]
    fn the_verdict_rules_over_what_a_model_chose() {
        assert_eq!(cells(false, 0.7), "Real,Authentic,Political-figure,0.700000,None,No");
        assert_eq!(cells(false, 0.69), "Real,Authentic,Political-figure,0.690000,None,Yes");
        assert_eq!(cells(true, 0.9), "Fake,Satire-as-fact,Political-figure,0.900000,High,Yes");
    }
}
