//! The folds of a cross-validation.

use std::collections::HashSet;

use super::examples::{Examples, Parts};
use super::grouping::{Grouping, Role};
use crate::error::{Error, Result, require};

const MOST_GROUPS: usize = 200;

pub(super) struct Division {
    pub(super) name: String,
    pub(super) parts: Parts,
    /// Rows of other groups that are not learned from, since they repeat one of this group's.
    pub(super) repeats: usize,
}

impl Examples<'_> {
    /// None unless the settings ask for some.
    pub(super) fn folds(&self) -> Result<Vec<Division>> {
        match (self.settings.folds, &self.grouping) {
            (Some(count), _) => self.dealt(count),
            (None, Some(grouping)) if self.settings.leave_one_out => self.one_by_one(grouping),
            (None, _) => Ok(Vec::new()),
        }
    }

    fn dealt(&self, count: usize) -> Result<Vec<Division>> {
        let rows = self.rows.len();
        require!(count <= rows / 2, Fit, "{rows} rows are too few for {count} folds");
        let folds = self.deal(&self.all(), &vec![1.0; count], &format!("{count} folds"))?;
        let division = |(number, test): (usize, Vec<usize>)| {
            let mut rest = self.all();
            rest.retain(|example| test.binary_search(example).is_err());
            let parts = self.around(test, &rest, "a fold's two other parts")?;
            Ok(Division { name: number.to_string(), parts, repeats: 0 })
        };
        (1..).zip(folds).map(division).collect()
    }

    /// A story that recurs is tested in each group that has it, and then learned from in none.
    fn one_by_one(&self, grouping: &Grouping) -> Result<Vec<Division>> {
        let (count, column) =
            (grouping.names.len(), self.settings.group.as_deref().unwrap_or_default());
        require!(count > 1, Fit, "all rows have the same `{column}`, so no group can be left out");
        require!(
            count <= MOST_GROUPS,
            Fit,
            "`{column}` has {count} values, and at most {MOST_GROUPS} are left out one by one; \
             --folds 10 leaves out a tenth of them at a time"
        );
        let mut folds = Vec::new();
        for (group, mut test) in grouping.members().into_iter().enumerate() {
            let stories: HashSet<_> = test.iter().map(|&example| self.stories[example]).collect();
            test.retain(|&example| self.roles[example] != Role::Train);
            if test.is_empty() {
                continue;
            }
            let others = (0..self.rows.len())
                .filter(|&it| grouping.of_example[it] != group && self.roles[it] != Role::Test);
            let (repeats, rest): (Vec<_>, Vec<_>) =
                others.partition(|&example| stories.contains(&self.stories[example]));
            let name = grouping.names[group].clone();
            if let Some(label) = self.lacking(&rest) {
                return Err(Error::Fit(format!(
                    "without {name:?} and the repeats of its stories, no {} rows are left to learn \
                     from; add some from another `{column}`, or use --folds with no --group",
                    self.labels[label]
                )));
            }
            let goal = format!("training and validation once {name:?} is left out");
            folds.push(Division {
                name,
                parts: self.around(test, &rest, &goal)?,
                repeats: repeats.len(),
            });
        }
        require!(!folds.is_empty(), Fit, "every row has the role train, so none can be measured");
        Ok(folds)
    }

    fn around(&self, test: Vec<usize>, rest: &[usize], goal: &str) -> Result<Parts> {
        let share = self.settings.validation_share;
        let mut parts = self.deal(rest, &[1.0 - share, share], goal)?;
        Ok(Parts { validation: parts.remove(1), training: parts.remove(0), test })
    }
}
