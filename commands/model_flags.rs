//! The flags that say what scores the articles.

use std::num::NonZero;
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::server_flags::EndpointArgs;
use crate::newsroom::plan::Plan;
use crate::{Config, Readout, Resources};

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
pub(crate) struct ModelArgs {
    /// A built-in panel, such as news, checkworthy, authorship, topic or satire, or a panel file [default: news]
    #[arg(long, value_name = "NAME|FILE")]
    pub panel: Option<String>,
    /// A preset (smollm2-360m, smollm2-135m, qwen2.5-7b, multilingual, labse), a hub repository, a
    /// GGUF file or a folder of safetensors [default: the panel's]
    #[arg(long, value_name = "NAME|REPO|PATH")]
    pub model: Option<String>,
    #[command(flatten)]
    threads: ThreadArgs,
}

impl ModelArgs {
    pub(crate) fn config(&self) -> Config {
        let (panel, model) = (self.panel.clone(), self.model.clone());
        Config { panel, model, resources: self.threads.resources(), ..Config::default() }
    }
}

#[derive(clap::Args)]
pub(crate) struct ThreadArgs {
    /// The cores to use [default: all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=512))]
    threads: Option<u16>,
}

impl ThreadArgs {
    pub(crate) fn resources(&self) -> Resources {
        let mut resources = Resources::default();
        let threads = self.threads.map(usize::from).and_then(NonZero::new);
        resources.threads = threads.unwrap_or(resources.threads);
        resources
    }
}

#[derive(clap::Args)]
pub(crate) struct ScorerArgs {
    #[command(flatten)]
    model: ModelArgs,
    /// How readings become scores [default: probe where the model has probes, else answer]
    #[arg(long, value_name = "READOUT", ignore_case = true, value_parser = readouts())]
    readout: Option<Readout>,
    /// The published method: generate, full prompts, the first 1,500 characters as they are
    #[arg(long, conflicts_with_all = ["readout", "probes"])]
    classic: bool,
    /// Probes from `agents fit`; they bring their model
    #[arg(long, value_name = "FILE")]
    probes: Option<String>,
    /// Sentence labels from `agents fit --panel techniques` [default: those that ship]
    #[arg(long, value_name = "FILE")]
    techniques: Option<String>,
    /// A folder from `ensemble train`; it brings its model, panel, readout and probes
    #[arg(long, value_name = "DIR")]
    ensemble: Option<PathBuf>,
    #[command(flatten)]
    server: EndpointArgs,
}

impl ScorerArgs {
    pub(crate) fn config(&self) -> Config {
        Config {
            readout: self.readout.or(self.classic.then_some(Readout::Classic)),
            probes: self.probes.clone(),
            techniques: self.techniques.clone(),
            ensemble: self.ensemble.clone(),
            server: self.server.server(),
            ..self.model.config()
        }
    }

    pub(crate) fn plan(&self) -> Result<Plan> {
        Ok(Plan::new(&self.config())?)
    }
}

#[derive(clap::Args)]
pub(crate) struct ArchiveArgs {
    /// The database of fact-checks [default: newsjury/archive.sqlite in your data folder]
    #[arg(id = "archive", long = "archive", value_name = "FILE", global = true)]
    #[arg(help_heading = "Fact-checks")]
    pub path: Option<PathBuf>,
}

/// All that goes into a finding.
#[derive(clap::Args)]
pub(crate) struct NewsroomArgs {
    #[command(flatten)]
    scorer: ScorerArgs,
    #[command(flatten)]
    archive: ArchiveArgs,
}

impl NewsroomArgs {
    pub(crate) fn config(&self) -> Config {
        Config { archive: self.archive.path.clone(), ..self.scorer.config() }
    }

    pub(crate) fn plan(&self) -> Result<Plan> {
        Ok(Plan::new(&self.config())?)
    }
}

fn readouts() -> impl TypedValueParser<Value = Readout> {
    let value = |readout: Readout| {
        let value = PossibleValue::new(readout.name());
        value.hide(readout == Readout::Classic).help(match readout {
            Readout::Probe => "A linear head on the model's hidden states",
            Readout::Answer => {
                "The expected score under the answer's probabilities, for models of 7B and up"
            }
            Readout::AnswerJson => {
                "With --endpoint, the digit that the model writes: what `answer` becomes on a \
                 server without log-probabilities"
            }
            Readout::Generate | Readout::Classic => {
                "The model writes each score, from one prompt per agent"
            }
            Readout::Cues => "The counted cues alone, with no model",
        })
    };
    let names = PossibleValuesParser::new(Readout::ALL.map(value));
    names.try_map(|name| Readout::named(&name).ok_or("there is no such readout"))
}
