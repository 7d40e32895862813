//! Whether the probes behind the scores had seen what the figures take for unseen.
//!
//! Probes score a fitted text with weights that were fitted without its fold. That keeps each row's
//! own label out of its scores. It keeps a whole group out only if the group is all in one fold, and
//! all of it was fitted on.

use std::collections::HashSet;

use serde::Serialize;

use super::examples::Examples;
use super::grouping::Role;
use crate::features::is_cue;
use crate::scores::Scores;

const GROUPS_NAMED: usize = 12;

#[derive(Debug, Serialize)]
pub(crate) struct Exposure {
    /// Whether each fold had probes of its own. If so, the rest does not bear on its figures.
    refitted: bool,
    /// `None` if the scores do not say.
    fitted_rows: Option<usize>,
    /// Scored by weights that were fitted on other rows of their group.
    exposed_rows: usize,
    exposed_groups: Vec<String>,
}

impl Exposure {
    /// `None` where no feature comes from probes. It warns of what flatters the figures.
    pub(super) fn of(scores: &Scores, examples: &Examples, refitted: bool) -> Option<Self> {
        if scores.identity().probes.is_empty() || examples.features.iter().all(|it| is_cue(it)) {
            return None;
        }
        let fold = |&example: &usize| scores.probe_fold(examples.rows[example]);
        let fitted_rows =
            scores.tells_probe_folds().then(|| examples.all().iter().filter_map(fold).count());
        let mut found = Self { refitted, fitted_rows, exposed_rows: 0, exposed_groups: Vec::new() };
        let Some(grouping) = examples.grouping.as_ref().filter(|_| !refitted) else {
            return Some(found);
        };
        for (name, members) in grouping.names.iter().zip(grouping.members()) {
            let folds: HashSet<_> = members.iter().filter_map(fold).collect();
            let is_exposed = |example: &&usize| folds.iter().any(|&it| Some(it) != fold(example));
            let tested = members.iter().filter(|&&example| examples.roles[example] != Role::Train);
            let exposed = tested.filter(is_exposed).count();
            found.exposed_rows += exposed;
            found.exposed_groups.extend((exposed > 0).then(|| name.clone()));
        }
        if let Some(fault) = found.fault() {
            tracing::warn!("{fault}");
        } else if fitted_rows.is_none() {
            tracing::warn!(
                "these scores do not say which rows their probes were fitted on, so a group may not \
                 be new to them; extract the scores again"
            );
        }
        Some(found)
    }

    fn fault(&self) -> Option<String> {
        let (named, more) =
            self.exposed_groups.split_at(self.exposed_groups.len().min(GROUPS_NAMED));
        let more =
            if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
        (self.exposed_rows > 0).then(|| {
            format!(
                "the figures for {}{more} are not those of an unseen group: {} rows were scored by \
                 probes that were fitted on other rows of their group; `newsjury study` fits the \
                 probes anew without each group",
                named.join(", "),
                self.exposed_rows
            )
        })
    }

    /// For the report.
    pub(crate) fn sentences(&self) -> Vec<String> {
        let fitted = match self.fitted_rows {
            _ if self.refitted => {
                Some("The probes were fitted anew for each fold, without it.".into())
            }
            None | Some(0) => None,
            Some(rows) => Some(format!(
                "The probes were fitted on {rows} of these rows, and scored each with weights that \
                 had not seen it."
            )),
        };
        fitted.into_iter().chain(self.fault().map(|fault| format!("Beware: {fault}."))).collect()
    }
}
