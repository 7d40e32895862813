//! What made a set of scores. Scores of different makers are on different scales.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::features::is_cue;

/// The model, panel, readout and probes behind some scores, as the scores file spells them.
///
/// `model`, `panel` and `probes` read `SOURCE#FINGERPRINT`, and only the fingerprint is compared.
/// A field is blank where it is unused; all are blank for a table that names no maker.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Identity {
    /// The language model.
    pub model: String,
    /// The panel of agents.
    pub panel: String,
    /// How readings became scores. It is compared whole.
    pub readout: String,
    /// The probes.
    pub probes: String,
}

impl Identity {
    pub(crate) const COLUMNS: [&str; 4] = ["model", "panel", "readout", "probes"];

    pub(crate) fn from_cells(cells: [&str; 4]) -> Self {
        let [model, panel, readout, probes] = cells.map(str::to_owned);
        Self { model, panel, readout, probes }
    }

    pub(crate) fn cells(&self) -> [&str; 4] {
        [&self.model, &self.panel, &self.readout, &self.probes]
    }

    /// The part that these features depend on: cues are counted without a model.
    pub(crate) fn behind(&self, features: &[String]) -> Self {
        if self.model.is_empty() || !are_cues(features) {
            return self.clone();
        }
        Self::from_cells(["", &self.panel, "cues", ""])
    }

    /// The name of the first field that differs, with this value and the other.
    pub fn difference<'a>(&'a self, other: &'a Self) -> Option<[&'a str; 3]> {
        self.difference_from_cells(other.cells())
    }

    pub(crate) fn difference_from_cells<'a>(&'a self, other: [&'a str; 4]) -> Option<[&'a str; 3]> {
        // The readout comes before the panel, whose fingerprint it may mark.
        let fields = [0, 2, 1, 3].map(|at| [Self::COLUMNS[at], self.cells()[at], other[at]]);
        fields.into_iter().find(|[field, ours, theirs]| {
            ours != theirs && (*field == "readout" || fingerprint(ours) != fingerprint(theirs))
        })
    }

    /// Refuses scores that an ensemble of this identity, reading `features`, would misjudge.
    pub(crate) fn admit(&self, scores: &Self, features: &[String]) -> Result<()> {
        let Some([field, trained, given]) = self.difference(scores) else { return Ok(()) };
        if are_cues(features) {
            return Ok(());
        }
        if [self, scores].contains(&&Self::default()) {
            let silent = if *self == Self::default() { "ensemble does" } else { "scores do" };
            tracing::warn!(
                "the {silent} not name a model or panel, so it cannot be checked that the scores \
                 and the ensemble belong together"
            );
            return Ok(());
        }
        Err(Error::Mismatch(format!(
            "the ensemble was trained on scores with {field} {trained:?}, but these have {field} \
             {given:?}; extract them again with the same {field}, as `agents extract --ensemble` \
             does, or train an ensemble on them"
        )))
    }
}

fn are_cues(features: &[String]) -> bool {
    features.iter().all(|feature| is_cue(feature))
}

fn fingerprint(cell: &str) -> &str {
    cell.rsplit_once('#').map_or(cell, |(_, fingerprint)| fingerprint)
}
