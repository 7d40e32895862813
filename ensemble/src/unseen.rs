//! Which rows an ensemble may be measured on: none that it was fitted on, nor their near-repeats.

use std::sync::Arc;

use serde::Serialize;

use crate::ensemble::{Ensemble, Origin};
use crate::error::{Result, require};
use crate::scores::{Mark, SPLIT_FILE, Scores, Stories};

/// How many labelled rows were left out. Both are `None` if there is no telling.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Seen {
    pub(crate) fitted: Option<usize>,
    pub(crate) near_repeats: Option<usize>,
    /// Whether they were told by the probes' marks, and not by a `split.csv`.
    #[serde(skip)]
    pub(crate) is_by_probes: bool,
}

impl Ensemble {
    /// Says that it was trained on the rows that its probes were fitted on, as those that ship
    /// were. [`evaluate`](Self::evaluate) then leaves out the rows that the scores mark as such.
    pub fn trained_with_its_probes(mut self) -> Self {
        self.origin = Origin::Probes;
        self
    }

    /// For each row its story, as a number, or `None` if the ensemble was fitted on that story.
    pub(crate) fn unseen_stories(
        &self,
        scores: &Scores,
        rows: &[Mark],
    ) -> Result<(Vec<Option<usize>>, Seen)> {
        let (fitted, is_by_probes) =
            (self.fitted_marks(scores)?, matches!(self.origin, Origin::Probes));
        let earlier = fitted.as_deref().unwrap_or_default();
        let marks: Vec<_> = earlier.iter().chain(rows).collect();
        let purpose = if earlier.is_empty() { "counted as one story" } else { "left out" };
        let Stories { exact, mut near } = Stories::of(&marks, purpose);
        let [exact, stories] = [exact, near.firsts()].map(|firsts| {
            let unseen = |first: &usize| first.checked_sub(earlier.len());
            firsts[earlier.len()..].iter().map(unseen).collect::<Vec<_>>()
        });
        let [same, all] = [&exact, &stories].map(|it| it.iter().filter(|s| s.is_none()).count());
        require!(
            all < rows.len(),
            Scores,
            "no row is left to measure: the ensemble was fitted on {same} of these {all} labelled \
             rows, and {} are near-repeats of rows that it was fitted on; give other rows, or {}",
            all - same,
            match is_by_probes {
                true => "measure on these with `newsjury study`, which fits anew for each fold",
                false => "read the figures of the rows held out in its metrics.json",
            }
        );
        let [fitted, near_repeats] = [same, all - same].map(|count| fitted.as_ref().map(|_| count));
        Ok((stories, Seen { fitted, near_repeats, is_by_probes }))
    }

    /// The rows whose labels it learned from, if they are known.
    fn fitted_marks(&self, scores: &Scores) -> Result<Option<Arc<[Mark]>>> {
        let marks = match &self.origin {
            _ if self.is_label_free() => Some(Arc::default()),
            Origin::Training(marks) => Some(marks.clone()),
            Origin::Folder(folder) if folder.join(SPLIT_FILE).exists() => {
                Some(Mark::read_fitted(&folder.join(SPLIT_FILE))?.into())
            }
            Origin::Probes if scores.tells_probe_folds() => {
                let fitted = (0..scores.len()).filter(|&row| scores.probe_fold(row).is_some());
                Some(fitted.map(|row| scores.mark(row, &[])).collect())
            }
            Origin::Folder(_) | Origin::Probes | Origin::Unknown => None,
        };
        Ok(marks.filter(|marks| marks.iter().all(Mark::is_telling)))
    }
}
