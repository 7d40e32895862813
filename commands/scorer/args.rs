//! The flags that say what scores the articles.

use std::num::NonZero;
use std::path::PathBuf;

use newsjury_agents::Resources;

use super::EndpointArgs;

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Model")]
pub(crate) struct ModelArgs {
    /// A built-in panel, such as news, checkworthy, authorship, topic or satire, or a panel file [default: news]
    #[arg(long, value_name = "NAME|FILE")]
    pub panel: Option<String>,
    /// A preset (smollm2-360m, smollm2-135m, qwen2.5-7b, multilingual, labse), a hub repository, a
    /// GGUF file or a folder of safetensors [default: the panel's]
    #[arg(long, value_name = "NAME|REPO|PATH")]
    pub model: Option<String>,
    /// The cores to use [default: all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=512))]
    threads: Option<u16>,
}

impl ModelArgs {
    pub(crate) fn resources(&self) -> Resources {
        let mut resources = Resources::default();
        resources.threads =
            self.threads.map(usize::from).and_then(NonZero::new).unwrap_or(resources.threads);
        resources
    }
}

#[derive(clap::Args, Clone, Debug, Default)]
pub(crate) struct ScorerArgs {
    #[command(flatten)]
    pub model: ModelArgs,
    /// How readings become scores [default: probe where the model has probes, else answer]
    #[arg(long, value_name = "READOUT", ignore_case = true)]
    pub(super) readout: Option<ReadoutName>,
    /// The published method: generate, full prompts, the first 1,500 characters as they are
    #[arg(long, conflicts_with_all = ["readout", "probes"])]
    pub(super) classic: bool,
    /// Probes from `agents fit`; they bring their model
    #[arg(long, value_name = "FILE")]
    pub(super) probes: Option<String>,
    /// A folder from `ensemble train`; it brings its model, panel, readout and probes
    #[arg(long, value_name = "DIR")]
    pub ensemble: Option<PathBuf>,
    #[command(flatten)]
    pub server: EndpointArgs,
}

impl ScorerArgs {
    /// For the model's own answers.
    pub(crate) fn answering(model: &ModelArgs, server: &EndpointArgs) -> Self {
        let (model, server) = (model.clone(), server.clone());
        Self { model, server, readout: Some(ReadoutName::Answer), ..Self::default() }
    }
}

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ReadoutName {
    /// A linear head on the model's hidden states
    Probe,
    /// The expected score under the answer's probabilities, for models of 7B and up
    Answer,
    /// With --endpoint, the digit that the model writes: what `answer` becomes on a server
    /// without log-probabilities
    AnswerJson,
    /// The model writes each score, from one prompt per agent
    Generate,
    /// The counted cues alone, with no model
    Cues,
    #[value(hide = true)]
    Classic,
}
