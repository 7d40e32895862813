//! A configuration, resolved as far as that can be done without a model.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use newsjury_agents::Panel;
use newsjury_agents::cues::Cues;
use newsjury_ensemble::{Ensemble, Identity};

use super::config::{Config, Readout};
use super::error::{Result, require};
use super::named::{self, Sourced, split_identity};
use super::{run_folder, shipped};

/// Marks a server's model in an identity. No URL is stored, so only the user names a host.
pub(crate) const REMOTE: &str = "remote:";

/// Answers without the mark [`named::WHOLE`], from a panel that sets no `max_tokens`, were about this many tokens.
const UNMARKED_TOKENS: usize = 320;

#[derive(Clone)]
pub(crate) struct Plan {
    /// With what the ensemble brings filled in.
    pub config: Config,
    pub panel: Panel,
    /// A built-in name or an absolute path.
    pub panel_source: String,
    pub cues: Arc<Cues>,
    pub cues_fingerprint: String,
    word_list_files: Vec<PathBuf>,
    /// The user's own.
    pub ensemble: Option<Ensemble>,
}

impl Plan {
    pub(crate) fn new(config: &Config) -> Result<Self> {
        let mut config = config.clone();
        let ensemble = config.ensemble.as_ref().map(Ensemble::load).transpose()?;
        if let Some((ensemble, folder)) = ensemble.as_ref().zip(config.ensemble.clone()) {
            fill_from(&mut config, ensemble.identity(), &folder)?;
        }
        let Config { probes, readout, server, .. } = &config;
        require!(
            probes.is_none() || matches!(readout, None | Some(Readout::Probe)),
            Config,
            "--probes goes with --readout probe only"
        );
        require!(
            server.is_none() || (probes.is_none() && *readout != Some(Readout::Probe)),
            Config,
            "probes read a model's hidden states, which no server gives; with --endpoint, use \
             --readout answer, --readout generate or --classic"
        );
        require!(
            server.is_some() || *readout != Some(Readout::AnswerJson),
            Config,
            "--readout answer-json goes with --endpoint only"
        );
        let Sourced { source: panel_source, value: mut panel } =
            named::panel(config.panel.as_deref().unwrap_or(shipped::DEFAULT_PANEL))?;
        let trained = ensemble.as_ref().map(|it| split_identity(&it.identity().panel).1);
        if trained == Some(panel.fingerprint()) && panel.max_tokens().is_none() {
            panel = panel.cut_at(UNMARKED_TOKENS);
        }
        // A panel's copy in an ensemble's folder still finds its word lists beside the original.
        let original = ensemble.as_ref().map(|it| split_identity(&it.identity().panel).0);
        let source = original.unwrap_or(&panel_source);
        let (cues, cues_fingerprint) = named::cues(&panel, source)?;
        let (cues, word_list_files) = (Arc::new(cues), named::word_list_files(&panel, source));
        Ok(Self { config, panel, panel_source, cues, cues_fingerprint, word_list_files, ensemble })
    }

    /// Whether nothing that the user said chooses the model.
    pub(crate) fn leaves_model_open(&self) -> bool {
        let Config { model, probes, readout, server, .. } = &self.config;
        (model.is_none() && probes.is_none() && server.is_none())
            && matches!(readout, None | Some(Readout::Probe))
    }

    /// Whether the panel asks if a text is real or fake.
    pub(crate) fn is_news(&self) -> bool {
        self.panel.labels().iter().map(|it| it.to_lowercase()).eq(["real", "fake"])
    }

    /// The input's column that the ensemble needs beside the scores. The language is ours to tell.
    pub(crate) fn needed_column(&self) -> Option<String> {
        let column = self.ensemble.as_ref()?.group_column().filter(|&it| it != "language")?;
        Some(column.strip_prefix("kept_").unwrap_or(column).to_owned())
    }

    /// The names that may be files, which no output may replace.
    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        let Config { panel, model, probes, techniques, ensemble, .. } = &self.config;
        let archive = self.config.archive_path();
        let named = [panel, model, probes, techniques].into_iter().flatten().map(PathBuf::from);
        let ensemble = ensemble.as_deref().map(run_folder::files).unwrap_or_default();
        named.chain(self.word_list_files.clone()).chain(ensemble).chain(archive).collect()
    }
}

/// Takes what the configuration leaves open from an ensemble, and its copies of files from its folder.
fn fill_from(config: &mut Config, trained: &Identity, folder: &Path) -> Result<()> {
    let (was_remote, name) = (trained.model.starts_with(REMOTE), split_identity(&trained.model).0);
    require!(
        config.server.is_some() || !was_remote,
        Config,
        "the ensemble was trained with {name:?}, a model on a server; name the server that is to \
         get the articles with --endpoint"
    );
    require!(
        config.server.is_none() || was_remote || name.is_empty(),
        Config,
        "the ensemble was trained with the local model {name:?}; leave out --endpoint, or train \
         one on the server's scores"
    );
    let source =
        |identity: &str| Some(split_identity(identity).0.to_owned()).filter(|it| !it.is_empty());
    let file = |identity: &str, copy: &str| {
        let copy = folder.join(copy);
        source(identity).map(|it| if copy.is_file() { copy.display().to_string() } else { it })
    };
    config.model = config.model.take().or_else(|| source(&trained.model));
    // A built-in panel may have changed under its name since.
    let is_same = |name: &String| {
        shipped::task(name).is_some() && source(&trained.panel).as_ref() == Some(name)
    };
    let other = config.panel.take().filter(|name| !is_same(name));
    config.panel = other.or_else(|| file(&trained.panel, "panel.toml"));
    if config.readout.is_none() {
        config.probes = config.probes.take().or_else(|| file(&trained.probes, "probes.json"));
        config.readout = Readout::named(&trained.readout);
        require!(
            config.readout.is_some() || trained.readout.is_empty(),
            Config,
            "the ensemble was trained with a readout that this release does not have"
        );
    }
    Ok(())
}
