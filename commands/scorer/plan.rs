//! What the flags and a saved ensemble ask for, as far as it can be settled without a model.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use clap::ValueEnum;
use newsjury_agents::Panel;
use newsjury_agents::cues::Cues;
use newsjury_ensemble::{Ensemble, Identity};

use super::args::{ModelArgs, ReadoutName, ScorerArgs};
use super::endpoint::REMOTE;
use super::sources::{self, Sourced, split_identity};
use crate::ensemble::folder;
use crate::shipped::{self, DEFAULT_PANEL};

#[derive(Clone)]
pub(crate) struct Plan {
    pub(super) args: ScorerArgs,
    pub(super) panel: Sourced<Panel>,
    pub cues: Arc<Cues>,
    pub cues_fingerprint: String,
    word_list_files: Vec<PathBuf>,
    pub ensemble: Option<Ensemble>,
}

impl Plan {
    pub(crate) fn labels(&self) -> &[String] {
        self.panel.value.labels()
    }

    pub(crate) fn panel(&self) -> &Panel {
        &self.panel.value
    }

    pub(crate) fn threads(&self) -> usize {
        self.args.model.resources().threads.get()
    }

    pub(crate) fn ensemble_folder(&self) -> Option<&Path> {
        self.args.ensemble.as_deref()
    }

    /// With a variant of its panel.
    pub(crate) fn with_panel(mut self, variant: Panel) -> Self {
        self.panel.value = variant;
        self
    }

    /// Whether nothing that the user said chooses the model.
    pub(crate) fn leaves_model_open(&self) -> bool {
        let ScorerArgs { model, probes, readout, server, .. } = &self.args;
        (model.model.is_none() && probes.is_none() && !server.is_given())
            && matches!(readout, None | Some(ReadoutName::Probe))
    }

    /// With no `model`, the same plan.
    pub(crate) fn on_model(&self, model: Option<&str>) -> Self {
        let mut plan = self.clone();
        plan.args.model.model = model.map(String::from).or(plan.args.model.model);
        plan
    }

    /// For a built-in panel, on this plan's model if it ships for that.
    pub(crate) fn for_panel(&self, panel: &str) -> Result<Self> {
        let mut fitted = shipped::task(panel).into_iter().flat_map(|task| &task.fitted);
        let model = self.args.model.model.as_deref();
        self.args.model.shipped_plan(panel, model.filter(|it| fitted.any(|own| own.model == *it)))
    }

    /// The names that may be files, which no output may replace.
    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        let names = [&self.args.model.panel, &self.args.model.model, &self.args.probes];
        let ensemble = self.ensemble_folder().map(folder::files).unwrap_or_default();
        let named = names.into_iter().flatten().map(PathBuf::from);
        named.chain(self.word_list_files.clone()).chain(ensemble).collect()
    }
}

impl ModelArgs {
    /// For another panel, with what ships for it. Of these flags, only the threads count.
    pub(crate) fn shipped_plan(&self, panel: &str, model: Option<&str>) -> Result<Plan> {
        let mut args = ScorerArgs { model: self.clone(), ..ScorerArgs::default() };
        (args.model.panel, args.model.model) = (Some(panel.into()), model.map(String::from));
        args.plan()
    }
}

impl ScorerArgs {
    pub(crate) fn plan(&self) -> Result<Plan> {
        let mut args = self.clone();
        args.readout = args.readout.or(args.classic.then_some(ReadoutName::Classic));
        let ensemble = self.ensemble.as_ref().map(Ensemble::load).transpose()?;
        if let Some((ensemble, folder)) = ensemble.as_ref().zip(self.ensemble.as_ref()) {
            args.fill_from(ensemble.identity(), folder)?;
        }
        ensure!(
            args.probes.is_none() || matches!(args.readout, None | Some(ReadoutName::Probe)),
            "--probes goes with --readout probe only"
        );
        let has_server = args.server.is_given();
        ensure!(
            !has_server || (args.probes.is_none() && args.readout != Some(ReadoutName::Probe)),
            "probes read a model's hidden states, which no server gives; with --endpoint, use \
             --readout answer, --readout generate or --classic"
        );
        ensure!(
            has_server || args.readout != Some(ReadoutName::AnswerJson),
            "--readout answer-json goes with --endpoint only"
        );
        let panel = sources::panel(args.model.panel.as_deref().unwrap_or(DEFAULT_PANEL))?;
        // A panel's copy in an ensemble's folder still finds its word lists beside the original.
        let original =
            ensemble.as_ref().map(|ensemble| split_identity(&ensemble.identity().panel).0);
        let source = original.unwrap_or(&panel.source);
        let (cues, cues_fingerprint) = sources::cues(&panel.value, source)?;
        let word_list_files = sources::word_list_files(&panel.value, source);
        Ok(Plan { args, panel, cues: Arc::new(cues), cues_fingerprint, word_list_files, ensemble })
    }

    /// Takes what the flags leave open from an ensemble, and its copies of files from its folder.
    fn fill_from(&mut self, trained: &Identity, folder: &Path) -> Result<()> {
        let was_remote = trained.model.starts_with(REMOTE);
        let name = split_identity(&trained.model).0;
        ensure!(
            self.server.is_given() || !was_remote,
            "the ensemble was trained with {name:?}, a model on a server; name the server that is \
             to get the articles with --endpoint"
        );
        ensure!(
            !self.server.is_given() || was_remote || name.is_empty(),
            "the ensemble was trained with the local model {name:?}; leave out --endpoint, or \
             train one on the server's scores"
        );
        let source = |identity: &str| {
            Some(split_identity(identity).0.to_owned()).filter(|name| !name.is_empty())
        };
        let file = |identity: &str, copy: &str| {
            let copy = folder.join(copy);
            source(identity)
                .map(|source| if copy.is_file() { copy.display().to_string() } else { source })
        };
        self.model.model = self.model.model.take().or_else(|| source(&trained.model));
        self.model.panel = self.model.panel.take().or_else(|| file(&trained.panel, "panel.toml"));
        if self.readout.is_none() {
            self.probes = self.probes.take().or_else(|| file(&trained.probes, "probes.json"));
            self.readout = (!trained.readout.is_empty())
                .then(|| {
                    ReadoutName::from_str(&trained.readout, true).map_err(|error| anyhow!(error))
                })
                .transpose()
                .context(
                    "the ensemble was trained with a readout that this release does not have",
                )?;
        }
        Ok(())
    }
}
