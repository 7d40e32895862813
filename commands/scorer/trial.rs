//! No model's answers or writing are used before it has passed the trial on contrast pairs.

use anyhow::{Context, Result, bail};
use newsjury_agents::{Contrast, Trial};

use super::args::ReadoutName;
use super::{EndpointArgs, ModelArgs, Scorer, ScorerArgs};
use crate::shipped;

/// For measuring how a model fails, and for testing with one that knows nothing.
fn is_skipped() -> bool {
    std::env::var_os("NEWSJURY_SKIP_TRIAL").is_some_and(|value| value == "1")
}

impl Scorer {
    /// A panel without contrast pairs borrows those of `news`, which show whether the model can
    /// answer at all.
    fn trial(&mut self, args: &ScorerArgs, default_model: &str) -> Result<Trial> {
        let Some(lines) = shipped::contrast_set(&self.panel)? else {
            let mut news = ScorerArgs { ensemble: None, ..args.clone() };
            (news.model.panel, news.model.model) = (None, Some(self.model().to_owned()));
            return Self::untried(news.plan()?, default_model)?.trial(args, default_model);
        };
        let jury = self.jury.as_mut().context("the cues have no model to try")?;
        Ok(jury.trial(&Contrast::from_json_lines(lines, &self.panel)?)?)
    }

    /// Refuses a model that fails, unless its scores are wanted as a baseline, or an ensemble has
    /// learned from labels what they are worth.
    pub(super) fn stand_trial(&mut self, args: &ScorerArgs, default_model: &str) -> Result<()> {
        if self.jury.is_none() || self.has_evidence() {
            return Ok(());
        }
        self.is_trusted_to_write = is_skipped();
        if is_skipped() {
            return Ok(());
        }
        let trial = self.trial(args, default_model)?;
        let tried = format!("{} with the readout {}", self.model(), self.identity.readout);
        let is_learned = self.ensemble.as_ref().is_some_and(|it| !it.is_label_free());
        self.is_trusted_to_write = trial.is_passed();
        if trial.is_passed() {
            tracing::info!("{tried} passed the trial: {trial}.");
        } else if is_learned || args.readout == Some(ReadoutName::Classic) {
            tracing::warn!("{tried} failed the trial: {trial}. Its scores alone mean nothing");
        } else {
            bail!("{tried} failed the trial: {trial}. {}", self.way_out(args.server.is_given())?);
        }
        Ok(())
    }

    fn way_out(&self, is_remote: bool) -> Result<String> {
        let task = shipped::task_of(&self.panel);
        let fitted = task.map(|task| task.fitted_for(&self.identity.model)).transpose()?.flatten();
        let probes = "--readout probe, which works on small models";
        Ok(match (fitted, is_remote) {
            (Some(_), _) => format!("Use {probes}"),
            (None, false) => format!("Make probes with `agents fit`, and use {probes}"),
            (None, true) => {
                format!("Serve a larger model, or leave out --endpoint and use {probes}")
            }
        })
    }
}

impl ModelArgs {
    /// Tries a model that is to write about articles. `None` if it may.
    pub(crate) fn failed_trial(
        &self,
        server: &EndpointArgs,
        default: &str,
    ) -> Result<Option<Trial>> {
        if is_skipped() {
            return Ok(None);
        }
        let mut args = ScorerArgs::answering(self, server);
        args.model.panel = None;
        let trial = Scorer::untried(args.plan()?, default)?.trial(&args, default)?;
        Ok(Some(trial).filter(|trial| !trial.is_passed()))
    }
}
