//! No model's answers or writing are used before it has passed the trial on contrast pairs.

use newsjury_agents::models::Model;
use newsjury_agents::{Contrast, Trial, Writer};

use super::{Scorer, writer};
use crate::newsroom::config::{Config, Readout};
use crate::newsroom::error::{Error, Result};
use crate::newsroom::plan::Plan;
use crate::newsroom::shipped;

/// For measuring how a model fails, and for testing with one that knows nothing.
fn is_skipped() -> bool {
    std::env::var_os("NEWSJURY_SKIP_TRIAL").is_some_and(|value| value == "1")
}

/// The trial of `news`, which shows whether a model can answer at all.
fn general_trial(config: &Config, readout: Option<Readout>, default_model: &str) -> Result<Trial> {
    let config = Config { panel: None, probes: None, ensemble: None, readout, ..config.clone() };
    Scorer::untried(Plan::new(&config)?, default_model)?.trial()
}

/// Tries a model that is to write about articles. `None` if it may.
pub(crate) fn failed_trial(config: &Config, default_model: &str) -> Result<Option<Trial>> {
    let trial =
        (!is_skipped()).then(|| general_trial(config, Some(Readout::Answer), default_model));
    Ok(trial.transpose()?.filter(|trial| !trial.is_passed()))
}

/// For work that no other way can do: a model that fails is refused, with `way_out`.
pub(crate) fn tried_writer(config: &Config, default_model: &str, way_out: &str) -> Result<Writer> {
    match failed_trial(config, default_model)? {
        Some(trial) => Err(Error::Trial(format!("the model failed the trial: {trial}. {way_out}"))),
        None => writer(config, default_model),
    }
}

impl Scorer {
    fn trial(&mut self) -> Result<Trial> {
        let panel = &self.plan.panel;
        match (shipped::contrast_set(panel)?, &mut self.jury) {
            (Some(lines), Some(jury)) => Ok(jury.trial(&Contrast::from_json_lines(lines, panel)?)?),
            _ => general_trial(
                &self.plan.config,
                Readout::named(&self.identity.readout),
                self.model(),
            ),
        }
    }

    /// Refuses a model that fails, unless its scores are wanted as a baseline, or an ensemble has
    /// learned from labels what they are worth.
    pub(super) fn stand_trial(&mut self) -> Result<()> {
        let is_answering = self.jury.is_some() && !self.has_evidence();
        if !is_answering || is_skipped() {
            self.is_trusted_to_write = is_answering;
            return Ok(());
        }
        let trial = self.trial()?;
        let tried = format!("{} with the readout {}", self.model(), self.identity.readout);
        let is_learned = self.plan.ensemble.as_ref().is_some_and(|it| !it.is_label_free());
        self.is_trusted_to_write = trial.is_passed();
        if trial.is_passed() {
            tracing::info!("{tried} passed the trial: {trial}.");
        } else if is_learned || self.plan.config.readout == Some(Readout::Classic) {
            tracing::warn!("{tried} failed the trial: {trial}. Its scores alone mean nothing");
        } else {
            let way_out = self.way_out()?;
            return Err(Error::Trial(format!("{tried} failed the trial: {trial}. {way_out}")));
        }
        Ok(())
    }

    fn way_out(&self) -> Result<String> {
        let task = shipped::task_of(&self.plan.panel);
        let fitted = task.map(|task| task.fitted_for(&self.identity.model)).transpose()?.flatten();
        let probes = "--readout probe, which works on small models";
        // With no model named, that readout takes the one that has probes.
        let is_usual = self.plan.config.model.is_none() && self.model() == Model::SMALL;
        Ok(match (fitted.is_some() || (is_usual && task.is_some()), &self.plan.config.server) {
            (true, _) => format!("Use {probes}"),
            (false, None) => {
                let shipped = task.and_then(|task| task.fitted.first());
                let other = shipped.map(|it| format!(". Probes ship for --model {}", it.model));
                format!(
                    "Make probes with `agents fit`, and use {probes}{}",
                    other.unwrap_or_default()
                )
            }
            (false, Some(_)) => {
                format!("Serve a larger model, or leave out --endpoint and use {probes}")
            }
        })
    }
}
