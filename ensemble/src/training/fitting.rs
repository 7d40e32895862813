//! Fits a model to the training and validation parts of the examples.
//!
//! `values` has a row for each example, and a column for each of the `names`.

use super::examples::{Examples, Parts};
use crate::error::{Result, require};
use crate::learned::{Agents, Fitted, Learned};
use crate::matrix::Matrix;

impl Examples<'_> {
    pub(super) fn fit(&self, values: &Matrix, names: &[String], parts: &Parts) -> Result<Fitted> {
        if let Some((column, value)) = &self.settings.threshold_on {
            require!(
                self.lacking(&self.threshold_part(parts)).is_none(),
                Fit,
                "a split has no {} validation row whose `{column}` is {value:?}, to set its \
                 threshold on; where groups are left out, two of them must have such rows",
                self.labels[0]
            );
        }
        let [training, validation] = parts.fitted().map(|part| self.sample(values, part));
        let agents = Agents::guess(&self.labels, names);
        let fitted = Learned::fit(&training, &validation, &agents, self.settings)?;
        let [network, linear] =
            [fitted.network, fitted.linear].map(|it| self.settled(it, values, parts));
        Ok(Fitted { network, linear, history: fitted.history })
    }

    pub(super) fn fit_linear(
        &self,
        values: &Matrix,
        names: &[String],
        parts: &Parts,
    ) -> Result<Learned> {
        let [training, validation] = parts.fitted().map(|part| self.sample(values, part));
        let agents = Agents::guess(&self.labels, names);
        let model = Learned::fit_linear(&training, &validation, &agents, self.settings)?;
        Ok(self.settled(model, values, parts))
    }

    /// The validation rows that set the threshold.
    pub(super) fn threshold_part(&self, parts: &Parts) -> Vec<usize> {
        parts.validation.iter().copied().filter(|&example| self.sets_threshold[example]).collect()
    }

    fn settled(&self, model: Learned, values: &Matrix, parts: &Parts) -> Learned {
        if self.settings.threshold_on.is_none() {
            return model;
        }
        let rows = self.sample(values, &self.threshold_part(parts));
        model.with_threshold_of(&rows, self.settings.threshold.unwrap_or_default())
    }
}
